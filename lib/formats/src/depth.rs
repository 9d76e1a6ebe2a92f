//! The depth table: one row a window.

use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use cnveyor_model::depth::{Counts, Depth, Source, in_fragments, in_units};
use cnveyor_model::genome::Span;
use cnveyor_model::layout::Layout;
use serde::{Deserialize, Serialize};

use crate::junctions;
use crate::table::{self, Cell, Column, Kind, Table, digest, window_columns};

pub const KIND: Kind = Kind { name: "depth", made_by: "depth" };

#[derive(Serialize, Deserialize)]
struct Description {
    sample: String,
    source: Source,
    /// See [`identity`].
    content: String,
    bases_per_fragment: Option<f32>,
    targets: Vec<Span>,
    layout: Layout,
}

/// The identity of a sample's reads: the same whatever file format they came in.
pub fn identity(depth: &Depth) -> String {
    table::identity([digest(&depth.fragments).as_str()])
}

/// A column for `rows`, unless it is not known.
pub(crate) fn optional<T: Cell>(name: &str, values: &[T], rows: &Range<usize>) -> Option<Column> {
    (!values.is_empty()).then(|| Column::new(name, values[rows.clone()].to_vec()))
}

fn counted<T: Cell>(name: &str, counts: &Counts, rows: &Range<usize>, stored: impl Fn(u32) -> T) -> Option<Column> {
    (!counts.is_empty()).then(|| Column::new(name, counts.range(rows.clone()).map(stored)))
}

/// Some rows of a column, or nothing if the table does not have it.
pub(crate) fn read_optional<T: Cell>(table: &Table, name: &str, rows: &Range<usize>) -> Result<Vec<T>> {
    if table.has_column(name) { table.range(name, rows.clone()) } else { Ok(Vec::new()) }
}

pub fn write(sink: impl Write + Send, depth: &Depth) -> Result<()> {
    let Depth { source, bases_per_fragment, layout, .. } = depth;
    let description = Description {
        sample: depth.sample.clone(),
        source: *source,
        content: identity(depth),
        bases_per_fragment: *bases_per_fragment,
        targets: depth.targets.clone(),
        layout: layout.clone(),
    };
    let block = |rows: Range<usize>| {
        let measures = [
            optional("fragments", &depth.fragments, &rows),
            counted("low_mapq", &depth.low_mapq_units, &rows, in_fragments),
            counted("reads", &depth.reads, &rows, u32::from),
            counted("bases", &depth.bases, &rows, u32::from),
            optional("gc_percent", &depth.gc_percent, &rows),
            optional("n_percent", &depth.n_percent, &rows),
            optional("mappability_percent", &depth.mappability_percent, &rows),
        ];
        let places = window_columns(layout, &rows).into_iter();
        places
            .chain(measures.into_iter().flatten())
            .chain(junctions::columns(&depth.junctions, layout, &rows))
            .collect()
    };
    table::write(sink, KIND, &description, layout.rows(), block)
}

/// The paper's two measures are the largest columns, so they are read only when `with_measures` asks for them.
pub fn read(path: &Path, with_measures: bool) -> Result<Depth> {
    let (table, Description { sample, source, bases_per_fragment, targets, layout, .. }) = Table::open(path, KIND)?;
    let rows = 0..layout.rows();
    let measured = if with_measures { rows.clone() } else { 0..0 };
    // These come first, for each is twice as large until it is narrowed.
    let low_mapq_units = read_optional(&table, "low_mapq", &rows)?.into_iter().map(in_units).collect();
    let reads = read_optional(&table, "reads", &measured)?.into_iter().collect();
    let bases = read_optional(&table, "bases", &measured)?.into_iter().collect();
    Ok(Depth {
        fragments: table.range("fragments", rows.clone())?,
        low_mapq_units,
        reads,
        bases,
        gc_percent: read_optional(&table, "gc_percent", &rows)?,
        n_percent: read_optional(&table, "n_percent", &rows)?,
        mappability_percent: read_optional(&table, "mappability_percent", &rows)?,
        junctions: junctions::read(&table, &layout, &rows)?,
        sample,
        source,
        bases_per_fragment,
        targets,
        layout,
    })
}
