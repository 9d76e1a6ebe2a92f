//! Corrected copy number for a genome browser.

use cnveyor_model::calls::Call;
use cnveyor_model::genome::Span;
use cnveyor_model::prior::{Plan, Prior};

use super::depth::{centicopies, length_for_bp, round_bin_bp};
use super::overview::called;

/// A browser loads a text track whole.
const MOST_BINS: f64 = 700_000.0;

/// The copy number that most of the genome is expected to have.
pub fn usual_ploidy(plan: &Plan) -> u8 {
    let mut windows = [0; 256];
    plan.domains.iter().for_each(|domain| windows[usize::from(domain.ploidy)] += domain.rows.len());
    (1..=u8::MAX).max_by_key(|&ploidy| windows[usize::from(ploidy)]).unwrap_or(2)
}

/// The bins that are not masked, in order, with their copy number in hundredths. Bins are cut at the ends of the
/// passing calls, so that a short call is not averaged away.
pub fn track<'a>(prior: &'a Prior, calls: &[Call]) -> impl Iterator<Item = (Span, u32)> + 'a {
    let (plan, layout) = (&prior.plan, &prior.plan.layout);
    let passing: Vec<_> = calls.iter().filter(|call| call.passes()).map(|call| call.span).collect();
    let shown: Vec<_> = called(prior, &passing).iter().map(|span| layout.overlapping(span)).collect();
    let total_bp = shown.iter().map(|rows| rows.len() as f64).sum::<f64>() * f64::from(layout.window_bp);
    let size = layout.windows_in(round_bin_bp(plan, length_for_bp(plan, 0.15).max(total_bp / MOST_BINS)));

    let edges = passing.iter().map(|span| layout.nearest(span)).chain(shown.iter().cloned());
    let edges = edges.chain(plan.domains.iter().map(|domain| domain.rows.clone()));
    let edges = edges.chain(layout.runs.iter().map(|run| run.rows.clone()));
    let mut cuts: Vec<_> = edges.flat_map(|rows| [rows.start, rows.end]).collect();
    cuts.sort_unstable();
    cuts.dedup();
    let is_shown = |row| shown.get(shown.partition_point(|rows| rows.end <= row)).is_some_and(|rows| rows.start <= row);
    let parts: Vec<_> = cuts.windows(2).map(|pair| pair[0]..pair[1]).filter(|rows| is_shown(rows.start)).collect();
    let bins = parts.into_iter().flat_map(move |part| {
        // Equal bins, for a short remainder would be a stray point beside every call.
        let (count, first, length) = (part.len().div_ceil(size), part.start, part.len());
        let edge = move |index: usize| first + length * index / count;
        (0..count).map(move |index| edge(index)..edge(index + 1))
    });
    bins.filter_map(move |rows| Some((layout.span(&rows), centicopies(prior, &rows)?)))
}
