//! Turns the corrected depth of sequenced samples into a matrix of log2 ratios.
//!
//! Samples come one at a time, and each is reduced to counts in short bins. Only when all have been seen is it known
//! how many bins a probe needs for its logarithm to be about normal.

use std::collections::HashMap;
use std::ops::Range;

use rayon::prelude::*;

use super::cohort::{Baseline, Run};
use crate::depth::group_rows;
use crate::genome::Span;
use crate::layout::Layout;
use crate::prior::Prior;
use crate::stats::median;

const BIN_BP: u32 = 500;
/// The fragments that the median sample has in a probe.
const PROBE_COUNT: f32 = 16.0;
/// The ratio that stands for no read.
const LEAST_RATIO: f32 = 1.0 / 16.0;
/// A probe with less of the sample's usual expected count is mostly masked, and has no value.
const LEAST_EXPECTED: f32 = 0.3;
/// A probe at which no sample has this ratio is a gap or a repeat, and is left out.
const COVERED_LOG2: f32 = -2.0;

/// An observed and an expected count.
pub type Counts = [f32; 2];

/// What is kept of a sample besides its counts.
struct Member {
    /// The usual expected count in a bin.
    typical: f32,
    /// The windows at which the ploidy changes, each with the ploidy from there on.
    ploidy: Vec<(usize, u8)>,
}

pub struct Stack {
    pub layout: Layout,
    bins: Vec<Range<u32>>,
    is_probe_fixed: bool,
    members: Vec<Member>,
}

/// A row of the matrix.
pub struct Probe {
    pub span: Span,
    /// Its middle window, whose ploidy it takes.
    pub window: usize,
    pub bins: Range<usize>,
}

impl Stack {
    /// Without `probe_bp`, the length of a probe follows from the depth.
    pub fn new(layout: Layout, probe_bp: Option<u32>) -> Self {
        let bins = group_rows(&layout, layout.windows_in(probe_bp.unwrap_or(BIN_BP)));
        Self { layout, bins, is_probe_fixed: probe_bp.is_some(), members: Vec::new() }
    }

    pub fn bins(&self) -> usize {
        self.bins.len()
    }

    /// Adds a sample that has this stack's layout, and returns its counts in each bin.
    pub fn add(&mut self, prior: &Prior) -> Vec<Counts> {
        let tracks = &prior.tracks;
        let count = |bin: &Range<u32>| {
            let usable = (bin.start as usize..bin.end as usize).filter(|&row| tracks.is_usable(row));
            usable.fold([0.0; 2], |sums, row| [sums[0] + tracks.observed[row], sums[1] + tracks.expected[row]])
        };
        let counts: Vec<_> = self.bins.par_iter().with_min_len(1024).map(count).collect();
        let mut expected: Vec<_> = counts.iter().map(|count| count[1]).filter(|&count| count > 0.0).collect();
        let mut ploidy = vec![(0, 0)];
        for domain in &prior.plan.domains {
            ploidy.pop_if(|last| last.0 == domain.rows.start);
            if ploidy.last().is_none_or(|last| last.1 != domain.ploidy) {
                ploidy.push((domain.rows.start, domain.ploidy));
            }
            ploidy.push((domain.rows.end, 0));
        }
        self.members.push(Member { typical: median(&mut expected).unwrap_or_default(), ploidy });
        counts
    }

    pub fn bins_a_probe(&self) -> usize {
        let typical = median(&mut self.members.iter().map(|member| member.typical).collect::<Vec<_>>());
        let needed = (PROBE_COUNT / typical.unwrap_or(PROBE_COUNT)).ceil() as usize;
        if self.is_probe_fixed { 1 } else { needed.clamp(1, self.bins.len().max(1)) }
    }

    /// Every probe, in order.
    pub fn probes(&self) -> impl Iterator<Item = Probe> {
        let size = self.bins_a_probe();
        self.layout.runs.iter().flat_map(move |run| {
            let [first, end] =
                [run.rows.start, run.rows.end].map(|row| self.bins.partition_point(|bin| (bin.start as usize) < row));
            (first..end).step_by(size).map(move |bin| {
                let bins = bin..end.min(bin + size);
                let rows = self.bins[bins.start].start as usize..self.bins[bins.end - 1].end as usize;
                Probe { span: self.layout.span(&rows), window: rows.start + rows.len() / 2, bins }
            })
        })
    }

    /// A sample's log2 ratio in each of some consecutive probes, from its `counts` in their bins.
    pub fn ratios(&self, sample: usize, probes: &[Probe], mut counts: &[Counts], bins_a_probe: usize) -> Vec<f32> {
        let least = LEAST_EXPECTED * self.members[sample].typical * bins_a_probe as f32;
        let ratio = |probe: &Probe| {
            let own = counts.split_off(..probe.bins.len()).unwrap_or_default();
            let [observed, expected] = [0, 1].map(|part| own.iter().map(|count| count[part]).sum::<f32>());
            if expected > least { libm::log2f((observed / expected).max(LEAST_RATIO)) } else { f32::NAN }
        };
        probes.iter().map(ratio).collect()
    }
}

/// Whether a row of ratios belongs in the matrix.
pub fn is_covered(ratios: &[f32]) -> bool {
    ratios.iter().any(|&ratio| ratio > COVERED_LOG2)
}

/// Lays out the runs and baselines of the probes that are kept.
pub struct Runs<'a> {
    stack: &'a Stack,
    pub runs: Vec<Run>,
    /// Their centres are left to the survey.
    pub baselines: Vec<Baseline>,
    indexes: HashMap<Vec<u8>, usize>,
    /// The current baseline, and the window up to which it holds.
    current: (usize, usize),
}

impl<'a> Runs<'a> {
    pub fn new(stack: &'a Stack, usual_ploidy: u8) -> Self {
        let ploidy = vec![usual_ploidy; stack.members.len()];
        let (indexes, baselines) = ([(ploidy.clone(), 0)].into(), vec![Baseline { ploidy, centres: Vec::new() }]);
        Self { stack, runs: Vec::new(), baselines, indexes, current: (0, 0) }
    }

    pub fn rows(&self) -> usize {
        self.runs.last().map_or(0, |run| run.rows.end)
    }

    /// Makes `probe` the next row.
    pub fn push(&mut self, probe: &Probe) {
        if probe.window >= self.current.1 {
            let mut until = usize::MAX;
            let own = |member: &Member| {
                let next = member.ploidy.partition_point(|change| change.0 <= probe.window);
                until = until.min(member.ploidy.get(next).map_or(usize::MAX, |change| change.0));
                member.ploidy[next - 1].1
            };
            let index = self.indexes.entry(self.stack.members.iter().map(own).collect()).or_insert_with_key(|ploidy| {
                self.baselines.push(Baseline { ploidy: ploidy.clone(), centres: Vec::new() });
                self.baselines.len() - 1
            });
            self.current = (*index, until);
        }
        let (row, contig, baseline) = (self.rows(), probe.span.contig, self.current.0);
        match self.runs.last_mut().filter(|run| (run.contig, run.baseline) == (contig, baseline)) {
            Some(run) => run.rows.end += 1,
            None => self.runs.push(Run { contig, rows: row..row + 1, baseline }),
        }
    }
}
