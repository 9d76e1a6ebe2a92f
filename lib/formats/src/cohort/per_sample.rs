//! What the cluster and zone tables share: a row for each sample in each segment, in blocks of whole segments.

use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::segment::Segment;

use super::segments::place_columns;
use crate::table::{BLOCK_ROWS, Column};

/// The segments in one block.
pub fn block_segments(cohort: &Cohort) -> usize {
    (4 * BLOCK_ROWS).div_ceil(cohort.samples.len())
}

/// The columns that say which segment and sample a row is for.
pub fn key_columns<'a>(cohort: &Cohort, segments: impl Iterator<Item = &'a Segment>) -> Vec<Column> {
    let segments: Vec<_> = segments.collect();
    let mut columns = place_columns(cohort, &segments, cohort.samples.len());
    columns.push(Column::cycled_labels("sample", &cohort.samples, segments.len()));
    columns
}
