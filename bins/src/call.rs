//! `cnveyor call`: the four stages of CONY in one process.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cnveyor_formats::calls::parquet::Provenance;
use cnveyor_formats::output::{Outputs, with_suffix};

use crate::depth::{self, Scope};
use crate::merge_sections::{self, Files};
use crate::{prior, report, sample_section};

/// Call the CNVs of one sample, or of a case against its control
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  cnveyor call sample.bam --reference genome.fa -o out/sample\n  \
    cnveyor call tumour.cram --control normal.cram --reference genome.fa -o out/tumour\n  \
    cnveyor call sample.regions.bed.gz --exclude gaps.bed -o out/sample")]
pub struct Args {
    /// BAM, CRAM or SAM files of one sample, a depth table, a depth file, or - for standard input
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Write PREFIX.vcf.gz and its index, .bed, .seg, .calls.parquet, and the report
    #[arg(long, short, value_name = "PREFIX")]
    output: PathBuf,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    depth: depth::Flags,
    /// The control's SM or column, where its file has several samples
    #[arg(long, value_name = "NAME", requires = "control", help_heading = "Other samples")]
    control_sample: Option<String>,
    #[command(flatten)]
    prior: prior::Flags,
    #[command(flatten)]
    sampling: sample_section::Flags,
    #[command(flatten)]
    calling: merge_sections::Flags,
    #[command(flatten)]
    report: report::Flags,
}

pub fn run(args: Args) -> Result<()> {
    let named = |suffix| with_suffix(&args.output, suffix);
    let files = Files {
        output: named(".calls.parquet"),
        vcf: Some(named(".vcf.gz")),
        bed: Some(named(".bed")),
        seg: Some(named(".seg")),
    };
    let inputs = args.inputs.iter().chain(args.depth.paths()).chain(args.prior.paths()).chain(args.report.paths());
    let mut outputs = Outputs::plan(inputs, files.paths().chain(&report::sample_paths(&args.output)))?;

    args.report.check()?;

    let with_measures = args.prior.model.needs_measures();
    let sample = depth::load(&args.inputs, &args.depth, &args.scope, with_measures)?;
    // Genes of another assembly stop the run before the sampling.
    args.report.genes(&sample.layout.contigs, sample.layout.exact_lengths)?;
    let window = Some(sample.layout.window_bp);
    let load_other = |path: &Path, is_control: bool| {
        let sample = args.control_sample.clone().filter(|_| is_control);
        let flags = depth::Flags { sample, sample_name: None, window, ..args.depth.clone() };
        let scope = Scope { no_junctions: args.scope.no_junctions || !is_control, ..args.scope.clone() };
        depth::load(&[path.into()], &flags, &scope, with_measures)
    };
    let (prior, _) = prior::build(&args.inputs[0], sample, &args.prior, &args.scope, load_other)?;

    let (sections, sampler) = (prior.plan.sections(), args.sampling.settings());
    let posteriors =
        sample_section::sample(&prior.plan, &prior.tracks, &sections, &sampler, &sample_section::bar(&sections));
    let provenance = Provenance {
        prior: cnveyor_formats::prior::identity(&prior)?,
        sampler,
        min_probability: args.calling.min_probability,
    };
    let reference = args.depth.reference.as_deref();
    let calls =
        merge_sections::call(&mut outputs, &files, (&prior.plan, &prior.tracks), &posteriors, &provenance, reference)?;
    drop(posteriors);
    report::write_sample(&mut outputs, &args.output, &args.report, &prior, &calls)?;
    outputs.commit()
}
