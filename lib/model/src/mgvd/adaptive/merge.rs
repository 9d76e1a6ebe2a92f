//! Finds the neighbouring segments whose carriers agree.
//!
//! A change within a variant must be as well supported as a variant itself. Otherwise the breakpoint is an outlier's
//! doing, or a wave's.

use std::ops::Range;

use libm::logf;

use super::evidence::{Evidence, needed};
use crate::mgvd::states::{NORMAL, States};

/// Splits a chain of adjacent segments into groups. `paths` has each sample's state in each segment.
pub fn groups(
    states: &States,
    ploidy: &[u8],
    chain: &[Evidence],
    paths: &[Vec<u8>],
    ln_threshold: f32,
) -> Vec<Range<usize>> {
    let probes = |index: usize| chain[index].adjusted.segment.rows.len();
    let sample_cost = logf(ploidy.len() as f32);
    let share_a_carrier = |a: usize, b: usize| {
        let side = |state: u8| usize::from(state).cmp(&NORMAL);
        paths.get(b).is_some_and(|b| paths[a].iter().zip(b).any(|(&a, &b)| side(a) == side(b) && side(a).is_ne()))
    };
    let agree = |a: usize, b: usize| {
        // What a sample gains in the shorter segment from not keeping its state in the longer.
        let (shorter, longer) = if probes(a) < probes(b) { (a, b) } else { (b, a) };
        let gain = |sample: usize| {
            let fits = chain[shorter].adjusted.ln_likelihoods(states, ploidy[sample], sample);
            let fit = |index: usize| fits[usize::from(paths[index][sample])];
            (fit(shorter) - fit(longer) - sample_cost).max(0.0)
        };
        let changing = (0..ploidy.len()).filter(|&sample| paths[a][sample] != paths[b][sample]);
        // The second may also be a gap in a variant that goes on after it.
        (share_a_carrier(a, b) || share_a_carrier(a, b + 1))
            && changing.map(gain).sum::<f32>() < needed(ln_threshold, probes(shorter))
    };
    let mut groups: Vec<Range<usize>> = Vec::new();
    // The longest segment of the last group speaks for it.
    let mut longest = 0;
    for index in 0..chain.len() {
        match groups.last_mut().filter(|_| agree(longest, index)) {
            Some(group) => {
                group.end += 1;
                longest = if probes(index) > probes(longest) { index } else { longest };
            }
            None => {
                groups.push(index..index + 1);
                longest = index;
            }
        }
    }
    groups
}
