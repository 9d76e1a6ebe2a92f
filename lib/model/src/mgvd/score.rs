//! The fourth stage: from clustered segments to zones and calls.

use serde::{Deserialize, Serialize};

use super::cluster::Clustered;
use super::cohort::Cohort;
use super::published::Determination;
use super::zone::{Call, Zone};
use super::{Model, adaptive};

/// How much of the ideal log2 ratio an array usually shows.
pub(super) const ARRAY_RESPONSE: f32 = 0.75;

/// `None` leaves a setting to the model.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    /// The fewest probes in a zone or a call.
    pub min_probes: Option<usize>,
    /// The most probes between two candidates of the published model that are merged.
    pub max_gap: Option<usize>,
    /// The log10 Bayes factor that a zone of the adaptive model needs.
    pub min_score: Option<f32>,
    /// The share of the ideal log2 ratio that a copy number shows.
    pub response: Option<f32>,
}

pub struct Findings {
    /// In the order of the genome, with no probe in two of them.
    pub zones: Vec<Zone>,
    /// By their first probe, then by sample.
    pub calls: Vec<Call>,
    /// The settings that applied.
    pub settings: Settings,
}

/// Takes the clustered segments in order.
pub enum Scorer<'a> {
    /// The segments are few, and the response is estimated from all of them.
    Adaptive { cohort: &'a Cohort, k: usize, settings: Settings, segments: Vec<Clustered> },
    /// There may be a segment for every probe, so none is kept.
    Published(Box<Determination<'a>>),
}

impl<'a> Scorer<'a> {
    pub fn new(cohort: &'a Cohort, model: &'a Model, k: usize, settings: &Settings) -> Self {
        match model {
            Model::Adaptive => Self::Adaptive { cohort, k, settings: settings.clone(), segments: Vec::new() },
            Model::Published(table) => Self::Published(Determination::new(cohort, table, k, settings).into()),
        }
    }

    pub fn push(&mut self, batch: Vec<Clustered>) {
        match self {
            Self::Adaptive { segments, .. } => segments.extend(batch),
            Self::Published(determination) => determination.push(&batch),
        }
    }

    pub fn finish(self) -> Findings {
        let mut findings = match self {
            Self::Adaptive { cohort, k, settings, segments } => adaptive::findings(cohort, &segments, k, &settings),
            Self::Published(determination) => determination.finish(),
        };
        findings.calls.sort_by_key(|call| (call.segment.rows.start, call.sample));
        findings
    }
}
