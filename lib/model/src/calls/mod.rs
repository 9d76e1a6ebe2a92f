//! The fourth stage: calls from the posteriors of all the sections.

mod candidates;
mod describe;
mod draws;
mod neutral;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use neutral::{Stretch, tile};

use crate::genome::Span;
use crate::likelihood::States;
use crate::posterior::{Diagnostics, Posterior, Step};
use crate::prior::{Plan, Section, Tracks};

/// The lowest log2 ratio that is reported, so that zero depth stays finite.
pub const MIN_LOG2_RATIO: f64 = -8.0;
pub const DEFAULT_MIN_PROBABILITY: f64 = 0.8;

/// Why a call does not pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    Pass,
    LowProbability,
    /// Not one read, and nothing says that the reference has bases here.
    PossibleGap,
    /// The depth is nearer to the expected copy number than to any other.
    WeakRatio,
    /// One window with reads, and no junction. Real data has many such spikes.
    SingleWindow,
}

impl Filter {
    pub const ALL: [Self; 5] =
        [Self::Pass, Self::LowProbability, Self::PossibleGap, Self::WeakRatio, Self::SingleWindow];

    /// Its name in a VCF.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pass => "PASS",
            Self::LowProbability => "LowProbability",
            Self::PossibleGap => "PossibleGap",
            Self::WeakRatio => "WeakRatio",
            Self::SingleWindow => "SingleWindow",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Call {
    pub span: Span,
    /// The expected copy number.
    pub ploidy: u32,
    /// Never equal to the ploidy: a mosaic call has the next whole number in its direction.
    pub copy_number: u32,
    /// The copy number by depth, on the same side of the ploidy.
    pub copies: f64,
    pub log2_ratio: f64,
    /// That at least half of it has its direction.
    pub probability: f64,
    /// That at least half of it has its copy number.
    pub copy_number_probability: f64,
    pub bayes_factor: f64,
    /// 95% credible intervals, as their first and last positions.
    pub start_interval: (u32, u32),
    pub end_interval: (u32, u32),
    /// The windows in it that are not masked.
    pub windows: u32,
    pub pairs: u32,
    pub split_reads: u32,
    /// Whether reads fix both ends.
    pub is_precise: bool,
    /// Whether it is a broad event between two whole copy numbers.
    pub is_mosaic: bool,
    /// False if a section under it stopped at the iteration limit.
    pub converged: bool,
    pub filter: Filter,
}

impl Call {
    pub fn is_gain(&self) -> bool {
        self.copy_number > self.ploidy
    }

    pub fn passes(&self) -> bool {
        self.filter == Filter::Pass
    }
}

/// The posterior of a loss and of a gain over some windows, in percent, relative to their background.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TrackStep {
    pub span: Span,
    pub loss_percent: u8,
    pub gain_percent: u8,
}

/// How the sampling went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Convergence {
    /// The sections that had anything to sample.
    pub sections: usize,
    pub iterations: u64,
    /// The cores of those that stopped at the iteration limit.
    pub unconverged: Vec<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Calls {
    /// In order of position. A call may lie within a broad one.
    pub calls: Vec<Call>,
    /// Where either probability is 5% or more, in steps of 5%.
    pub track: Vec<TrackStep>,
    pub convergence: Convergence,
}

fn track(plan: &Plan, states: &States, steps: &[Step]) -> Vec<TrackStep> {
    let percent = |step: &Step, is_gain| 5 * (20.0 * step.probability(states, is_gain)).round() as u8;
    let rounded = steps.iter().map(|s| TrackStep {
        span: plan.layout.span(&s.rows),
        loss_percent: percent(s, false),
        gain_percent: percent(s, true),
    });
    let mut track: Vec<_> = rounded.filter(|step| step.loss_percent + step.gain_percent > 0).collect();
    track.dedup_by(|next, kept| {
        let continues = (next.span.start, next.loss_percent, next.gain_percent)
            == (kept.span.end, kept.loss_percent, kept.gain_percent);
        kept.span.end = if continues { next.span.end } else { kept.span.end };
        continues
    });
    track
}

/// Makes the calls. `posteriors` are those of the plan's sections, in order.
pub fn merge(plan: &Plan, tracks: &Tracks, posteriors: &[Posterior], min_probability: f64) -> Calls {
    let sections = plan.sections();
    let sampled: Vec<(&Section, &Posterior)> = sections.iter().zip(posteriors).collect();
    let describer = describe::Describer { plan, tracks, min_probability };
    // Sections that follow each other in one domain are stitched together.
    let chains: Vec<_> = sampled.chunk_by(|a, b| a.0.domain == b.0.domain && a.0.core.end == b.0.core.start).collect();
    let parts = chains.par_iter().map(|sections| {
        let draws = draws::Draws::new(plan, sections);
        let steps = draws.steps();
        let candidates = candidates::find(plan, tracks, &draws.states, &steps);
        let calls: Vec<_> =
            candidates.par_iter().filter_map(|candidate| describer.sampled(&draws, candidate)).collect();
        (calls, track(plan, &draws.states, &steps))
    });
    let (calls, track): (Vec<_>, Vec<_>) = parts.unzip();
    let broad: Vec<_> = plan.broad.par_iter().filter_map(|event| describer.broad(event)).collect();
    let mut calls: Vec<_> =
        calls.into_iter().flatten().chain(broad).filter(|call| plan.is_targeted(&call.span)).collect();
    calls.sort_by_key(|call| call.span);

    let mut convergence = Convergence::default();
    for (section, Posterior { diagnostics: Diagnostics { iterations, converged, .. }, .. }) in sampled {
        convergence.sections += usize::from(*iterations > 0);
        convergence.iterations += iterations;
        convergence.unconverged.extend((!converged).then(|| plan.layout.span(&section.core)));
    }
    Calls { calls, track: track.concat(), convergence }
}
