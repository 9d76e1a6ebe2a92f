//! The paper's rules: Table 3's breakpoints, Table 5's zones, and Table 1's thresholds and the search for them.
//! Table 2 is [`super::smooth::moving_average`], and Table 4 the k-means of [`super::cluster`].

mod breakpoints;
mod determination;
mod thresholds;
#[cfg(test)]
mod transcription;
pub mod tune;

pub(super) use breakpoints::breakpoints;
pub use determination::Determination;
pub use thresholds::{ThresholdTable, Thresholds};
