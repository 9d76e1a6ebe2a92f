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
const DISPERSION_FREEDOM: f32 = 60.0;
/// The log prior cost of a state that any sample is in.
const STATE_COSTS: [f32; STATES] = [1.5, 1.5, 0.5, 0.0, 0.5, 1.5, 2.5, 2.5];
const MOST_ROUNDS: usize = 20;
const SETTLED: f32 = 0.05;
/// A normal cluster that lies further from zero than this may be no normal cluster at all.
const NEAR_ZERO: f32 = 0.3;

/// What one segment shows by itself.
pub struct Evidence {
    /// With the shared patterns taken out of its levels, and the dispersion put into its errors.
    pub adjusted: Clustered,
    pub ln_bayes_factor: f32,
    pub is_zone: bool,
    /// The samples in each state. Unless the segment is a zone, all are normal.
    pub counts: [f32; STATES],
}

/// The evidence that a change over so many probes needs. Clipping leaves outliers that come in pairs.
pub fn needed(ln_threshold: f32, probes: usize) -> f32 {
    match probes {
        1 => f32::INFINITY,
        2 => 2.5 * ln_threshold,
        _ => ln_threshold,
    }
}

#[derive(Clone)]
struct Fit {
    coefficients: Vec<f32>,
    dispersion: f32,
    counts: [f32; STATES],
    sure_carriers: usize,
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
        let mut fit = Fit { coefficients, dispersion: 1.0, counts, sure_carriers: 0, ln_posterior: f32::NEG_INFINITY };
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
        fit.sure_carriers = 0;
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
            fit.sure_carriers += usize::from(probabilities[NORMAL] < 0.001);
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

pub fn weigh(cohort: &Cohort, states: &States, segment: &Clustered, ln_threshold: f32) -> Evidence {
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
    // Two outliers in one sample are more likely than its having two probes far out by more than a copy.
    let far_out: f32 = (0..STATES).filter(|state| state.abs_diff(NORMAL) > 1).map(|state| mixture.counts[state]).sum();
    let is_lone_pair = rows.len() == 2 && far_out > 0.5 && mixture.sure_carriers < 2;
    let is_zone = ln_bayes_factor > needed(ln_threshold, rows.len()) && !is_lone_pair;
    let (fit, mut adjusted) = (if is_zone { mixture } else { noise }, segment.clone());
    for (sample, (level, error)) in adjusted.levels.iter_mut().zip(&mut adjusted.standard_errors).enumerate() {
        *level -= shared(patterns, &fit.coefficients, sample);
        *error *= fit.dispersion.sqrt();
    }
    Evidence { adjusted, ln_bayes_factor, is_zone, counts: fit.counts }
}
