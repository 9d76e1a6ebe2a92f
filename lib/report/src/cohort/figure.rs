//! One region of a cohort, as SVG.

use std::cmp::Ordering::{Greater, Less};
use std::io::Write;

use anyhow::Result;
use cnveyor_model::genome::Span;
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::zone::Zone;

use crate::Gene;
use crate::figure::{Figure, GAIN, LOSS, MASKED, colour, region_name};
use crate::words::grouped;

/// With more carriers, their rows are too thin to be named.
const MOST_NAMED: usize = 40;
const ROW_HEIGHT: f64 = 13.0;
const ONE_COPY_OPACITY: f64 = 0.55;

/// Draws the frequency of the zones in `view`, a row for each sample that carries any, and the genes.
pub fn write_figure(sink: &mut impl Write, cohort: &Cohort, zones: &[Zone], genes: &[Gene], view: Span) -> Result<()> {
    let zones: Vec<_> = zones.iter().filter(|zone| zone.segment.span.overlap_bp(&view) > 0).collect();
    let carries = |sample: &usize| zones.iter().any(|zone| zone.genotypes[*sample].is_carrier());
    let carriers: Vec<_> = (0..cohort.samples.len()).filter(carries).collect();
    let (contig, [count, all]) =
        (&cohort.contigs[view.contig].name, [carriers.len(), cohort.samples.len()].map(grouped));
    let is_named = carriers.len() <= MOST_NAMED;
    let letters = carriers.iter().map(|&sample| cohort.samples[sample].len()).max().filter(|_| is_named);
    let title = format!("{}, with a change in {count} of {all} samples", region_name(contig, &view));
    let mut figure = Figure::new(view, &title, letters.unwrap_or(0));
    let bases = |zone: &Zone| (zone.segment.span.start, zone.segment.span.end);

    let frequency = figure.panel("Samples (%)", 100, 125.0);
    for zone in &zones {
        let y = |carriers: usize| frequency.y(100.0 * carriers as f64 / zone.called() as f64);
        let (losses, gains) = (zone.count(Less), zone.count(Greater));
        figure.bar(bases(zone), (y(losses), y(0)), LOSS, 1.0);
        figure.bar(bases(zone), (y(losses + gains), y(losses)), GAIN, 1.0);
    }
    figure.lane(10.0);
    let height = ROW_HEIGHT * (MOST_NAMED as f64 / carriers.len() as f64).min(1.0);
    for &sample in &carriers {
        let top = figure.lane(height);
        let row = (top, top + 0.9 * height);
        figure.bar((view.start, view.end), row, MASKED, 0.4);
        for (zone, genotype) in zones.iter().map(|zone| (zone, zone.genotypes[sample])).filter(|z| z.1.is_carrier()) {
            let is_one = genotype.copies.is_some_and(|copies| copies.abs_diff(genotype.ploidy) == 1);
            let opacity = if is_one { ONE_COPY_OPACITY } else { 1.0 };
            figure.bar(bases(zone), row, colour(genotype.direction() == Greater), opacity);
        }
        if is_named {
            figure.row_name(top + 10.0, &cohort.samples[sample]);
        }
    }
    figure.genes(genes);
    let key = [
        ("Two or more copies lost", LOSS, 1.0),
        ("One lost", LOSS, ONE_COPY_OPACITY),
        ("One gained", GAIN, ONE_COPY_OPACITY),
        ("Two or more gained", GAIN, 1.0),
    ];
    figure.write(sink, contig, &key)
}
