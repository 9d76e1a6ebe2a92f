//! The second stage: from depth to all that a sampling job needs.

mod baseline;
mod bins;
mod broad;
mod build;
mod curve;
mod fit;
mod kalman;
mod mask;
mod noise;
mod panel;
mod plan;
mod ploidy;
mod quality;
mod settings;

use std::ops::Range;

pub use broad::Broad;
pub use build::{Builder, Options};
pub use mask::Mask;
pub use plan::{Domain, Plan, Section};
pub use quality::{GcPoint, NoisePoint, Quality};
pub use settings::{Measure, Model, Settings};

use crate::junction::Junction;
use crate::stats::total;

/// The corrected signal of consecutive windows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Tracks {
    pub first_row: usize,
    /// Counts, in the model's measure.
    pub observed: Vec<f32>,
    /// The count that the expected copy number would give. Zero where the window is masked.
    pub expected: Vec<f32>,
    /// The same for the control; empty without one.
    pub control_observed: Vec<f32>,
    pub control_expected: Vec<f32>,
    /// Those that start in these windows, in order.
    pub junctions: Vec<Junction>,
}

impl Tracks {
    fn local(&self, rows: &Range<usize>) -> Range<usize> {
        rows.start - self.first_row..rows.end - self.first_row
    }

    pub fn is_paired(&self) -> bool {
        !self.control_observed.is_empty()
    }

    /// Whether a window is not masked.
    pub fn is_usable(&self, row: usize) -> bool {
        self.expected[row - self.first_row] > 0.0
    }

    /// Depth over what the expected copy number would give, or over the control's. `None` if all is masked.
    pub fn ratio(&self, rows: &Range<usize>) -> Option<f64> {
        let bin = bins::Bin::of(self, rows);
        (bin.weight > 0.0).then_some(bin.ratio.into())
    }

    /// The sum of the counts, masked ones too.
    pub fn count(&self, rows: &Range<usize>) -> f64 {
        total(&self.observed[self.local(rows)])
    }
}

/// A sample, ready to be sampled.
#[derive(Clone, Debug, PartialEq)]
pub struct Prior {
    pub plan: Plan,
    /// Of every window.
    pub tracks: Tracks,
    pub mask: Vec<Mask>,
    /// As in the depth; empty if it is not known.
    pub gc_percent: Vec<u8>,
}
