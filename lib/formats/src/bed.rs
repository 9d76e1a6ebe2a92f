//! Reads BED files.

use std::path::Path;

use anyhow::{Result, ensure};
use cnveyor_model::genome::Interval;

use crate::text::{Row, Text};

/// The interval in the first three columns of a row.
pub fn interval(row: &Row) -> Result<Interval> {
    let (contig, start, end) = (row.text(0)?, row.position(1)?, row.position(2)?);
    ensure!(start <= end, "the start, {start}, is after the end, {end}");
    Ok(Interval { contig: contig.to_owned(), start, end })
}

/// Reads each interval, with what `rest` takes from its row. Titles and a header above the first are skipped.
pub fn read_with<T>(text: Text, rest: impl Fn(&Row) -> Result<T>) -> Result<Vec<(Interval, T)>> {
    let (mut records, mut skipped, path) = (Vec::new(), None, text.path.clone());
    text.for_each_row(|row| {
        if row.is_comment() {
        } else if records.is_empty() && !row.is_position(1) && !row.is_position(2) {
            skipped = Some(row.line).filter(|_| !row.field(1).to_ascii_lowercase().ends_with(b"start"));
        } else {
            records.push((interval(row)?, rest(row)?));
        }
        Ok(())
    })?;
    if let Some(line) = skipped {
        ensure!(!records.is_empty(), "{}: line {line}: expected a contig, a start and an end", path.display());
    }
    Ok(records)
}

/// Reads the intervals of a BED file.
pub fn read(path: &Path) -> Result<Vec<Interval>> {
    Ok(read_with(Text::open(path)?, |_| Ok(()))?.into_iter().map(|(interval, ())| interval).collect())
}

/// The copy number in the fourth column of a row.
pub fn copy_number(row: &Row) -> Result<f64> {
    let copies = row.number(3)?.filter(|&copies| copies >= 0.0);
    copies.ok_or_else(|| anyhow::anyhow!("column 4 must hold a copy number"))
}
