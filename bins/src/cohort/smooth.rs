//! `mgvd-smooth`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use cnveyor_formats::cohort::smooth;
use cnveyor_formats::output::Outputs;

use super::input::InputFlags;
use crate::progress;

/// Measure each sample's noise and smooth a cohort's log2 ratios (MGVD stage 1 of 4)
#[derive(Parser)]
#[command(
    name = "mgvd-smooth",
    after_help = "Examples:\n  mgvd-smooth matrix.tsv -o smooth.parquet\n  mgvd-smooth *.depth.parquet --exclude gaps.bed -o smooth.parquet"
)]
pub struct Cli {
    /// The smooth table
    #[arg(long, short, value_name = "PARQUET")]
    output: PathBuf,
    #[command(flatten)]
    input: InputFlags,
}

pub fn run(cli: Cli) -> Result<()> {
    let mut outputs = Outputs::plan(cli.input.paths(), [&cli.output])?;
    let (cohort, matrix) = cli.input.read(&cli.output)?;
    let bar = progress::bar("Smoothing", Some(cohort.probes() as u64));
    outputs.write(&cli.output, |sink| smooth::write(sink, &cohort, &matrix, |probes| bar.inc(probes as u64)))?;
    outputs.commit()
}
