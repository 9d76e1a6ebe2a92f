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

    /// Observed over expected at each percentage.
    pub fn curve(&self) -> [f32; STRATA] {
        std::array::from_fn(|at| {
            let smoothed = |bandwidth: f64| {
                self.0.iter().enumerate().fold((0.0, 0.0), |sum, (percent, (observed, expected))| {
                    let weight = exp(-0.5 * (percent.abs_diff(at) as f64 / bandwidth).powi(2));
                    (sum.0 + weight * observed, sum.1 + weight * expected)
                })
            };
            let mut widening = (0..12).map(|step| smoothed(0.7 * 1.6f64.powi(step)));
            let (observed, expected) = widening.find(|sums| sums.1 >= MIN_COUNT).unwrap_or_else(|| smoothed(1e6));
            if expected > 0.0 { (observed / expected).max(0.02) as f32 } else { 1.0 }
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
