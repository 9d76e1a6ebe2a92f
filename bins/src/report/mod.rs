//! `cnveyor report`, and the reports of `cnveyor call` and `cnveyor cohort`.

mod files;
mod flags;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::error::ErrorKind;
use cnveyor_formats::cohort::smooth::{self, Track};
use cnveyor_formats::cohort::zones;
use cnveyor_formats::input::InFile;
use cnveyor_formats::output::Outputs;
use cnveyor_formats::{calls, prior, table};
use cnveyor_model::genome::{Contig, Names, Span};
use cnveyor_report::{cohort, sample};

pub use files::{cohort_paths, sample_paths, write_cohort, write_sample};
pub use flags::Flags;

/// Write the report from staged outputs, or draw one region
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  cnveyor report S.prior.parquet S.calls.parquet --genes genes.gff3.gz -o S.html\n  \
    cnveyor report smooth.parquet zones.parquet -o cohort.html\n  \
    cnveyor report S.prior.parquet S.calls.parquet --region chr1:1,200,001-1,300,000 -o figure.svg"
)]
pub struct Args {
    /// A sample's prior file, or a cohort's smooth file
    #[arg(value_name = "PRIOR|SMOOTH")]
    signal: PathBuf,
    /// The calls or the zones that were made from it
    #[arg(value_name = "CALLS|ZONES")]
    findings: PathBuf,
    /// NAME.html, which gets NAME_mqc.json and, for a sample, NAME.copies.bedgraph beside it; or NAME.svg for --region
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// Draw CONTIG or CONTIG:FIRST-LAST as SVG, in place of the report
    #[arg(long)]
    region: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

impl Args {
    /// Checks the outputs: the figure alone, or the files of a report.
    fn plan(&self, report_paths: fn(&Path) -> Vec<PathBuf>) -> Result<Outputs> {
        let paths = if self.region.is_some() { vec![self.output.clone()] } else { report_paths(&self.prefix()) };
        let outputs = Outputs::plan([&self.signal, &self.findings].into_iter().chain(self.flags.paths()), paths)?;
        self.flags.check().map(|()| outputs)
    }

    fn prefix(&self) -> PathBuf {
        self.output.with_extension("")
    }

    fn view(&self, contigs: &[Contig]) -> Result<Option<Span>> {
        let view = self.region.as_ref().map(|region| Names::new(contigs).region(region)).transpose();
        let view = view.in_file(&self.signal)?;
        ensure!(view.is_none_or(|view| view.length_bp() > 0), "--region holds no base");
        Ok(view)
    }

    fn ensure_related(&self, is_related: bool) -> Result<()> {
        let (signal, findings) = (self.signal.display(), self.findings.display());
        ensure!(is_related, "{findings} was not made from {signal}; give two files of the same run");
        Ok(())
    }
}

fn run_sample(args: &Args) -> Result<()> {
    let reader = prior::Reader::open(&args.signal)?;
    let mut outputs = args.plan(sample_paths)?;
    let (provenance, calls) = calls::parquet::read(&args.findings)?;
    args.ensure_related(provenance.prior == reader.identity)?;
    let view = args.view(&reader.plan.layout.contigs)?;
    let prior = reader.into_prior()?;
    if let Some(view) = view {
        let layout = &prior.plan.layout;
        let genes = args.flags.genes(&layout.contigs, layout.exact_lengths)?.unwrap_or_default();
        outputs.write(&args.output, |sink| sample::write_figure(sink, &prior, &calls, &genes, view))?;
    } else {
        write_sample(&mut outputs, &args.prefix(), &args.flags, &prior, &calls)?;
    }
    outputs.commit()
}

fn run_cohort(args: &Args) -> Result<()> {
    let (mut matrix, cohort) = smooth::Reader::open(&args.signal, Track::Unsmoothed)?;
    let mut outputs = args.plan(cohort_paths)?;
    let (description, zones) = zones::read(&args.findings)?;
    args.ensure_related(description.cohort == cohort)?;
    if let Some(view) = args.view(&cohort.contigs)? {
        let genes = args.flags.genes(&cohort.contigs, cohort.exact_lengths)?.unwrap_or_default();
        outputs.write(&args.output, |sink| cohort::write_figure(sink, &cohort, &zones, &genes, view))?;
    } else {
        write_cohort(&mut outputs, &args.prefix(), &args.flags, &description, &zones, &mut matrix)?;
    }
    outputs.commit()
}

pub fn run(args: Args) -> Result<()> {
    if args.output.extension().is_none_or(|ending| ending != if args.region.is_some() { "svg" } else { "html" }) {
        let message = "the output must be NAME.html, or NAME.svg with --region\n";
        clap::Error::raw(ErrorKind::ArgumentConflict, message).exit();
    }
    let is_cohort = table::kind_of(&args.signal)?.as_deref() == Some(smooth::KIND.name);
    if is_cohort { run_cohort(&args) } else { run_sample(&args) }
}
