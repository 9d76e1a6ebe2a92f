//! The data of a sample's page.

use std::io::Write;

use anyhow::Result;
use cnveyor_model::calls::{Call, Calls};
use cnveyor_model::genome::Span;
use cnveyor_model::prior::{GcPoint, Model, NoisePoint, Plan, Prior};
use rayon::prelude::*;
use serde::Serialize;

use super::closeup::{Closeup, bins_around};
use super::{overview, quality};
use crate::axis::Axis;
use crate::verdict::Verdict;
use crate::{Gene, genes};

const SCRIPT: &str = concat!(include_str!("../../assets/call.js"), include_str!("../../assets/sample.js"));
/// The bins of all the close-ups together. With many calls each is coarser, and none is dropped.
const BIN_BUDGET: usize = 600_000;
const FEWEST_BINS: usize = 24;
const MOST_BINS: usize = 300;

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    span: Span,
    ploidy: u32,
    copy_number: u32,
    copies: f64,
    probability: f64,
    copy_number_probability: f64,
    intervals: [(u32, u32); 2],
    /// Pairs and split reads.
    reads: (u32, u32),
    filter: &'static str,
    flags: Vec<&'static str>,
    near: Closeup,
}

#[derive(Serialize)]
struct Page<'a> {
    sample: &'a str,
    control: Option<&'a str>,
    model: Model,
    window_bp: u32,
    panel: usize,
    verdict: Verdict,
    gc: &'a [GcPoint],
    noise: &'a [NoisePoint],
    /// Whether the input could show a junction.
    has_junctions: bool,
    overview: Vec<overview::Piece>,
    axis: Axis<'a>,
    calls: Vec<Row>,
    genes: Option<Vec<Gene>>,
}

fn is_broad(plan: &Plan, span: &Span) -> bool {
    plan.broad.iter().map(|event| plan.layout.span(&event.rows)).any(|broad| {
        let longer = broad.length_bp().max(span.length_bp());
        broad.overlap_bp(span) > longer - longer / 10
    })
}

fn row(prior: &Prior, calls: &Calls, call: &Call, bins: u32) -> Row {
    let thousandths = |value: f64| (value * 1000.0).round() / 1000.0;
    let flags = [
        ("precise", call.is_precise),
        ("mosaic", call.is_mosaic),
        ("broad", is_broad(&prior.plan, &call.span)),
        ("unconverged", !call.converged),
    ];
    Row {
        span: call.span,
        ploidy: call.ploidy,
        copy_number: call.copy_number,
        copies: thousandths(call.copies),
        probability: thousandths(call.probability),
        copy_number_probability: thousandths(call.copy_number_probability),
        intervals: [call.start_interval, call.end_interval],
        reads: (call.pairs, call.split_reads),
        filter: call.filter.name(),
        flags: flags.into_iter().filter_map(|(name, is_set)| is_set.then_some(name)).collect(),
        near: Closeup::new(prior, &calls.track, bins_around(&prior.plan, call, bins), bins),
    }
}

/// Writes the HTML report. It holds every call, filtered ones too.
pub fn write_page(sink: &mut impl Write, prior: &Prior, calls: &Calls, genes: Option<&[Gene]>) -> Result<()> {
    let (plan, spans) = (&prior.plan, calls.calls.iter().map(|call| call.span).collect::<Vec<_>>());
    let bins = (BIN_BUDGET / spans.len().max(1)).clamp(FEWEST_BINS, MOST_BINS) as u32;
    let rows: Vec<_> = calls.calls.par_iter().map(|call| row(prior, calls, call, bins)).collect();
    let axis = Axis::new(&plan.layout.contigs, overview::called(prior, &spans), &spans);
    let page = Page {
        sample: &plan.sample,
        control: plan.control.as_deref(),
        model: plan.settings.model,
        window_bp: plan.layout.window_bp,
        panel: plan.quality.panel,
        verdict: quality::verdict(prior, calls),
        gc: &plan.quality.gc_curve,
        noise: &plan.quality.noise,
        has_junctions: !prior.tracks.junctions.is_empty(),
        overview: overview::pieces(prior, &axis.pieces),
        axis,
        genes: genes.map(|genes| genes::within(genes, rows.iter().map(|row| row.near.bins.span).collect())),
        calls: rows,
    };
    crate::page::write(sink, &page, SCRIPT)
}

#[cfg(test)]
mod tests {
    use cnveyor_model::calls::Filter;
    use cnveyor_model::prior::Mask;

    #[test]
    fn the_script_has_words_for_every_filter_and_mask() {
        let masks = Mask::ALL[1..].iter().map(|mask| serde_json::to_string(mask).unwrap().replace('"', ""));
        for name in masks.chain(Filter::ALL.map(|filter| filter.name().into())) {
            assert!(super::SCRIPT.contains(&format!("  {name}: ")), "assets/call.js lacks {name}");
        }
    }
}
