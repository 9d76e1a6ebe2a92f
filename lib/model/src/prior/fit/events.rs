//! Tells a sample's events from its noise and its waves.

use std::ops::Range;

use rayon::prelude::*;

use super::Fit;
use crate::prior::bins::Bin;
use crate::prior::kalman::{self, Point};
use crate::prior::noise::Noise;
use crate::prior::{Domain, Model, Options, broad};
use crate::stats::median;

/// A little more than the sampler expects, so that an event that it might call is not first absorbed as a wave.
const STEPS_PER_BP: f64 = 3e-6;

/// Across a longer stretch, the wave could not be told from its flanks.
const MAX_SHIELDED_BP: u32 = 10_000;

impl Fit {
    /// A bin's root less its copy number's.
    pub fn residual(&self, bin: usize) -> Point {
        let value = self.bins[bin].root(self.noise.dispersion as f32) - self.levels[bin];
        if value.is_finite() {
            Point { value, weight: self.bins[bin].weight }
        } else {
            Point { value: 0.0, weight: 0.0 }
        }
    }

    /// One value for each bin, worked out a domain at a time.
    fn by_domain(&self, outside: f32, values: impl Fn(&Domain, Range<usize>) -> Vec<f32> + Sync) -> Vec<f32> {
        let parts: Vec<_> =
            self.domains.par_iter().map(|domain| values(domain, self.grid.bins_in(&domain.rows))).collect();
        let mut all = vec![outside; self.grid.count()];
        self.domains
            .iter()
            .zip(parts)
            .for_each(|(domain, part)| all[self.grid.bins_in(&domain.rows)].copy_from_slice(&part));
        all
    }

    /// One round: finds the broad events, fits the noise around the events known so far, and finds them again.
    pub fn find_events(&mut self, options: &Options) {
        self.bins = self.grid.measure(&self.tracks);
        if options.settings.model == Model::Counts {
            self.broad = broad::find(&self.layout, &self.plain_domains, &self.grid, &self.bins, self.broad_contrast());
        }
        self.domains = broad::split(&self.plain_domains, &self.broad);
        for domain in &self.domains {
            for bin in &mut self.bins[self.grid.bins_in(&domain.rows)] {
                *bin = Bin { ratio: bin.ratio / domain.level, weight: bin.weight * domain.level };
            }
        }
        self.levels.resize(self.bins.len(), 2.0);
        self.fit_noise();
        let step_cost = -libm::log(STEPS_PER_BP * self.grid.rarity() * f64::from(self.grid.bin_bp));
        self.levels = self.by_domain(f32::NAN, |domain, bins| {
            let point =
                |bin: &Bin| Point { value: bin.root(self.noise.dispersion as f32).min(100.0), weight: bin.weight };
            let resting = domain.resting_copies();
            let states = kalman::decode(self.bins[bins].iter().map(point), &self.noise, resting, step_cost);
            let is_closed = |state: usize| (1..kalman::top_state(resting)).contains(&state);
            states
                .into_iter()
                .map(usize::from)
                .map(|s| if is_closed(s) { kalman::level(s, resting) as f32 } else { f32::NAN })
                .collect()
        });
    }

    /// How many times the waves' step from one megabase to the next a broad event must be, to need no other proof.
    fn broad_contrast(&self) -> f64 {
        match (self.tracks.is_paired(), self.gc.is_empty()) {
            // A control is sequenced because large events are expected.
            (true, _) => 3.0,
            (false, false) => 8.0,
            // GC-rich telomeres and bands reach this far.
            (false, true) => 18.0,
        }
    }

    fn fit_noise(&mut self) {
        // A bin that is mostly masked is far noisier than the rest.
        let mut weights: Vec<_> = self
            .bins
            .iter()
            .map(|bin| bin.weight)
            .filter(|&weight| weight > 0.0)
            .step_by(1 + self.bins.len() / 100_000)
            .collect();
        let least = median(&mut weights).unwrap_or(0.0) / 3.0;
        let points = (0..self.bins.len()).map(|bin| self.residual(bin)).filter(|point| point.weight > least);
        let mut inverse_weights = 0.0;
        let residuals: Vec<_> =
            points.inspect(|point| inverse_weights += 1.0 / f64::from(point.weight)).map(|point| point.value).collect();
        self.bin_weight = if residuals.is_empty() { 1.0 } else { residuals.len() as f64 / inverse_weights };
        self.noise = Noise::fit(&residuals, self.bin_weight, self.is_counts);
    }

    /// How often the copy number of the first pass changes. A megabase without a change is added, to steady it.
    pub fn steps_per_bp(&self) -> f64 {
        let usable =
            self.bins.iter().zip(&self.levels).filter(|(bin, _)| bin.weight > 0.0).map(|(_, level)| level.to_bits());
        let (bins, steps, _) = usable.fold((0.0, 0.0, 2f32.to_bits()), |(bins, steps, last), level| {
            (bins + 1.0, steps + f64::from(level != last), level)
        });
        steps / (bins * f64::from(self.grid.bin_bp) + 1e6)
    }

    /// The dispersion that is right for the smallest events that depth can show.
    pub fn dispersion(&self) -> f64 {
        const MARGINAL_EVENT_BINS: usize = 4;
        kalman::effective_dispersion(&self.noise, self.bin_weight as f32, MARGINAL_EVENT_BINS)
    }

    /// The wave in the root of each bin.
    pub fn waves(&self) -> Vec<f32> {
        // Depth is yet to judge what a likely junction bounds, so that must not be absorbed first.
        let mut is_open = vec![true; self.grid.count()];
        for junction in
            self.tracks.junctions.iter().filter(|j| j.ln_odds() > 0.0 && j.span.length_bp() <= MAX_SHIELDED_BP)
        {
            let rows = self.layout.overlapping(&junction.span);
            is_open[self.grid.bins_in(&((rows.start + 1).saturating_sub(self.grid.size)..rows.end))].fill(false);
        }
        self.by_domain(0.0, |_, bins| {
            // A bin beside a step may hold part of it.
            let is_inside = |bin: usize| {
                [bin.max(bins.start + 1) - 1, (bin + 1).min(bins.end - 1)]
                    .iter()
                    .all(|&next| self.levels[next] == self.levels[bin])
            };
            let point = |bin| Point {
                weight: self.residual(bin).weight * f32::from(is_open[bin] && is_inside(bin)),
                ..self.residual(bin)
            };
            kalman::smooth(bins.clone().map(point), &self.noise)
        })
    }
}
