//! `mgvd-score`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use cnveyor_formats::cohort::clusters::{Description, Reader};
use cnveyor_formats::cohort::zones;
use cnveyor_formats::input::InFile;
use cnveyor_formats::output::Outputs;
use cnveyor_model::mgvd::scope::check_parts;
use cnveyor_model::mgvd::score::Scorer;

use super::flags::{ExpectedModel, ScoreFlags};
use super::results::ResultFiles;

/// Gather the clusters, and find the zones and their carriers (MGVD stage 4 of 4)
#[derive(Parser)]
#[command(
    name = "mgvd-score",
    after_help = "Example:\n  mgvd-score clusters.*.parquet -o zones.parquet --zones zones.bed --carriers carriers.bed --vcf cohort.vcf.gz"
)]
pub struct Cli {
    /// Every output of mgvd-cluster, in any order
    #[arg(required = true)]
    clusters: Vec<PathBuf>,
    #[command(flatten)]
    results: ResultFiles,
    /// The reference genome, for the VCF's REF base, which is otherwise N
    #[arg(long, value_name = "FASTA")]
    reference: Option<PathBuf>,
    /// Accept parts that leave out some of the probes, as one part made with --region always may
    #[arg(long)]
    partial: bool,
    #[command(flatten)]
    model: ExpectedModel,
    #[command(flatten)]
    score: ScoreFlags,
}

/// The parts in the order of the genome, and the description that they share.
fn gather(paths: &[PathBuf], partial: bool) -> Result<(Vec<Reader>, Description)> {
    let (reader, first) = Reader::open(&paths[0])?;
    let first_name = paths[0].display().to_string();
    let mut parts = vec![(first_name.clone(), first.scope.clone(), reader)];
    for path in &paths[1..] {
        let (name, (reader, part)) = (path.display().to_string(), Reader::open(path)?);
        ensure!(part.cohort == first.cohort, "{name} is from another cohort or smooth table than {first_name}");
        ensure!(
            (&part.model, part.k) == (&first.model, first.k),
            "{name} was made with other settings than {first_name}"
        );
        parts.push((name, part.scope, reader));
    }
    parts.sort_by_key(|(_, scope, _)| scope.rows.start);
    let is_one_region = parts.len() == 1 && first.scope.region.is_some();
    let scopes: Vec<_> = parts.iter().map(|(name, scope, _)| (name.clone(), scope)).collect();
    check_parts(&first.cohort, &scopes, partial || is_one_region)?;
    let covered: usize = parts.iter().map(|(_, scope, _)| scope.rows.len()).sum();
    if covered < first.cohort.probes() {
        log::warn!("the parts cover only {covered} of the {} probes", first.cohort.probes());
    }
    Ok((parts.into_iter().map(|(_, _, reader)| reader).collect(), first))
}

pub fn run(cli: Cli) -> Result<()> {
    let mut outputs = Outputs::plan(cli.clusters.iter().chain(&cli.reference), cli.results.paths())?;
    let (parts, Description { cohort, mut model, k, .. }) = gather(&cli.clusters, cli.partial)?;
    cli.model.check(&model).in_file(&cli.clusters[0])?;
    let settings = cli.score.settings(&mut model)?;
    let mut scorer = Scorer::new(&cohort, &model, k, &settings);
    parts.iter().try_for_each(|part| part.for_each(&cohort, |batch| scorer.push(batch)))?;
    let findings = scorer.finish();
    let description = zones::Description { cohort, model, k, settings: findings.settings.clone() };
    cli.results.write(&mut outputs, &description, &findings, cli.reference.as_deref())?;
    outputs.commit()
}
