//! Breakpoints that any few samples share.
//!
//! Adjacent smoothed columns have all but one probe in common, which hides a rare variant. So the means of a window
//! on either side of a boundary are compared instead. With z the step of one sample over its standard error, the
//! boundary's strength is the sum of `max(0, z^2/2 - cost)`: the log likelihood ratio of the best set of samples to
//! step there, when each costs a fixed amount. It follows `ln(1 - p + p exp(z^2/2))` with no exponential to compute.
//!
//! A scan at several scales proposes boundaries. The weakest are then dropped one at a time, which lengthens the
//! windows of their neighbours, and the rest are moved to their best places.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use crate::mgvd::cohort::Cohort;
use crate::mgvd::lanes::{self, or_zero, presence};
use crate::mgvd::probes::{Probes, TILE_ROWS};
use crate::mgvd::smooth;
use crate::ranges::{intersection, widened};

/// The longest window on one side of a boundary.
const REACH: usize = 128;
/// The rows on either side of a tile that bear on its breakpoints.
pub const HALO_ROWS: usize = 2 * REACH;
/// Two tiles may place a breakpoint at their seam a little differently, and it must not fall between them.
const SEAM_ROWS: usize = 8;
/// The scan compares a window of each of these lengths with a longer one on its left, and on its right.
const SCALES: [usize; 5] = [2, 4, 8, 16, 32];
const LONGER_BY: usize = 4;
/// A boundary of pure noise has a mean strength of about 1, whatever the number of samples.
const PROPOSED: f32 = 5.0;
const KEPT: f32 = 8.0;
/// How far a breakpoint moves in one round.
const MOVE_ROWS: usize = 16;

/// The whole tile of which a region may have cut off a part.
pub fn whole(tile: &Range<usize>) -> Range<usize> {
    let start = tile.start - tile.start % TILE_ROWS;
    start..start + TILE_ROWS
}

pub struct Scanner<'a> {
    cohort: &'a Cohort,
    cost: f32,
    /// Row n has, for each sample, 2n times the variance of a mean of n probes.
    variances: Vec<f32>,
}

impl<'a> Scanner<'a> {
    pub fn new(cohort: &'a Cohort) -> Self {
        let samples = cohort.samples.len();
        let row = |n: usize| (0..samples).map(move |i| 2.0 * n as f32 * cohort.noise.residual_variance(i, n.max(1)));
        let cost = libm::logf(samples as f32 / 4.0).max(1.0);
        Self { cohort, cost, variances: (0..=REACH).flat_map(row).collect() }
    }

    /// The rows in and just around `tile` that start a segment. `probes` has the tile and its halo, and is used up.
    pub fn breakpoints(&self, probes: &mut Probes, tile: &Range<usize>) -> Vec<usize> {
        smooth::clean(self.cohort, probes);
        self.cohort.noise.remove_patterns(&mut probes.values, |_, _| ());
        let mut sums = Sums::new(self, probes);
        let mut found = Vec::new();
        for run in self.cohort.runs_over(tile) {
            let rows = intersection(&run.rows, &probes.rows());
            let mut edges = sums.propose(&rows);
            for threshold in [PROPOSED, KEPT, KEPT] {
                sums.drop_weak(&mut edges, threshold);
                sums.relocate(&mut edges);
            }
            found.extend(&edges[1..edges.len() - 1]);
        }
        found.retain(|row| self.cohort.around(tile, SEAM_ROWS).contains(row));
        found
    }
}

/// Each sample's running sum and count of values over a tile.
struct Sums<'a> {
    scanner: &'a Scanner<'a>,
    first_row: usize,
    sums: Vec<f32>,
    /// Empty if no value is missing.
    counts: Vec<f32>,
    terms: Vec<f32>,
}

impl<'a> Sums<'a> {
    fn new(scanner: &'a Scanner, probes: &Probes) -> Self {
        fn running(probes: &Probes, term: impl Fn(f32) -> f32) -> Vec<f32> {
            let mut totals = vec![0.0; probes.samples];
            let mut all = Vec::with_capacity(probes.values.len() + probes.samples);
            all.extend(&totals);
            for row in probes.values.chunks_exact(probes.samples) {
                totals.iter_mut().zip(row).for_each(|(total, &value)| *total += term(value));
                all.extend(&totals);
            }
            all
        }
        let counts = if lanes::sum(&probes.values).is_nan() { running(probes, presence) } else { Vec::new() };
        let (sums, terms) = (running(probes, or_zero), vec![0.0; probes.samples]);
        Self { scanner, first_row: probes.first_row, sums, counts, terms }
    }

    /// The strength of the boundary before row `at`, between windows that reach to `from` and `to`.
    fn strength(&mut self, from: usize, at: usize, to: usize) -> f32 {
        let (samples, cost) = (self.terms.len(), self.scanner.cost);
        let edges = [from.max(at.saturating_sub(REACH)), at, to.min(at + REACH)];
        let (left, right) = (at - edges[0], edges[2] - at);
        let cells = |row: usize| row * samples..(row + 1) * samples;
        let sums = |edge: usize| &self.sums[cells(edges[edge] - self.first_row)];
        let variances = |probes: usize| &self.scanner.variances[cells(probes)];
        let steps =
            sums(0).iter().zip(sums(1)).zip(sums(2)).map(|((before, here), after)| [here - before, after - here]);
        let sides = self.terms.iter_mut().zip(steps).zip(variances(left).iter().zip(variances(right)));
        if self.counts.is_empty() {
            for ((term, sums), (&left_variance, &right_variance)) in sides {
                *term = gain(sums, [left as f32, right as f32], [left_variance, right_variance], cost);
            }
        } else {
            let counts = |edge: usize| &self.counts[cells(edges[edge] - self.first_row)];
            let counts = counts(0).iter().zip(counts(1)).zip(counts(2));
            for (((term, sums), (&left_variance, &right_variance)), ((before, here), after)) in sides.zip(counts) {
                *term = gain(sums, [here - before, after - here], [left_variance, right_variance], cost);
            }
        }
        lanes::sum(&self.terms)
    }

    /// The local maxima of the scan, between the two ends of `rows`.
    fn propose(&mut self, rows: &Range<usize>) -> Vec<usize> {
        let mut edges = vec![rows.start, rows.end];
        for (scale, short_first) in SCALES.into_iter().flat_map(|scale| [(scale, true), (scale, false)]) {
            let (left, right) = if short_first { (scale, scale * LONGER_BY) } else { (scale * LONGER_BY, scale) };
            let stride = scale / 2;
            let mut strength =
                |at: usize| self.strength(at.saturating_sub(left).max(rows.start), at, rows.end.min(at + right));
            let places = ((rows.start + 1).next_multiple_of(stride)..rows.end).step_by(stride);
            let scanned: Vec<_> = places.map(|at| (at, strength(at))).collect();
            for (index, &(at, peak)) in scanned.iter().enumerate().filter(|(_, place)| place.1 > PROPOSED) {
                if scanned[widened(&(index..index + 1), 1, &(0..scanned.len()))].iter().all(|near| near.1 <= peak) {
                    let near = (at + 1).saturating_sub(stride).max(rows.start + 1)..rows.end.min(at + stride);
                    edges.push(strongest(near, &mut strength));
                }
            }
        }
        edges.sort_unstable();
        edges.dedup();
        edges
    }

    /// Drops the weakest inner edge until all reach `threshold`.
    fn drop_weak(&mut self, edges: &mut Vec<usize>, threshold: f32) {
        let inner = 1..edges.len() - 1;
        let mut neighbours: Vec<_> = (0..edges.len()).map(|index| Some([index.wrapping_sub(1), index + 1])).collect();
        // The bits of a float that is not negative sort as the float does.
        let mut entry = |index: usize, sides: [usize; 2]| {
            let strength = self.strength(edges[sides[0]], edges[index], edges[sides[1]]);
            (strength < threshold).then_some(Reverse((strength.to_bits(), index, sides)))
        };
        let mut weak: BinaryHeap<_> = inner.clone().filter_map(|index| entry(index, [index - 1, index + 1])).collect();
        while let Some(Reverse((_, index, sides))) = weak.pop() {
            if neighbours[index].take_if(|current| *current == sides).is_none() {
                continue;
            }
            for (neighbour, side) in [(sides[0], 1), (sides[1], 0)] {
                if let Some(theirs) = neighbours[neighbour].as_mut().filter(|_| inner.contains(&neighbour)) {
                    theirs[side] = sides[side];
                    weak.extend(entry(neighbour, *theirs));
                }
            }
        }
        let mut kept = neighbours.iter().map(Option::is_some);
        edges.retain(|_| kept.next() == Some(true));
    }

    fn relocate(&mut self, edges: &mut [usize]) {
        for index in 1..edges.len() - 1 {
            let at = edges[index];
            // The windows' outer ends stay where they are, so that every place is judged on the same probes.
            let from = edges[index - 1].max(at.saturating_sub(REACH - MOVE_ROWS));
            let to = edges[index + 1].min(at + REACH - MOVE_ROWS);
            let near = widened(&(at..at + 1), MOVE_ROWS, &(from + 1..to));
            edges[index] = strongest(near, |at| self.strength(from, at, to));
        }
    }
}

/// One sample's part in a boundary's strength, from its windows on the left and right. An empty window gives none.
#[inline(always)]
fn gain(sums: [f32; 2], counts: [f32; 2], variances: [f32; 2], cost: f32) -> f32 {
    // The step and its variance are multiplied through by the counts, which leaves one division.
    let step = sums[1] * counts[0] - sums[0] * counts[1];
    let gain = step * step / (counts[0] * counts[1] * (variances[0] * counts[1] + variances[1] * counts[0])) - cost;
    if gain > 0.0 && counts[0] * counts[1] > 0.0 { gain } else { 0.0 }
}

fn strongest(rows: Range<usize>, mut strength: impl FnMut(usize) -> f32) -> usize {
    let start = rows.start;
    rows.map(|at| (strength(at), at)).max_by(|a, b| a.0.total_cmp(&b.0)).map_or(start, |best| best.1)
}
