//! A matrix of log2 ratios, with a row for each probe and a column for each sample, as text or Parquet.

mod columns;
mod gather;
mod parquet;
mod text;

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use cnveyor_model::genome::{Contig, Span};
use cnveyor_model::limits::CONTIG_BP;
use cnveyor_model::mgvd::probes::{Source, tiles};
use cnveyor_model::ranges::{consecutive, stretches_where};

pub use columns::{Naming, Unit};

use super::spool::Spool;
use crate::input::{InFile, Input, Kind};
use crate::text::Text;

/// No log2 ratio is this large, so a value that is comes from some other kind of column.
const LARGEST_LOG2: f32 = 30.0;
/// What stands for minus infinity, the log2 of no signal.
const NO_SIGNAL: f32 = -10.0;

/// A matrix whose rows are in the order of the genome.
pub struct Matrix {
    pub samples: Vec<String>,
    /// In natural order, so that the order of the rows changes nothing. Each is as long as its last probe reaches.
    pub contigs: Vec<Contig>,
    pub contig_rows: Vec<Range<usize>>,
    pub spool: Spool,
}

impl Matrix {
    /// Drops the probes that overlap `spans`, which are sorted and apart.
    pub fn exclude(&mut self, spans: &[Span]) -> Result<()> {
        let (mut kept, mut counts) = (Vec::new(), Vec::new());
        for (contig, rows) in self.contig_rows.iter().enumerate() {
            let [first, end] = [contig, contig + 1].map(|contig| spans.partition_point(|span| span.contig < contig));
            let (spans, before) = (&spans[first..end], kept.len());
            if spans.is_empty() {
                kept.push(rows.clone());
            }
            for tile in tiles(rows).filter(|_| !spans.is_empty()) {
                let probes = self.spool.read(tile.clone())?;
                kept.extend(stretches_where(tile, |row| {
                    let [start, end] = probes.place(row);
                    spans.get(spans.partition_point(|span| span.end <= start)).is_none_or(|span| span.start >= end)
                }));
            }
            counts.push(kept[before..].iter().map(Range::len).sum());
        }
        ensure!(!kept.is_empty(), "every probe is excluded, or on a minor contig");
        self.contig_rows = consecutive(counts.into_iter());
        self.spool.select(kept);
        Ok(())
    }
}

/// Reads a matrix into temporary files beside `output`.
pub fn read(input: Input, naming: &Naming, output: &Path) -> Result<Matrix> {
    let path = input.path.clone();
    let gatherer = match input.kind() {
        Kind::Parquet if input.size.is_none() => bail!("{}: Parquet cannot be read from a pipe", path.display()),
        Kind::Parquet => parquet::read(&path, naming, output).in_file(&path)?,
        _ => text::read(Text::new(input)?, naming, output)?,
    };
    gatherer.finish(output).in_file(&path)
}

/// A value as it is stored. Every missing value is the same NaN, and every zero the same zero, for they are hashed.
#[inline]
fn stored(value: f32) -> Result<f32> {
    if value.abs() <= LARGEST_LOG2 {
        return Ok(value + 0.0);
    }
    ensure!(
        !value.is_finite(),
        "{value} is not a log2 ratio; if the column is not a sample, name it in --ignore-columns"
    );
    Ok(if value == f32::NEG_INFINITY { NO_SIGNAL } else { f32::NAN })
}

/// A probe's start and end. A lone position counts from 1 in bases, and in a larger unit stands for one kilobase.
fn place(unit: Unit, start: f64, end: Option<f64>, is_position: bool) -> Result<[u32; 2]> {
    let bases = |value: f64| {
        let bases = value * unit.bases();
        ensure!(value >= 0.0, "the position {value} is negative");
        ensure!(
            bases < f64::from(CONTIG_BP),
            "the position {value} is over the limit of {CONTIG_BP} bases; check --position-unit"
        );
        ensure!(
            unit != Unit::Bases || f64::from(bases as u32) == bases,
            "the position {value} is not whole; set --position-unit"
        );
        Ok((bases + 0.5) as u32)
    };
    let first = bases(start)?;
    Ok(match end {
        Some(end) => {
            ensure!(start <= end, "the start, {start}, is after the end, {end}");
            [first, bases(end)?.max(first + 1)]
        }
        None if unit != Unit::Bases => [first, first + 1000],
        None if is_position => [first.max(1) - 1, first.max(1)],
        None => [first, first + 1],
    })
}
