//! One contig in long blocks, and its fit by steps.

use std::ops::Range;

use libm::exp;

use super::{BLOCK_BP, MIN_SHIFT};
use crate::prior::Domain;
use crate::prior::bins::{Bin, Grid};
use crate::ranges::stretches;
use crate::stats::{median, prefix_sums};

/// The spacing of the levels that are tried, in copies.
const LEVEL_STEP: f32 = 0.05;
const LEVELS: Range<i32> = -80..161;
/// The most that one block can cost, in nats, and the cost of a step. Ten blocks cannot pay for two steps.
const BLOCK_COST: f32 = 3.0;
const STEP_COST: f32 = 15.0;

/// The usable blocks of one contig.
pub(super) struct Blocks {
    pub bins: Vec<Range<usize>>,
    ratios: Vec<f32>,
    pub ploidies: Vec<f32>,
    /// From the first usable bin to the last, which may lie in blocks that are too short to count.
    pub usable: Range<usize>,
}

impl Blocks {
    pub fn new(domains: &[Domain], grid: &Grid, bins: &[Bin]) -> Self {
        let size = grid.bins_for(BLOCK_BP);
        let mut usable =
            domains.iter().flat_map(|domain| grid.bins_in(&domain.rows)).filter(|&bin| bins[bin].weight > 0.0);
        let usable = usable.next().map_or(0..0, |first| first..usable.next_back().unwrap_or(first) + 1);
        let mut blocks = Self { bins: Vec::new(), ratios: Vec::new(), ploidies: Vec::new(), usable };
        for domain in domains {
            let all = grid.bins_in(&domain.rows);
            for block in all.clone().step_by(size).map(|first| first..(first + size).min(all.end)) {
                let usable = bins[block.clone()].iter().filter(|bin| bin.weight > 0.0);
                let (count, sum, weight) =
                    usable.fold((0, 0.0, 0.0), |s, b| (s.0 + 1, s.1 + b.ratio.min(8.0) * b.weight, s.2 + b.weight));
                if 2 * count >= size {
                    blocks.bins.push(block);
                    blocks.ratios.push(sum / weight);
                    blocks.ploidies.push(domain.ploidy.into());
                }
            }
        }
        blocks
    }

    pub fn shift(&self, block: usize) -> f32 {
        (self.ratios[block] - 1.0) * self.ploidies[block]
    }

    pub fn median_shift(&self, blocks: &Range<usize>) -> f32 {
        median(&mut blocks.clone().map(|block| self.shift(block)).collect::<Vec<_>>()).unwrap_or(0.0)
    }

    /// The best fit by steps, under a loss that is quadratic near a level and flat far from it.
    pub fn steps(&self, sd: f32) -> Vec<Range<usize>> {
        let sd = sd.max(1.5 * LEVEL_STEP);
        let mut costs: Vec<_> = LEVELS.map(|level| if level == 0 { 0.0 } else { STEP_COST / 2.0 }).collect();
        let cheapest =
            |costs: &[f32]| (0..costs.len()).fold(0, |best, i| if costs[i] < costs[best] { i } else { best });
        let mut trail = Vec::new();
        for block in 0..self.bins.len() {
            let best = cheapest(&costs);
            let (least, shift) = (costs[best], self.shift(block).min(LEVELS.end as f32 * LEVEL_STEP));
            trail.push((best, costs.iter().map(|cost| *cost > least + STEP_COST).collect::<Vec<_>>()));
            for (cost, level) in costs.iter_mut().zip(LEVELS) {
                let z = (shift - level as f32 * LEVEL_STEP) / sd;
                *cost = (*cost - least).min(STEP_COST) + (z * z / 2.0).min(BLOCK_COST);
            }
        }
        let mut path = vec![cheapest(&costs); trail.len()];
        for block in (1..trail.len()).rev() {
            path[block - 1] = if trail[block].1[path[block]] { trail[block].0 } else { path[block] };
        }
        let mut steps: Vec<_> = stretches(0..path.len(), |block| path[block]).map(|(blocks, _)| blocks).collect();
        steps.dedup_by(|next, kept| {
            let (a, b) = (self.median_shift(kept), self.median_shift(next));
            let is_alike = (a - b).abs() < MIN_SHIFT * (1.0 + a.abs().min(b.abs()))
                && (a.abs() < MIN_SHIFT) == (b.abs() < MIN_SHIFT);
            if is_alike {
                kept.end = next.end;
            }
            is_alike
        });
        steps
    }

    /// The bin at which the level steps, near the start of `block`, and a credible interval for it.
    pub fn edge(
        &self,
        block: usize,
        shifts: (f32, f32),
        bins: &[Bin],
        variance_of_a_bin: f64,
    ) -> (usize, Range<usize>) {
        let near = self.bins[block.saturating_sub(5)].start..self.bins[(block + 4).min(self.bins.len() - 1)].end;
        let [before, after] = [shifts.0, shifts.1].map(|shift| f64::from(1.0 + shift / self.ploidies[block]));
        let (middle, step, reach) = ((before + after) / 2.0, before - after, 3.0 * variance_of_a_bin.sqrt());
        let favours_before = |bin: &Bin| {
            let off = (f64::from(bin.ratio) - middle).clamp(-step.abs() - reach, step.abs() + reach);
            if bin.weight > 0.0 { off * step / variance_of_a_bin } else { 0.0 }
        };
        let ln_posterior = prefix_sums(bins[near.clone()].iter().map(favours_before));
        let best =
            (0..ln_posterior.len()).fold(0, |best, i| if ln_posterior[i] > ln_posterior[best] { i } else { best });
        let mass = prefix_sums(ln_posterior.iter().map(|value| exp(value - ln_posterior[best])));
        let at = |share: f64| near.start + mass.partition_point(|&sum| sum < share * mass[mass.len() - 1]) - 1;
        (near.start + best, at(0.025).min(near.start + best)..at(0.975).max(near.start + best))
    }
}
