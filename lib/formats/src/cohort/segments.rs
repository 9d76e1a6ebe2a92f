//! The table that `mgvd-segment` writes: a row for each segment.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use cnveyor_model::genome::Span;
use cnveyor_model::mgvd::Model;
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::scope::Scope;
use cnveyor_model::mgvd::segment::Segment;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::table::{self, BLOCK_ROWS, Block, Column, Kind, Table};

pub const KIND: Kind = Kind { name: "segments", made_by: "mgvd-segment" };

/// The columns that place a segment, apart from its contig, which is only for other programs.
pub(super) const PLACE_COLUMNS: [&str; 4] = ["start", "end", "first_probe", "probes"];

#[derive(Debug, Serialize, Deserialize)]
pub struct Description {
    /// The [`identity`] of the cohort that was segmented.
    pub cohort: String,
    pub model: Model,
    pub scope: Scope,
}

/// A hash of a cohort's values and of all that was measured on them.
pub fn identity(cohort: &Cohort) -> Result<String> {
    Ok(table::identity([&*serde_json::to_string(cohort)?]))
}

/// The columns that place each segment, on `rows_each` rows.
pub(super) fn place_columns(cohort: &Cohort, segments: &[&Segment], rows_each: usize) -> Vec<Column> {
    let contigs = segments.chunk_by(|a, b| a.span.contig == b.span.contig);
    let contigs = contigs.map(|run| (cohort.contigs[run[0].span.contig].name.as_str(), run.len() * rows_each));
    let column = |name, value: fn(&Segment) -> u32| {
        Column::new(name, segments.iter().flat_map(|segment| std::iter::repeat_n(value(segment), rows_each)))
    };
    vec![
        Column::labels("contig", contigs),
        column("start", |segment| segment.span.start),
        column("end", |segment| segment.span.end),
        column("first_probe", |segment| segment.rows.start as u32),
        column("probes", |segment| segment.rows.len() as u32),
    ]
}

/// The inverse of [`place_columns`].
pub(super) fn read_places(cohort: &Cohort, block: &Block, rows_each: usize) -> Result<Vec<Segment>> {
    let [starts, ends, firsts, probes] = PLACE_COLUMNS.map(|name| block.get::<u32>(name));
    let (starts, ends, firsts, probes) = (starts?, ends?, firsts?, probes?);
    let segment = |row: usize| {
        let rows = firsts[row] as usize..firsts[row] as usize + probes[row] as usize;
        Segment { span: Span { contig: cohort.run_at(rows.start).contig, start: starts[row], end: ends[row] }, rows }
    };
    Ok((0..starts.len()).step_by(rows_each).map(segment).collect())
}

pub struct Writer<'a, W: Write + Send> {
    table: table::Writer<W>,
    cohort: &'a Cohort,
}

impl<'a, W: Write + Send> Writer<'a, W> {
    pub fn new(sink: W, cohort: &'a Cohort) -> Result<Self> {
        Ok(Self { table: table::Writer::new(sink, &place_columns(cohort, &[], 1))?, cohort })
    }

    pub fn push(&mut self, segments: &[Segment]) -> Result<()> {
        let cohort = self.cohort;
        self.table.push(
            segments.par_chunks(BLOCK_ROWS).map(|block| place_columns(cohort, &block.iter().collect::<Vec<_>>(), 1)),
        )
    }

    pub fn finish(self, description: &Description) -> Result<()> {
        self.table.finish(KIND, description)
    }
}

pub struct Reader(Table);

impl Reader {
    pub fn open(path: &Path) -> Result<(Self, Description)> {
        Table::open(path, KIND).map(|(table, description)| (Self(table), description))
    }

    /// The segments in order, some at a time. `cohort` is the one that the description identifies.
    pub fn batches(&self, cohort: &Cohort) -> impl Iterator<Item = Result<Vec<Segment>>> {
        (0..self.0.block_rows().len()).map(|index| read_places(cohort, &self.0.block(index, &PLACE_COLUMNS)?, 1))
    }
}
