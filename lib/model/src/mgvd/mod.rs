//! MGVD (Park, Ahn, Yoon and Park, PLoS ONE 2011): the zones in which a cohort varies in copy number.
//!
//! The input is a matrix of log2 ratios, a row for each probe and a column for each sample. It is smoothed, cut into
//! segments that all samples share, clustered by sample within each segment, and scored. [`published`] holds the
//! paper's rules for those stages, and [`adaptive`] the default ones, which take their thresholds from the data.

pub mod adaptive;
pub mod cluster;
pub mod cohort;
mod kmeans;
mod lanes;
pub mod noise;
mod patterns;
pub mod probes;
pub mod published;
pub mod scope;
pub mod score;
pub mod segment;
pub mod sequenced;
pub mod sex;
pub mod smooth;
mod states;
pub mod survey;
pub mod zone;

use serde::{Deserialize, Serialize};

/// The rules that the stages follow.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Model {
    Adaptive,
    Published(published::ThresholdTable),
}
