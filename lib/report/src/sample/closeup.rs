//! The evidence in one region: depth, masks, the posterior and junctions.

use std::cmp::Reverse;
use std::ops::Range;

use cnveyor_model::calls::{Call, TrackStep};
use cnveyor_model::genome::Span;
use cnveyor_model::junction::Junction;
use cnveyor_model::prior::{Mask, Plan, Prior};
use cnveyor_model::ranges::stretches;
use serde::Serialize;

use super::depth::{Bins, centicopies, control_centicopies, expected, length_for_bp, masked_share};

const MOST_JUNCTIONS: usize = 6;
/// The noise at which one copy in two is still plain in a single point.
const POINT_SD: f64 = 0.14;
const FEWEST_BINS_IN_CALL: u32 = 5;
const FEWEST_FLANK_BINS: u32 = 12;

#[derive(Serialize)]
pub struct Closeup {
    #[serde(flatten)]
    pub bins: Bins,
    pub centicopies: Vec<Option<u32>>,
    /// It shows whether a change in the ratio is the control's doing.
    control: Option<Vec<Option<u32>>>,
    pub expected: Vec<(u32, u32, u8)>,
    /// The stretches that are mostly masked, and why.
    pub masked: Vec<(u32, u32, Mask)>,
    /// Stretches, as offsets from the start, with the percent probability of a loss and of a gain.
    pub posterior: Vec<(u32, u32, u8, u8)>,
    /// The best supported of those that start here, as start, end, whether a gain, pairs and split reads.
    pub junctions: Vec<(u32, u32, bool, u32, u32)>,
}

/// The narrowest whole number of windows that spans `length_bp`.
fn whole_windows_bp(plan: &Plan, length_bp: u32) -> u32 {
    length_bp.max(1).next_multiple_of(plan.layout.window_bp)
}

/// About `most` bins or fewer over a call and its flanks. One starts where the call does, so that its edge is sharp.
pub fn bins_around(plan: &Plan, call: &Call, most: u32) -> Bins {
    let (layout, span) = (&plan.layout, call.span);
    let unsure_bp = span.start.saturating_sub(call.start_interval.0).max(call.end_interval.1.saturating_sub(span.end));
    let flank_bp = span.length_bp().max(unsure_bp.saturating_add(unsure_bp / 4));
    let quiet_bp = (length_for_bp(plan, POINT_SD) as u32).min(span.length_bp() / FEWEST_BINS_IN_CALL);
    let step = whole_windows_bp(plan, quiet_bp.max(span.length_bp() / most + flank_bp / most * 2));
    let flank_bp = flank_bp.div_ceil(step).max(FEWEST_FLANK_BINS.min(most / 3)).saturating_mul(step);
    let rows = layout.nearest(&span);
    let anchor = if rows.is_empty() { span.start } else { layout.window(rows.start).start };
    let start = anchor - flank_bp.min(anchor / step * step);
    let inside_bp = span.end.saturating_sub(anchor).next_multiple_of(step);
    let end =
        anchor.saturating_add(inside_bp).saturating_add(flank_bp).min(layout.contigs[span.contig].length).max(span.end);
    Bins { span: Span { start: start.min(span.start), end, ..span }, step }
}

/// About `most` bins or fewer over a region.
pub fn bins_over(plan: &Plan, span: Span, most: u32) -> Bins {
    let quiet_bp = (length_for_bp(plan, POINT_SD) as u32).min(span.length_bp() / 40);
    Bins { span, step: whole_windows_bp(plan, quiet_bp.max(span.length_bp() / most)) }
}

fn masked(prior: &Prior, bins: &Bins) -> Vec<(u32, u32, Mask)> {
    let reason = |rows: &Range<usize>| {
        let mut masks = prior.mask[rows.clone()].iter().copied();
        (masked_share(prior, rows) >= 0.5).then(|| masks.find(|&mask| mask != Mask::Usable).unwrap_or(Mask::Empty))
    };
    let reasons = bins.map(&prior.plan, reason);
    let found = stretches(0..reasons.len(), |bin| reasons[bin]).map(|(stretch, reason)| (bins.bases(&stretch), reason));
    found.filter_map(|((start, end), reason)| Some((start, end, reason?))).collect()
}

/// The highest probabilities in each bin, so that thinning loses no peak.
fn posterior(track: &[TrackStep], bins: &Bins) -> Vec<(u32, u32, u8, u8)> {
    let (view, mut highest) = (bins.span, vec![(0, 0); bins.count()]);
    let first = track.partition_point(|step| (step.span.contig, step.span.end) <= (view.contig, view.start));
    for step in track[first..].iter().take_while(|step| step.span.overlap_bp(&view) > 0) {
        let (from, to) = (step.span.start.saturating_sub(view.start), step.span.end.min(view.end) - view.start);
        for bin in &mut highest[(from / bins.step) as usize..to.div_ceil(bins.step) as usize] {
            *bin = (step.loss_percent.max(bin.0), step.gain_percent.max(bin.1));
        }
    }
    let steps = stretches(0..highest.len(), |bin| highest[bin]).filter(|step| step.1 != (0, 0));
    let offsets = |(stretch, (loss, gain))| {
        let (start, end) = bins.bases(&stretch);
        (start - view.start, end - view.start, loss, gain)
    };
    steps.map(offsets).collect()
}

fn junctions(all: &[Junction], view: &Span) -> Vec<(u32, u32, bool, u32, u32)> {
    let from = |position| all.partition_point(|j| (j.span.contig, j.span.start) < (view.contig, position));
    let mut near: Vec<_> = all[from(view.start)..from(view.end)].iter().collect();
    // In a wide view, the junction that bounds the call must not give way to the many small ones.
    near.sort_by_key(|j| Reverse((j.span.length_bp() > view.length_bp() / 20, j.pairs + j.split_reads)));
    near.iter().take(MOST_JUNCTIONS).map(|j| (j.span.start, j.span.end, j.is_gain, j.pairs, j.split_reads)).collect()
}

impl Closeup {
    /// The posterior is drawn in at most `most` steps, which may be finer than the bins.
    pub fn new(prior: &Prior, track: &[TrackStep], bins: Bins, most: u32) -> Self {
        let (plan, view) = (&prior.plan, &bins.span);
        Self {
            bins,
            centicopies: bins.map(plan, |rows| centicopies(prior, rows)),
            control: prior.tracks.is_paired().then(|| bins.map(plan, |rows| control_centicopies(prior, rows))),
            expected: expected(plan, view),
            masked: masked(prior, &bins),
            posterior: posterior(track, &Bins { step: whole_windows_bp(plan, view.length_bp() / most), ..bins }),
            junctions: junctions(&prior.tracks.junctions, view),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_peak_of_the_posterior_survives_wide_bins() {
        let span = |contig, start, end| Span { contig, start, end };
        let step = |span, loss_percent| TrackStep { span, loss_percent, gain_percent: 0 };
        let track = [step(span(0, 0, 9000), 50), step(span(1, 2100, 2200), 95), step(span(1, 4400, 6000), 10)];
        let bins = Bins { span: span(1, 1000, 4500), step: 1000 };
        assert_eq!(posterior(&track, &bins), [(1000, 2000, 95, 0), (3000, 3500, 10, 0)]);
    }
}
