//! Whether a segment is a zone: its levels as a mixture of copy numbers, against the same levels as noise alone.

use std::ops::Range;

use super::mixture::{Fit, Problem};
use crate::mgvd::cluster::Clustered;
use crate::mgvd::cohort::Cohort;
use crate::mgvd::kmeans::{centroid_levels, normal_level};
use crate::mgvd::states::{NORMAL, STATES, States};
use crate::stats::median;

/// A normal cluster that lies further from zero than this may be no normal cluster at all.
const NEAR_ZERO: f32 = 0.3;

/// What one segment shows by itself.
pub struct Evidence {
    /// With the shared patterns taken out of its levels, and the dispersion put into its errors.
    pub adjusted: Clustered,
    pub ln_bayes_factor: f32,
    pub is_zone: bool,
    /// The samples in each state. Unless the segment is a zone, all are normal.
    pub counts: [f32; STATES],
    /// The further log odds against a loss, and against a gain, in a zone that has only the other.
    pub surcharges: [f32; 2],
}

/// The evidence that a change over so many probes needs. Clipping leaves outliers that come in pairs.
pub fn needed(ln_threshold: f32, probes: usize) -> f32 {
    match probes {
        1 => f32::INFINITY,
        2 => 2.5 * ln_threshold,
        _ => ln_threshold,
    }
}

pub fn weigh(cohort: &Cohort, states: &States, segment: &Clustered, ln_threshold: f32) -> Evidence {
    let (problem, probes) = (Problem::new(cohort, states, segment), segment.segment.rows.len());
    let mut levels: Vec<_> = segment.levels.iter().copied().filter(|level| !level.is_nan()).collect();
    let noise = problem.fit(median(&mut levels).unwrap_or_default(), NORMAL..NORMAL + 1);
    if problem.is_plain(&noise, ln_threshold / 4.0) {
        let adjusted = problem.adjusted(&noise);
        return Evidence { adjusted, ln_bayes_factor: 0.0, is_zone: false, counts: noise.counts, surcharges: [0.0; 2] };
    }
    let best = |a: Fit, b: Fit| if b.ln_posterior > a.ln_posterior { b } else { a };
    let offset = normal_level(&centroid_levels(&segment.levels, &segment.clusters));
    let mixture_of = |allowed: Range<usize>| {
        let fit = problem.fit(offset, allowed.clone());
        if offset.abs() > NEAR_ZERO { best(fit, problem.fit(0.0, allowed)) } else { fit }
    };
    let (mut mixture, needed) = (mixture_of(0..STATES), needed(ln_threshold, probes));
    // Losses and gains are two variants, and the second needs as much evidence as the first.
    if mixture.ln_posterior - noise.ln_posterior > needed && mixture.has(0..NORMAL) && mixture.has(NORMAL + 1..STATES) {
        let one_way = best(mixture_of(0..NORMAL + 1), mixture_of(NORMAL..STATES));
        if mixture.ln_posterior - one_way.ln_posterior < ln_threshold {
            mixture = one_way;
        }
    }
    let ln_bayes_factor = mixture.ln_posterior - noise.ln_posterior;
    // What every sample shows alike cannot be told from a probe effect.
    let varies = mixture.counts.iter().all(|&count| count < levels.len() as f32 - 0.5);
    // Two outliers in one sample are more likely than its having two probes far out by more than a copy.
    let is_lone_pair =
        probes == 2 && mixture.sure_carriers < 2 && (mixture.has(0..NORMAL - 1) || mixture.has(NORMAL + 2..STATES));
    let is_zone = ln_bayes_factor > needed && varies && !is_lone_pair;
    let fit = if is_zone { mixture } else { noise };
    let unseen = |side: Range<usize>| if is_zone && !fit.has(side) { ln_threshold } else { 0.0 };
    let surcharges = [unseen(0..NORMAL), unseen(NORMAL + 1..STATES)];
    Evidence { adjusted: problem.adjusted(&fit), ln_bayes_factor, is_zone, counts: fit.counts, surcharges }
}
