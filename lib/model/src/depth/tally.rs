//! Adds up the batches of a sample.

use anyhow::{Result, ensure};

use super::{Counted, Counts, Depth, Rules, Source, in_fragments, typical_per_window};
use crate::junction::{self, Evidence};

/// The running totals of every window.
pub struct Tally {
    fragment_units: Counts,
    low_mapq_units: Counts,
    reads: Counts,
    bases: Counts,
    all_bases: u64,
    long_read_bases: u64,
    evidence: Evidence,
}

impl Tally {
    pub fn new(rules: &Rules) -> Self {
        let zeros = || Counts::zeros(rules.layout.rows());
        Self {
            fragment_units: zeros(),
            low_mapq_units: zeros(),
            reads: zeros(),
            bases: zeros(),
            all_bases: 0,
            long_read_bases: 0,
            evidence: Evidence::default(),
        }
    }

    pub fn add(&mut self, counted: Counted) {
        for increment in counted.increments {
            let row = increment.row as usize;
            self.fragment_units.add(row, increment.fragment_units);
            self.reads.add(row, increment.reads.into());
            if increment.low_mapq_units > 0 {
                self.low_mapq_units.add(row, increment.low_mapq_units);
            }
            self.bases.add(row, increment.bases);
            self.all_bases += increment.bases;
        }
        self.long_read_bases += counted.long_read_bases;
        self.evidence.append(counted.evidence);
    }

    /// The windows of every contig that has a read. The percentages, if known, are for all the windows of `rules`.
    pub fn finish(self, rules: &Rules, sample: String, (gc_percent, n_percent): (Vec<u8>, Vec<u8>)) -> Result<Depth> {
        let Self { fragment_units, low_mapq_units, reads, bases, all_bases, long_read_bases, evidence } = self;
        ensure!(
            all_bases > 0,
            "no aligned reads{}; unmapped, duplicate, secondary, supplementary and failed ones do not count",
            if rules.within.is_empty() { "" } else { " in the region" }
        );
        let whole = &rules.layout;
        let used: Vec<_> = whole.runs.iter().filter(|run| reads.range(run.rows.clone()).any(|n| n > 0)).collect();
        let spans: Vec<_> = used.iter().map(|run| run.span).collect();
        let source = if 2 * long_read_bases > all_bases { Source::LongReads } else { Source::ShortReads };
        let layout = whole.clone();
        let mut depth =
            Depth { sample, source, layout, low_mapq_units, reads, bases, gc_percent, n_percent, ..Default::default() }
                .select(&spans)?;

        depth.fragments.reserve_exact(depth.layout.rows());
        used.iter().for_each(|run| depth.fragments.extend(fragment_units.range(run.rows.clone()).map(in_fragments)));
        drop(fragment_units);
        let per_base = typical_per_window(&depth.layout, &depth.fragments) / f64::from(whole.window_bp);
        depth.bases_per_fragment = Some((all_bases as f64 / crate::stats::total(&depth.fragments)) as f32);
        depth.junctions = junction::find(evidence, &depth.layout, per_base, all_bases);
        Ok(depth)
    }
}
