//! A matrix as delimited text, parsed on all threads.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};

use super::columns::{Content, Naming, Placing, Unit};
use super::gather::{Gatherer, Piece};
use super::{LARGEST_LOG2, place, stored};
use crate::input::InFile;
use crate::pipeline::in_order;
use crate::text::{Chunk, Dialect, Row, Text, is_missing};

/// The rows from which a column's content is judged.
const SAMPLED_ROWS: usize = 200;

const NO_HEADER: &str = "a matrix needs a header that names its columns (for one sample's depth, use `cnveyor call`)";

/// How many of a column's first values are of each kind.
#[derive(Clone, Copy, Default)]
struct Census {
    texts: usize,
    numbers: usize,
    counts: usize,
    zeros: usize,
}

impl Census {
    fn add(&mut self, field: &[u8]) {
        if is_missing(field) {
            return;
        }
        let spelt = String::from_utf8_lossy(field).replace(',', ".").replace('\u{2212}', "-");
        *if spelt.parse::<f64>().is_ok() { &mut self.numbers } else { &mut self.texts } += 1;
        self.counts += usize::from(field.iter().all(u8::is_ascii_digit));
        self.zeros += usize::from(field == b"0");
    }

    /// A few words in a column of numbers are mistakes, which are reported with their line.
    fn content(&self, name: &str) -> Content {
        if self.texts > self.numbers || (self.numbers == 0 && name.is_empty()) {
            Content::Text
        } else if self.counts == self.numbers && self.zeros < self.numbers {
            Content::Counts
        } else {
            Content::Ratios
        }
    }
}

struct Layout {
    header_line: usize,
    names: Vec<String>,
    placing: Placing,
    samples: Vec<usize>,
}

impl Layout {
    fn of(dialect: &Dialect, chunk: &Chunk, naming: &Naming) -> Result<Self> {
        let texts =
            |row: &Row| (0..row.width()).map(|column| Ok(row.text(column)?.to_owned())).collect::<Result<Vec<_>>>();
        let (mut header, mut widest) = (None, Vec::new());
        let (mut census, mut widths) = (Vec::<Census>::new(), Vec::new());
        dialect.for_each_row(chunk, |row| {
            if widths.len() >= SAMPLED_ROWS {
            } else if header.is_none() {
                let names: Vec<_> = row.fields().map(|field| String::from_utf8_lossy(field).into_owned()).collect();
                if naming.is_header(&names) {
                    header = Some((row.line, texts(row)?));
                } else if names.len() > widest.len() {
                    widest = names;
                }
            } else if !row.field(0).starts_with(b"#") {
                census.resize(census.len().max(row.width()), Census::default());
                census.iter_mut().zip(row.fields()).for_each(|(census, field)| census.add(field));
                widths.push(row.width());
            }
            Ok(())
        })?;
        let Some((header_line, mut names)) = header else {
            naming.placing(&widest).context(NO_HEADER)?;
            bail!(NO_HEADER);
        };
        // R writes no name above its row names.
        let last_is_filled = census.last().is_some_and(|last| last.texts + last.numbers > 0);
        if last_is_filled && widths.iter().all(|&width| width == names.len() + 1) {
            names.insert(0, String::new());
        }
        census.resize(names.len(), Census::default());
        let contents: Vec<_> = census.iter().zip(&names).map(|(census, name)| census.content(name)).collect();
        let placing = naming.placing(&names)?;
        let samples = naming.sample_columns(&names, &contents, &placing)?;
        Ok(Self { header_line, names, placing, samples })
    }

    fn parse(&self, dialect: &Dialect, chunk: &Chunk) -> Result<Piece> {
        let mut piece = Piece::default();
        piece.probes.values.reserve(chunk.bytes.len() / 6);
        dialect.for_each_row(chunk, |row| self.parse_row(row, &mut piece))?;
        Ok(piece)
    }

    fn parse_row(&self, row: &Row, piece: &mut Piece) -> Result<()> {
        if row.line <= self.header_line || row.field(0).starts_with(b"#") {
            return Ok(());
        }
        let Placing { contig, start, end, is_position, unit } = self.placing;
        if row.width() != self.names.len() {
            let is_filled = |column: usize| {
                !row.field(column).is_empty() || self.names.get(column).is_some_and(|name| !name.is_empty())
            };
            let (fewer, more) = (row.width().min(self.names.len()), row.width().max(self.names.len()));
            ensure!(
                !(fewer..more).any(is_filled),
                "it has {} columns, and the header has {}",
                row.width(),
                self.names.len()
            );
        }
        if row.is_total() || is_missing(row.field(contig)) || is_missing(row.field(start)) {
            piece.unplaced += 1;
            return Ok(());
        }
        let position = |column: usize| match unit {
            Unit::Bases => Ok(row.position(column)?.into()),
            _ => row.number(column)?.with_context(|| format!("column {} has no position", column + 1)),
        };
        piece.push(row.text(contig)?, place(unit, position(start)?, end.map(position).transpose()?, is_position)?);
        for &column in &self.samples {
            piece.probes.values.push(match row.plain_number(column).map(|value| value as f32) {
                Some(value) if value.abs() <= LARGEST_LOG2 => value + 0.0,
                _ => other_value(row, column).with_context(|| format!("sample {}", self.names[column]))?,
            });
        }
        Ok(())
    }
}

fn other_value(row: &Row, column: usize) -> Result<f32> {
    match row.number(column) {
        Ok(value) => stored(value.map_or(f32::NAN, |value| value as f32)),
        // R and numpy write the log2 of zero as an infinity.
        Err(error) => row.text(column)?.parse().map_or(Err(error), stored),
    }
}

pub fn read(mut text: Text, naming: &Naming, output: &Path) -> Result<Gatherer> {
    let (path, dialect) = (text.path.clone(), text.dialect);
    let first = text.first_chunk().context("the file is empty").in_file(&path)?;
    let layout = Layout::of(&dialect, first, naming).in_file(&path)?;
    let samples = layout.samples.iter().map(|&column| layout.names[column].clone()).collect();
    let mut gatherer = Gatherer::new(samples, output).in_file(&path)?;
    let parse = |(): &mut (), chunk: Chunk| layout.parse(&dialect, &chunk).in_file(&path);
    in_order(|| text.next_chunk(), || (), parse, |piece| gatherer.add(piece).in_file(&path))?;
    Ok(gatherer)
}
