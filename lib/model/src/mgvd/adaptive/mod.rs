//! The default model. It keeps the paper's four stages, and measures every step against the cohort's own noise.

pub(super) mod breakpoints;
mod calls;
mod evidence;
mod merge;
mod mixture;
mod paths;
mod response;

use std::f32::consts::LN_10;
use std::ops::Range;

use rayon::prelude::*;

use self::evidence::Evidence;
use super::cluster::Clustered;
use super::cohort::Cohort;
use super::score::{Findings, Settings};
use super::states::States;
use super::zone::{Call, Draft, Zone};

const MIN_PROBES: usize = 2;
/// The least Bayes factor of a zone. In a larger matrix it is the number of probes, each a chance for a false zone.
const LEAST_BAYES_FACTOR: f32 = 1e5;

/// Finds the zones among `segments`, which are in order.
pub(super) fn findings(cohort: &Cohort, segments: &[Clustered], k: usize, settings: &Settings) -> Findings {
    let min_probes = settings.min_probes.unwrap_or(MIN_PROBES);
    let min_score = settings.min_score.unwrap_or(libm::log10f(LEAST_BAYES_FACTOR.max(cohort.probes() as f32)));
    let response =
        settings.response.unwrap_or_else(|| if cohort.sequenced { 1.0 } else { response::estimate(cohort, segments) });
    let states = States::new(response, cohort.sequenced);
    let continues = |a: &Clustered, b: &Clustered| {
        a.segment.rows.end == b.segment.rows.start
            && b.segment.rows.start != cohort.run_at(b.segment.rows.start).rows.start
    };
    let zones_of = |chain: &[Clustered]| zones(cohort, &states, chain, k, min_score * LN_10);
    let (zones, calls): (Vec<_>, Vec<_>) = segments.par_chunk_by(continues).map(zones_of).unzip();
    let (mut zones, mut calls): (Vec<_>, Vec<_>) =
        (zones.into_iter().flatten().collect(), calls.into_iter().flatten().collect());
    calls.retain(|call| call.segment.rows.len() >= min_probes);
    zones.retain(|zone| zone.segment.rows.len() >= min_probes);
    let settings =
        Settings { min_probes: Some(min_probes), max_gap: None, min_score: Some(min_score), response: Some(response) };
    Findings { zones, calls, settings }
}

/// The zones and calls in a chain of adjacent segments, which are weighed, merged where they agree, and weighed again.
fn zones(cohort: &Cohort, states: &States, chain: &[Clustered], k: usize, ln_threshold: f32) -> (Vec<Zone>, Vec<Call>) {
    let weigh = |segment: &Clustered| evidence::weigh(cohort, states, segment, ln_threshold);
    let ploidy = &cohort.baseline_at(chain[0].segment.rows.start).ploidy;
    let parts: Vec<_> = chain.par_iter().map(weigh).collect();
    if parts.iter().all(|part| part.ln_bayes_factor <= 0.0) {
        return Default::default();
    }
    let groups = merge::groups(states, ploidy, &parts, &paths::most_probable(states, ploidy, &parts), ln_threshold);
    let mut parts = parts.into_iter();
    let groups: Vec<_> =
        groups.into_iter().map(|group| (parts.nth(group.len() - 1).filter(|_| group.len() == 1), group)).collect();
    let merged = |(alone, group): (Option<_>, Range<usize>)| {
        alone.unwrap_or_else(|| weigh(&Clustered::pooled(cohort, &chain[group], k)))
    };
    let merged: Vec<_> = groups.into_par_iter().map(merged).collect();
    let paths = paths::most_probable(states, ploidy, &merged);
    let zone = |(evidence, path): (&Evidence, Vec<u8>)| {
        let mut draft = evidence.is_zone.then(|| Draft::new(&evidence.adjusted))?;
        draft.add(&evidence.adjusted, &path, evidence.ln_bayes_factor / LN_10);
        draft.finish(cohort, states, k)
    };
    let zones: Vec<_> = merged.par_iter().zip(paths).map(zone).collect();
    let calls = calls::calls(ploidy.len(), merged.iter().map(|evidence| &evidence.adjusted).zip(&zones));
    (zones.into_iter().flatten().collect(), calls)
}
