//! One sample's counts.
//!
//! A window's count y is Poisson with mean e times its segment's rate; both are first divided by the dispersion.
//! The resting state's rate is 1. Any other has a Gamma(a, b) prior, so that with Y and E the segment's sums, its
//! log marginal likelihood over the resting state's is `a ln b - lnG(a) + lnG(a + Y) - (a + Y) ln(b + E) + E`.
//! The top state mixes such priors at ever higher means.

use std::ops::Range;

use libm::{lgamma, log};

use super::{Likelihood, States};
use crate::stats::{ln_sum_exp, prefix_sums};

const TOP_COMPONENTS: usize = 12;
const TOP_STEP: f64 = 1.3;
const TOP_SPREAD: f64 = 0.1;
const ZERO_COPY_SPREAD: f64 = 0.7;

struct RatePrior {
    shape: f64,
    /// Each component's b, and its terms that do not depend on the data.
    components: Vec<(f64, f64)>,
}

impl RatePrior {
    /// Weights halve from one component to the next.
    fn new(mean: f64, spread: f64, components: usize) -> Self {
        let shape = spread.powi(-2);
        let component = |index: usize| {
            let weight = 0.5f64.powi((index + 1).min(components - 1) as i32);
            let b = shape / (mean * TOP_STEP.powi(index as i32));
            (b, log(weight) + shape * log(b) - lgamma(shape))
        };
        Self { shape, components: (0..components).map(component).collect() }
    }
}

pub struct GammaPoisson {
    observed: Vec<f64>,
    expected: Vec<f64>,
    priors: Vec<RatePrior>,
    /// Each state's log rate, and its rate less 1.
    slopes: Vec<(f64, f64)>,
    resting: usize,
}

impl GammaPoisson {
    /// `spread` is the relative standard deviation of a segment's rate about its state's.
    pub fn new([observed, expected]: [Vec<f64>; 2], states: &States, spread: f64) -> Self {
        let prior = |(state, &rate): (usize, &f64)| match state {
            0 => RatePrior::new(rate, ZERO_COPY_SPREAD, 1),
            _ if state + 1 == states.count() => RatePrior::new(rate, spread.max(TOP_SPREAD), TOP_COMPONENTS),
            _ => RatePrior::new(rate, spread, 1),
        };
        Self {
            observed: prefix_sums(observed),
            expected: prefix_sums(expected),
            priors: states.rates.iter().enumerate().map(prior).collect(),
            slopes: states.rates.iter().map(|&rate| (log(rate), rate - 1.0)).collect(),
            resting: states.resting,
        }
    }

    fn sums(&self, windows: Range<usize>) -> (f64, f64) {
        (
            self.observed[windows.end] - self.observed[windows.start],
            self.expected[windows.end] - self.expected[windows.start],
        )
    }
}

impl Likelihood for GammaPoisson {
    fn ln_segment(&self, windows: Range<usize>, state: usize) -> f64 {
        if state == self.resting {
            return 0.0;
        }
        let ((y, e), RatePrior { shape, components }) = (self.sums(windows), &self.priors[state]);
        let term = |(b, constant): (f64, f64)| constant - (shape + y) * log(b + e);
        let mixed = match components[..] {
            [only] => term(only),
            _ => ln_sum_exp(&std::array::from_fn::<_, TOP_COMPONENTS, _>(|i| term(components[i]))),
        };
        mixed + lgamma(shape + y) + e
    }

    fn ln_window(&self, window: usize, by_state: &mut [f64]) {
        let (y, e) = self.sums(window..window + 1);
        by_state.iter_mut().zip(&self.slopes).for_each(|(value, (ln_rate, excess))| *value = y * ln_rate - e * excess);
    }
}

#[cfg(test)]
mod tests {
    use libm::exp;
    use statrs::distribution::{Continuous, Discrete, Gamma, Poisson};

    use super::*;

    #[test]
    fn the_closed_form_equals_the_integral() {
        let likelihood = GammaPoisson::new([vec![4.0, 7.0], vec![9.0, 11.0]], &States::copy_numbers(2, None), 0.1);
        let data = |rate: f64| Poisson::new(9.0 * rate).unwrap().pmf(4) * Poisson::new(11.0 * rate).unwrap().pmf(7);
        let prior = Gamma::new(100.0, 200.0).unwrap();
        let integral: f64 =
            (1..2000).map(|i| f64::from(i) * 1e-3).map(|rate| data(rate) * prior.pdf(rate) * 1e-3).sum();
        assert!((exp(likelihood.ln_segment(0..2, 1)) / (integral / data(1.0)) - 1.0).abs() < 1e-6);
    }
}
