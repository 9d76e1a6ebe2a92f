//! The copy numbers that a sample can have, and the level that each gives.
//!
//! c copies where p are expected give `response * log2(c / p)`. The response is 1 for read depth, and less for an
//! array. With no copy left the level is whatever the background makes it, so that state is broad.

use libm::{expf, log2f, logf};

use crate::limits;

/// The states: no copy, two fewer, one fewer, normal, and one to four more. The last is open-ended.
pub const STATES: usize = 8;
pub const NORMAL: usize = 3;
/// Pseudo-counts of each state, which stand for the samples' share when none has been seen.
pub const PSEUDO_COUNTS: [f32; STATES] = [0.01, 0.01, 0.05, 1.0, 0.05, 0.01, 0.002, 0.002];

const KINSHIP: f32 = 8.0;
const NO_COPY_LEVEL: f32 = -2.4;
const NO_COPY_SD: f32 = 0.5;
/// How carriers differ from the ideal level, as a share of it.
const LEVEL_SPREAD: f32 = 0.13;
/// The error in log2 that no number of probes averages away.
const SYSTEMATIC_SD: f32 = 0.03;

#[derive(Clone, Copy, Debug)]
pub struct State {
    /// `None` for a state that the ploidy rules out.
    pub copies: Option<u8>,
    pub level: f32,
    variance: f32,
    /// Fewer reads give a noisier logarithm.
    error_factor: f32,
}

impl State {
    pub fn variance(&self, error_variance: f32) -> f32 {
        self.variance + self.error_factor * error_variance
    }
}

/// The states at each ploidy.
pub struct States {
    response: f32,
    by_ploidy: Vec<[State; STATES]>,
}

impl States {
    pub fn new(response: f32, sequenced: bool) -> Self {
        let state = |ploidy: u8, index: usize| {
            let copies = (ploidy + index as u8).checked_sub(NORMAL as u8).filter(|&copies| copies > 0 && ploidy > 0);
            let ratio = copies.map_or(1.0, |copies| f32::from(copies) / f32::from(ploidy));
            let level = response * log2f(ratio);
            let variance = (LEVEL_SPREAD * level) * (LEVEL_SPREAD * level) + SYSTEMATIC_SD * SYSTEMATIC_SD;
            match index {
                0 => State {
                    copies: Some(0),
                    level: NO_COPY_LEVEL,
                    variance: NO_COPY_SD * NO_COPY_SD,
                    error_factor: 1.0,
                },
                _ => {
                    State { copies, level, variance, error_factor: if sequenced { 1.0 / ratio.min(1.0) } else { 1.0 } }
                }
            }
        };
        let by_ploidy = (0..=limits::PLOIDY).map(|ploidy| std::array::from_fn(|index| state(ploidy, index))).collect();
        Self { response, by_ploidy }
    }

    pub fn of(&self, ploidy: u8) -> &[State; STATES] {
        &self.by_ploidy[usize::from(ploidy)]
    }

    /// How far `level` lies from a state. Beyond the outermost states it lies in them.
    pub fn residual(&self, ploidy: u8, state: usize, level: f32) -> f32 {
        let residual = level - self.of(ploidy)[state].level;
        match state {
            0 => residual.max(0.0),
            _ if state == STATES - 1 => residual.min(0.0),
            _ => residual,
        }
    }

    /// The log density of `level` in a state, up to a constant. A missing level favours none.
    pub fn ln_likelihood(&self, ploidy: u8, state: usize, level: f32, error_variance: f32) -> f32 {
        let (residual, state) = (self.residual(ploidy, state, level), &self.of(ploidy)[state]);
        let variance = state.variance(error_variance);
        match state.copies {
            None => f32::NEG_INFINITY,
            Some(_) if level.is_nan() => 0.0,
            Some(_) => -0.5 * (residual * residual / variance + logf(variance)),
        }
    }

    pub fn ln_likelihoods(&self, ploidy: u8, level: f32, error_variance: f32) -> [f32; STATES] {
        std::array::from_fn(|state| self.ln_likelihood(ploidy, state, level, error_variance))
    }

    /// The copies of a sample in `state`. In the open-ended state they come from its level.
    pub fn copies(&self, ploidy: u8, state: usize, level: f32) -> u8 {
        let least = self.of(ploidy)[state].copies.unwrap_or(0);
        let estimate = (f32::from(ploidy) * libm::exp2f(level / self.response)).round() as u8;
        if state == STATES - 1 { least.max(estimate) } else { least }
    }
}

/// The prior odds of the states for one more sample, given the `counts` of the others.
/// Carriers of one copy number make the other numbers in that direction likelier too.
pub fn prior_weights(counts: &[f32; STATES]) -> [f32; STATES] {
    let [losses, gains] = [&counts[..NORMAL], &counts[NORMAL + 1..]].map(|side| side.iter().sum::<f32>());
    std::array::from_fn(|state| {
        let alike = if state == NORMAL {
            0.0
        } else if state < NORMAL {
            losses
        } else {
            gains
        };
        counts[state] + PSEUDO_COUNTS[state] * (1.0 + KINSHIP * alike.sqrt())
    })
}

/// The probability of each state given prior `weights`, and the log of the weighted sum of the likelihoods.
pub fn posterior(ln_likelihoods: &[f32; STATES], weights: &[f32; STATES]) -> ([f32; STATES], f32) {
    let largest = ln_likelihoods.iter().copied().fold(f32::NEG_INFINITY, f32::max);
    let term = |state: usize| match ln_likelihoods[state] - largest {
        ..-30.0 => 0.0,
        difference => weights[state] * expf(difference),
    };
    let terms: [f32; STATES] = std::array::from_fn(term);
    let total: f32 = terms.iter().sum();
    (terms.map(|term| term / total), largest + logf(total))
}

/// The state with the largest value; the first, if several have it.
pub fn best(values: &[f32; STATES]) -> usize {
    (1..STATES).fold(0, |best, state| if values[state] > values[best] { state } else { best })
}
