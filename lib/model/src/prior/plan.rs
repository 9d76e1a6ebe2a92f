//! What is known of a sample besides its windows, and how it is cut into sections.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::{Broad, Quality, Settings};
use crate::genome::{Span, touches};
use crate::karyotype::Karyotype;
use crate::layout::Layout;
use crate::likelihood::published::Hyperparameters;
use crate::ranges::{holding, intersection, widened};

/// How far a section sees into its neighbours.
const OVERLAP_BP: u32 = 50_000;
const MIN_OVERLAP_WINDOWS: usize = 50;
const MIN_SECTION_WINDOWS: usize = 200;

/// Windows of one contig that share a background copy number.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Domain {
    pub rows: Range<usize>,
    /// The expected copy number.
    pub ploidy: u8,
    /// The background's depth over the expected: 1, except within a broad event.
    pub level: f32,
}

impl Domain {
    /// The whole number of copies that the background is taken to have. Other states are multiples of its inverse.
    pub fn resting_copies(&self) -> usize {
        ((self.level * f32::from(self.ploidy)).round() as usize).clamp(1, self.ploidy.max(4).into())
    }
}

/// One job of the sampler.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    pub domain: usize,
    /// The windows that it reports. Cores tile their domain.
    pub core: Range<usize>,
    /// The windows that it sees.
    pub rows: Range<usize>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub sample: String,
    pub control: Option<String>,
    pub settings: Settings,
    pub layout: Layout,
    /// The regions to call, sorted and apart. Empty means everything.
    pub targets: Vec<Span>,
    /// In order. Windows outside them are not called.
    pub domains: Vec<Domain>,
    pub broad: Vec<Broad>,
    pub karyotype: Karyotype,
    /// The prior probability of a breakpoint between two windows.
    pub lambda: f64,
    /// The variance of a count over its mean.
    pub dispersion: f64,
    /// The relative spread of an event's depth about its copy number.
    pub level_spread: f64,
    pub published: Option<Hyperparameters>,
    /// Whether a reference or a list of exclusions says where the assembly has gaps.
    pub gaps_known: bool,
    pub quality: Quality,
}

impl Plan {
    /// Whether a span touches the regions to call.
    pub fn is_targeted(&self, span: &Span) -> bool {
        self.targets.is_empty() || touches(span, &self.targets)
    }

    /// The domains that hold any of `rows`.
    pub fn domains_over(&self, rows: &Range<usize>) -> &[Domain] {
        &self.domains[holding(&self.domains, rows, |domain| &domain.rows)]
    }

    /// The domain that holds most of `rows`.
    pub fn domain_of(&self, rows: &Range<usize>) -> Option<&Domain> {
        self.domains_over(rows).iter().max_by_key(|domain| intersection(&domain.rows, rows).len())
    }

    /// The sections, in order. A domain is cut the same way whatever the targets are.
    pub fn sections(&self) -> Vec<Section> {
        let length = self.layout.windows_in(self.settings.section_bp).max(MIN_SECTION_WINDOWS);
        let overlap = self.layout.windows_in(OVERLAP_BP).max(MIN_OVERLAP_WINDOWS);
        let sections = self.domains.iter().enumerate().flat_map(|(domain, Domain { rows, .. })| {
            let count = rows.len().div_ceil(length);
            let edge = move |index: usize| rows.start + rows.len() * index / count;
            (0..count).map(move |index| {
                let core = edge(index)..edge(index + 1);
                Section { domain, rows: widened(&core, overlap, rows), core }
            })
        });
        sections.filter(|section| self.is_targeted(&self.layout.span(&section.core))).collect()
    }
}
