//! Corrected depth, as copy number in bins that are wide enough to read.

use std::ops::Range;

use cnveyor_model::genome::Span;
use cnveyor_model::prior::{Mask, Plan, Prior};
use rayon::prelude::*;
use serde::Serialize;

/// The bases over which counting gives the depth a relative standard deviation of `sd`.
pub fn length_for_bp(plan: &Plan, sd: f64) -> f64 {
    // A control adds about as much noise again.
    let samples = if plan.control.is_some() { 2.0 } else { 1.0 };
    let count_per_bp = f64::from(plan.quality.count_per_window) / f64::from(plan.layout.window_bp);
    samples * plan.dispersion / (sd * sd * count_per_bp)
}

/// The narrowest bin of 1, 2, 5, 10, 20 and so on windows that is at least `least_bp` wide.
pub fn round_bin_bp(plan: &Plan, least_bp: f64) -> u32 {
    let windows = (0..8).flat_map(|power| [1, 2, 5].map(|digit| digit * 10_u32.pow(power)));
    let widths = windows.map_while(|windows| plan.layout.window_bp.checked_mul(windows));
    widths.clone().find(|&width| f64::from(width) >= least_bp).or(widths.last()).unwrap_or(plan.layout.window_bp)
}

/// The copy number of some windows, in hundredths. `None` if all are masked.
pub fn centicopies(Prior { plan, tracks, .. }: &Prior, rows: &Range<usize>) -> Option<u32> {
    Some((100.0 * f64::from(plan.domain_of(rows)?.ploidy) * tracks.ratio(rows)?).round() as u32)
}

/// The same for the control alone, against its own expected depth.
pub fn control_centicopies(Prior { plan, tracks, .. }: &Prior, rows: &Range<usize>) -> Option<u32> {
    let sum =
        |values: &[f32]| -> f32 { rows.clone().filter(|&row| tracks.is_usable(row)).map(|row| values[row]).sum() };
    let (observed, expected) = (sum(&tracks.control_observed), sum(&tracks.control_expected));
    let ploidy = f32::from(plan.domain_of(rows)?.ploidy);
    (expected > 0.0).then(|| (100.0 * ploidy * observed / expected).round() as u32)
}

/// The share of some windows that is masked.
pub fn masked_share(prior: &Prior, rows: &Range<usize>) -> f64 {
    let usable = prior.mask[rows.clone()].iter().filter(|&&mask| mask == Mask::Usable).count();
    1.0 - usable as f64 / rows.len().max(1) as f64
}

/// Equal bins over a span. The last may be shorter.
#[derive(Clone, Copy, Serialize)]
pub struct Bins {
    #[serde(flatten)]
    pub span: Span,
    pub step: u32,
}

impl Bins {
    pub fn count(&self) -> usize {
        self.span.length_bp().div_ceil(self.step) as usize
    }

    pub fn bin(&self, index: usize) -> Span {
        let start = self.span.start + index as u32 * self.step;
        Span { start, end: start.saturating_add(self.step).min(self.span.end), ..self.span }
    }

    /// The bases of consecutive bins, of which there is at least one.
    pub fn bases(&self, bins: &Range<usize>) -> (u32, u32) {
        (self.bin(bins.start).start, self.bin(bins.end - 1).end)
    }

    /// A value for each bin, from its windows.
    pub fn map<T: Send>(&self, plan: &Plan, value: impl Fn(&Range<usize>) -> T + Sync) -> Vec<T> {
        let bins = (0..self.count()).into_par_iter().with_min_len(1024);
        bins.map(|index| value(&plan.layout.nearest(&self.bin(index)))).collect()
    }
}

/// The expected copy number within a span, as starts, ends and copies.
pub fn expected(plan: &Plan, view: &Span) -> Vec<(u32, u32, u8)> {
    let rows = plan.layout.overlapping(view);
    let domains = plan.domains_over(&rows).iter().filter(|_| !rows.is_empty());
    let places = domains.map(|domain| (plan.layout.span(&domain.rows), domain.ploidy));
    places.map(|(span, ploidy)| (span.start.max(view.start), span.end.min(view.end), ploidy)).collect()
}
