//! A cohort's zones as a VCF with a column for each sample. A zone with losses and gains has a record for each.

use std::cmp::Ordering::{self, Greater, Less};
use std::fmt::Write;
use std::path::Path;

use anyhow::Result;
use cnveyor_model::mgvd::Model;
use cnveyor_model::mgvd::zone::{Genotype, Zone};
use rayon::prelude::*;

use super::text::zone_id;
use super::zones::Description;
use crate::fasta;
use crate::output::Outputs;
use crate::vcf::{self, Header, Record};

const LINES: &str = r#"##INFO=<ID=IMPRECISE,Number=0,Type=Flag,Description="The ends are those of the outermost probes">
##INFO=<ID=NS,Number=1,Type=Integer,Description="Samples with a copy number">
##INFO=<ID=CARRIERS,Number=1,Type=Integer,Description="Samples that carry this allele">
##INFO=<ID=AF,Number=A,Type=Float,Description="Allele frequency, with one copy lost or gained on each carrying haplotype">
##INFO=<ID=PROBES,Number=1,Type=Integer,Description="Probes or windows in the zone">
##INFO=<ID=SCORE,Number=1,Type=Float,Description="log10 Bayes factor of the zone; in the published model, the range of its clusters in log2">
##FORMAT=<ID=CNQ,Number=1,Type=Integer,Description="Phred-scaled probability that the copy number is wrong">
##FORMAT=<ID=LR,Number=1,Type=Float,Description="Mean log2 ratio against the expected copies">
"#;
const MOST_CNQ: f32 = 60.0;
const MOST_QUAL: f32 = 999.0;

fn record(model: &Model, index: usize, zone: &Zone, direction: Ordering) -> Record {
    let is_gain = direction == Greater;
    let mut genotypes = String::from("GT:CN:CNQ:LR");
    for &Genotype { level, ploidy, copies, confidence, .. } in &zone.genotypes {
        let quality = (-10.0 * (1.0 - confidence).log10()).clamp(0.0, MOST_CNQ).round() as u8;
        // Writing to a string cannot fail.
        let _ = match copies {
            Some(copies) => {
                let alleles = vcf::genotype(copies.into(), ploidy.into(), is_gain);
                write!(genotypes, "\t{alleles}:{copies}:{quality}:{level:.3}")
            }
            None => write!(genotypes, "\t{}:.:.:.", vec!["."; ploidy.max(1).into()].join("/")),
        };
    }
    let (called, carriers, frequency) = (zone.called(), zone.count(direction), zone.allele_frequency(direction));
    let (probes, score) = (zone.segment.rows.len(), zone.score);
    Record {
        span: zone.segment.span,
        id: format!("{}_{}", zone_id(index), if is_gain { "DUP" } else { "DEL" }),
        base: b'N',
        is_gain,
        quality: (*model == Model::Adaptive).then_some((10.0 * score).min(MOST_QUAL).into()),
        filter: "PASS".into(),
        info: format!(";IMPRECISE;NS={called};CARRIERS={carriers};AF={frequency:.6};PROBES={probes};SCORE={score:.2}"),
        genotypes,
    }
}

/// `reference` gives the REF bases.
pub fn write(
    outputs: &mut Outputs,
    path: &Path,
    description: &Description,
    zones: &[Zone],
    reference: Option<&Path>,
) -> Result<()> {
    let Description { cohort, model, .. } = description;
    let header = Header {
        contigs: &cohort.contigs,
        exact_lengths: cohort.exact_lengths,
        lines: LINES,
        samples: &cohort.samples,
    };
    let records = zones.par_iter().enumerate().flat_map_iter(|(index, zone)| {
        let directions = [Less, Greater].into_iter().filter(|&direction| zone.count(direction) > 0);
        directions.map(move |direction| record(model, index, zone, direction))
    });
    let mut records: Vec<_> = records.collect();
    if let Some(reference) = reference {
        fasta::set_bases(reference, &cohort.contigs, cohort.exact_lengths, &mut records)?;
    }
    vcf::write(outputs, path, &header, records)
}
