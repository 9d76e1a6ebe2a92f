//! The copy numbers of given sites, as VCF.

use std::path::Path;

use anyhow::Result;
use cnveyor_model::genome::Span;
use cnveyor_model::genotype::Genotype;
use cnveyor_model::prior::Plan;

use super::vcf::{phred, write_records};
use crate::output::Outputs;
use crate::vcf::{self, Record, Variant};

const LINES: &str = r#"##FILTER=<ID=NoCall,Description="No usable window">
##INFO=<ID=WINDOWS,Number=1,Type=Integer,Description="Windows that are not masked">
##FORMAT=<ID=GQ,Number=1,Type=Integer,Description="CNPROB as a Phred score, at most 30">
"#;

fn record((span, site, genotype): &(Span, Variant, Option<Genotype>)) -> Record {
    // The allele follows the sample where that has a variant, so that type and copy number agree.
    let seen = genotype.as_ref().filter(|g| g.copy_number != g.ploidy).map(|g| g.copy_number > g.ploidy);
    let is_gain = seen.or(site.is_gain).unwrap_or(false);
    let sample = genotype.as_ref().map_or(
        "./.:.:.:.:.:.".into(),
        |&Genotype { ploidy, copy_number, probability, log2_ratio, .. }| {
            let alleles = vcf::genotype(copy_number, ploidy, is_gain);
            format!("{alleles}:{copy_number}:{:.0}:{probability:.3}:{log2_ratio:.3}:{ploidy}", phred(probability))
        },
    );
    Record {
        span: *span,
        id: site.id.as_deref().unwrap_or(".").replace(|c: char| c.is_whitespace() || c.is_control(), "_"),
        base: b'N',
        is_gain,
        quality: None,
        filter: if genotype.is_some() { "PASS" } else { "NoCall" }.into(),
        info: format!(";WINDOWS={}", genotype.as_ref().map_or(0, |genotype| genotype.windows)),
        genotypes: format!("GT:CN:GQ:CNPROB:LOG2:PLOIDY\t{sample}"),
    }
}

/// The sites are in order.
pub fn write(
    outputs: &mut Outputs,
    path: &Path,
    plan: &Plan,
    reference: Option<&Path>,
    sites: &[(Span, Variant, Option<Genotype>)],
) -> Result<()> {
    write_records(outputs, path, plan, LINES, reference, sites.iter().map(record).collect())
}
