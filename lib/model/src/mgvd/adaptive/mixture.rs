//! Weighs a segment's levels as a mixture of copy numbers, against the same levels as noise alone.
//!
//! Sample i has the level `sum_k b_k L_ki + level(state_i) + e_i`, with L the cohort's shared patterns. The errors e
//! are the samples' standard errors times a dispersion, which lets a bad stretch of probes be noisy in all samples.
//! The b have heavy-tailed priors of their measured spread, and the dispersion a prior around 1. Both explanations
//! are fitted by expectation-maximisation; the difference of their log posteriors stands for the log Bayes factor.

use libm::logf;

use crate::mgvd::cluster::Clustered;
use crate::mgvd::cohort::Cohort;
use crate::mgvd::kmeans::{centroid_levels, normal_level};
use crate::mgvd::states::{NORMAL, PSEUDO_COUNTS, STATES, States, posterior};

/// Degrees of freedom of the priors.
const PATTERN_FREEDOM: f32 = 4.0;
const DISPERSION_FREEDOM: f32 = 20.0;
/// The log prior cost of a state that any sample is in.
const STATE_COSTS: [f32; STATES] = [1.5, 1.5, 0.5, 0.0, 0.5, 1.5, 2.5, 2.5];
const MOST_ROUNDS: usize = 20;
const SETTLED: f32 = 0.05;
/// A normal cluster that lies further from zero than this may be no normal cluster at all.
const NEAR_ZERO: f32 = 0.3;
/// Outliers come in pairs too, and clipping leaves those: two probes need this many times the usual evidence.
const PAIR_FACTOR: f32 = 2.5;

/// What one segment shows by itself.
pub struct Evidence {
    pub ln_bayes_factor: f32,
    /// The samples in each state, if the segment is a zone on its own evidence.
    pub counts: Option<[f32; STATES]>,
    /// Otherwise, what a sample must show, here and in the segments that follow, to start a variant here.
    pub ln_entry_cost: f32,
}

#[derive(Clone)]
struct Fit {
    coefficients: Vec<f32>,
    dispersion: f32,
    counts: [f32; STATES],
    ln_posterior: f32,
}

struct Problem<'a> {
    states: &'a States,
    patterns: &'a [Vec<f32>],
    pattern_variances: Vec<f32>,
    segment: &'a Clustered,
    ploidy: &'a [u8],
    /// The samples that have a level.
    present: Vec<usize>,
}

fn shared(patterns: &[Vec<f32>], coefficients: &[f32], sample: usize) -> f32 {
    patterns.iter().zip(coefficients).map(|(pattern, coefficient)| pattern[sample] * coefficient).sum()
}

impl Problem<'_> {
    /// Starts from a shift of every sample by `offset`. With `carriers` false, every sample is normal.
    fn fit(&self, offset: f32, carriers: bool) -> Fit {
        let mut coefficients = vec![0.0; self.patterns.len()];
        coefficients[0] = offset / self.patterns[0][0];
        let counts = PSEUDO_COUNTS.map(|count| count * self.present.len() as f32);
        let mut fit = Fit { coefficients, dispersion: 1.0, counts, ln_posterior: f32::NEG_INFINITY };
        for _ in 0..MOST_ROUNDS {
            let before = fit.ln_posterior;
            self.improve(&mut fit, carriers);
            if fit.ln_posterior - before < SETTLED {
                break;
            }
        }
        fit
    }

    fn ln_prior(&self, fit: &Fit) -> f32 {
        let squares = fit.coefficients.iter().zip(&self.pattern_variances).map(|(b, variance)| b * b / variance);
        let patterns: f32 = squares.map(|square| (PATTERN_FREEDOM + 1.0) * logf(1.0 + square / PATTERN_FREEDOM)).sum();
        -0.5 * (patterns + DISPERSION_FREEDOM * (logf(fit.dispersion) + 1.0 / fit.dispersion))
    }

    fn improve(&self, fit: &mut Fit, carriers: bool) {
        let total = fit.counts.iter().chain(&PSEUDO_COUNTS).sum::<f32>();
        let shares: [f32; STATES] = std::array::from_fn(|state| (fit.counts[state] + PSEUDO_COUNTS[state]) / total);
        let (mut ln_posterior, mut counts, mut misfit) = (self.ln_prior(fit), [0.0; STATES], 0.0);
        // Each sample's weight, and its weighted residual.
        let mut pulls = Vec::with_capacity(self.present.len());
        for &i in &self.present {
            let level = self.segment.levels[i] - shared(self.patterns, &fit.coefficients, i);
            let error = fit.dispersion * self.segment.standard_errors[i] * self.segment.standard_errors[i];
            let (probabilities, ln_likelihood) = if carriers {
                posterior(&self.states.ln_likelihoods(self.ploidy[i], level, error), &shares)
            } else {
                let is_normal = std::array::from_fn(|state| f32::from(state == NORMAL));
                (is_normal, self.states.ln_likelihood(self.ploidy[i], NORMAL, level, error))
            };
            ln_posterior += ln_likelihood;
            let (mut weight, mut pull) = (0.0, 0.0);
            for (state, probability) in probabilities.into_iter().enumerate().filter(|state| state.1 > 0.0) {
                let precision = probability / self.states.of(self.ploidy[i])[state].variance(error);
                let residual = self.states.residual(self.ploidy[i], state, level);
                (weight, pull) = (weight + precision, pull + precision * residual);
                misfit += precision * residual * residual;
                counts[state] += probability;
            }
            pulls.push((weight, pull));
        }
        for ((pattern, coefficient), variance) in
            self.patterns.iter().zip(&mut fit.coefficients).zip(&self.pattern_variances)
        {
            let precision = (PATTERN_FREEDOM + 1.0) / (PATTERN_FREEDOM * variance + *coefficient * *coefficient);
            let (mut slope, mut curvature) = (0.0, 0.0);
            for (&i, (weight, pull)) in self.present.iter().zip(&pulls) {
                (slope, curvature) = (slope + pull * pattern[i], curvature + weight * pattern[i] * pattern[i]);
            }
            let step = (slope - precision * *coefficient) / (curvature + precision);
            *coefficient += step;
            misfit -= step * (2.0 * slope - step * curvature);
            self.present.iter().zip(&mut pulls).for_each(|(&i, (weight, pull))| *pull -= *weight * step * pattern[i]);
        }
        let freedom = DISPERSION_FREEDOM + self.present.len() as f32;
        fit.dispersion = ((DISPERSION_FREEDOM + fit.dispersion * misfit) / freedom).max(1.0);
        fit.ln_posterior =
            ln_posterior - counts.iter().zip(STATE_COSTS).map(|(n, cost)| n.min(1.0) * cost).sum::<f32>();
        fit.counts = counts;
    }
}

/// Weighs a segment, then takes the shared patterns out of its levels and puts the dispersion into its errors.
pub fn explain(cohort: &Cohort, states: &States, segment: &mut Clustered, ln_threshold: f32) -> Evidence {
    let (rows, patterns) = (segment.segment.rows.clone(), &cohort.noise.patterns[..]);
    let problem = Problem {
        states,
        patterns,
        pattern_variances: (0..patterns.len())
            .map(|k| cohort.noise.pattern_variance(k, rows.len()).max(1e-3))
            .collect(),
        segment,
        ploidy: &cohort.baseline_at(rows.start).ploidy,
        present: (0..segment.levels.len()).filter(|&sample| !segment.levels[sample].is_nan()).collect(),
    };
    let offset = normal_level(&centroid_levels(&segment.levels, &segment.clusters));
    let noise = problem.fit(offset, false);
    // What every sample shows alike cannot be told from a probe effect.
    let varies = |fit: &Fit| fit.counts.iter().all(|&count| count < problem.present.len() as f32 - 0.5);
    let starts = [offset].into_iter().chain((offset.abs() > NEAR_ZERO).then_some(0.0));
    let mixture = starts.map(|start| problem.fit(start, true)).max_by(|a, b| a.ln_posterior.total_cmp(&b.ln_posterior));
    let mixture = mixture.filter(varies).unwrap_or_else(|| noise.clone());
    let ln_bayes_factor = mixture.ln_posterior - noise.ln_posterior;
    let is_zone = ln_bayes_factor > ln_threshold * if rows.len() > 2 { 1.0 } else { PAIR_FACTOR };
    let fit = if is_zone { mixture } else { noise };
    for (sample, (level, error)) in segment.levels.iter_mut().zip(&mut segment.standard_errors).enumerate() {
        *level -= shared(patterns, &fit.coefficients, sample);
        *error *= fit.dispersion.sqrt();
    }
    let ln_entry_cost = PAIR_FACTOR * ln_threshold + logf(segment.levels.len() as f32);
    Evidence { ln_bayes_factor, counts: is_zone.then_some(fit.counts), ln_entry_cost }
}
