//! Fits one sample's expected depth, with its CNVs left out.

mod events;
mod start;

use rayon::prelude::*;

use super::baseline::Baseline;
use super::bins::{Bin, Grid};
use super::mask::{self, Mask};
use super::noise::Noise;
use super::{Broad, Domain, Options, Tracks, curve};
use crate::karyotype::Karyotype;
use crate::layout::Layout;
use crate::stats::median;

/// Rounds of fitting the noise and the events in turn. The first takes events for noise, and so finds only clear ones.
const ROUNDS: usize = 3;

/// A sample whose expected depth is being refined.
pub(super) struct Fit {
    pub layout: Layout,
    pub tracks: Tracks,
    pub mask: Vec<Mask>,
    pub grid: Grid,
    pub karyotype: Karyotype,
    pub is_counts: bool,
    pub typical: f64,
    /// Fragment-scale GC; empty if it is not known.
    pub gc: Vec<u8>,
    mappability: Vec<u8>,
    pub baseline: Baseline,
    /// Before and after they are cut at broad events.
    pub plain_domains: Vec<Domain>,
    pub domains: Vec<Domain>,
    pub broad: Vec<Broad>,
    /// Ratios over the level of their domain.
    pub bins: Vec<Bin>,
    /// The root of each bin's copy number's level, as far as it is known: NaN where there are none, or very many.
    pub levels: Vec<f32>,
    pub noise: Noise,
    /// The harmonic mean weight of a bin.
    pub bin_weight: f64,
}

impl Fit {
    /// Removes the dependence on GC and mappability that the bins show, each against its given level.
    fn correct(&mut self, levels: &[f32]) {
        curve::correct(&mut self.tracks, &self.gc, &self.grid, levels);
        curve::correct(&mut self.tracks, &self.mappability, &self.grid, levels);
        if self.gc.is_empty() && self.mappability.is_empty() {
            let bins = self.grid.measure(&self.tracks);
            let sums =
                bins.iter().zip(levels).filter(|(_, level)| **level > 0.0).fold((0.0, 0.0), |sums, (bin, level)| {
                    (sums.0 + f64::from(bin.ratio * bin.weight), sums.1 + f64::from(level * bin.weight))
                });
            self.rescale((sums.0 / sums.1) as f32);
        }
    }

    fn rescale(&mut self, factor: f32) {
        if factor.is_normal() {
            self.tracks.expected.par_iter_mut().with_min_len(4096).for_each(|count| *count *= factor);
        }
    }

    /// Sets the median of the baseline to 1, in blocks that are long but still many.
    pub fn centre(&mut self) {
        let bins = self.grid.measure(&self.tracks);
        let chosen = bins.iter().zip(&self.baseline.bins).filter(|(bin, chosen)| **chosen && bin.weight > 0.0);
        let ratios: Vec<_> = chosen.map(|(bin, _)| bin.ratio).collect();
        let blocks = ratios.chunks((ratios.len() / 1000).clamp(1, 100));
        let mut means: Vec<_> = blocks.map(|block| block.iter().sum::<f32>() / block.len() as f32).collect();
        self.rescale(median(&mut means).unwrap_or(1.0));
    }

    /// For each bin of the baseline that is in no small event, the level of its domain; zero for the others.
    pub fn ordinary_levels(&self) -> Vec<f32> {
        let mut levels = vec![0.0; self.grid.count()];
        for domain in &self.domains {
            let bins = self.grid.bins_in(&domain.rows);
            bins.filter(|&bin| self.baseline.bins[bin] && self.levels[bin] == 2.0)
                .for_each(|bin| levels[bin] = domain.level);
        }
        levels
    }

    /// Multiplies the expected depth by a deviation of each bin's root.
    pub fn absorb(&mut self, deviations: &[f32]) {
        self.grid.scale(&mut self.tracks.expected, |bin| (1.0 + deviations[bin] / 2.0).clamp(0.4, 2.0).powi(2));
    }

    /// Makes this sample the case of a pair. Its events must then be found again.
    pub fn pair_with(&mut self, control: Fit) {
        for row in (0..self.mask.len()).filter(|&row| control.tracks.expected[row] == 0.0) {
            mask::cover(&mut self.mask, row..row + 1, Mask::Control);
            self.tracks.expected[row] = 0.0;
        }
        (self.tracks.control_observed, self.tracks.control_expected) =
            (control.tracks.observed, control.tracks.expected);
        self.tracks.junctions.retain(|junction| !junction.is_among(&control.tracks.junctions));
        self.is_counts &= control.is_counts;
        self.centre();
    }

    /// Finds the events afresh, after the expected depth has changed.
    pub fn refit(&mut self, options: &Options) {
        self.levels.clear();
        (0..ROUNDS).for_each(|_| self.find_events(options));
    }
}
