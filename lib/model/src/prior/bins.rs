//! Bins: groups of windows with enough reads that the square root of their depth is about normal.

use std::ops::Range;

use rayon::prelude::*;

use super::Tracks;
use crate::depth::group_rows;
use crate::layout::Layout;

const MIN_BIN_BP: u32 = 1000;
const MIN_BIN_COUNT: f64 = 10.0;

/// The depth of some windows.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Bin {
    /// Observed over expected.
    pub ratio: f32,
    /// The count that has this ratio's precision. Zero if all is masked.
    pub weight: f32,
}

impl Bin {
    pub fn of(tracks: &Tracks, rows: &Range<usize>) -> Self {
        let rows = tracks.local(rows);
        let usable = &tracks.expected[rows.clone()];
        let sum = |values: &[f32]| -> f64 {
            values[rows.clone()]
                .iter()
                .zip(usable)
                .map(|(&value, &e)| if e > 0.0 { f64::from(value) } else { 0.0 })
                .sum()
        };
        let (observed, expected) = (sum(&tracks.observed), sum(&tracks.expected));
        if expected == 0.0 {
            Self::default()
        } else if tracks.is_paired() {
            let (control, control_expected) = (sum(&tracks.control_observed), sum(&tracks.control_expected));
            let (both, share) = (observed + control, expected / (expected + control_expected));
            // Half a read, shared out as expected, keeps the ratio finite, and at 1 where neither has any.
            let ratio = (observed / share + 0.5) / (control / (1.0 - share) + 0.5);
            Self { ratio: ratio as f32, weight: (both.max(0.5) * share * (1.0 - share)) as f32 }
        } else {
            Self { ratio: (observed / expected) as f32, weight: expected as f32 }
        }
    }

    /// Twice the root of the ratio. Its variance is `dispersion / weight` at any copy number.
    pub fn root(&self, dispersion: f32) -> f32 {
        2.0 * (self.ratio + dispersion / (4.0 * self.weight)).sqrt()
    }
}

/// The rows of every bin.
#[derive(Clone)]
pub(super) struct Grid {
    /// Windows in a full bin.
    pub size: usize,
    pub bin_bp: u32,
    groups: Vec<Range<u32>>,
}

impl Grid {
    pub fn new(layout: &Layout, typical_count: f64) -> Self {
        let size = layout
            .windows_in(MIN_BIN_BP)
            .max((MIN_BIN_COUNT / typical_count).ceil().min(layout.rows() as f64) as usize);
        Self { size, bin_bp: layout.window_bp.saturating_mul(size as u32), groups: group_rows(layout, size) }
    }

    /// Where bins must be long, only long events can be seen, and those are rarer: the factor on the rate of steps.
    pub fn rarity(&self) -> f64 {
        libm::pow((1.5 * f64::from(MIN_BIN_BP) / f64::from(self.bin_bp)).min(1.0), 1.5)
    }

    pub fn count(&self) -> usize {
        self.groups.len()
    }

    pub fn rows(&self, bin: usize) -> Range<usize> {
        self.groups[bin].start as usize..self.groups[bin].end as usize
    }

    /// The rows of consecutive bins, of which there is at least one.
    pub fn rows_of(&self, bins: &Range<usize>) -> Range<usize> {
        self.rows(bins.start).start..self.rows(bins.end - 1).end
    }

    /// The bins that start within `rows`.
    pub fn bins_in(&self, rows: &Range<usize>) -> Range<usize> {
        let first_from = |row: usize| self.groups.partition_point(|group| (group.start as usize) < row);
        first_from(rows.start)..first_from(rows.end)
    }

    /// How many bins make up `length_bp`: at least one.
    pub fn bins_for(&self, length_bp: u32) -> usize {
        length_bp.div_ceil(self.bin_bp).max(1) as usize
    }

    /// A value for each bin, from its rows.
    pub fn map<T: Send>(&self, value: impl Fn(Range<usize>) -> T + Sync) -> Vec<T> {
        (0..self.count()).into_par_iter().with_min_len(1024).map(|bin| value(self.rows(bin))).collect()
    }

    pub fn measure(&self, tracks: &Tracks) -> Vec<Bin> {
        self.map(|rows| Bin::of(tracks, &rows))
    }

    /// Multiplies each window's value by its bin's factor.
    pub fn scale(&self, values: &mut [f32], factor: impl Fn(usize) -> f32) {
        for bin in 0..self.count() {
            let factor = factor(bin);
            values[self.rows(bin)].iter_mut().for_each(|value| *value *= factor);
        }
    }
}
