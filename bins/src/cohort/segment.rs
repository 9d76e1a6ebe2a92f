//! `mgvd-segment`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;
use cnveyor_formats::cohort::segments::{self, Description, Writer};
use cnveyor_formats::cohort::smooth;
use cnveyor_formats::input::InFile;
use cnveyor_formats::output::{self, Outputs};
use cnveyor_model::mgvd::scope::Scope;
use cnveyor_model::mgvd::segment;

use super::flags::{ScopeFlags, SegmentFlags};
use crate::progress;

/// Cut each contig into segments that all samples share (MGVD stage 2 of 4)
#[derive(Parser)]
#[command(
    name = "mgvd-segment",
    after_help = "Examples:\n  mgvd-segment smooth.parquet -o segments.parquet\n  mgvd-segment smooth.parquet --shard 3/8 -o segments.3.parquet"
)]
pub struct Cli {
    /// The output of mgvd-smooth
    smooth: PathBuf,
    /// The segment table
    #[arg(long, short, value_name = "PARQUET")]
    output: PathBuf,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    segments: SegmentFlags,
}

pub fn run(cli: Cli) -> Result<()> {
    let mut outputs = Outputs::plan([&cli.smooth].into_iter().chain(&cli.segments.thresholds), [&cli.output])?;
    let (mut source, cohort) = smooth::Reader::open(&cli.smooth, cli.segments.model.track())?;
    let model = cli.segments.model(&cohort)?;
    let scope = cli.scope.scope(&cohort, &mut source)?.unwrap_or_else(|| Scope::whole(&cohort));
    let mut sink = outputs.create(&cli.output)?;
    let mut writer = Writer::new(&mut sink, &cohort).in_file(&cli.output)?;
    let (bar, mut count) = (progress::bar("Segmenting", Some(scope.rows.len() as u64)), 0);
    segment::find(&cohort, &model, &mut source, &scope.rows, |segments| {
        bar.inc(segments.iter().map(|segment| segment.rows.len() as u64).sum());
        count += segments.len();
        writer.push(&segments).in_file(&cli.output)
    })?;
    drop(bar);
    log::info!("{count} segments of {} probes", scope.rows.len());
    writer.finish(&Description { cohort: segments::identity(&cohort)?, model, scope }).in_file(&cli.output)?;
    output::close(sink).in_file(&cli.output)?;
    outputs.commit()
}
