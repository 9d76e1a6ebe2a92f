//! `cnveyor simulate`.

mod flags;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use cnveyor_formats::input::stem;
use cnveyor_formats::output::{Outputs, with_suffix};
use cnveyor_formats::{alignments, bed, depth, fasta};
use cnveyor_model::depth::DEFAULT_WINDOW_BP;
use cnveyor_model::simulate;

use crate::values::bases;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Format {
    /// PREFIX.bam with its index, and the reference PREFIX.fa
    Bam,
    /// PREFIX.depth.parquet, as `depth` would make it from those
    Depth,
}

/// Make sequencing data with a known truth
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cnveyor simulate -o sim\n  \
    cnveyor simulate --preset paper --format depth --seed 7 -o paper7\n  \
    cnveyor simulate --genome human --sex XY --coverage 0.5 --event chr21=3 --format depth -o trisomy")]
pub struct Args {
    /// Write the data, and the events as PREFIX.truth.bed
    #[arg(long, short, value_name = "PREFIX")]
    output: PathBuf,
    /// What to write
    #[arg(long, value_enum, default_value = "bam")]
    format: Format,
    /// The width of a depth file's windows
    #[arg(long, value_name = "BASES", default_value_t = DEFAULT_WINDOW_BP, value_parser = bases)]
    window: u32,
    /// Leave junctions out of a depth file
    #[arg(long)]
    no_junctions: bool,
    /// The sample's name [default: the last part of PREFIX]
    #[arg(long, value_name = "NAME")]
    sample_name: Option<String>,
    #[command(flatten)]
    design: flags::Flags,
}

pub fn run(args: Args) -> Result<()> {
    let named = |suffix| with_suffix(&args.output, suffix);
    let (data, truth_path) =
        (named(if args.format == Format::Bam { ".bam" } else { ".depth.parquet" }), named(".truth.bed"));
    let mut outputs = Outputs::plan([""; 0], [&data, &truth_path])?;
    let sample = args.sample_name.unwrap_or_else(|| stem(&args.output));
    ensure!(!sample.contains(char::is_control), "the sample's name has a control character");
    let (design, truth) = args.design.design()?;
    outputs.write(&truth_path, |sink| bed::write_truth(sink, &design.contigs, &truth))?;
    if args.format == Format::Bam {
        fasta::write(&mut outputs, &named(".fa"), &design.contigs, simulate::sequence)?;
        alignments::write_bam(&mut outputs, &data, &design, &sample)?;
    } else {
        let counted = design.depth(&sample, args.window, !args.no_junctions)?;
        outputs.write(&data, |sink| depth::write(sink, &counted))?;
    }
    log::info!("{sample}: simulated {} events at {}x", truth.len(), design.coverage);
    outputs.commit()
}
