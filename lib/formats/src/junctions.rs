//! The junction columns of the depth and prior tables. They are null except in a window where a junction starts.

use std::ops::Range;

use anyhow::Result;
use cnveyor_model::genome::Span;
use cnveyor_model::junction::Junction;
use cnveyor_model::layout::Layout;
use rayon::prelude::*;

use crate::table::{Column, Table};

const NAMES: [&str; 6] = [
    "junction_exit",
    "junction_entry",
    "junction_pairs",
    "junction_split_reads",
    "junction_uncertainty_bp",
    "junction_ppm",
];

fn values(junction: &Junction) -> [u32; 6] {
    let Junction { span: Span { start, end, .. }, is_gain, pairs, split_reads, uncertainty_bp, ppm } = *junction;
    let (exit, entry) = if is_gain { (end, start) } else { (start, end) };
    [exit, entry, pairs, split_reads, uncertainty_bp, ppm]
}

/// The columns for `rows`, or none if the sample has no junction.
pub fn columns(junctions: &[Junction], layout: &Layout, rows: &Range<usize>) -> Vec<Column> {
    let first_from = |row: usize| junctions.partition_point(|junction| junction.first_row(layout) < Some(row));
    let here = &junctions[first_from(rows.start)..first_from(rows.end)];
    let column = |(field, name): (usize, &&str)| {
        let mut cells = vec![None; rows.len()];
        here.iter().for_each(|j| {
            j.first_row(layout).into_iter().for_each(|row| cells[row - rows.start] = Some(values(j)[field]))
        });
        Column::new(name, cells)
    };
    NAMES.iter().enumerate().filter(|_| !junctions.is_empty()).map(column).collect()
}

/// The junctions that start in `rows`.
pub fn read(table: &Table, layout: &Layout, rows: &Range<usize>) -> Result<Vec<Junction>> {
    let in_block = |index: usize| {
        let block = table.block(index, &NAMES)?;
        let columns = NAMES.iter().map(|name| block.get::<Option<u32>>(name)).collect::<Result<Vec<_>>>()?;
        let present = table.block_rows()[index]
            .clone()
            .enumerate()
            .filter(|(i, row)| columns[0][*i].is_some() && rows.contains(row));
        let junction = |(i, row): (usize, usize)| {
            let [exit, entry, pairs, split_reads, uncertainty_bp, ppm] =
                std::array::from_fn(|field| columns[field][i].unwrap_or(0));
            let span = Span { start: exit.min(entry), end: exit.max(entry), ..layout.window(row) };
            Junction { span, is_gain: entry < exit, pairs, split_reads, uncertainty_bp, ppm }
        };
        Ok(present.map(junction).collect())
    };
    let blocks = if table.has_column(NAMES[0]) { table.blocks_over(rows) } else { 0..0 };
    Ok(blocks.into_par_iter().map(in_block).collect::<Result<Vec<Vec<_>>>>()?.concat())
}
