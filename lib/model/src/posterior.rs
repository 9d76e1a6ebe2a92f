//! The posterior of a section: a fixed number of draws, stored as the lives of their segments.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::likelihood::{MAX_STATES, States};

pub const DRAWS_A_CHAIN: usize = 250;
pub const DRAWS: usize = 2 * DRAWS_A_CHAIN;

/// A segment outside the resting state, and the consecutive draws that hold it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Life {
    pub rows: Range<usize>,
    pub state: usize,
    pub draws: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Diagnostics {
    /// Steps of each chain. Zero for a section that is all masked.
    pub iterations: u64,
    /// The largest difference between the chains in a window's probability of a loss or of a gain.
    pub disagreement: f64,
    /// False when sampling stopped at the limit.
    pub converged: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Posterior {
    pub lives: Vec<Life>,
    pub diagnostics: Diagnostics,
}

/// Windows that have the same marginal posterior.
#[derive(Clone, Debug)]
pub struct Step {
    pub rows: Range<usize>,
    /// The draws in each state but the resting one.
    pub draws: [u16; MAX_STATES],
}

impl Step {
    /// The probability of a gain, or of a loss.
    pub fn probability(&self, states: &States, is_gain: bool) -> f64 {
        let going = (0..states.count()).filter(|&state| states.goes(state, is_gain));
        going.map(|state| f64::from(self.draws[state])).sum::<f64>() / DRAWS as f64
    }

    /// A state's posterior odds against the resting state, over its prior odds.
    pub fn bayes_factor(&self, states: &States, state: usize) -> f64 {
        let resting = DRAWS as f64 - self.draws.iter().map(|&draws| f64::from(draws)).sum::<f64>();
        f64::from(self.draws[state]) / resting.max(0.5) * states.weights[states.resting] / states.weights[state]
    }

    /// The paper's rule: the state with the highest Bayes factor, if that is above `threshold`.
    pub fn called_state(&self, states: &States, threshold: f64) -> Option<usize> {
        let factors = (0..states.count()).map(|state| (state, self.bayes_factor(states, state)));
        factors.filter(|(_, factor)| *factor > threshold).max_by(|a, b| a.1.total_cmp(&b.1)).map(|(state, _)| state)
    }
}

/// The marginal posterior wherever some draw is outside the resting state, in order.
pub fn steps(lives: impl Iterator<Item = Life>) -> Vec<Step> {
    let ends = |life: Life| {
        [
            (life.rows.start, life.state, life.draws.len() as i16),
            (life.rows.end, life.state, -(life.draws.len() as i16)),
        ]
    };
    let mut changes: Vec<_> = lives.filter(|life| !life.rows.is_empty()).flat_map(ends).collect();
    changes.sort_unstable();
    let (mut steps, mut draws, mut start) = (Vec::new(), [0u16; MAX_STATES], 0);
    for (row, state, change) in changes {
        if row > start && draws != [0; MAX_STATES] {
            steps.push(Step { rows: start..row, draws });
        }
        (start, draws[state]) = (row, draws[state].wrapping_add_signed(change));
    }
    steps
}
