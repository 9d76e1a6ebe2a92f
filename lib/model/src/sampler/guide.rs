//! Where to propose breakpoints, and where to start.
//!
//! One forward-backward pass of a hidden Markov model that resembles the target gives each boundary a weight. The
//! weights are fixed before the chain starts, so they enter the Hastings ratios exactly.

use libm::exp;
use rand::RngExt;

use super::Generator;
use super::target::{Segment, Target};
use crate::likelihood::{ByState, MAX_STATES};
use crate::ranges::stretches;
use crate::stats::prefix_sums;

/// The total weight that is spread evenly, so that every configuration can be reached.
const EVEN_WEIGHT: f64 = 0.3;
const JUNCTION_WEIGHT: f64 = 0.2;
/// The share of inner segments that are proposed from junctions, where there are any.
const JUNCTION_SHARE: f64 = 0.3;
/// The end of an inner segment is drawn within one of these distances of its start.
const REACHES: [usize; 6] = [3, 12, 50, 200, 1000, usize::MAX / 2];
/// Keeps a state that one window rules out from underflowing.
const MIN_LN_EMISSION: f64 = -40.0;

/// An index drawn in proportion to `weights`.
pub(super) fn choose(rng: &mut Generator, weights: &[f64]) -> usize {
    let mut rest = rng.random::<f64>() * weights.iter().sum::<f64>();
    let reached = weights.iter().position(|weight| {
        rest -= weight;
        rest < 0.0
    });
    reached.or_else(|| weights.iter().rposition(|&weight| weight > 0.0)).unwrap_or(0)
}

pub(super) struct Guide {
    /// Running totals of the weights of boundaries 0 to the number of windows. The two ends have none.
    totals: Vec<f64>,
    /// The filtered probabilities of each window's states.
    forward: Vec<f64>,
    /// About how many breakpoints a configuration has.
    pub expected_breakpoints: f64,
    /// For each state, the probability of proposing each other one.
    pub relabel: [ByState; MAX_STATES],
}

impl Guide {
    pub fn new(target: &Target) -> Self {
        let (n, k, weights) = (target.windows, target.states.count(), &target.states.weights);
        // A change from j to s has probability leave[j] * weights[s].
        let leave: Vec<_> = weights.iter().map(|weight| target.lambda / (1.0 - weight)).collect();
        let stay = 1.0 - target.lambda;
        let (mut emissions, mut forward) = (vec![0.0; n * k], vec![0.0; n * k]);
        let mut predicted = weights.clone();
        for (window, (emission, filtered)) in emissions.chunks_exact_mut(k).zip(forward.chunks_exact_mut(k)).enumerate()
        {
            target.likelihood.ln_window(window, emission);
            let best = emission.iter().fold(f64::MIN, |best, &value| if value > best { value } else { best });
            emission.iter_mut().for_each(|value| *value = exp((*value - best).max(MIN_LN_EMISSION)));
            let scale = 1.0 / (0..k).map(|s| predicted[s] * emission[s]).sum::<f64>();
            (0..k).for_each(|s| filtered[s] = predicted[s] * emission[s] * scale);
            let leaving: f64 = (0..k).map(|s| filtered[s] * leave[s]).sum();
            (0..k).for_each(|s| {
                predicted[s] = filtered[s] * stay + (leaving - filtered[s] * leave[s]).max(0.0) * weights[s]
            });
        }
        let (mut boundaries, mut backward) = (vec![0.0; n + 1], vec![1.0; k]);
        for boundary in (1..n).rev() {
            let (emission, before) = (&emissions[boundary * k..][..k], &forward[(boundary - 1) * k..][..k]);
            (0..k).for_each(|s| backward[s] *= emission[s]);
            let entering: f64 = (0..k).map(|s| weights[s] * backward[s]).sum();
            let (mut changed, mut all) = (0.0, 0.0);
            for s in 0..k {
                let change = leave[s] * (entering - weights[s] * backward[s]).max(0.0);
                backward[s] = stay * backward[s] + change;
                (changed, all) = (changed + before[s] * change, all + before[s] * backward[s]);
            }
            let scale = 1.0 / all;
            backward.iter_mut().for_each(|value| *value *= scale);
            boundaries[boundary] = changed * scale + EVEN_WEIGHT / n as f64;
        }
        for bounded in &target.bounded {
            [bounded.start, bounded.end].into_iter().for_each(|boundary| boundaries[boundary] += JUNCTION_WEIGHT);
        }
        let mut relabel = [[0.0; MAX_STATES]; MAX_STATES];
        for (from, row) in relabel.iter_mut().enumerate().take(k) {
            (0..k).filter(|&to| to != from).for_each(|to| row[to] = weights[to].sqrt());
            let sum: f64 = row.iter().sum();
            row.iter_mut().for_each(|value| *value /= sum);
        }
        let totals = prefix_sums(boundaries);
        Self { expected_breakpoints: (totals[n + 1] - EVEN_WEIGHT).max(0.0), totals, forward, relabel }
    }

    /// A configuration drawn from the hidden Markov model's posterior.
    pub fn draw_start(&self, target: &Target, rng: &mut Generator) -> Vec<Segment> {
        let (n, k) = (target.windows, target.states.count());
        let mut states = vec![choose(rng, &self.forward[(n - 1) * k..]); n];
        let mut weights = [0.0; MAX_STATES];
        for window in (0..n - 1).rev() {
            let (next, filtered) = (states[window + 1], &self.forward[window * k..][..k]);
            (0..k).for_each(|s| weights[s] = filtered[s] * target.lambda * target.transitions[s][next]);
            weights[next] = filtered[next] * (1.0 - target.lambda);
            states[window] = choose(rng, &weights[..k]);
        }
        stretches(0..n, |window| states[window])
            .map(|(windows, state)| Segment { start: windows.start, end: windows.end, state })
            .collect()
    }

    /// The weight of the boundaries from `first` to just before `end`.
    pub fn weight(&self, first: usize, end: usize) -> f64 {
        self.totals[end.min(self.totals.len() - 1)] - self.totals[first]
    }

    /// A boundary from `first` to just before `end`, in proportion to its weight.
    pub fn draw_boundary(&self, rng: &mut Generator, first: usize, end: usize) -> usize {
        let end = end.min(self.totals.len() - 1);
        let point = self.totals[first] + rng.random::<f64>() * self.weight(first, end);
        first + self.totals[first + 1..end].partition_point(|&total| total <= point)
    }

    /// The probability of drawing `boundary` from the whole section.
    pub fn boundary_probability(&self, boundary: usize) -> f64 {
        self.weight(boundary, boundary + 1) / self.weight(0, usize::MAX)
    }

    /// The two ends of an inner segment. The second may be the section's end, which no move accepts.
    pub fn draw_inner(&self, target: &Target, rng: &mut Generator) -> (usize, usize) {
        if !target.bounded.is_empty() && rng.random::<f64>() < JUNCTION_SHARE {
            let bounded = target.bounded[rng.random_range(0..target.bounded.len())];
            return (bounded.start, bounded.end);
        }
        let start = self.draw_boundary(rng, 0, target.windows);
        let reach = REACHES[rng.random_range(0..REACHES.len())];
        (start, self.draw_boundary(rng, start + 1, start + 1 + reach))
    }

    /// The probability that [`Guide::draw_inner`] gives these ends, which are both inside the section.
    pub fn inner_probability(&self, target: &Target, start: usize, end: usize) -> f64 {
        let reaching = REACHES.iter().filter(|&&reach| end <= start + reach);
        let inverse_weights: f64 = reaching.map(|reach| 1.0 / self.weight(start + 1, start + 1 + reach)).sum();
        let guided =
            self.boundary_probability(start) * self.weight(end, end + 1) * inverse_weights / REACHES.len() as f64;
        if target.bounded.is_empty() {
            return guided;
        }
        let from_junctions = target.bounding(start, end).count() as f64 / target.bounded.len() as f64;
        (1.0 - JUNCTION_SHARE) * guided + JUNCTION_SHARE * from_junctions
    }
}
