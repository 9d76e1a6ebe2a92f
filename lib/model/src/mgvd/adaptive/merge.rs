//! Joins neighbouring segments into zones where their carriers agree, and zones into each carrier's calls.

use std::f32::consts::LN_10;

use super::mixture::Evidence;
use crate::mgvd::cluster::Clustered;
use crate::mgvd::cohort::Cohort;
use crate::mgvd::states::NORMAL;
use crate::mgvd::zone::{Call, Draft, Zone};

/// The step, in standard errors, at which a sample's change of state keeps two segments apart.
const CLEAR_STEP: f32 = 4.0;
/// A segment this short is the blurred end of its neighbour.
const BLUR_PROBES: usize = 2;

fn agree(a: &Clustered, a_states: &[u8], b: &Clustered, b_states: &[u8]) -> bool {
    let side = |state: u8| usize::from(state).cmp(&NORMAL);
    let share_a_carrier = a_states.iter().zip(b_states).any(|(&a, &b)| side(a) == side(b) && side(a).is_ne());
    let steps = |i: usize| {
        let error = libm::hypotf(a.standard_errors[i], b.standard_errors[i]);
        a_states[i] != b_states[i] && (a.levels[i] - b.levels[i]).abs() > CLEAR_STEP * error
    };
    share_a_carrier
        && (b.segment.rows.len().min(a.segment.rows.len()) <= BLUR_PROBES || !(0..a_states.len()).any(steps))
}

/// The zones of a chain of adjacent segments, given each sample's state in each.
pub fn drafts(chain: &[Clustered], evidence: &[Evidence], states: &[Vec<u8>]) -> Vec<Draft> {
    let mut drafts: Vec<Draft> = Vec::new();
    // The longest segment of the last draft speaks for it.
    let mut longest: Option<usize> = None;
    for (index, segment) in chain.iter().enumerate() {
        if states[index].iter().all(|&state| usize::from(state) == NORMAL) {
            longest = None;
            continue;
        }
        longest = longest.filter(|&other| agree(&chain[other], &states[other], segment, &states[index]));
        if longest.is_none() {
            drafts.push(Draft::new(segment));
        }
        longest =
            longest.filter(|&other| chain[other].segment.rows.len() >= segment.segment.rows.len()).or(Some(index));
        if let Some(draft) = drafts.last_mut() {
            draft.add(segment, &states[index]);
            draft.score += evidence[index].ln_bayes_factor.max(0.0) / LN_10;
        }
    }
    drafts
}

/// Each sample's runs of adjacent zones with one copy number. A call has the genotype of its longest zone.
pub fn calls(cohort: &Cohort, zones: &[Zone], min_probes: usize) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    // Each sample's last call, with the probes of that call's longest zone.
    let mut open: Vec<Option<(usize, usize)>> = vec![None; cohort.samples.len()];
    for Zone { segment, genotypes, .. } in zones {
        let starts_run = cohort.run_at(segment.rows.start).rows.start == segment.rows.start;
        for (sample, (open, &genotype)) in open.iter_mut().zip(genotypes).enumerate() {
            let reaching = open.filter(|&(call, _)| !starts_run && calls[call].segment.rows.end == segment.rows.start);
            // A zone in which the sample has no value does not break its call.
            match reaching
                .filter(|&(call, _)| genotype.copies.is_none() || genotype.copies == calls[call].genotype.copies)
            {
                Some((call, longest)) => {
                    calls[call].segment.extend_to(segment);
                    if genotype.is_carrier() && segment.rows.len() > longest {
                        (calls[call].genotype, *open) = (genotype, Some((call, segment.rows.len())));
                    }
                }
                None if genotype.is_carrier() => {
                    *open = Some((calls.len(), segment.rows.len()));
                    calls.push(Call { segment: segment.clone(), sample, genotype });
                }
                None => {}
            }
        }
    }
    calls.retain(|call| call.segment.rows.len() >= min_probes);
    calls
}
