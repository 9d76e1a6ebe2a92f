//! Adds up the batches of a sample.

use anyhow::{Result, ensure};

use super::{BASES_PER_FRAGMENT, Counted, Depth, Rules, Source, typical_per_window};
use crate::junction::{self, Evidence};
use crate::layout::Layout;
use crate::ranges::compact;

/// The running totals of every window. Pages that no read touches take no memory.
pub struct Tally {
    fragment_units: Vec<u32>,
    low_mapq_units: Vec<u32>,
    reads: Vec<u32>,
    bases: Vec<u32>,
    all_bases: u64,
    long_read_bases: u64,
    evidence: Evidence,
}

impl Tally {
    pub fn new(rules: &Rules) -> Self {
        let rows = rules.layout.rows();
        let (fragment_units, low_mapq_units, reads, bases) =
            (vec![0; rows], vec![0; rows], vec![0; rows], vec![0; rows]);
        Self {
            fragment_units,
            low_mapq_units,
            reads,
            bases,
            all_bases: 0,
            long_read_bases: 0,
            evidence: Evidence::default(),
        }
    }

    pub fn add(&mut self, counted: Counted) {
        // Counts stop at 14 million fragments or 4 billion bases a window, far beyond any level that can be told apart.
        let add = |total: &mut u32, more: u64| *total = (u64::from(*total) + more).min(u32::MAX.into()) as u32;
        for increment in counted.increments {
            let row = increment.row as usize;
            add(&mut self.fragment_units[row], increment.fragment_units);
            add(&mut self.reads[row], increment.reads.into());
            if increment.low_mapq_units > 0 {
                add(&mut self.low_mapq_units[row], increment.low_mapq_units);
            }
            add(&mut self.bases[row], increment.bases);
            self.all_bases += increment.bases;
        }
        self.long_read_bases += counted.long_read_bases;
        self.evidence.append(counted.evidence);
    }

    /// The windows of every contig that has a read.
    pub fn finish(mut self, rules: &Rules, sample: String) -> Result<Depth> {
        ensure!(
            self.all_bases > 0,
            "no aligned reads{}; unmapped, duplicate, secondary, supplementary and failed ones do not count",
            if rules.within.is_empty() { "" } else { " in the region" }
        );
        let whole = &rules.layout;
        let used: Vec<_> =
            whole.runs.iter().filter(|run| self.reads[run.rows.clone()].iter().any(|&n| n > 0)).collect();
        for column in [&mut self.fragment_units, &mut self.low_mapq_units, &mut self.reads, &mut self.bases] {
            compact(column, used.iter().map(|run| run.rows.clone()));
        }
        let spans: Vec<_> = used.iter().map(|run| run.span).collect();
        let layout = Layout::new(whole.contigs.clone(), true, whole.window_bp, &spans)?;

        let in_fragments = |units: Vec<u32>| units.into_iter().map(|n| n as f32 / BASES_PER_FRAGMENT as f32).collect();
        let fragments: Vec<f32> = in_fragments(self.fragment_units);
        let per_base = typical_per_window(&layout, &fragments) / f64::from(layout.window_bp);
        Ok(Depth {
            sample,
            bases_per_fragment: Some((self.all_bases as f64 / crate::stats::total(&fragments)) as f32),
            source: if 2 * self.long_read_bases > self.all_bases { Source::LongReads } else { Source::ShortReads },
            junctions: junction::find(self.evidence, &layout, per_base, self.all_bases),
            layout,
            fragments,
            low_mapq: in_fragments(self.low_mapq_units),
            reads: self.reads,
            bases: self.bases,
            ..Default::default()
        })
    }
}
