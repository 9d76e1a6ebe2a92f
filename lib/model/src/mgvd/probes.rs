//! Rows of the matrix, and the way that a stage streams over them.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

/// The rows of one job. Tiles are cut at multiples of this, so results depend on neither threads nor shards.
pub const TILE_ROWS: usize = 4096;
const BAND_ROWS: usize = 64;
/// The values that are in memory at once, unless the threads need more.
const BATCH_VALUES: usize = 1 << 24;

/// Consecutive rows of the matrix. Rows are numbered as in the whole matrix.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Probes {
    pub first_row: usize,
    pub samples: usize,
    /// Each probe's start and end.
    pub places: Vec<[u32; 2]>,
    /// Log2 ratios, row by row. NaN is a missing value.
    pub values: Vec<f32>,
}

impl Probes {
    pub fn rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.places.len()
    }

    pub fn place(&self, row: usize) -> [u32; 2] {
        self.places[row - self.first_row]
    }

    fn cells(&self, rows: &Range<usize>) -> Range<usize> {
        (rows.start - self.first_row) * self.samples..(rows.end - self.first_row) * self.samples
    }

    pub fn values_of(&self, rows: &Range<usize>) -> &[f32] {
        &self.values[self.cells(rows)]
    }

    pub fn values_mut(&mut self, rows: &Range<usize>) -> &mut [f32] {
        let cells = self.cells(rows);
        &mut self.values[cells]
    }

    pub fn row(&self, row: usize) -> &[f32] {
        self.values_of(&(row..row + 1))
    }
}

/// Appends some rows of a matrix that is held as a column for each sample.
pub fn interleave(columns: &[Vec<f32>], rows: Range<usize>, values: &mut Vec<f32>) {
    // A few rows at a time stay in the cache while every sample puts its values in.
    for first in rows.clone().step_by(BAND_ROWS) {
        let (band, filled) = (first..rows.end.min(first + BAND_ROWS), values.len());
        values.resize(filled + band.len() * columns.len(), 0.0);
        for (sample, column) in columns.iter().enumerate() {
            let rows = values[filled..].chunks_exact_mut(columns.len());
            rows.zip(&column[band.clone()]).for_each(|(row, &value)| row[sample] = value);
        }
    }
}

/// The inverse of [`interleave`]: fills a column for each sample from rows.
pub fn deinterleave(values: &[f32], columns: &mut [&mut [f32]]) {
    let samples = columns.len();
    for (band, first) in values.chunks(BAND_ROWS * samples).zip((0..).step_by(BAND_ROWS)) {
        for (sample, column) in columns.iter_mut().enumerate() {
            column[first..].iter_mut().zip(band.chunks_exact(samples)).for_each(|(cell, row)| *cell = row[sample]);
        }
    }
}

/// A matrix that is too large to hold.
pub trait Source: Sync {
    /// Announces that the next reads lie within `rows`.
    fn prepare(&mut self, _rows: &Range<usize>) -> Result<()> {
        Ok(())
    }

    fn read(&self, rows: Range<usize>) -> Result<Probes>;
}

impl Source for Probes {
    fn read(&self, rows: Range<usize>) -> Result<Probes> {
        let places = rows.clone().map(|row| self.place(row)).collect();
        Ok(Probes { first_row: rows.start, samples: self.samples, places, values: self.values_of(&rows).into() })
    }
}

/// `rows`, cut at the edges of the tiles.
pub fn tiles(rows: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let tile = |index: usize| (index * TILE_ROWS).max(rows.start)..((index + 1) * TILE_ROWS).min(rows.end);
    (rows.start / TILE_ROWS..rows.end.div_ceil(TILE_ROWS)).map(tile).filter(|tile| !tile.is_empty())
}

/// Runs `work` on the rows of each job, a batch at a time on all threads, and hands over the results in order.
/// Each job's rows start and end no earlier than those of the job before.
pub fn sweep<J: Sync, T: Send>(
    source: &mut dyn Source,
    samples: usize,
    jobs: &[(Range<usize>, J)],
    work: impl Fn(&J, Probes) -> T + Sync,
    mut take: impl FnMut(Vec<T>) -> Result<()>,
) -> Result<()> {
    let batch_rows = (BATCH_VALUES / samples).max(2 * TILE_ROWS * rayon::current_num_threads());
    let mut rest = jobs;
    while let Some((first, _)) = rest.first() {
        let batch;
        (batch, rest) = rest.split_at(rest.partition_point(|(rows, _)| rows.start < first.start + batch_rows));
        source.prepare(&(first.start..batch[batch.len() - 1].0.end))?;
        let results = batch.par_iter().with_max_len(1).map(|(rows, job)| Ok(work(job, source.read(rows.clone())?)));
        take(results.collect::<Result<_>>()?)?;
    }
    Ok(())
}
