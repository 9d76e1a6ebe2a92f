//! Depth as a smooth function of a percentage, such as GC content, by local regression.

use libm::exp;
use rayon::prelude::*;

use super::Tracks;
use super::bins::Grid;
use crate::layout::Layout;

/// GC acts on the whole fragment, so it is averaged this far to each side of a window.
const FRAGMENT_RADIUS_BP: u32 = 200;
/// The kernel widens until it holds this many reads, so an empty stratum borrows from its neighbours.
const MIN_COUNT: f64 = 400.0;
/// Depth can halve over this many percent of GC, at either end of the range.
const MAX_OFFSET_PERCENT: f64 = 10.0;
const STRATA: usize = 101;

/// The GC percentage of the fragments whose midpoint is in each window.
pub(super) fn fragment_gc(layout: &Layout, gc_percent: &[u8]) -> Vec<u8> {
    let radius = (FRAGMENT_RADIUS_BP / layout.window_bp) as usize;
    let mean_around = |row: usize| {
        let near = &gc_percent[row.saturating_sub(radius)..(row + radius + 1).min(gc_percent.len())];
        ((near.iter().map(|&gc| u32::from(gc)).sum::<u32>() + near.len() as u32 / 2) / near.len() as u32) as u8
    };
    (0..gc_percent.len()).into_par_iter().with_min_len(4096).map(mean_around).collect()
}

/// Weighted sums of the counts around one percentage.
#[derive(Default)]
struct Kernel {
    observed: f64,
    expected: f64,
    /// Of the expected counts, each times its distance in percent.
    offsets: f64,
}

/// The observed and expected counts at each percentage.
pub(super) struct Strata(pub [(f64, f64); STRATA]);

impl Strata {
    /// Sums the usable windows. `level` scales a bin's expected count, or leaves the bin out by being zero.
    pub fn new(tracks: &Tracks, percent: &[u8], grid: &Grid, level: &[f32]) -> Self {
        const BINS_A_JOB: usize = 8192;
        let parts = level.par_chunks(BINS_A_JOB).enumerate().map(|(job, levels)| {
            let mut sums = [(0.0, 0.0); STRATA];
            for (bin, &level) in (job * BINS_A_JOB..).zip(levels).filter(|(_, level)| **level > 0.0) {
                for row in grid.rows(bin).filter(|&row| tracks.expected[row] > 0.0) {
                    let (observed, expected) = &mut sums[usize::from(percent[row]).min(STRATA - 1)];
                    *observed += f64::from(tracks.observed[row]);
                    *expected += f64::from(tracks.expected[row] * level);
                }
            }
            sums
        });
        // Added in a fixed order, so that the sums do not depend on the threads.
        let parts: Vec<_> = parts.collect();
        Self(std::array::from_fn(|i| parts.iter().fold((0.0, 0.0), |sum, part| (sum.0 + part[i].0, sum.1 + part[i].1))))
    }

    /// The narrowest kernel around a percentage that holds enough reads.
    fn kernel(&self, at: usize) -> Kernel {
        let smoothed = |bandwidth: f64| {
            let mut sums = Kernel::default();
            for (percent, (observed, expected)) in self.0.iter().enumerate() {
                let offset = percent as f64 - at as f64;
                let weight = exp(-0.5 * (offset / bandwidth).powi(2));
                sums.observed += weight * observed;
                sums.expected += weight * expected;
                sums.offsets += weight * expected * offset;
            }
            sums
        };
        let mut widening = (0..12).map(|step| smoothed(0.7 * 1.6f64.powi(step)));
        widening.find(|sums| sums.expected >= MIN_COUNT).unwrap_or_else(|| smoothed(1e6))
    }

    /// Observed over expected at each percentage.
    pub fn curve(&self) -> [f32; STRATA] {
        std::array::from_fn(|at| {
            let Kernel { observed, expected, .. } = self.kernel(at);
            if expected > 0.0 { (observed / expected).max(0.02) as f32 } else { 1.0 }
        })
    }

    /// Whether each percentage has to borrow from so far to one side that the curve there is a guess.
    pub fn guessed(&self) -> [bool; STRATA] {
        std::array::from_fn(|at| {
            let Kernel { expected, offsets, .. } = self.kernel(at);
            expected >= MIN_COUNT && offsets.abs() > MAX_OFFSET_PERCENT * expected
        })
    }
}

/// Multiplies the expected counts by what remains of the dependence on `percent`.
pub(super) fn correct(tracks: &mut Tracks, percent: &[u8], grid: &Grid, level: &[f32]) {
    if !percent.is_empty() {
        let curve = Strata::new(tracks, percent, grid, level).curve();
        let windows = tracks.expected.par_iter_mut().zip(percent).with_min_len(4096);
        windows.for_each(|(expected, &percent)| *expected *= curve[usize::from(percent).min(STRATA - 1)]);
    }
}
