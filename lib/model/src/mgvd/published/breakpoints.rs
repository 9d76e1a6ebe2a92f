//! Table 3: a break lies between two adjacent smoothed columns that are poorly correlated, or far apart.

use std::ops::Range;

use super::ThresholdTable;
use crate::mgvd::cohort::Cohort;
use crate::mgvd::lanes::{or_zero, presence, sum_pairs};
use crate::mgvd::probes::Probes;
use crate::ranges::intersection;

/// A variance below this is rounding error, and leaves the correlation undefined.
const LEAST_VARIANCE: f32 = 1e-10;

/// Pearson's correlation and the mean absolute difference, over the samples that both probes have. NaN is undefined.
fn compare(a: &[f32], b: &[f32]) -> (f32, f32) {
    let count = sum_pairs(a, b, |a, b| presence(a + b));
    let distance = sum_pairs(a, b, |a, b| or_zero((a - b).abs())) / count;
    // Adding zero times the other value spreads its NaN.
    let a_mean = sum_pairs(a, b, |a, b| or_zero(a + 0.0 * b)) / count;
    let b_mean = sum_pairs(a, b, |a, b| or_zero(b + 0.0 * a)) / count;
    let a_squares = sum_pairs(a, b, |a, b| or_zero((a - a_mean) * (a - a_mean) + 0.0 * b));
    let b_squares = sum_pairs(a, b, |a, b| or_zero((b - b_mean) * (b - b_mean) + 0.0 * a));
    let products = sum_pairs(a, b, |a, b| or_zero((a - a_mean) * (b - b_mean)));
    let is_defined = a_squares.min(b_squares) > LEAST_VARIANCE * count;
    (if is_defined { products / (a_squares * b_squares).sqrt() } else { f32::NAN }, distance)
}

/// The rows of `tile` that start a segment, apart from those that start a contig.
pub fn breakpoints(cohort: &Cohort, table: &ThresholdTable, smoothed: &Probes, tile: &Range<usize>) -> Vec<usize> {
    let mut found = Vec::new();
    for run in cohort.runs_over(tile) {
        let thresholds = table.of(run.contig);
        found.extend(intersection(&(run.rows.start + 1..run.rows.end), tile).filter(|&row| {
            let (correlation, distance) = compare(smoothed.row(row - 1), smoothed.row(row));
            correlation < thresholds.pcc || distance >= thresholds.dist
        }));
    }
    found
}
