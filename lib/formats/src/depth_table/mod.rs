//! Values along the genome as text: mosdepth BED, bedGraph and wig. They hold depth, GC or mappability.

mod columns;
mod track;
mod wide;
mod wig;
mod windows;

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cnveyor_model::depth::{BASES_PER_FRAGMENT, DEFAULT_WINDOW_BP, Depth, Source};
use cnveyor_model::layout::Layout;

pub use track::{add_gc, add_mappability};
pub use wide::Wide;

use crate::input::{InFile, Input, stem};
use crate::pipeline::in_order;
use crate::text::{Chunk, Text};
use columns::Columns;
use windows::{Entries, Windows};

/// What a depth table's values are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Values {
    Counts,
    Depth,
}

/// How to take a table as depth.
#[derive(Clone, Copy)]
pub struct Reading {
    /// `None` has it told from the values.
    pub values: Option<Values>,
    /// Without it, the table keeps its own windows, or gets the default ones if it has none.
    pub window_bp: Option<u32>,
}

impl Reading {
    fn per_base_window_bp(self) -> u32 {
        self.window_bp.unwrap_or(DEFAULT_WINDOW_BP)
    }
}

/// A table's values in windows. They are NaN where it has none.
struct Table {
    /// The column's name, if it has one that says anything.
    name: Option<String>,
    layout: Layout,
    values: Vec<f32>,
    /// Whether it had rows of any length, which were averaged into windows.
    was_per_base: bool,
}

fn read(input: Input, column: Option<&str>, window_bp: u32) -> Result<Table> {
    let mut text = Text::new(input)?;
    let (path, dialect) = (text.path.clone(), text.dialect);
    let first = text.first_chunk().context("the file is empty").in_file(&path)?;
    let mut windows = Windows::new(window_bp);
    let name = if wig::is_wig(first, &dialect) {
        let mut parser = wig::Parser::default();
        while let Some(chunk) = text.next_chunk()? {
            parser.parse(&chunk, &dialect).and_then(|entries| windows.add(entries)).in_file(&path)?;
        }
        None
    } else {
        let columns = Columns::find(first, &dialect, column).in_file(&path)?;
        let parse = |(): &mut (), chunk: Chunk| columns.parse(&chunk, &dialect).in_file(&path);
        in_order(|| text.next_chunk(), || (), parse, |entries: Entries| windows.add(entries).in_file(&path))?;
        columns.name
    };
    windows.finish(name).in_file(&path)
}

/// Sums the counts of each `factor` windows.
fn widened(layout: &Layout, counts: &[f32], window_bp: u32) -> Result<(Layout, Vec<f32>)> {
    let own = layout.window_bp;
    ensure!(window_bp.is_multiple_of(own), "its windows are {own} bp wide, so --window must be a multiple of that");
    let spans: Vec<_> = layout.runs.iter().map(|run| run.span).collect();
    let groups = layout.runs.iter().flat_map(|run| counts[run.rows.clone()].chunks((window_bp / own) as usize));
    Ok((
        Layout::new(layout.contigs.clone(), false, window_bp, &spans)?,
        groups.map(|group| group.iter().sum()).collect(),
    ))
}

/// Reads one sample's depth.
pub fn read_depth(input: Input, column: Option<&str>, reading: Reading) -> Result<Depth> {
    let path = input.path.clone();
    as_depth(read(input, column, reading.per_base_window_bp())?, &path, reading)
}

fn as_depth(table: Table, path: &Path, Reading { values: kind, window_bp }: Reading) -> Result<Depth> {
    let Table { name, mut layout, mut values, was_per_base } = table;
    if let Some(row) = values.iter().position(|&value| value < 0.0) {
        let window = layout.window(row);
        anyhow::bail!(
            "{}: the value at {}:{} is negative, so this is not depth; log ratios go to `cnveyor cohort`",
            path.display(),
            layout.contigs[window.contig].name,
            window.start
        );
    }
    let are_whole = || !was_per_base && values.iter().all(|value| value.is_nan() || value.fract() == 0.0);
    let is_counts = kind.map_or_else(are_whole, |kind| kind == Values::Counts);
    if !is_counts {
        let windows = layout.windows(0..layout.rows());
        values
            .iter_mut()
            .zip(windows)
            .for_each(|(value, window)| *value *= window.length_bp() as f32 / BASES_PER_FRAGMENT as f32);
    }
    if let Some(window_bp) = window_bp.filter(|&width| width != layout.window_bp) {
        (layout, values) = widened(&layout, &values, window_bp).in_file(path)?;
    }
    Ok(Depth {
        sample: name.unwrap_or_else(|| stem(path)),
        source: if is_counts { Source::CountTable } else { Source::DepthTable },
        bases_per_fragment: (!is_counts).then_some(BASES_PER_FRAGMENT as f32),
        layout,
        fragments: values,
        ..Default::default()
    })
}
