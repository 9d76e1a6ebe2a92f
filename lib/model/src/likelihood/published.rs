//! The model of Wei and Huang (2020).
//!
//! The signal D is a window's log depth ratio. In a segment of state k it is normal, with a mean and a variance that
//! are normal-inverse-gamma(mu_k, kappa_k, alpha, beta_k) and integrated out. Supplementary Text 1 sets these.

use std::ops::Range;

use libm::{expm1, lgamma, log, log1p};
use serde::{Deserialize, Serialize};

use super::{Likelihood, States};
use crate::prior::Tracks;
use crate::stats::{prefix_sums, quantile};

const ALPHA: f64 = 5.0;
/// The 95th percentile of the standard normal distribution.
const Z_95: f64 = 1.644_853_626_951_472_2;
/// States are copy numbers from 1, so that this one is normal.
const NORMAL: usize = 1;
const MIN_WEIGHT: f64 = 1e-4;

/// A usable window's D, or `None` where a depth is zero.
pub fn signal(tracks: &Tracks, row: usize) -> Option<f64> {
    let i = row - tracks.first_row;
    let control = if tracks.is_paired() { tracks.control_observed[i] / tracks.control_expected[i] } else { 1.0 };
    Some(log(f64::from(tracks.observed[i] / tracks.expected[i] / control))).filter(|signal| signal.is_finite())
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StateHyperparameters {
    pub mean: f64,
    pub variance: f64,
    pub weight: f64,
    pub kappa: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hyperparameters(pub Vec<StateHyperparameters>);

fn rate(state: usize) -> f64 {
    (state + 1) as f64 / 2.0
}

impl Hyperparameters {
    pub fn estimate(tracks: &Tracks, states: Option<u8>) -> Self {
        let rows = (0..tracks.observed.len()).filter(|&row| tracks.is_usable(row));
        let signals = rows.filter_map(|row| signal(tracks, row)).map(|signal| signal as f32).collect();
        Self::from_signals(signals, states.map_or(if tracks.is_paired() { 3 } else { 5 }, usize::from))
    }

    pub fn from_signals(mut signals: Vec<f32>, states: usize) -> Self {
        let [middle, high] = [0.5, 0.95].map(|share| f64::from(quantile(&mut signals, share).unwrap_or(0.0)));
        let normal_variance = ((high - middle) / Z_95).powi(2).max(1e-6);
        // On the natural scale, the mean and the variance are both k/2 times the normal state's.
        let moments = (0..states).map(|state| {
            let variance = log1p(expm1(normal_variance) / rate(state));
            (middle + log(rate(state)) + (normal_variance - variance) / 2.0, variance)
        });
        let moments: Vec<_> = moments.collect();
        let mut nearest = vec![0.0; states];
        for &signal in &signals {
            nearest[moments.windows(2).filter(|pair| f64::from(signal) > (pair[0].0 + pair[1].0) / 2.0).count()] += 1.0;
        }
        nearest.iter_mut().for_each(|count| *count = f64::max(*count, (MIN_WEIGHT * signals.len() as f64).max(1.0)));
        let windows: f64 = nearest.iter().sum();
        let state = |((mean, variance), kappa)| StateHyperparameters { mean, variance, weight: kappa / windows, kappa };
        Self(moments.into_iter().zip(nearest).map(state).collect())
    }

    pub fn states(&self) -> States {
        States {
            rates: (0..self.0.len()).map(rate).collect(),
            weights: self.0.iter().map(|s| s.weight).collect(),
            resting: NORMAL,
        }
    }
}

struct State {
    prior: StateHyperparameters,
    beta: f64,
    ln_constant: f64,
    half_ln_variance: f64,
}

pub struct NormalInverseGamma {
    sums: Vec<f64>,
    squares: Vec<f64>,
    states: Vec<State>,
}

impl NormalInverseGamma {
    pub fn new(signal: Vec<f64>, hyperparameters: &Hyperparameters) -> Self {
        let state = |prior: &StateHyperparameters| {
            let beta = (ALPHA - 1.0) * prior.variance * prior.kappa / (prior.kappa + 1.0);
            State {
                beta,
                ln_constant: ALPHA * log(beta) - lgamma(ALPHA),
                half_ln_variance: log(prior.variance) / 2.0,
                prior: prior.clone(),
            }
        };
        let squares = prefix_sums(signal.iter().map(|d| d * d));
        Self { sums: prefix_sums(signal), squares, states: hyperparameters.0.iter().map(state).collect() }
    }
}

impl Likelihood for NormalInverseGamma {
    fn ln_segment(&self, windows: Range<usize>, state: usize) -> f64 {
        let State { prior: StateHyperparameters { mean, kappa, .. }, beta, ln_constant, .. } = self.states[state];
        let n = windows.len() as f64;
        let [sum, squares] = [&self.sums, &self.squares].map(|totals| totals[windows.end] - totals[windows.start]);
        // Text 2's expression, rearranged so that a large kappa does not cancel its digits.
        let scatter = (squares - sum * sum / n).max(0.0) + kappa * n / (kappa + n) * (sum / n - mean).powi(2);
        ln_constant - log1p(n / kappa) / 2.0 + lgamma(ALPHA + n / 2.0) - (ALPHA + n / 2.0) * log(beta + scatter / 2.0)
    }

    fn ln_window(&self, window: usize, by_state: &mut [f64]) {
        let signal = self.sums[window + 1] - self.sums[window];
        for (value, State { prior, half_ln_variance, .. }) in by_state.iter_mut().zip(&self.states) {
            *value = -(signal - prior.mean).powi(2) / (2.0 * prior.variance) - half_ln_variance;
        }
    }
}

#[cfg(test)]
mod tests {
    use libm::exp;
    use statrs::distribution::{Continuous, InverseGamma, Normal};

    use super::*;

    #[test]
    fn the_closed_form_equals_the_integral() {
        let prior = StateHyperparameters { mean: 0.1, variance: 0.3, weight: 1.0, kappa: 3.0 };
        let (signal, beta) = ([0.4, -0.3, 0.9], 4.0 * 0.3 * 3.0 / 4.0);
        let mut integral = 0.0;
        for (variance, mean) in
            (1..600).flat_map(|v| (-300..300).map(move |m| (f64::from(v) / 200.0, f64::from(m) / 100.0)))
        {
            let data: f64 = signal.iter().map(|&d| Normal::new(mean, variance.sqrt()).unwrap().pdf(d)).product();
            let mean_prior = Normal::new(0.1, (variance / 3.0).sqrt()).unwrap().pdf(mean);
            integral += data * mean_prior * InverseGamma::new(ALPHA, beta).unwrap().pdf(variance) / 20_000.0;
        }
        let closed = exp(NormalInverseGamma::new(signal.into(), &Hyperparameters(vec![prior])).ln_segment(0..3, 0));
        assert!((closed / std::f64::consts::TAU.sqrt().powi(3) / integral - 1.0).abs() < 1e-3);
    }

    #[test]
    fn depth_has_a_mean_and_a_variance_in_proportion_to_copies() {
        let Hyperparameters(states) = Hyperparameters::from_signals((0..1000).map(|i| i as f32 / 1000.0).collect(), 5);
        let mean = |s: &StateHyperparameters| exp(s.mean + s.variance / 2.0);
        let variance = |s: &StateHyperparameters| expm1(s.variance) * mean(s).powi(2);
        for (index, state) in states.iter().enumerate() {
            assert!((mean(state) / mean(&states[NORMAL]) - rate(index)).abs() < 1e-12);
            assert!((variance(state) / variance(&states[NORMAL]) - rate(index)).abs() < 1e-12);
            assert!(state.weight > 0.0 && state.kappa >= 1.0);
        }
    }
}
