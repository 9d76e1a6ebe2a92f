//! Copy number along the whole genome.

use cnveyor_model::genome::{Span, union};
use cnveyor_model::prior::{Mask, Prior};
use rayon::prelude::*;
use serde::Serialize;

use super::depth::{Bins, centicopies, expected, length_for_bp, masked_share, round_bin_bp};

/// Enough to zoom in on a human genome down to 20 kb, in under a megabyte.
const MOST_BINS: f64 = 160_000.0;
/// A bin with less than a quarter of its windows would stand out by its noise alone.
const MOST_MASKED: f64 = 0.75;

#[derive(Serialize)]
pub struct Piece {
    #[serde(flatten)]
    bins: Bins,
    centicopies: Vec<Option<u32>>,
    expected: Vec<(u32, u32, u8)>,
}

/// What was called: the regions that were asked for, or else each contig that has data. A slice of a contig stands
/// alone, or it would be a speck. `calls` may reach beyond a region.
pub fn called(Prior { plan, mask, .. }: &Prior, calls: &[Span]) -> Vec<Span> {
    let layout = &plan.layout;
    let with_data = |contig: usize| {
        let (rows, end) = (layout.contig_rows(contig), layout.contigs[contig].length);
        let is_usable = |row: &usize| mask[*row] == Mask::Usable;
        let data = layout.span(&(rows.clone().find(is_usable)?..rows.rev().find(is_usable)? + 1));
        let whole = Span { end: end.max(data.end), ..layout.window(layout.contig_rows(contig).start) };
        Some(if data.length_bp() < end / 3 { data } else { whole })
    };
    let mut spans = plan.targets.clone();
    if spans.is_empty() {
        spans.extend((0..layout.contigs.len()).filter_map(with_data));
    }
    let on_windows = |span: &Span| {
        let rows = layout.overlapping(span);
        let windows = (!rows.is_empty()).then(|| layout.span(&rows))?;
        Some(Span { start: windows.start.min(span.start), end: windows.end.max(span.end), ..windows })
    };
    union(spans.iter().chain(calls).filter_map(on_windows).collect())
}

pub fn pieces(prior: &Prior, spans: &[Span]) -> Vec<Piece> {
    let (plan, total_bp) = (&prior.plan, spans.iter().map(|span| f64::from(span.length_bp())).sum::<f64>());
    let step = round_bin_bp(plan, length_for_bp(plan, 0.15).min(total_bp / 500.0).max(total_bp / MOST_BINS));
    let piece = |&span: &Span| {
        let bins = Bins { span, step };
        let shown = |rows: &_| (masked_share(prior, rows) <= MOST_MASKED).then(|| centicopies(prior, rows))?;
        Piece { bins, centicopies: bins.map(plan, shown), expected: expected(plan, &span) }
    };
    spans.par_iter().map(piece).collect()
}
