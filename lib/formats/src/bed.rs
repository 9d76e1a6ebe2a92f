//! Reads BED files.

use std::io::Write;
use std::path::Path;

use anyhow::{Result, ensure};
use cnveyor_model::genome::{Contig, Interval, Span};

use crate::text::{Row, Text, cell};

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
        if row.is_comment() || row.is_total() {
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

/// Writes a simulated sample's events. A mosaic event's copy number is fractional.
pub fn write_truth(sink: &mut impl Write, contigs: &[Contig], truth: &[(Span, f64, bool)]) -> Result<()> {
    writeln!(sink, "#contig\tstart\tend\tcopy_number\ttype")?;
    for (Span { contig, start, end }, copies, is_gain) in truth {
        let (name, kind) = (cell(&contigs[*contig].name), if *is_gain { "DUP" } else { "DEL" });
        writeln!(sink, "{name}\t{start}\t{end}\t{}\t{kind}", (copies * 1000.0).round() / 1000.0)?;
    }
    Ok(())
}
