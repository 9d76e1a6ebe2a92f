//! A case and its control.
//!
//! Given the sum n of both counts, the case's count y is binomial, and whatever the two share, such as mappability,
//! cancels. With p the case's share of the expected counts, a rate r gives `y ln r - n ln(1 + p (r - 1))` over the
//! resting state. Each state's rate is summed over a few points, with running totals for each.

use std::ops::Range;

use libm::log;

use super::{Likelihood, States};
use crate::stats::{ln_sum_exp, prefix_sums};

const MAX_POINTS: usize = 6;

pub struct Binomial {
    /// For each state and point, the log weight and the running totals. The first point is the state's own rate.
    points: Vec<Vec<(f64, Vec<f64>)>>,
}

impl Binomial {
    /// Each sample is its observed and its expected counts.
    pub fn new([y, e]: [Vec<f64>; 2], [control_y, control_e]: [Vec<f64>; 2], states: &States, spread: f64) -> Self {
        let totals = |rate: f64| {
            let ln_rate = log(rate);
            let window = |i: usize| {
                y[i] * ln_rate - (y[i] + control_y[i]) * log(1.0 + e[i] / (e[i] + control_e[i]) * (rate - 1.0))
            };
            prefix_sums((0..y.len()).map(window))
        };
        // Gauss-Hermite nodes.
        let step = 3f64.sqrt() * spread;
        let usual = [(1.0, 2.0 / 3.0), (1.0 - step, 1.0 / 6.0), (1.0 + step, 1.0 / 6.0)];
        let points = states.rates.iter().enumerate().map(|(state, rate)| {
            let nodes: &[(f64, f64)] = match state {
                _ if state == states.resting => &[(1.0, 1.0)],
                0 => &[(1.0, 0.5), (0.1, 0.3), (3.0, 0.2)],
                _ if state + 1 == states.count() => {
                    &[(1.0, 0.5), (1.3, 0.2), (1.7, 0.1), (2.5, 0.1), (4.0, 0.05), (10.0, 0.05)]
                }
                _ => &usual,
            };
            nodes.iter().map(|&(factor, weight)| (log(weight), totals(rate * factor))).collect()
        });
        Self { points: points.collect() }
    }
}

impl Likelihood for Binomial {
    fn ln_segment(&self, windows: Range<usize>, state: usize) -> f64 {
        let (points, mut terms) = (&self.points[state], [0.0; MAX_POINTS]);
        for (term, (ln_weight, totals)) in terms.iter_mut().zip(points) {
            *term = ln_weight + totals[windows.end] - totals[windows.start];
        }
        ln_sum_exp(&terms[..points.len()])
    }

    fn ln_window(&self, window: usize, by_state: &mut [f64]) {
        by_state
            .iter_mut()
            .zip(&self.points)
            .for_each(|(value, points)| *value = points[0].1[window + 1] - points[0].1[window]);
    }
}
