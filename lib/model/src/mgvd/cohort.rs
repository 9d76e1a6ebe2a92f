//! What is known of a cohort before it is segmented. It travels with every stage's file.

use std::collections::HashSet;
use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::noise::Noise;
use crate::genome::{Contig, listed};
use crate::limits::COHORT;
use crate::ranges::{holding, widened};

/// With fewer samples there is no telling a carrier from the rest.
const FEWEST_SAMPLES: usize = 3;

/// Checks that there are enough samples for a cohort, and not too many.
pub fn check_count(names: &[String]) -> Result<()> {
    let count = names.len();
    ensure!(
        count >= FEWEST_SAMPLES,
        "a cohort needs at least {FEWEST_SAMPLES} samples, and this has {count} ({}); for one sample or a pair, use `cnveyor call`",
        listed(names)
    );
    ensure!(count <= COHORT, "{count} samples are over the limit of {COHORT} in a cohort");
    Ok(())
}

/// Checks that these samples can make a cohort.
pub fn check_samples(names: &[String]) -> Result<()> {
    check_count(names)?;
    let mut seen = HashSet::new();
    names.iter().try_for_each(|name| {
        ensure!(seen.insert(name), "two samples are named {name}");
        Ok(())
    })
}

/// What is normal for each sample in some part of the genome.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    /// The expected copies. A sample with none is not called.
    pub ploidy: Vec<u8>,
    /// The log2 ratio at those copies.
    pub centres: Vec<f32>,
}

/// Consecutive probes on one contig, with one baseline. No window or segment reaches across runs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub contig: usize,
    pub rows: Range<usize>,
    pub baseline: usize,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Cohort {
    /// A hash of the matrix.
    pub digest: String,
    pub samples: Vec<String>,
    pub contigs: Vec<Contig>,
    /// False when a length is only the end of the contig's last probe.
    pub exact_lengths: bool,
    /// Whether the ratios come from read depth, which follows the copy number without an array's compression.
    pub sequenced: bool,
    /// The paper's w: the probes in the moving average.
    pub width: usize,
    /// They tile the rows, in the order of the contigs.
    pub runs: Vec<Run>,
    /// The first is that of the autosomes.
    pub baselines: Vec<Baseline>,
    pub noise: Noise,
}

impl Cohort {
    pub fn probes(&self) -> usize {
        self.runs.last().map_or(0, |run| run.rows.end)
    }

    /// The runs that hold any of `rows`.
    pub fn runs_over(&self, rows: &Range<usize>) -> &[Run] {
        &self.runs[holding(&self.runs, rows, |run| &run.rows)]
    }

    /// `rows` and `halo` more on either side.
    pub fn around(&self, rows: &Range<usize>, halo: usize) -> Range<usize> {
        widened(rows, halo, &(0..self.probes()))
    }

    pub fn run_at(&self, row: usize) -> &Run {
        &self.runs_over(&(row..row + 1))[0]
    }

    pub fn baseline_at(&self, row: usize) -> &Baseline {
        &self.baselines[self.run_at(row).baseline]
    }

    pub fn contig_rows(&self, contig: usize) -> Range<usize> {
        let first = |contig| self.runs.get(self.runs.partition_point(|run| run.contig < contig));
        let row = |contig| first(contig).map_or(self.probes(), |run| run.rows.start);
        row(contig)..row(contig + 1)
    }
}
