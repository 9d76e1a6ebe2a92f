//! `depth`: from reads or a table to windows.

mod alignments;
mod flags;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use cnveyor_formats::input::{InFile, Input, Kind};
use cnveyor_formats::output::Outputs;
use cnveyor_formats::{depth, depth_table, fasta};
use cnveyor_model::depth::{Depth, region};

pub use flags::{Flags, Scope};

/// Count a sample's reads in windows (CONY stage 1 of 4)
#[derive(Parser)]
#[command(
    name = "depth",
    after_help = "Examples:\n  depth S.bam --reference genome.fa -o S.depth.parquet\n  \
        depth S.regions.bed.gz --gc gc.wig -o S.depth.parquet"
)]
pub struct Cli {
    /// BAM, CRAM or SAM files of one sample, a depth table, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The depth file
    #[arg(long, short, value_name = "PARQUET")]
    output: PathBuf,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(cli: Cli) -> Result<()> {
    let mut outputs = Outputs::plan(cli.inputs.iter().chain(cli.flags.paths()), [&cli.output])?;
    let depth = load(&cli.inputs, &cli.flags, &cli.scope, true)?;
    outputs.write(&cli.output, |sink| depth::write(sink, &depth))?;
    outputs.commit()
}

/// Only the regions of `scope`, with tiles of the rest for their baseline.
fn restricted(mut depth: Depth, scope: &Scope) -> Result<Depth> {
    let targets = scope.targets(&depth.layout)?;
    if targets.is_empty() {
        return Ok(depth);
    }
    ensure!(targets.iter().any(|target| !depth.layout.overlapping(target).is_empty()), "it has no depth in the region");
    let kept = region::with_baseline(&depth.layout, &targets);
    depth.targets = targets;
    depth.select(&kept)
}

fn with_reference(mut depth: Depth, reference: Option<&Path>) -> Result<Depth> {
    if let Some(reference) = reference {
        (depth.gc_percent, depth.n_percent) = fasta::composition(reference, &depth.layout, &[])?;
    }
    Ok(depth)
}

/// One sample's depth, from any kind of input, of which there is at least one.
///
/// A depth file stays whole whatever the region, so that the calls there are those of a full run.
/// `with_measures` keeps the paper's two measures, which only the published model and the depth file need.
pub fn load(inputs: &[PathBuf], flags: &Flags, scope: &Scope, with_measures: bool) -> Result<Depth> {
    let input = Input::open(&inputs[0])?;
    let (path, reference) = (input.path.clone(), flags.reference.as_deref());
    let mut depth = match (input.kind(), inputs.len()) {
        (Kind::Parquet, 1) => {
            let depth = depth::read(&inputs[0], with_measures)?;
            let own = depth.layout.window_bp;
            ensure!(
                flags.window.is_none_or(|window| window == own),
                "{}: its windows are fixed at {own} bp",
                path.display()
            );
            let reference = reference.filter(|_| depth.gc_percent.is_empty());
            with_reference(depth, reference)?
        }
        (Kind::Text, 1) => {
            let depth = depth_table::read_depth(input, flags.sample.as_deref(), flags.reading())?;
            with_reference(restricted(depth, scope).in_file(&path)?, reference)?
        }
        _ => restricted(alignments::count(input, &inputs[1..], flags, scope)?, scope).in_file(&path)?,
    };
    if !with_measures {
        (depth.reads, depth.bases) = Default::default();
    }
    finished(depth, flags)
}

/// One sample of a table that has several.
pub fn load_column(table: &depth_table::Wide, sample: usize, flags: &Flags) -> Result<Depth> {
    finished(with_reference(table.depth(sample, flags.reading())?, flags.reference.as_deref())?, flags)
}

/// Adds the tracks and the name that the flags give.
fn finished(mut depth: Depth, flags: &Flags) -> Result<Depth> {
    flags.gc.iter().try_for_each(|track| depth_table::add_gc(&mut depth, track))?;
    flags.mappability.iter().try_for_each(|track| depth_table::add_mappability(&mut depth, track))?;
    flags.sample_name.iter().for_each(|name| depth.sample = name.clone());
    let gc = if depth.gc_percent.is_empty() { "; no --reference or --gc, so no GC correction" } else { "" };
    log::info!(
        "{}: {} windows of {} bp, {} junctions{gc}",
        depth.sample,
        depth.layout.rows(),
        depth.layout.window_bp,
        depth.junctions.len()
    );
    Ok(depth)
}
