//! The third stage: each sample's level in each segment, and the clusters that the samples form there.

use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::cohort::Cohort;
pub use super::kmeans::NO_CLUSTER;
use super::lanes::{accumulate, or_zero};
use super::probes::{Probes, Source, TILE_ROWS, sweep, tiles};
use super::segment::Segment;
use super::states::{STATES, States};
use super::{Model, kmeans, smooth};
use crate::ranges::intersection;

/// The published model clusters a segment's whole rows, which must fit in memory.
const MOST_SEGMENT_VALUES: usize = 1 << 27;

/// A segment, with an entry for each sample. The level and error of a sample without a value are NaN.
#[derive(Clone, Debug, PartialEq)]
pub struct Clustered {
    pub segment: Segment,
    /// The probes at which it has a value.
    pub counts: Vec<u32>,
    pub levels: Vec<f32>,
    pub standard_errors: Vec<f32>,
    pub clusters: Vec<u8>,
}

impl Clustered {
    pub(super) fn ln_likelihoods(&self, states: &States, ploidy: u8, sample: usize) -> [f32; STATES] {
        states.ln_likelihoods(ploidy, self.levels[sample], self.standard_errors[sample] * self.standard_errors[sample])
    }

    /// Adjacent segments as one.
    pub(super) fn pooled(cohort: &Cohort, parts: &[Self], k: usize) -> Self {
        let (mut segment, mut totals) = (parts[0].segment.clone(), Totals(vec![(0.0, 0); cohort.samples.len()]));
        for part in parts {
            segment.extend_to(&part.segment);
            let samples = part.levels.iter().zip(&part.counts);
            totals.add(&Totals(
                samples.map(|(&level, &count)| (f64::from(or_zero(level)) * f64::from(count), count)).collect(),
            ));
        }
        totals.clustered(cohort, &segment, None, k)
    }
}

/// Each sample's sum and count of values.
struct Totals(Vec<(f64, u32)>);

impl Totals {
    fn new(probes: &Probes, rows: &Range<usize>) -> Self {
        let (mut sums, mut counts) = (vec![0.0; probes.samples], vec![0.0; probes.samples]);
        for row in probes.values_of(rows).chunks_exact(probes.samples) {
            accumulate(&mut sums, &mut counts, row);
        }
        Self(sums.into_iter().zip(counts).map(|(sum, count): (f32, f32)| (sum.into(), count as u32)).collect())
    }

    fn add(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own = (own.0 + other.0, own.1 + other.1));
    }

    /// Clusters by `rows`, or without them by the levels alone.
    fn clustered(&self, cohort: &Cohort, segment: &Segment, rows: Option<&[f32]>, k: usize) -> Clustered {
        let level = |&(sum, count): &(f64, u32)| if count == 0 { f32::NAN } else { (sum / f64::from(count)) as f32 };
        let levels: Vec<_> = self.0.iter().map(level).collect();
        let error = |(sample, &(_, count)): (usize, &(f64, u32))| {
            if count == 0 { f32::NAN } else { cohort.noise.standard_error(sample, count as usize) }
        };
        let standard_errors = self.0.iter().enumerate().map(error).collect();
        let clusters = kmeans::clusters(rows.unwrap_or(&levels), &levels, k);
        let counts = self.0.iter().map(|total| total.1).collect();
        Clustered { segment: segment.clone(), counts, levels, standard_errors, clusters }
    }
}

/// Hands consecutive `segments` to `take` with their `k` clusters, in order and a batch at a time.
/// The published model reads the smoothed matrix, and the adaptive one the unsmoothed.
pub fn cluster(
    cohort: &Cohort,
    model: &Model,
    source: &mut dyn Source,
    segments: &[Segment],
    k: usize,
    take: impl FnMut(Vec<Clustered>) -> Result<()>,
) -> Result<()> {
    match model {
        Model::Adaptive => by_levels(cohort, source, segments, k, take),
        Model::Published(_) => by_rows(cohort, source, segments, k, take),
    }
}

pub(super) fn fit_in_memory(cohort: &Cohort, segments: &[Segment]) -> bool {
    segments.iter().all(|segment| segment.rows.len() * cohort.samples.len() <= MOST_SEGMENT_VALUES)
}

fn by_rows(
    cohort: &Cohort,
    source: &mut dyn Source,
    segments: &[Segment],
    k: usize,
    mut take: impl FnMut(Vec<Clustered>) -> Result<()>,
) -> Result<()> {
    ensure!(
        fit_in_memory(cohort, segments),
        "a segment is over the limit of {MOST_SEGMENT_VALUES} values (probes times samples); lower --theta-dist"
    );
    let groups = segments.chunk_by(|a, b| a.rows.start / TILE_ROWS == b.rows.start / TILE_ROWS);
    let jobs: Vec<_> = groups.map(|group| (group[0].rows.start..group[group.len() - 1].rows.end, group)).collect();
    let work = |group: &&[Segment], probes: Probes| {
        let clustered = |segment: &Segment| {
            Totals::new(&probes, &segment.rows).clustered(cohort, segment, Some(probes.values_of(&segment.rows)), k)
        };
        group.iter().map(clustered).collect::<Vec<_>>()
    };
    sweep(source, cohort.samples.len(), &jobs, work, |batch| take(batch.into_iter().flatten().collect()))
}

/// A segment may be a whole chromosome, so its totals are added up tile by tile.
fn by_levels(
    cohort: &Cohort,
    source: &mut dyn Source,
    segments: &[Segment],
    k: usize,
    mut take: impl FnMut(Vec<Clustered>) -> Result<()>,
) -> Result<()> {
    let Some((first, last)) = segments.first().zip(segments.last()) else { return Ok(()) };
    let rows = first.rows.start..last.rows.end;
    let jobs: Vec<_> = tiles(&rows).map(|tile| (cohort.around(&tile, 1), tile)).collect();
    let pieces = |tile: &Range<usize>, mut probes: Probes| {
        smooth::clean(cohort, &mut probes);
        let within = segments[segments.partition_point(|segment| segment.rows.end <= tile.start)..].iter();
        let piece = |segment: &Segment| intersection(&segment.rows, tile);
        let within = within.take_while(|segment| segment.rows.start < tile.end);
        within.map(|segment| (segment, piece(segment).end, Totals::new(&probes, &piece(segment)))).collect::<Vec<_>>()
    };
    let mut open: Option<Totals> = None;
    sweep(source, cohort.samples.len(), &jobs, pieces, |batch| {
        let mut complete = Vec::new();
        for (segment, end, mut totals) in batch.into_iter().flatten() {
            open.take().inspect(|earlier| totals.add(earlier));
            if end == segment.rows.end { complete.push((segment, totals)) } else { open = Some(totals) }
        }
        take(complete.par_iter().map(|(segment, totals)| totals.clustered(cohort, segment, None, k)).collect())
    })
}
