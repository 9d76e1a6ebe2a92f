//! `mgvd-cluster`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use cnveyor_formats::cohort::clusters::{Description, Writer};
use cnveyor_formats::cohort::{segments, smooth};
use cnveyor_formats::input::InFile;
use cnveyor_formats::output::{self, Outputs};
use cnveyor_model::mgvd::cluster;
use cnveyor_model::ranges::intersection;

use super::flags::{ClusterFlags, ExpectedModel, ModelName, ScopeFlags};
use crate::progress;

/// Measure and cluster the samples in each segment (MGVD stage 3 of 4)
#[derive(Parser)]
#[command(
    name = "mgvd-cluster",
    after_help = "Without --shard or --region it covers what the segment table covers.\n\nExamples:\n  \
        mgvd-cluster smooth.parquet segments.parquet -o clusters.parquet\n  \
        mgvd-cluster smooth.parquet segments.3.parquet -o clusters.3.parquet"
)]
pub struct Cli {
    /// The output of mgvd-smooth
    smooth: PathBuf,
    /// The output of mgvd-segment
    segments: PathBuf,
    /// The cluster table
    #[arg(long, short, value_name = "PARQUET")]
    output: PathBuf,
    #[command(flatten)]
    scope: ScopeFlags,
    #[command(flatten)]
    model: ExpectedModel,
    #[command(flatten)]
    clusters: ClusterFlags,
}

pub fn run(cli: Cli) -> Result<()> {
    let mut outputs = Outputs::plan([&cli.smooth, &cli.segments], [&cli.output])?;
    let (reader, segments::Description { cohort: identity, model, scope: covered }) =
        segments::Reader::open(&cli.segments)?;
    cli.model.check(&model).in_file(&cli.segments)?;
    let (mut source, cohort) = smooth::Reader::open(&cli.smooth, ModelName::of(&model).track())?;
    let (smooth_name, segments_name) = (cli.smooth.display(), cli.segments.display());
    ensure!(
        identity == segments::identity(&cohort)?,
        "{segments_name} was not made from {smooth_name}, but from another cohort"
    );
    let scope = cli.scope.scope(&cohort, &mut source)?.unwrap_or_else(|| covered.clone());
    let is_covered = intersection(&scope.rows, &covered.rows).len() == scope.rows.len();
    ensure!(is_covered, "{segments_name} has the segments of {}, not of {}", covered.label(), scope.label());

    let description = Description { cohort, model, k: cli.clusters.k(), scope };
    let Description { cohort, model, k, scope } = &description;
    let mut sink = outputs.create(&cli.output)?;
    let mut writer = Writer::new(&mut sink, &description).in_file(&cli.output)?;
    let bar = progress::bar("Clustering", Some(scope.rows.len() as u64));
    for segments in reader.batches(cohort) {
        let mut segments = segments?;
        segments.retain(|segment| scope.rows.contains(&segment.rows.start));
        cluster::cluster(cohort, model, &mut source, &segments, *k, |batch| {
            bar.inc(batch.iter().map(|clustered| clustered.segment.rows.len() as u64).sum());
            writer.push(&batch).in_file(&cli.output)
        })?;
    }
    writer.finish().in_file(&cli.output)?;
    output::close(sink).in_file(&cli.output)?;
    outputs.commit()
}
