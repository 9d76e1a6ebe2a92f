//! The data of a cohort's page.

use std::io::Write;

use anyhow::Result;
use cnveyor_model::genome::Span;
use cnveyor_model::mgvd::Model;
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::probes::Source;
use cnveyor_model::mgvd::zone::{Genotype, Zone};
use serde::Serialize;

use super::profile::{Profile, profiles};
use super::quality::{self, Sample};
use crate::axis::Axis;
use crate::verdict::Verdict;
use crate::{Gene, genes};

/// The genotypes of all the zones together. Past it, only some of the samples without a change are drawn.
const GENOTYPE_BUDGET: usize = 250_000;
const FEWEST_NORMAL_SAMPLES: usize = 20;

/// A sample, its copies and expected copies, its cluster, and its level and standard error in hundredths of log2.
type Member = (usize, u8, u8, Option<u8>, i16, i16);

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    span: Span,
    probes: usize,
    score: f32,
    /// Every carrier, and all or some of the rest.
    members: Vec<Member>,
    /// The stretches of samples that have no copy number here.
    uncalled: Vec<(usize, usize)>,
    near: Profile,
}

#[derive(Serialize)]
struct Page<'a> {
    model: &'static str,
    probes: usize,
    verdict: Verdict,
    samples: Vec<Sample<'a>>,
    axis: Axis<'a>,
    zones: Vec<Row>,
    genes: Option<Vec<Gene>>,
}

fn row(zone: &Zone, near: Profile, stride: usize) -> Row {
    let hundredths = |value: f32| (100.0 * value).round() as i16;
    let mut normal = 0..;
    let member = |(sample, genotype): (usize, &Genotype)| {
        let (copies, Genotype { ploidy, cluster, level, standard_error, .. }) = (genotype.copies?, *genotype);
        let is_shown = genotype.is_carrier() || normal.next()? % stride == 0;
        is_shown.then_some((sample, copies, ploidy, cluster, hundredths(level), hundredths(standard_error)))
    };
    let is_uncalled = |sample: usize| zone.genotypes[sample].copies.is_none();
    let uncalled = cnveyor_model::ranges::stretches_where(0..zone.genotypes.len(), is_uncalled);
    Row {
        span: zone.segment.span,
        probes: zone.segment.rows.len(),
        score: (100.0 * zone.score).round() / 100.0,
        members: zone.genotypes.iter().enumerate().filter_map(member).collect(),
        uncalled: uncalled.map(|samples| (samples.start, samples.end)).collect(),
        near,
    }
}

/// Writes the HTML report. `matrix` holds the unsmoothed ratios.
pub fn write_page(
    sink: &mut impl Write,
    (cohort, model): (&Cohort, &Model),
    zones: &[Zone],
    matrix: &mut dyn Source,
    genes: Option<&[Gene]>,
) -> Result<()> {
    let stride = cohort.samples.len().div_ceil((GENOTYPE_BUDGET / zones.len().max(1)).max(FEWEST_NORMAL_SAMPLES));
    let rows: Vec<_> =
        zones.iter().zip(profiles(cohort, zones, matrix)?).map(|(zone, near)| row(zone, near, stride)).collect();
    let contigs = cohort.runs.chunk_by(|a, b| a.contig == b.contig).map(|runs| runs[0].contig);
    let pieces = contigs.map(|contig| Span { contig, start: 0, end: cohort.contigs[contig].length }).collect();
    let views = rows.iter().map(|row| Span { start: row.near.start, end: row.near.end, ..row.span }).collect();
    let samples = quality::samples(cohort, zones);
    let page = Page {
        model: if *model == Model::Adaptive { "adaptive" } else { "published" },
        probes: cohort.probes(),
        verdict: quality::verdict(&samples),
        samples,
        axis: Axis::new(&cohort.contigs, pieces, &rows.iter().map(|row| row.span).collect::<Vec<_>>()),
        genes: genes.map(|genes| genes::within(genes, views)),
        zones: rows,
    };
    let script = concat!(include_str!("../../assets/zone.js"), include_str!("../../assets/cohort.js"));
    crate::page::write(sink, &page, script)
}
