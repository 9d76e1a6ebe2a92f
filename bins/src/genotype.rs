//! `cnveyor genotype`.

use std::path::PathBuf;

use anyhow::Result;
use cnveyor_formats::calls::genotypes;
use cnveyor_formats::input::InFile;
use cnveyor_formats::output::Outputs;
use cnveyor_formats::prior;
use cnveyor_formats::vcf::read_variants;
use cnveyor_model::genome::Names;
use cnveyor_model::genotype::genotype;
use rayon::prelude::*;

/// Give the copy number, and its probability, at known sites
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cnveyor genotype S.prior.parquet --sites known.bed -o S.genotypes.vcf.gz")]
pub struct Args {
    /// The prior file
    prior: PathBuf,
    /// The sites: a BED file, or a VCF's deletions, duplications and CNVs
    #[arg(long, value_name = "FILE")]
    sites: PathBuf,
    /// The VCF; bgzipped and indexed if the name ends in .gz
    #[arg(long, short, value_name = "VCF")]
    output: PathBuf,
    /// The reference genome, for the REF base, which is otherwise N
    #[arg(long, value_name = "FASTA")]
    reference: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let mut outputs = Outputs::plan([&args.prior, &args.sites].into_iter().chain(&args.reference), [&args.output])?;
    let (reader, variants) = (prior::Reader::open(&args.prior)?, read_variants(&args.sites)?);
    let (plan, listed) = (&reader.plan, variants.len());
    let intervals: Vec<_> = variants.iter().map(|variant| variant.interval.clone()).collect();
    let spans = Names::new(&plan.layout.contigs).place(&intervals, plan.layout.exact_lengths).in_file(&args.sites)?;
    let tracks = reader.tracks(0..plan.layout.rows())?;
    let placed = spans.into_par_iter().zip(variants).filter_map(|(span, variant)| Some((span?, variant)));
    let mut sites: Vec<_> = placed.map(|(span, variant)| (span, variant, genotype(plan, &tracks, &span))).collect();
    sites.sort_by_key(|site| site.0);
    if sites.len() < listed {
        log::warn!(
            "{} of {listed} sites are left out, for the sample does not have their contigs",
            listed - sites.len()
        );
    }
    genotypes::write(&mut outputs, &args.output, plan, args.reference.as_deref(), &sites)?;
    outputs.commit()
}
