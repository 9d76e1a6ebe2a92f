//! Table 5: the segments whose score lies between two thresholds are candidates, which are merged and pruned into
//! zones, and into each sample's calls. The score, the merging and the pruning are ours.

use super::ThresholdTable;
use crate::mgvd::cluster::Clustered;
use crate::mgvd::cohort::Cohort;
use crate::mgvd::kmeans::{centroid_levels, normal_level};
use crate::mgvd::score::{ARRAY_RESPONSE, Findings, Settings};
use crate::mgvd::segment::Segment;
use crate::mgvd::states::{NORMAL, STATES, States, best};
use crate::mgvd::zone::{Call, Zone};
use crate::mgvd::zone::{Draft, Tally};

/// A sample's call so far.
struct OpenCall {
    segment: Segment,
    is_gain: bool,
    tally: Tally,
}

/// Takes clustered segments in order, and keeps only the zones and calls.
pub struct Determination<'a> {
    cohort: &'a Cohort,
    table: &'a ThresholdTable,
    k: usize,
    min_probes: usize,
    max_gap: usize,
    response: f32,
    states: States,
    open_zone: Option<Draft>,
    open_calls: Vec<Option<OpenCall>>,
    zones: Vec<Zone>,
    calls: Vec<Call>,
}

impl<'a> Determination<'a> {
    pub fn new(cohort: &'a Cohort, table: &'a ThresholdTable, k: usize, settings: &Settings) -> Self {
        let response = settings.response.unwrap_or(if cohort.sequenced { 1.0 } else { ARRAY_RESPONSE });
        Self {
            cohort,
            table,
            k,
            // Smoothing spreads one outlier over w probes.
            min_probes: settings.min_probes.unwrap_or(2 * cohort.width),
            max_gap: settings.max_gap.unwrap_or(cohort.width),
            response,
            states: States::new(response, cohort.sequenced),
            open_zone: None,
            open_calls: cohort.samples.iter().map(|_| None).collect(),
            zones: Vec::new(),
            calls: Vec::new(),
        }
    }

    pub fn push(&mut self, batch: &[Clustered]) {
        for clustered in batch {
            let centroids = centroid_levels(&clustered.levels, &clustered.clusters);
            let extreme = |pick| centroids.iter().copied().fold(f32::NAN, pick);
            let score = extreme(f32::max as fn(f32, f32) -> f32) - extreme(f32::min);
            let thresholds = self.table.of(clustered.segment.span.contig);
            if thresholds.outlier > score && score > thresholds.cnvz {
                self.add_candidate(clustered.clone(), &centroids, score, thresholds.cnvz);
            }
        }
    }

    /// Whether `later` starts within the gap that is merged.
    fn reaches(&self, earlier: &Segment, later: &Segment) -> bool {
        later.rows.start - earlier.rows.end <= self.max_gap
            && self.cohort.run_at(later.rows.start).rows.contains(&earlier.rows.start)
    }

    fn add_candidate(&mut self, mut candidate: Clustered, centroids: &[f32], score: f32, cnvz: f32) {
        let normal = normal_level(centroids);
        let ploidy = &self.cohort.baseline_at(candidate.segment.rows.start).ploidy;
        candidate.levels.iter_mut().for_each(|level| *level -= normal);
        // With half the threshold, some cluster of every candidate carries.
        let state = |sample: usize| match centroids.get(usize::from(candidate.clusters[sample])) {
            Some(centroid) if (centroid - normal).abs() > cnvz / 2.0 && ploidy[sample] > 0 => {
                let mut fits = candidate.ln_likelihoods(&self.states, ploidy[sample], sample);
                fits[if *centroid > normal { 0..NORMAL + 1 } else { NORMAL..STATES }].fill(f32::NEG_INFINITY);
                best(&fits) as u8
            }
            _ => NORMAL as u8,
        };
        let states: Vec<_> = (0..ploidy.len()).map(state).collect();

        let joins = |draft: &Draft| self.reaches(&draft.segment, &candidate.segment) && carriers_agree(draft, &states);
        if !self.open_zone.as_ref().is_some_and(joins) {
            self.close_zone();
        }
        self.open_zone.get_or_insert_with(|| Draft::new(&candidate)).add(&candidate, &states, score);

        for (sample, state) in states.into_iter().map(usize::from).enumerate().filter(|sample| sample.1 != NORMAL) {
            let is_gain = state > NORMAL;
            let joins = |call: &OpenCall| call.is_gain == is_gain && self.reaches(&call.segment, &candidate.segment);
            if !self.open_calls[sample].as_ref().is_some_and(joins) {
                self.close_call(sample);
            }
            let start = || OpenCall { segment: candidate.segment.clone(), is_gain, tally: Tally::default() };
            let call = self.open_calls[sample].get_or_insert_with(start);
            call.segment.extend_to(&candidate.segment);
            call.tally.add(&candidate, sample, state);
        }
    }

    fn close_zone(&mut self) {
        let draft = self.open_zone.take().filter(|draft| draft.segment.rows.len() >= self.min_probes);
        self.zones.extend(draft.and_then(|draft| draft.finish(self.cohort, &self.states, self.k)));
    }

    fn close_call(&mut self, sample: usize) {
        if let Some(call) = self.open_calls[sample].take().filter(|call| call.segment.rows.len() >= self.min_probes) {
            let ploidy = self.cohort.baseline_at(call.segment.rows.start).ploidy[sample];
            let genotype = call.tally.genotype(&self.states, ploidy, &[1.0; STATES]);
            self.calls.push(Call { segment: call.segment, sample, genotype });
        }
    }

    pub fn finish(mut self) -> Findings {
        self.close_zone();
        (0..self.open_calls.len()).for_each(|sample| self.close_call(sample));
        let (min_probes, max_gap, response) = (Some(self.min_probes), Some(self.max_gap), Some(self.response));
        Findings {
            zones: self.zones,
            calls: self.calls,
            settings: Settings { min_probes, max_gap, min_score: None, response },
        }
    }
}

/// Whether at least half of the smaller set of carriers are in the other set, in the same direction.
fn carriers_agree(draft: &Draft, states: &[u8]) -> bool {
    let (mut earlier, mut later, mut both) = (0, 0, 0);
    for (tally, &state) in draft.tallies.iter().zip(states) {
        let (before, now) = (tally.direction(), usize::from(state).cmp(&NORMAL));
        earlier += usize::from(before.is_ne());
        later += usize::from(now.is_ne());
        both += usize::from(now.is_ne() && now == before);
    }
    2 * both >= earlier.min(later)
}
