//! The usual depth of a sample, however much of its genome is empty, and the test for targeted sequencing.

use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use crate::layout::Layout;
use crate::ranges::stretches_where;
use crate::stats::{quantile, weighted_median};

const SAMPLED_GROUPS: usize = 100_000;

/// Groups of `size` consecutive rows. None crosses the end of a run.
pub fn group_rows(layout: &Layout, size: usize) -> Vec<Range<u32>> {
    let groups = layout.runs.iter().flat_map(|run| {
        run.rows.clone().step_by(size).map(move |first| first as u32..(first + size).min(run.rows.end) as u32)
    });
    groups.collect()
}

/// The mean count a window of each group.
fn group_means(layout: &Layout, counts: &[f32], size: usize) -> Vec<f32> {
    let mean = |rows: &Range<u32>| {
        counts[rows.start as usize..rows.end as usize].iter().map(|count| count.max(0.0)).sum::<f32>()
            / rows.len() as f32
    };
    group_rows(layout, size).par_iter().map(mean).collect()
}

/// The depth where a typical read lies. Weights are capped, so that a pile-up cannot outvote the genome.
fn read_weighted_median(means: &[f32]) -> f32 {
    let covered = || means.iter().copied().filter(|&mean| mean > 0.0);
    let mut sampled: Vec<_> = covered().step_by(1 + covered().count() / SAMPLED_GROUPS).collect();
    let capped_share = (10.0 / sampled.len() as f64).clamp(0.02, 0.5);
    let cap = quantile(&mut sampled, 1.0 - capped_share).unwrap_or(0.0);
    weighted_median(sampled.into_iter().map(|mean| (mean, mean.min(cap))).collect()).unwrap_or(0.0)
}

/// Roughly the count in a covered window.
pub fn typical_per_window(layout: &Layout, counts: &[f32]) -> f64 {
    // Weighting by reads adds about one read to a group, so groups must hold many.
    let mut size = layout.windows_in(2000);
    loop {
        let typical = f64::from(read_weighted_median(&group_means(layout, counts, size)));
        if typical * size as f64 >= 20.0 || size >= counts.len() {
            return typical;
        }
        size *= 4;
    }
}

/// Refuses data whose reads lie in many short islands.
pub fn refuse_targeted(layout: &Layout, counts: &[f32], is_counts: bool) -> Result<()> {
    let size = layout.windows_in(500);
    let means = group_means(layout, counts, size);
    let typical = read_weighted_median(&means);
    let island_bp = |groups: Range<usize>| groups.len() * size * layout.window_bp as usize;
    let islands: Vec<_> = stretches_where(0..means.len(), |i| means[i] > typical / 5.0).map(island_bp).collect();
    let covered_bp: usize = islands.iter().sum();
    let in_short_bp: usize = islands.iter().filter(|&&length| length <= 10_000).sum();
    let share = covered_bp as f64 / island_bp(0..means.len()) as f64;
    // Shallow whole-genome data is patchy by chance.
    let is_deep = typical * size as f32 >= if is_counts { 10.0 } else { 5.0 };
    ensure!(
        !(is_deep && islands.len() >= 20 && share < 0.35 && in_short_bp > covered_bp / 2),
        "the reads lie in {} short islands that cover {:.1}% of their contigs, as in exome or panel sequencing; \
         capture efficiency would be called as copy number, so only whole-genome data is accepted",
        islands.len(),
        100.0 * share
    );
    Ok(())
}
