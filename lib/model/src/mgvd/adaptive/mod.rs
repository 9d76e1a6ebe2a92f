//! The default model. It keeps the paper's four stages, and measures every step against the cohort's own noise.

pub(super) mod breakpoints;
mod merge;
mod mixture;
mod paths;
mod response;

use std::f32::consts::LN_10;

use rayon::prelude::*;

use super::cluster::Clustered;
use super::cohort::Cohort;
use super::score::{Findings, Settings};
use super::states::States;

const MIN_PROBES: usize = 2;
/// The least Bayes factor of a zone. In a larger matrix it is the number of probes, each a chance for a false zone.
const LEAST_BAYES_FACTOR: f32 = 1e5;

/// Finds the zones among `segments`, which are in order.
pub(super) fn findings(cohort: &Cohort, mut segments: Vec<Clustered>, k: usize, settings: &Settings) -> Findings {
    let min_probes = settings.min_probes.unwrap_or(MIN_PROBES);
    let min_score = settings.min_score.unwrap_or(libm::log10f(LEAST_BAYES_FACTOR.max(cohort.probes() as f32)));
    let response =
        settings.response.unwrap_or_else(|| if cohort.sequenced { 1.0 } else { response::estimate(cohort, &segments) });
    let states = States::new(response, cohort.sequenced);
    let continues = |a: &Clustered, b: &Clustered| {
        a.segment.rows.end == b.segment.rows.start
            && b.segment.rows.start != cohort.run_at(b.segment.rows.start).rows.start
    };
    let zones_of = |chain: &mut [Clustered]| {
        let fit = |segment: &mut Clustered| mixture::explain(cohort, &states, segment, min_score * LN_10);
        let evidence: Vec<_> = chain.par_iter_mut().map(fit).collect();
        let paths = paths::most_probable(cohort, &states, chain, &evidence);
        let drafts = merge::drafts(chain, &evidence, &paths);
        drafts.into_par_iter().filter_map(|draft| draft.finish(cohort, &states, k)).collect::<Vec<_>>()
    };
    let mut zones: Vec<_> = segments.par_chunk_by_mut(continues).flat_map_iter(zones_of).collect();
    let calls = merge::calls(cohort, &zones, min_probes);
    zones.retain(|zone| zone.segment.rows.len() >= min_probes);
    let settings =
        Settings { min_probes: Some(min_probes), max_gap: None, min_score: Some(min_score), response: Some(response) };
    Findings { zones, calls, settings }
}
