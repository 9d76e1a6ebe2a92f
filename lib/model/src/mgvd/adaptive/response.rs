//! Estimates how much of the ideal log2 ratio an array shows, from the levels of its clearest carriers.

use libm::logf;
use rayon::prelude::*;

use crate::mgvd::cluster::Clustered;
use crate::mgvd::cohort::Cohort;
use crate::mgvd::kmeans::{centroid_levels, normal_level};
use crate::mgvd::score::ARRAY_RESPONSE;
use crate::mgvd::states::{NORMAL, PSEUDO_COUNTS, States, posterior};

/// A clear carrier lies this many standard errors, and this far in log2, from the normal cluster.
const CLEAR_ERRORS: f32 = 7.0;
const CLEAR_LEVEL: f32 = 0.2;
const MOST_CARRIERS: usize = 1000;
const PRIOR_SD: f32 = 0.12;
/// The density of a level that fits no copy number, such as a mosaic's.
const STRAY_DENSITY: f32 = 0.03;

/// The most probable response between 0.4 and 1.1. A change of one copy is taken to be the commonest.
pub fn estimate(cohort: &Cohort, segments: &[Clustered]) -> f32 {
    let mut carriers = Vec::new();
    for clustered in segments.iter().filter(|clustered| clustered.segment.rows.len() > 2) {
        let normal = normal_level(&centroid_levels(&clustered.levels, &clustered.clusters));
        let ploidy = &cohort.baseline_at(clustered.segment.rows.start).ploidy;
        let samples = clustered.levels.iter().zip(&clustered.standard_errors).zip(ploidy);
        let samples = samples.map(|((level, &error), &ploidy)| (level - normal, error, ploidy));
        carriers.extend(samples.filter(|(level, error, _)| level.abs() > CLEAR_LEVEL.max(CLEAR_ERRORS * error)));
    }
    let mut weights = PSEUDO_COUNTS;
    weights[NORMAL] = f32::MIN_POSITIVE;
    let ln_posterior = |response: f32| {
        let states = States::new(response, false);
        let ln_density = |&(level, error, ploidy): &(f32, f32, u8)| {
            posterior(&states.ln_likelihoods(ploidy, level, error * error), &weights).1.max(logf(STRAY_DENSITY))
        };
        let prior_z = (response - ARRAY_RESPONSE) / PRIOR_SD;
        carriers.iter().step_by(1 + carriers.len() / MOST_CARRIERS).map(ln_density).sum::<f32>()
            - 0.5 * prior_z * prior_z
    };
    let grid = (16..=44).into_par_iter().map(|fortieths| fortieths as f32 / 40.0);
    let scored: Vec<_> = grid.map(|response| (ln_posterior(response), response)).collect();
    scored.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map_or(ARRAY_RESPONSE, |best| best.1)
}
