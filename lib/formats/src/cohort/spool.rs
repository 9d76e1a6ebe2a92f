//! A matrix in unnamed temporary files, so that it can be read again, in any order, whatever it first came from.

use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::Result;
use cnveyor_model::mgvd::probes::{Probes, Source};
use cnveyor_model::ranges::intersection;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::scratch::Scratch;

pub struct Spool {
    samples: usize,
    places: Scratch,
    values: Scratch,
    digest: AtomicU64,
    /// Rows as they are read, each range with the first row at which it was written.
    order: Vec<(Range<usize>, usize)>,
}

impl Spool {
    pub fn beside(output: &Path, samples: usize) -> Result<Self> {
        let (places, values) = (Scratch::beside(output)?, Scratch::beside(output)?);
        Ok(Self { samples, places, values, digest: AtomicU64::new(0), order: vec![(0..usize::MAX, 0)] })
    }

    /// Writes rows that were not written before.
    pub fn write(&self, probes: &Probes) -> Result<()> {
        let rows = probes.places.iter().zip(probes.values.chunks_exact(self.samples));
        let hashes = rows.map(|(place, row)| xxh3_64_with_seed(bytemuck::cast_slice(row), bytemuck::cast(*place)));
        self.digest.fetch_add(hashes.fold(0, u64::wrapping_add), Ordering::Relaxed);
        self.places.write(probes.first_row, &probes.places)?;
        self.values.write(probes.first_row * self.samples, &probes.values)
    }

    /// A hash of the rows, in whatever order they came.
    pub fn digest(&self) -> String {
        format!("{:016x}", self.digest.load(Ordering::Relaxed))
    }

    /// The stretches of the files that hold `rows`, in order.
    fn stored(&self, rows: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let parts = self.order[self.order.partition_point(|(part, _)| part.end <= rows.start)..].iter();
        parts.take_while(|(part, _)| part.start < rows.end).map(|(part, first)| {
            let wanted = intersection(part, rows);
            first + (wanted.start - part.start)..first + (wanted.end - part.start)
        })
    }

    /// From now on the matrix is these rows of it, in this order.
    pub fn select(&mut self, rows: impl IntoIterator<Item = Range<usize>>) {
        let (mut order, mut row) = (Vec::<(Range<usize>, usize)>::new(), 0);
        for rows in rows {
            for stored in self.stored(&rows) {
                match order.last_mut() {
                    Some((rows, first)) if *first + rows.len() == stored.start => rows.end += stored.len(),
                    _ => order.push((row..row + stored.len(), stored.start)),
                }
                row += stored.len();
            }
        }
        self.order = order;
    }
}

impl Source for Spool {
    fn read(&self, rows: Range<usize>) -> Result<Probes> {
        let (places, values) = (vec![[0; 2]; rows.len()], vec![0.0; rows.len() * self.samples]);
        let (mut probes, mut filled) = (Probes { first_row: rows.start, samples: self.samples, places, values }, 0);
        for stored in self.stored(&rows) {
            self.places.read(stored.start, &mut probes.places[filled..][..stored.len()])?;
            let values = &mut probes.values[filled * self.samples..][..stored.len() * self.samples];
            self.values.read(stored.start * self.samples, values)?;
            filled += stored.len();
        }
        Ok(probes)
    }
}
