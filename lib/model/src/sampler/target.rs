//! The distribution that a chain must sample.

use libm::log;

use crate::likelihood::{ByState, Likelihood, MAX_STATES, States};

/// Windows in one state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Segment {
    pub start: usize,
    pub end: usize,
    pub state: usize,
}

/// A segment that a junction bounds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounded {
    pub start: usize,
    pub end: usize,
    pub is_gain: bool,
    /// The log of the factor on its prior.
    pub ln_factor: f64,
}

pub(super) struct Target<'a> {
    pub likelihood: &'a dyn Likelihood,
    pub windows: usize,
    pub states: &'a States,
    pub lambda: f64,
    pub ln_break_odds: f64,
    /// The Dirichlet parameters of the state after each state. Each row sums to 1.
    pub transitions: [ByState; MAX_STATES],
    /// In order of start and end.
    pub bounded: Vec<Bounded>,
}

impl<'a> Target<'a> {
    pub fn new(likelihood: &'a dyn Likelihood, windows: usize, states: &'a States, lambda: f64) -> Self {
        let mut transitions = [[0.0; MAX_STATES]; MAX_STATES];
        for (from, row) in transitions.iter_mut().enumerate().take(states.count()) {
            row.iter_mut()
                .zip(&states.weights)
                .for_each(|(entry, weight)| *entry = weight / (1.0 - states.weights[from]));
            row[from] = 0.0;
        }
        Self {
            likelihood,
            windows,
            states,
            lambda,
            ln_break_odds: log(lambda / (1.0 - lambda)),
            transitions,
            bounded: Vec::new(),
        }
    }

    /// Gives a segment, in one direction, about the prior odds `ln_odds` against the background. Call it in order.
    pub fn bound(&mut self, start: usize, end: usize, is_gain: bool, ln_odds: f64) {
        let resting = self.states.resting;
        let states = (0..self.states.count()).filter(|&state| self.states.goes(state, is_gain));
        let there_and_back: f64 =
            states.map(|state| self.transitions[resting][state] * self.transitions[state][resting]).sum();
        let ln_factor = ln_odds - 2.0 * self.ln_break_odds - log(there_and_back);
        if ln_factor > 0.0 {
            self.bounded.push(Bounded { start, end, is_gain, ln_factor });
        }
    }

    /// The junctions that bound exactly these windows.
    pub fn bounding(&self, start: usize, end: usize) -> impl Iterator<Item = &Bounded> {
        let rest = &self.bounded[self.bounded.partition_point(|b| (b.start, b.end) < (start, end))..];
        rest.iter().take_while(move |b| (b.start, b.end) == (start, end))
    }

    /// All the terms of the log posterior that belong to one segment alone.
    pub fn score(&self, Segment { start, end, state }: Segment) -> f64 {
        let junctions = self.bounding(start, end).filter(|bounded| self.states.goes(state, bounded.is_gain));
        self.likelihood.ln_segment(start..end, state) + junctions.map(|bounded| bounded.ln_factor).fold(0.0, f64::max)
    }
}
