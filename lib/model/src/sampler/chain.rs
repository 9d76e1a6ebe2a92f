//! One chain: its configuration, and the Metropolis-Hastings step.

use libm::exp;
use rand::RngExt;

use super::Generator;
use super::guide::Guide;
use super::moves::{Move, Proposal, Proposer};
use super::target::{Segment, Target};
use crate::likelihood::{ByState, MAX_STATES};

/// Far below the least uniform number above zero, whatever the other factors are.
const LN_HOPELESS: f64 = -100.0;

/// How often each state follows each other. With the Dirichlet weights integrated out, the prior of one more
/// transition is its count plus its parameter, over the count of its row plus 1.
struct Transitions {
    counts: [ByState; MAX_STATES],
    row_counts: ByState,
}

impl Transitions {
    /// Counts (`by` 1) or uncounts (`by` -1) a sequence of states. Returns its prior, given all the others.
    fn change(&mut self, target: &Target, sequence: &[usize], by: f64) -> f64 {
        let factors = sequence.windows(2).map(|pair| {
            let (count, row_count) = (&mut self.counts[pair[0]][pair[1]], &mut self.row_counts[pair[0]]);
            let without = by.min(0.0);
            let factor = (*count + without + target.transitions[pair[0]][pair[1]]) / (*row_count + without + 1.0);
            (*count, *row_count) = (*count + by, *row_count + by);
            factor
        });
        factors.product()
    }
}

pub(super) struct Chain<'a> {
    target: &'a Target<'a>,
    guide: &'a Guide,
    rng: Generator,
    segments: Vec<Segment>,
    scores: Vec<f64>,
    transitions: Transitions,
}

impl<'a> Chain<'a> {
    pub fn new(target: &'a Target<'a>, guide: &'a Guide, segments: Vec<Segment>, rng: Generator) -> Self {
        let mut transitions = Transitions { counts: [[0.0; MAX_STATES]; MAX_STATES], row_counts: [0.0; MAX_STATES] };
        transitions.change(target, &segments.iter().map(|segment| segment.state).collect::<Vec<_>>(), 1.0);
        let scores = segments.iter().map(|&segment| target.score(segment)).collect();
        Self { target, guide, rng, segments, scores, transitions }
    }

    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub fn step(&mut self) {
        let kind = Move::draw(&mut self.rng);
        if let Some(proposal) = self.propose(kind) {
            self.decide(&proposal);
        }
    }

    pub fn propose(&mut self, kind: Move) -> Option<Proposal> {
        Proposer { target: self.target, guide: self.guide, segments: &self.segments }.propose(kind, &mut self.rng)
    }

    /// The states of `middle`, between those of the neighbours of the replaced segments.
    fn in_context(&self, proposal: &Proposal, middle: &[Segment]) -> ([usize; 5], usize) {
        let before = proposal.replaced.start.checked_sub(1).map(|index| &self.segments[index]);
        let (mut states, mut count) = ([0; 5], 0);
        for segment in before.into_iter().chain(middle).chain(self.segments.get(proposal.replaced.end)) {
            states[count] = segment.state;
            count += 1;
        }
        (states, count)
    }

    pub fn decide(&mut self, proposal: &Proposal) {
        let (target, replaced, new) = (self.target, proposal.replaced.clone(), proposal.segments());
        let (old_states, old_count) = self.in_context(proposal, &self.segments[replaced.clone()]);
        let (new_states, new_count) = self.in_context(proposal, new);
        let (old_states, new_states) = (&old_states[..old_count], &new_states[..new_count]);
        if new_states.windows(2).any(|pair| pair[0] == pair[1]) {
            return;
        }
        let mut scores = [0.0; 3];
        scores.iter_mut().zip(new).for_each(|(score, &segment)| *score = target.score(segment));
        let ln_ratio = scores.iter().sum::<f64>() - self.scores[replaced.clone()].iter().sum::<f64>()
            + (new_count as f64 - old_count as f64) * target.ln_break_odds;

        let relabels = old_states != new_states;
        let mut ratio = proposal.hastings;
        if relabels {
            // Unless the first segment is replaced, both sequences start with the same neighbour.
            ratio *= target.states.weights[new_states[0]] / target.states.weights[old_states[0]];
            ratio /= self.transitions.change(target, old_states, -1.0);
            ratio *= self.transitions.change(target, new_states, 1.0);
        }
        // Most proposals are hopeless, and need no exponential.
        let odds = if ln_ratio < LN_HOPELESS { 0.0 } else { ratio * exp(ln_ratio) };
        if self.rng.random::<f64>() < odds {
            self.segments.splice(replaced.clone(), new.iter().copied());
            self.scores.splice(replaced, scores[..new.len()].iter().copied());
        } else if relabels {
            self.transitions.change(target, new_states, -1.0);
            self.transitions.change(target, old_states, 1.0);
        }
    }
}
