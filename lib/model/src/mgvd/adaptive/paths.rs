//! Each sample's most probable states along a contig's segments.
//!
//! A sample enters a variant state at the odds that the other samples give it there, and stays in it almost for free.
//! So a large variant is not broken by the short segments that other samples' variants cut from it.

use libm::logf;
use rayon::prelude::*;

use super::evidence::Evidence;
use crate::mgvd::states::{NORMAL, STATES, States, best, posterior, prior_weights};

/// Without evidence either way, a variant ends at a breakpoint.
const STAYING_COST: f32 = 1.0;

/// For each segment of `chain`, the state of each sample.
pub fn most_probable(states: &States, ploidy: &[u8], chain: &[Evidence]) -> Vec<Vec<u8>> {
    let path = |sample: usize| path(states, ploidy[sample], sample, chain);
    let paths: Vec<_> = (0..ploidy.len()).into_par_iter().map(path).collect();
    (0..chain.len()).map(|index| paths.iter().map(|path| path[index]).collect()).collect()
}

/// The log odds against normal at which a sample enters each state, from the others' states.
fn entry_odds(evidence: &Evidence, ln_likelihoods: &[f32; STATES]) -> [f32; STATES] {
    let (own, _) = posterior(ln_likelihoods, &prior_weights(&evidence.counts));
    let others = prior_weights(&std::array::from_fn(|state| (evidence.counts[state] - own[state]).max(0.0)));
    let surcharge = |state: usize| if state == NORMAL { 0.0 } else { evidence.surcharges[usize::from(state > NORMAL)] };
    std::array::from_fn(|state| logf(others[state] / others[NORMAL]) - surcharge(state))
}

fn path(states: &States, ploidy: u8, sample: usize, chain: &[Evidence]) -> Vec<u8> {
    if ploidy == 0 {
        return vec![NORMAL as u8; chain.len()];
    }
    let mut scores: [f32; STATES] = std::array::from_fn(|state| if state == NORMAL { 0.0 } else { f32::NEG_INFINITY });
    let mut origins = Vec::with_capacity(chain.len());
    for evidence in chain {
        let ln_likelihoods = evidence.adjusted.ln_likelihoods(states, ploidy, sample);
        let (entries, leader) = (entry_odds(evidence, &ln_likelihoods), best(&scores));
        let (leading, mut origin) = (scores[leader], [0; STATES]);
        for state in 0..STATES {
            let stayed = scores[state] - leading - if state == NORMAL { 0.0 } else { STAYING_COST };
            origin[state] = if stayed >= entries[state] { state } else { leader } as u8;
            scores[state] = stayed.max(entries[state]) + ln_likelihoods[state];
        }
        origins.push(origin);
    }
    let mut state = best(&scores) as u8;
    let step_back = |origin: &[u8; STATES]| {
        let earlier = origin[usize::from(state)];
        std::mem::replace(&mut state, earlier)
    };
    let mut path: Vec<_> = origins.iter().rev().map(step_back).collect();
    path.reverse();
    path
}
