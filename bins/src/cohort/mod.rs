//! The cohort executables, and `cnveyor cohort`, which runs their four stages in one process.

pub mod cluster;
mod flags;
mod input;
mod results;
pub mod score;
pub mod segment;
pub mod smooth;
mod tune;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cnveyor_formats::bed;
use cnveyor_formats::cohort::{thresholds, zones};
use cnveyor_formats::output::{Outputs, with_suffix};
use cnveyor_model::mgvd::published::ThresholdTable;
use cnveyor_model::mgvd::scope::Scope;
use cnveyor_model::mgvd::score::Scorer;
use cnveyor_model::mgvd::smooth::View;
use cnveyor_model::mgvd::{self, Model};

use self::flags::{ClusterFlags, ModelName, ScoreFlags, SegmentFlags};
use self::input::InputFlags;
use self::results::ResultFiles;
use crate::{progress, report};

/// Find common CNV zones across a cohort
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cnveyor cohort matrix.tsv -o out/cohort\n  \
    cnveyor cohort *.depth.parquet --exclude gaps.bed -o out/cohort\n  \
    cnveyor cohort matrix.tsv --model published --tune known.bed -o out/tuned")]
pub struct Args {
    /// Write PREFIX.zones.bed, .carriers.bed, .copies.tsv, .vcf.gz and its index, .zones.parquet, and the report
    #[arg(long, short, value_name = "PREFIX")]
    output: PathBuf,
    /// Take only the probes that start in CONTIG or CONTIG:FIRST-LAST
    #[arg(long)]
    region: Option<String>,
    /// Published model: search each contig's thresholds for the best F1 against these known zones, print them, write
    /// them to PREFIX.thresholds.tsv, and use them
    #[arg(long, value_name = "BED")]
    #[arg(conflicts_with_all = ["preset", "thresholds", "theta_pcc", "theta_dist", "theta_cnvz", "theta_outlier"])]
    tune: Option<PathBuf>,
    #[command(flatten)]
    input: InputFlags,
    #[command(flatten)]
    segments: SegmentFlags,
    #[command(flatten)]
    clusters: ClusterFlags,
    #[command(flatten)]
    score: ScoreFlags,
    #[command(flatten)]
    report: report::Flags,
}

pub fn run(args: Args) -> Result<()> {
    ensure!(args.tune.is_none() || args.segments.model == ModelName::Published, "--tune needs --model published");
    let (results, k) = (ResultFiles::with_prefix(&args.output), args.clusters.k());
    let tuned_path = args.tune.as_ref().map(|_| with_suffix(&args.output, ".thresholds.tsv"));
    let other_inputs = [&args.tune, &args.segments.thresholds].into_iter().flatten();
    let inputs = args.input.paths().chain(other_inputs).chain(args.report.paths());
    let mut outputs =
        Outputs::plan(inputs, results.paths().chain(&tuned_path).chain(&report::cohort_paths(&args.output)))?;
    args.report.check()?;
    let truth = args.tune.as_deref().map(bed::read).transpose()?.unwrap_or_default();

    let (cohort, matrix) = args.input.read(results.table())?;
    let mut model = args.segments.model(&cohort)?;
    let settings = args.score.settings(&mut model)?;
    let mut view = View { cohort: &cohort, raw: &matrix, smoothed: model != Model::Adaptive };
    let region = args.region.as_ref().map(|region| Scope::region(&cohort, &mut view, region)).transpose()?;
    let rows = region.unwrap_or_else(|| Scope::whole(&cohort)).rows;
    if let Some((truth_path, path)) = args.tune.as_ref().zip(tuned_path) {
        let trials = tune::search((truth_path, &truth), &cohort, &mut view, &rows, k, &settings)?;
        outputs.write(&path, |sink| thresholds::write(sink, &cohort.contigs, &trials))?;
        thresholds::write(&mut std::io::stdout(), &cohort.contigs, &trials).context("standard output")?;
        let contigs = trials.iter().map(|trial| (trial.contig, trial.thresholds)).collect();
        model = Model::Published(ThresholdTable { contigs, ..Default::default() });
    }

    let bar = progress::bar("Finding zones", Some(rows.len() as u64));
    let mut scorer = Scorer::new(&cohort, &model, k, &settings);
    mgvd::segment::find(&cohort, &model, &mut view.clone(), &rows, |segments| {
        bar.inc(segments.iter().map(|segment| segment.rows.len() as u64).sum());
        mgvd::cluster::cluster(&cohort, &model, &mut view, &segments, k, |batch| {
            scorer.push(batch);
            Ok(())
        })
    })?;
    let findings = scorer.finish();
    drop(bar);
    let description = zones::Description { cohort, model, k, settings: findings.settings.clone() };
    results.write(&mut outputs, &description, &findings, args.input.depth.reference.as_deref())?;
    let mut raw = View { cohort: &description.cohort, raw: &matrix, smoothed: false };
    report::write_cohort(&mut outputs, &args.output, &args.report, &description, &findings.zones, &mut raw)?;
    outputs.commit()
}
