//! A table with a column for each sample. It is parsed once, and its values wait in a temporary file.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cnveyor_model::depth::Depth;
use cnveyor_model::limits::COHORT;

use super::columns::{Columns, has_values};
use super::windows::{Entries, Windows, stored};
use super::{Reading, as_depth, wig};
use crate::input::{InFile, Input};
use crate::pipeline::in_order;
use crate::scratch::Scratch;
use crate::text::{Chunk, Dialect, Text};

/// The rows of one chunk. Its values are stored a sample at a time, from index `first`.
struct Band {
    places: Entries,
    rows: usize,
    first: usize,
}

pub struct Wide {
    path: PathBuf,
    /// The index and the name of each sample's column.
    pub columns: Vec<(usize, String)>,
    bands: Vec<Band>,
    values: Scratch,
}

/// The places of a chunk's rows, their number, and their values a sample at a time.
fn parse(
    chunk: &Chunk,
    dialect: &Dialect,
    first_line: usize,
    columns: &[(usize, String)],
) -> Result<(Entries, usize, Vec<f32>)> {
    let (mut places, mut rows, mut by_row) = (Entries::default(), 0, Vec::new());
    dialect.for_each_row(chunk, |row| {
        if has_values(row, first_line) {
            places.push(row.field(0), row.position(1)?, row.position(2)?, None)?;
            rows += 1;
            for (column, _) in columns {
                by_row.push(stored(row.number(*column)?)?);
            }
        }
        Ok(())
    })?;
    let by_sample = (0..columns.len()).flat_map(|sample| by_row.iter().skip(sample).step_by(columns.len()));
    Ok((places, rows, by_sample.copied().collect()))
}

impl Wide {
    /// Reads the columns that are `wanted` into a file beside `output`. `None` unless the table has several.
    pub fn read(input: Input, wanted: impl Fn(&String) -> bool, output: &Path) -> Result<Option<Self>> {
        let mut text = Text::new(input)?;
        let (path, dialect) = (text.path.clone(), text.dialect);
        let Some(first) = text.first_chunk().filter(|chunk| !wig::is_wig(chunk, &dialect)) else { return Ok(None) };
        let (first_line, mut columns) = Columns::all(first, &dialect).in_file(&path)?;
        if columns.len() < 2 {
            return Ok(None);
        }
        columns.retain(|(_, name)| wanted(name));
        ensure!(columns.len() <= COHORT, "{}: it is over the limit of {COHORT} samples in a cohort", path.display());
        let (values, mut bands, mut first) = (Scratch::beside(output)?, Vec::new(), 0);
        let store = |(places, rows, band): (_, _, Vec<f32>)| {
            values.write(first, &band)?;
            bands.push(Band { places, rows, first });
            first += band.len();
            Ok(())
        };
        let work = |(): &mut (), chunk: Chunk| parse(&chunk, &dialect, first_line, &columns).in_file(&path);
        in_order(|| text.next_chunk(), || (), work, store)?;
        Ok(Some(Self { path, columns, bands, values }))
    }

    /// The depth of one of [`Wide::columns`].
    pub fn depth(&self, sample: usize, reading: Reading) -> Result<Depth> {
        let (mut windows, mut values) = (Windows::new(reading.per_base_window_bp()), Vec::new());
        for Band { places, rows, first } in &self.bands {
            values.resize(*rows, 0.0);
            self.values.read(first + sample * rows, &mut values)?;
            windows.add(places.with_values(&values)).in_file(&self.path)?;
        }
        let name = self.columns[sample].1.clone();
        as_depth(windows.finish(Some(name)).in_file(&self.path)?, &self.path, reading)
    }
}
