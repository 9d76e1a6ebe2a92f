//! The table that `mgvd-cluster` writes: a row for each sample in each segment.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use cnveyor_model::mgvd::Model;
use cnveyor_model::mgvd::cluster::Clustered;
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::scope::Scope;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::per_sample::{block_segments, key_columns};
use super::segments::{PLACE_COLUMNS, read_places};
use crate::table::{self, Column, Kind, Table};

pub const KIND: Kind = Kind { name: "clusters", made_by: "mgvd-cluster" };

#[derive(Debug, Serialize, Deserialize)]
pub struct Description {
    pub cohort: Cohort,
    pub model: Model,
    pub k: usize,
    pub scope: Scope,
}

fn block(cohort: &Cohort, segments: &[Clustered]) -> Vec<Column> {
    let mut columns = key_columns(cohort, segments.iter().map(|clustered| &clustered.segment));
    columns.extend([
        Column::new("measured", segments.iter().flat_map(|clustered| clustered.counts.iter().copied())),
        Column::new("level", segments.iter().flat_map(|clustered| clustered.levels.iter().copied())),
        Column::new("standard_error", segments.iter().flat_map(|clustered| clustered.standard_errors.iter().copied())),
        Column::new("cluster", segments.iter().flat_map(|clustered| clustered.clusters.iter().copied())),
    ]);
    columns
}

pub struct Writer<'a, W: Write + Send> {
    table: table::Writer<W>,
    description: &'a Description,
}

impl<'a, W: Write + Send> Writer<'a, W> {
    pub fn new(sink: W, description: &'a Description) -> Result<Self> {
        Ok(Self { table: table::Writer::new(sink, &block(&description.cohort, &[]))?, description })
    }

    pub fn push(&mut self, segments: &[Clustered]) -> Result<()> {
        let cohort = &self.description.cohort;
        self.table.push(segments.par_chunks(block_segments(cohort)).map(|segments| block(cohort, segments)))
    }

    pub fn finish(self) -> Result<()> {
        self.table.finish(KIND, self.description)
    }
}

pub struct Reader(Table);

impl Reader {
    pub fn open(path: &Path) -> Result<(Self, Description)> {
        Table::open(path, KIND).map(|(table, description)| (Self(table), description))
    }

    fn block(&self, cohort: &Cohort, index: usize) -> Result<Vec<Clustered>> {
        let samples = cohort.samples.len();
        let block =
            self.0.block(index, &[&PLACE_COLUMNS[..], &["measured", "level", "standard_error", "cluster"]].concat())?;
        let (levels, errors, clusters) = (block.get("level")?, block.get("standard_error")?, block.get("cluster")?);
        let counts = block.get("measured")?;
        let clustered = |(index, segment)| {
            let rows = || index * samples..(index + 1) * samples;
            Clustered {
                segment,
                counts: counts[rows()].into(),
                levels: levels[rows()].into(),
                standard_errors: errors[rows()].into(),
                clusters: clusters[rows()].into(),
            }
        };
        Ok(read_places(cohort, &block, samples)?.into_iter().enumerate().map(clustered).collect())
    }

    /// Hands the segments to `take` in order, some at a time.
    pub fn for_each(&self, cohort: &Cohort, mut take: impl FnMut(Vec<Clustered>)) -> Result<()> {
        let indexes: Vec<_> = (0..self.0.block_rows().len()).collect();
        for batch in indexes.chunks(2 * rayon::current_num_threads()) {
            let blocks = batch.par_iter().map(|&index| self.block(cohort, index)).collect::<Result<Vec<_>>>()?;
            blocks.into_iter().for_each(&mut take);
        }
        Ok(())
    }
}
