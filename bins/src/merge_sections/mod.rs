//! `merge-sections`: from the parts to the calls.

mod gather;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Parser};
use cnveyor_formats::calls::parquet::{self, Provenance};
use cnveyor_formats::calls::{text, vcf};
use cnveyor_formats::output::Outputs;
use cnveyor_formats::prior;
use cnveyor_model::calls::{self, Calls, DEFAULT_MIN_PROBABILITY};
use cnveyor_model::posterior::Posterior;
use cnveyor_model::prior::{Plan, Tracks};

use crate::values::between;

/// Stitch the sections' posteriors into calls (CONY stage 4 of 4)
#[derive(Parser)]
#[command(
    name = "merge-sections",
    after_help = "Example:\n  merge-sections S.prior.parquet parts/*.parquet -o S.calls.parquet --vcf S.vcf.gz"
)]
pub struct Cli {
    /// The prior file
    prior: PathBuf,
    /// Every part, in any order
    #[arg(value_name = "PART")]
    parts: Vec<PathBuf>,
    #[command(flatten)]
    files: Files,
    /// The reference genome, for the VCF's REF base, which is otherwise N
    #[arg(long, value_name = "FASTA")]
    reference: Option<PathBuf>,
    #[command(flatten)]
    flags: Flags,
}

/// Where the calls go.
#[derive(Args)]
pub struct Files {
    /// The calls file
    #[arg(long, short, value_name = "PARQUET")]
    pub output: PathBuf,
    /// All the calls as VCF; bgzipped and indexed if the name ends in .gz
    #[arg(long)]
    pub vcf: Option<PathBuf>,
    /// The passing calls as BED
    #[arg(long)]
    pub bed: Option<PathBuf>,
    /// The passing calls and the stretches between them, as SEG
    #[arg(long)]
    pub seg: Option<PathBuf>,
}

impl Files {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.vcf, &self.bed, &self.seg].into_iter().flatten().chain([&self.output])
    }
}

#[derive(Args)]
#[group(id = "calling_flags")]
#[command(next_help_heading = "Calling")]
pub struct Flags {
    /// A call passes at this posterior probability; weaker ones stay in the VCF, filtered
    #[arg(long, value_name = "P", default_value_t = DEFAULT_MIN_PROBABILITY, value_parser = between(0.0..=1.0))]
    pub min_probability: f64,
}

/// Makes the calls, and writes them to `files`.
pub fn call(
    outputs: &mut Outputs,
    files: &Files,
    (plan, tracks): (&Plan, &Tracks),
    posteriors: &[Posterior],
    provenance: &Provenance,
    reference: Option<&Path>,
) -> Result<Calls> {
    let made = calls::merge(plan, tracks, posteriors, provenance.min_probability);
    let Calls { calls, convergence, .. } = &made;
    outputs.write(&files.output, |sink| parquet::write(sink, plan, provenance, &made))?;
    files.vcf.iter().try_for_each(|path| vcf::write(outputs, path, plan, provenance, reference, calls))?;
    files.bed.iter().try_for_each(|path| outputs.write(path, |sink| text::write_bed(sink, plan, calls)))?;
    files.seg.iter().try_for_each(|path| {
        outputs.write(path, |sink| text::write_seg(sink, plan, &calls::tile(plan, tracks, calls)))
    })?;
    let passing = |is_gain: bool| calls.iter().filter(|call| call.passes() && call.is_gain() == is_gain).count();
    let (losses, gains) = (passing(false), passing(true));
    log::info!(
        "{}: {losses} losses and {gains} gains pass, and {} calls are filtered",
        plan.sample,
        calls.len() - losses - gains
    );
    if !convergence.unconverged.is_empty() {
        log::warn!(
            "{} of {} sections stopped at --max-iterations",
            convergence.unconverged.len(),
            convergence.sections
        );
    }
    Ok(made)
}

pub fn run(cli: Cli) -> Result<()> {
    let mut outputs = Outputs::plan(cli.parts.iter().chain([&cli.prior]).chain(&cli.reference), cli.files.paths())?;
    let reader = prior::Reader::open(&cli.prior)?;
    let (sampler, posteriors) = gather::gather(&cli.prior, &reader, &cli.parts)?;
    let tracks = reader.tracks(0..reader.plan.layout.rows())?;
    let provenance = Provenance { prior: reader.identity, sampler, min_probability: cli.flags.min_probability };
    call(&mut outputs, &cli.files, (&reader.plan, &tracks), &posteriors, &provenance, cli.reference.as_deref())?;
    outputs.commit()
}
