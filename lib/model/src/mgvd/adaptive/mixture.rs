//! Fits a segment's levels as a mixture of copy numbers, by expectation-maximisation.
//!
//! Sample i has the level `sum_k b_k L_ki + level(state_i) + e_i`, with L the cohort's shared patterns. The b have
//! heavy-tailed priors of their measured spread. The variance of e is the squared standard error, plus a part that grows
//! with the probe effect, times a dispersion with a prior around 1: a bad stretch of probes is noisy in every sample.
//! The difference between two fits' log posteriors stands for their log Bayes factor.

use std::ops::Range;

use libm::logf;

use crate::mgvd::cluster::Clustered;
use crate::mgvd::cohort::Cohort;
use crate::mgvd::states::{NORMAL, PSEUDO_COUNTS, STATES, States, posterior};

/// Degrees of freedom of the priors. Repeats make the noise of depth less even than that of chosen probes.
const PATTERN_FREEDOM: f32 = 2.0;
const ARRAY_DISPERSION_FREEDOM: f32 = 60.0;
const DEPTH_DISPERSION_FREEDOM: f32 = 30.0;
/// How much samples differ in the degree to which they show a probe effect, as a share of it.
const EFFECT_SPREAD: f32 = 0.4;
/// Without a cap, noise could explain a cohort in which most have no copy and the rest are normal.
const MOST_EFFECT_SD: f32 = 0.6;
/// The log prior cost of a state that any sample is in.
const STATE_COSTS: [f32; STATES] = [1.5, 1.5, 0.5, 0.0, 0.5, 1.5, 2.5, 2.5];
const SMALL_EFFECT: f32 = 0.1;
const MOST_ROUNDS: usize = 20;
const SETTLED: f32 = 0.05;

pub struct Fit {
    coefficients: Vec<f32>,
    dispersion: f32,
    /// The samples in each state.
    pub counts: [f32; STATES],
    pub sure_carriers: usize,
    pub ln_posterior: f32,
}

impl Fit {
    /// Whether some sample is in one of `states`.
    pub fn has(&self, states: Range<usize>) -> bool {
        self.counts[states].iter().sum::<f32>() > 0.5
    }
}

pub struct Problem<'a> {
    states: &'a States,
    patterns: &'a [Vec<f32>],
    pattern_variances: Vec<f32>,
    dispersion_freedom: f32,
    segment: &'a Clustered,
    ploidy: &'a [u8],
    /// The samples that have a level.
    present: Vec<usize>,
}

impl<'a> Problem<'a> {
    pub fn new(cohort: &'a Cohort, states: &'a States, segment: &'a Clustered) -> Self {
        let (rows, noise) = (&segment.segment.rows, &cohort.noise);
        Self {
            states,
            patterns: &noise.patterns,
            pattern_variances: (0..noise.patterns.len())
                .map(|k| noise.pattern_variance(k, rows.len()).max(1e-3))
                .collect(),
            dispersion_freedom: if cohort.sequenced { DEPTH_DISPERSION_FREEDOM } else { ARRAY_DISPERSION_FREEDOM },
            segment,
            ploidy: &cohort.baseline_at(rows.start).ploidy,
            present: (0..segment.levels.len()).filter(|&sample| !segment.levels[sample].is_nan()).collect(),
        }
    }

    /// A sample's level less the shared patterns, and the variance of its error.
    fn observation(&self, fit: &Fit, sample: usize) -> (f32, f32) {
        let shared: f32 = self.patterns.iter().zip(&fit.coefficients).map(|(pattern, b)| pattern[sample] * b).sum();
        let (error, spread) = (
            self.segment.standard_errors[sample],
            (EFFECT_SPREAD * fit.coefficients[0] * self.patterns[0][0]).abs().min(MOST_EFFECT_SD),
        );
        (self.segment.levels[sample] - shared, fit.dispersion * (error * error + spread * spread))
    }

    /// The segment, with the levels and errors that a fit leaves to the samples' states.
    pub fn adjusted(&self, fit: &Fit) -> Clustered {
        let observations = (0..self.ploidy.len()).map(|sample| self.observation(fit, sample));
        let (levels, standard_errors) = observations.map(|(level, variance)| (level, variance.sqrt())).unzip();
        Clustered { levels, standard_errors, ..self.segment.clone() }
    }

    /// Whether noise alone fits so well that no mixture could gain much more than `ln_gain`: the fit needed neither
    /// a large probe effect nor a dispersion, and no sample stands out. Most segments are such, and need no other fit.
    pub fn is_plain(&self, noise: &Fit, ln_gain: f32) -> bool {
        let samples = self.present.len() as f32;
        let sample_cost = logf(samples);
        let excess = |&sample: &usize| {
            let (level, variance) = self.observation(noise, sample);
            (0.5 * level * level / variance - sample_cost).max(0.0)
        };
        let dispersion_gain =
            (samples + self.dispersion_freedom) * (noise.dispersion - 1.0) * (noise.dispersion - 1.0) / 4.0;
        (noise.coefficients[0] * self.patterns[0][0]).abs() < SMALL_EFFECT
            && dispersion_gain + self.present.iter().map(excess).sum::<f32>() < ln_gain
    }

    /// Starts from a shift of every sample by `offset`, and puts samples in the `allowed` states only.
    pub fn fit(&self, offset: f32, allowed: Range<usize>) -> Fit {
        let mut coefficients = vec![0.0; self.patterns.len()];
        coefficients[0] = offset / self.patterns[0][0];
        let counts = PSEUDO_COUNTS.map(|count| count * self.present.len() as f32);
        let mut fit = Fit { coefficients, dispersion: 1.0, counts, sure_carriers: 0, ln_posterior: f32::NEG_INFINITY };
        for _ in 0..MOST_ROUNDS {
            let before = fit.ln_posterior;
            self.improve(&mut fit, &allowed);
            if fit.ln_posterior - before < SETTLED {
                break;
            }
        }
        fit
    }

    fn ln_prior(&self, fit: &Fit) -> f32 {
        let squares = fit.coefficients.iter().zip(&self.pattern_variances).map(|(b, variance)| b * b / variance);
        let patterns: f32 = squares.map(|square| (PATTERN_FREEDOM + 1.0) * logf(1.0 + square / PATTERN_FREEDOM)).sum();
        -0.5 * (patterns + self.dispersion_freedom * (logf(fit.dispersion) + 1.0 / fit.dispersion))
    }

    fn improve(&self, fit: &mut Fit, allowed: &Range<usize>) {
        let total = allowed.clone().map(|state| fit.counts[state] + PSEUDO_COUNTS[state]).sum::<f32>();
        let shares: [f32; STATES] = std::array::from_fn(|state| (fit.counts[state] + PSEUDO_COUNTS[state]) / total);
        let (mut ln_posterior, mut counts, mut misfit) = (self.ln_prior(fit), [0.0; STATES], 0.0);
        fit.sure_carriers = 0;
        // Each sample's weight, and its weighted residual.
        let mut pulls = Vec::with_capacity(self.present.len());
        for &i in &self.present {
            let (level, error) = self.observation(fit, i);
            let mut ln_likelihoods = [f32::NEG_INFINITY; STATES];
            allowed.clone().for_each(|state| {
                ln_likelihoods[state] = self.states.ln_likelihood(self.ploidy[i], state, level, error)
            });
            let (probabilities, ln_likelihood) = posterior(&ln_likelihoods, &shares);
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
        let freedom = self.dispersion_freedom + self.present.len() as f32;
        fit.dispersion = ((self.dispersion_freedom + fit.dispersion * misfit) / freedom).max(1.0);
        fit.ln_posterior =
            ln_posterior - counts.iter().zip(STATE_COSTS).map(|(n, cost)| n.min(1.0) * cost).sum::<f32>();
        fit.counts = counts;
    }
}
