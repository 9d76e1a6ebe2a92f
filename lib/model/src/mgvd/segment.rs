//! The second stage: segments that all samples share, and that tile each contig.

use std::ops::Range;

use anyhow::Result;

use super::adaptive::breakpoints::{self, Scanner};
use super::cohort::Cohort;
use super::probes::{Probes, Source, sweep, tiles};
use super::{Model, published};
use crate::genome::Span;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segment {
    /// From the start of its first probe to the end of its last.
    pub span: Span,
    pub rows: Range<usize>,
}

impl Segment {
    /// Grows to the end of a later segment.
    pub fn extend_to(&mut self, later: &Segment) {
        (self.span.end, self.rows.end) = (self.span.end.max(later.span.end), later.rows.end);
    }
}

/// The place between two probes.
struct Edge {
    row: usize,
    end_before: u32,
    start_after: u32,
}

/// Hands the segments of `rows` to `take`, in order and a batch at a time.
/// The published model reads the smoothed matrix, and the adaptive one the unsmoothed.
pub fn find(
    cohort: &Cohort,
    model: &Model,
    source: &mut dyn Source,
    rows: &Range<usize>,
    mut take: impl FnMut(Vec<Segment>) -> Result<()>,
) -> Result<()> {
    let scanner = Scanner::new(cohort);
    let halo = if *model == Model::Adaptive { breakpoints::HALO_ROWS } else { 1 };
    let whole_tile =
        |tile: &Range<usize>| if *model == Model::Adaptive { breakpoints::whole(tile) } else { tile.clone() };
    let jobs: Vec<_> = tiles(rows).map(|tile| (cohort.around(&whole_tile(&tile), halo), tile)).collect();
    let edges = |tile: &Range<usize>, mut probes: Probes| {
        let mut breaks = match model {
            Model::Adaptive => scanner.breakpoints(&mut probes, tile),
            Model::Published(table) => published::breakpoints(cohort, table, &probes, tile),
        };
        breaks.extend(cohort.runs_over(tile).iter().map(|run| run.rows.start).filter(|row| tile.contains(row)));
        breaks.retain(|row| rows.contains(row));
        breaks.extend((tile.start == rows.start).then_some(rows.start));
        breaks.extend((tile.end == rows.end).then_some(rows.end));
        breaks.sort_unstable();
        let place = |row: usize| probes.place(row.min(probes.rows().end - 1));
        let edge = |row: usize| Edge { row, end_before: place(row.saturating_sub(1))[1], start_after: place(row)[0] };
        breaks.into_iter().map(edge).collect::<Vec<_>>()
    };
    let mut open: Option<Edge> = None;
    sweep(source, cohort.samples.len(), &jobs, edges, |batch| {
        let mut segments = Vec::new();
        for edge in batch.into_iter().flatten() {
            match &open {
                Some(first) if edge.row <= first.row => continue,
                Some(first) => segments.push(Segment {
                    span: Span {
                        contig: cohort.run_at(first.row).contig,
                        start: first.start_after,
                        end: edge.end_before,
                    },
                    rows: first.row..edge.row,
                }),
                None => {}
            }
            open = Some(edge);
        }
        take(segments)
    })
}
