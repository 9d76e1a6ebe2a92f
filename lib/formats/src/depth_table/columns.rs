//! Tables whose rows are a contig, a start, an end and one or more values.

use anyhow::{Context, Result, bail, ensure};
use cnveyor_model::genome::listed;
use cnveyor_model::limits::SAMPLES;

use super::windows::Entries;
use crate::text::{Chunk, Dialect, Row, is_missing};

/// Headings that say what the values are, not whose.
const GENERIC_NAMES: [&str; 10] =
    ["depth", "mean", "mean_depth", "coverage", "count", "counts", "reads", "value", "score", "v4"];

/// Where one sample's values are.
pub(super) struct Columns {
    pub name: Option<String>,
    column: usize,
    first_line: usize,
}

/// A row with one damaged position is still data, so that it is reported and not taken for the header.
fn is_data(row: &Row) -> bool {
    !row.is_comment() && (1..=3).filter(|&column| row.is_position(column)).count() >= 2
}

fn start_column(header: &[String]) -> Option<usize> {
    header.iter().position(|name| ["start", "chromstart"].contains(&name.to_ascii_lowercase().as_str()))
}

/// Whether a row from the table's first row of data onwards must have values.
pub(super) fn has_values(row: &Row, first_line: usize) -> bool {
    row.line >= first_line && !row.is_comment() && !row.is_total()
}

impl Columns {
    /// The line of the first row of data, and the index and name of each column of values.
    pub fn all(first: &Chunk, dialect: &Dialect) -> Result<(usize, Vec<(usize, String)>)> {
        let (mut header, mut first_line, mut has_numbers, mut has_text) = (Vec::new(), None, Vec::new(), Vec::new());
        let mut rows = 0;
        dialect.for_each_row(first, |row| {
            if is_data(row) && rows < 1000 {
                ensure!(row.width() <= SAMPLES + 3, "{} columns are over the limit of {SAMPLES} samples", row.width());
                first_line.get_or_insert(row.line);
                [&mut has_numbers, &mut has_text]
                    .into_iter()
                    .for_each(|seen| seen.resize(seen.len().max(row.width()), 0));
                for column in (3..row.width()).filter(|&column| !is_missing(row.field(column))) {
                    (if row.is_position(column) { &mut has_numbers } else { &mut has_text })[column] += 1;
                }
                rows += 1;
            } else if first_line.is_none() && !row.field(3).is_empty() && !row.field(0).starts_with(b"track") {
                let names: Vec<_> = row.fields().map(|field| String::from_utf8_lossy(field).into_owned()).collect();
                // A row of units or a note may follow the header.
                if start_column(&names).is_some() || start_column(&header).is_none() {
                    header = names;
                }
            }
            Ok(())
        })?;
        ensure!(
            start_column(&header).is_none_or(|column| column == 1),
            "its columns are {}; the order must be contig, start, end, values",
            listed(&header)
        );
        let first_line =
            first_line.context("not BAM, CRAM, SAM or wig, and no row has a contig, a start, an end and a value")?;
        // A comment is a header only if it has a name for every column.
        let is_named = header.len() == has_numbers.len();
        let columns = (3..has_numbers.len()).filter(|&column| has_numbers[column] > has_text[column]);
        Ok((
            first_line,
            columns
                .map(|column| (column, if is_named { header[column].clone() } else { (column + 1).to_string() }))
                .collect(),
        ))
    }

    pub fn find(first: &Chunk, dialect: &Dialect, wanted: Option<&str>) -> Result<Self> {
        let (first_line, columns) = Self::all(first, dialect)?;
        let names = || listed(columns.iter().map(|(_, name)| name));
        let chosen: Vec<_> = columns.iter().filter(|(_, name)| wanted.is_none_or(|wanted| name == wanted)).collect();
        let (column, name) = match (&chosen[..], wanted) {
            ([only], _) => (*only).clone(),
            ([], None) => {
                bail!("no column after the third holds numbers; the order must be contig, start, end, values")
            }
            ([], Some(wanted)) => bail!("no column is called {wanted}; it has {}", names()),
            (_, Some(wanted)) => bail!("several columns are called {wanted}"),
            (_, None) => bail!("it has several columns of values ({}); choose one with --sample", names()),
        };
        let says_whose =
            name != (column + 1).to_string() && !GENERIC_NAMES.contains(&name.to_ascii_lowercase().as_str());
        Ok(Self { name: says_whose.then_some(name), column, first_line })
    }

    pub fn parse(&self, chunk: &Chunk, dialect: &Dialect) -> Result<Entries> {
        let mut entries = Entries::default();
        dialect.for_each_row(chunk, |row| {
            if has_values(row, self.first_line) {
                let (start, end, value) = (row.position(1)?, row.position(2)?, row.number(self.column)?);
                entries.push(row.field(0), start, end, value)?;
            }
            Ok(())
        })?;
        Ok(entries)
    }
}
