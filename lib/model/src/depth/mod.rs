//! Read depth in windows: the result of the first stage.

mod alignment;
mod counter;
mod counts;
mod coverage;
pub mod region;
mod tally;

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

pub use alignment::{Alignment, Operation, flag};
pub use counter::{Counted, Counter, Rules};
pub use counts::Counts;
pub use coverage::{group_rows, refuse_targeted, typical_per_window};
pub use tally::Tally;

use crate::genome::{Names, Span};
use crate::junction::Junction;
use crate::layout::Layout;
use crate::ranges::intersection;

pub const DEFAULT_WINDOW_BP: u32 = 100;
/// Where fragments cannot be counted (long reads, tables of mean depth), this many aligned bases stand for one.
pub const BASES_PER_FRAGMENT: u32 = 300;

/// Parts of a fragment are counted in units of which [`BASES_PER_FRAGMENT`] make one.
pub fn in_fragments(units: u32) -> f32 {
    units as f32 / BASES_PER_FRAGMENT as f32
}

/// The inverse of [`in_fragments`].
pub fn in_units(fragments: f32) -> u32 {
    (f64::from(fragments) * f64::from(BASES_PER_FRAGMENT) + 0.5) as u32
}

/// What the depth was made from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Source {
    #[default]
    ShortReads,
    LongReads,
    CountTable,
    DepthTable,
}

impl Source {
    /// Whether the values are true counts, whose variance is at least their mean.
    pub fn is_counts(self) -> bool {
        matches!(self, Self::ShortReads | Self::CountTable)
    }
}

/// One sample's windows. A column that is not known is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Depth {
    pub sample: String,
    pub source: Source,
    pub layout: Layout,
    /// The regions to call. The other windows are there for the baseline. Empty means everything.
    pub targets: Vec<Span>,
    /// Aligned bases for each fragment, if that is known.
    pub bases_per_fragment: Option<f32>,
    /// Fragments whose midpoint is in the window. NaN where a table has no value.
    pub fragments: Vec<f32>,
    /// The part of `fragments` with a low mapping quality. See [`in_fragments`].
    pub low_mapq_units: Counts,
    /// The paper's representative-position measure: reads whose middle is in the window.
    pub reads: Counts,
    /// The paper's summing-up measure: aligned bases.
    pub bases: Counts,
    pub gc_percent: Vec<u8>,
    pub n_percent: Vec<u8>,
    pub mappability_percent: Vec<u8>,
    /// In order of position, at most one starting in each window.
    pub junctions: Vec<Junction>,
}

/// Rows to copy, and the row where they go.
type Move = (Range<usize>, usize);

fn moved<T: Copy>(column: &mut Vec<T>, moves: &[Move], rows: usize, absent: T) {
    if !column.is_empty() {
        let mut new = vec![absent; rows];
        moves.iter().for_each(|(from, to)| new[*to..to + from.len()].copy_from_slice(&column[from.clone()]));
        *column = new;
    }
}

impl Depth {
    fn rearranged(mut self, layout: Layout, moves: &[Move]) -> Self {
        let rows = layout.rows();
        moved(&mut self.fragments, moves, rows, f32::NAN);
        for column in [&mut self.low_mapq_units, &mut self.reads, &mut self.bases] {
            column.rearrange(moves, rows);
        }
        for column in [&mut self.gc_percent, &mut self.n_percent, &mut self.mappability_percent] {
            moved(column, moves, rows, 0);
        }
        Self { layout, ..self }
    }

    /// Only the windows that overlap `spans`.
    pub fn select(mut self, spans: &[Span]) -> Result<Self> {
        let old = &self.layout;
        let mut kept: Vec<Range<usize>> = Vec::new();
        for rows in spans.iter().map(|span| old.overlapping(span)) {
            match kept.last_mut() {
                Some(last) if rows.start <= last.end => last.end = last.end.max(rows.end),
                _ => kept.push(rows),
            }
        }
        let pieces = kept.iter().flat_map(|rows| old.runs_over(rows).iter().map(|run| intersection(&run.rows, rows)));
        let pieces: Vec<_> = pieces.filter(|rows| !rows.is_empty()).collect();
        let spans: Vec<_> = pieces.iter().map(|rows| old.span(rows)).collect();
        let layout = Layout::new(old.contigs.clone(), old.exact_lengths, old.window_bp, &spans)?;
        if layout.rows() == old.rows() {
            return Ok(self);
        }
        self.junctions.retain(|junction| junction.first_row(&layout).is_some());
        let moves: Vec<_> = pieces.into_iter().zip(layout.runs.iter().map(|run| run.rows.start)).collect();
        Ok(self.rearranged(layout, &moves))
    }

    /// This sample on the windows of another, for use as a control or in a panel.
    pub fn aligned_to(mut self, layout: &Layout) -> Result<Self> {
        if self.layout == *layout {
            return Ok(self);
        }
        let (own, width) = (&self.layout, layout.window_bp);
        ensure!(own.window_bp == width, "its windows are {} bp wide, and the sample's {width} bp", own.window_bp);
        let names = Names::new(&own.contigs);
        let mut moves = Vec::new();
        for run in &layout.runs {
            let contig = &layout.contigs[run.span.contig];
            let Some(index) = names.get(&contig.name) else { continue };
            ensure!(
                !(own.exact_lengths && layout.exact_lengths) || own.contigs[index].length == contig.length,
                "its {} has {} bases, and the sample's has {}; are they aligned to different references?",
                contig.name,
                own.contigs[index].length,
                contig.length
            );
            let rows = own.overlapping(&Span { contig: index, ..run.span });
            for from in own.runs_over(&rows).iter().map(|own_run| intersection(&own_run.rows, &rows)) {
                let start = own.window(from.start).start;
                ensure!(
                    start >= run.span.start && (start - run.span.start).is_multiple_of(width),
                    "its window at {}:{start} is offset from the sample's, which start at {}",
                    contig.name,
                    run.span.start
                );
                moves.push((from, run.rows.start + ((start - run.span.start) / width) as usize));
            }
        }
        ensure!(
            !moves.is_empty(),
            "it shares no window with the sample: it has {}, and the sample has {}",
            names.listed(),
            Names::new(&layout.contigs).listed()
        );
        self.targets.clear();
        let theirs = Names::new(&layout.contigs);
        self.junctions.retain_mut(|j| {
            theirs.get(&own.contigs[j.span.contig].name).map(|contig| j.span.contig = contig).is_some()
        });
        self.junctions.sort_by_key(|junction| junction.span);
        Ok(self.rearranged(layout.clone(), &moves))
    }
}
