//! The windows that get no call.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::bins::Grid;
use crate::depth::{Counts, Depth, in_fragments};
use crate::genome::Span;
use crate::ranges::{intersection, stretches_where, widened};
use crate::stats::total;

/// Depth falls off within about half a fragment of a gap or of a contig's end.
const FLANK_BP: u32 = 300;
const MIN_MAPPABILITY_PERCENT: u8 = 30;
/// A bin with less than this share of the usual depth has only stray reads.
const EMPTY_SHARE: f64 = 0.1;
/// The shortest empty stretch that is taken for a part left out of a sliced file.
const SLICE_GAP_BP: u32 = 100_000;
/// The shortest empty stretch that is taken for an assembly gap, when there is no reference to tell.
const ASSEMBLY_GAP_BP: u32 = 1_000_000;
/// Above this share of the expected depth, low-MAPQ reads make a bin unusable.
const MAX_LOW_MAPQ_SHARE: f64 = 0.35;
const MAX_ISLAND_BINS: usize = 5;

/// Why a window is not used. The numbers are those of the prior file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mask {
    Usable = 0,
    /// Over half N, or next to such a window or to a contig's end.
    Gap = 1,
    Excluded = 2,
    /// No data: the rest of a sliced file, or a missing value.
    Empty = 3,
    /// Many reads of low mapping quality, or a low mappability.
    Repeat = 4,
    /// No copy is expected, or the contig is not a chromosome.
    NotCalled = 5,
    /// Masked in the control.
    Control = 6,
    /// A GC content so rare in the sample that its effect on depth is not known.
    RareGc = 7,
}

impl Mask {
    /// Every variant, at the index of its number.
    pub const ALL: [Self; 8] = [
        Self::Usable,
        Self::Gap,
        Self::Excluded,
        Self::Empty,
        Self::Repeat,
        Self::NotCalled,
        Self::Control,
        Self::RareGc,
    ];
}

/// Masks those of `rows` that are still usable.
pub(super) fn cover(mask: &mut [Mask], rows: Range<usize>, reason: Mask) {
    mask[rows].iter_mut().filter(|window| **window == Mask::Usable).for_each(|window| *window = reason);
}

/// The mask that follows from the reference, the tracks and the user's list.
pub(super) fn known(depth: &Depth, exclude: &[Span]) -> Vec<Mask> {
    let layout = &depth.layout;
    let mut mask = vec![Mask::Usable; layout.rows()];
    let flank = layout.windows_in(FLANK_BP);
    for run in &layout.runs {
        if !depth.n_percent.is_empty() {
            for gap in stretches_where(run.rows.clone(), |row| depth.n_percent[row] > 50) {
                cover(&mut mask, widened(&gap, flank, &run.rows), Mask::Gap);
            }
        }
        let (contig, length) = (run.span.contig, layout.contigs[run.span.contig].length);
        for (start, end) in [(0, FLANK_BP), (length.saturating_sub(FLANK_BP), length)] {
            cover(&mut mask, intersection(&layout.overlapping(&Span { contig, start, end }), &run.rows), Mask::Gap);
        }
    }
    exclude.iter().for_each(|span| cover(&mut mask, layout.overlapping(span), Mask::Excluded));
    for row in (0..layout.rows()).filter(|&row| depth.fragments[row].is_nan()) {
        cover(&mut mask, row..row + 1, Mask::Empty);
    }
    for (row, _) in
        depth.mappability_percent.iter().enumerate().filter(|(_, percent)| **percent < MIN_MAPPABILITY_PERCENT)
    {
        cover(&mut mask, row..row + 1, Mask::Repeat);
    }
    mask
}

/// Masks the empty stretches that are not deletions. Returns whether the input is a slice of its genome.
pub(super) fn cover_empty(mask: &mut [Mask], depth: &Depth, observed: &[f32], grid: &Grid, typical: f64) -> bool {
    let layout = &depth.layout;
    let is_empty = grid.map(|rows| total(&observed[rows.clone()]) < EMPTY_SHARE * typical * rows.len() as f64);
    let open: Vec<_> = (0..grid.count()).filter(|&bin| mask[grid.rows(bin).start] == Mask::Usable).collect();
    let is_sliced = 2 * open.iter().filter(|&&bin| is_empty[bin]).count() > open.len();
    let longest = match (is_sliced, depth.n_percent.is_empty()) {
        (true, _) => grid.bins_for(SLICE_GAP_BP),
        (false, true) => grid.bins_for(ASSEMBLY_GAP_BP),
        (false, false) => usize::MAX,
    };
    for run in &layout.runs {
        let bins = grid.bins_in(&run.rows);
        let open_start = is_sliced || run.span.start == 0;
        let open_end = is_sliced || run.span.end == layout.contigs[run.span.contig].length;
        for empty in stretches_where(bins.clone(), |bin| is_empty[bin]) {
            if empty.len() >= longest
                || (open_start && empty.start == bins.start)
                || (open_end && empty.end == bins.end)
            {
                // The next bin is only partly covered.
                cover(
                    mask,
                    widened(&grid.rows_of(&empty), grid.size + layout.windows_in(FLANK_BP), &run.rows),
                    Mask::Empty,
                );
            }
        }
    }
    is_sliced
}

/// Masks bins by their low-MAPQ reads. Those are judged against the expected depth, not the observed, for the few
/// strays in a homozygous deletion are mostly of low quality too.
pub(super) fn cover_repeats(mask: &mut [Mask], low_mapq_units: &Counts, grid: &Grid, typical: f64) {
    if !low_mapq_units.is_empty() {
        let low_mapq = |rows| low_mapq_units.range(rows).map(|units| f64::from(in_fragments(units))).sum::<f64>();
        let is_repeat = grid.map(|rows| low_mapq(rows.clone()) > MAX_LOW_MAPQ_SHARE * typical * rows.len() as f64);
        let mut repeats: Vec<_> = stretches_where(0..grid.count(), |bin| is_repeat[bin]).collect();
        // A few bins between two long repeats are part of them.
        repeats.dedup_by(|next, kept| {
            let is_one = next.start - kept.end <= MAX_ISLAND_BINS.min(kept.len()).min(next.len());
            kept.end = if is_one { next.end } else { kept.end };
            is_one
        });
        repeats.iter().for_each(|bins| cover(mask, grid.rows_of(bins), Mask::Repeat));
    }
}
