//! The map between the rows of a per-window table and places in the genome.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::genome::{Contig, Span};
use crate::limits;
use crate::ranges::holding;

/// Consecutive windows. All have the layout's width, but the last may be shorter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Run {
    pub span: Span,
    pub rows: Range<usize>,
}

/// The windows of a sample, in the order of its contigs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Layout {
    pub contigs: Vec<Contig>,
    /// False when a length is only the end of a table's last window.
    pub exact_lengths: bool,
    pub window_bp: u32,
    pub runs: Vec<Run>,
}

impl Layout {
    /// Tiles each of `spans`, which are sorted and do not overlap.
    pub fn new(contigs: Vec<Contig>, exact_lengths: bool, window_bp: u32, spans: &[Span]) -> Result<Self> {
        ensure!(
            contigs.len() <= limits::CONTIGS,
            "{} contigs are over the limit of {}",
            contigs.len(),
            limits::CONTIGS
        );
        let mut rows = 0;
        let tile = |span: &Span| {
            let first = rows;
            rows += span.length_bp().div_ceil(window_bp) as usize;
            Run { span: *span, rows: first..rows }
        };
        let runs = spans.iter().filter(|span| span.end > span.start).map(tile).collect();
        ensure!(rows <= limits::WINDOWS, "{rows} windows are over the limit of {}; raise --window", limits::WINDOWS);
        Ok(Self { contigs, exact_lengths, window_bp, runs })
    }

    pub fn rows(&self) -> usize {
        self.runs.last().map_or(0, |run| run.rows.end)
    }

    /// The runs that hold any of `rows`.
    pub fn runs_over(&self, rows: &Range<usize>) -> &[Run] {
        &self.runs[holding(&self.runs, rows, |run| &run.rows)]
    }

    fn window_of(&self, run: &Run, row: usize) -> Span {
        let start = run.span.start + (row - run.rows.start) as u32 * self.window_bp;
        Span { contig: run.span.contig, start, end: start.saturating_add(self.window_bp).min(run.span.end) }
    }

    pub fn window(&self, row: usize) -> Span {
        self.window_of(&self.runs[self.runs.partition_point(|run| run.rows.end <= row)], row)
    }

    /// Each window of `rows`, in order.
    pub fn windows(&self, rows: Range<usize>) -> impl Iterator<Item = Span> {
        self.runs_over(&rows).iter().flat_map(move |run| {
            (run.rows.start.max(rows.start)..run.rows.end.min(rows.end)).map(move |row| self.window_of(run, row))
        })
    }

    /// The bases from the first to the last of `rows`, which lie on one contig.
    pub fn span(&self, rows: &Range<usize>) -> Span {
        Span { end: self.window(rows.end - 1).end, ..self.window(rows.start) }
    }

    /// The row whose window holds or, failing that, follows a position.
    fn row_from(&self, contig: usize, position: u32) -> usize {
        match self.runs.get(self.runs.partition_point(|run| (run.span.contig, run.span.end) <= (contig, position))) {
            None => self.rows(),
            Some(run) if run.span.contig > contig => run.rows.start,
            Some(run) => run.rows.start + (position.saturating_sub(run.span.start) / self.window_bp) as usize,
        }
    }

    /// The rows whose windows overlap `span`.
    pub fn overlapping(&self, span: &Span) -> Range<usize> {
        let (first, last) = (self.row_from(span.contig, span.start), self.row_from(span.contig, span.end));
        let cut = last < self.rows() && self.window(last).overlap_bp(span) > 0;
        first..last + usize::from(cut)
    }

    /// The rows between the window edges nearest to the ends of `span`.
    pub fn nearest(&self, span: &Span) -> Range<usize> {
        let edge = |position: u32| self.row_from(span.contig, position.saturating_add(self.window_bp / 2));
        edge(span.start)..edge(span.end)
    }

    /// The rows of one contig.
    pub fn contig_rows(&self, contig: usize) -> Range<usize> {
        self.row_from(contig, 0)..self.row_from(contig + 1, 0)
    }

    /// How many windows make up `length_bp`: at least one.
    pub fn windows_in(&self, length_bp: u32) -> usize {
        length_bp.div_ceil(self.window_bp).max(1) as usize
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::genome::union;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn overlapping_finds_the_windows_that_a_scan_finds(
            spans in prop::collection::vec((0..3usize, 0..900u32, 1..100u32), 1..8),
            window_bp in 1..40u32,
            query in (0..3usize, 0..1000u32, 1..200u32),
        ) {
            let span = |(contig, start, length)| Span { contig, start, end: start + length };
            let contigs = (0..3).map(|i| Contig { name: i.to_string(), length: 1000 }).collect();
            let layout = Layout::new(contigs, true, window_bp, &union(spans.into_iter().map(span).collect())).unwrap();
            let query = span(query);
            let windows = layout.windows(0..layout.rows()).enumerate();
            let scanned: Vec<_> = windows.filter(|(_, w)| w.overlap_bp(&query) > 0).map(|(row, _)| row).collect();
            prop_assert_eq!(layout.overlapping(&query).collect::<Vec<_>>(), scanned);
        }
    }
}
