//! The table that `mgvd-score` writes: a row for each sample in each zone.

use std::io::Write;
use std::iter::repeat_n;
use std::path::Path;

use anyhow::Result;
use cnveyor_model::mgvd::Model;
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::score::Settings;
use cnveyor_model::mgvd::zone::{Genotype, Zone};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::per_sample::{block_segments, key_columns};
use super::segments::{PLACE_COLUMNS, read_places};
use crate::table::{Cell, Column, Kind, Table, Writer};

pub const KIND: Kind = Kind { name: "zones", made_by: "mgvd-score" };

const VALUE_COLUMNS: [&str; 7] = ["score", "level", "standard_error", "cluster", "ploidy", "copy_number", "confidence"];

#[derive(Debug, Serialize, Deserialize)]
pub struct Description {
    /// Equal to the description of the smooth table that the zones came from.
    pub cohort: Cohort,
    pub model: Model,
    pub k: usize,
    pub settings: Settings,
}

fn block(cohort: &Cohort, zones: &[Zone]) -> Vec<Column> {
    fn column<T: Cell>(name: &str, zones: &[Zone], value: fn(&Genotype) -> T) -> Column {
        Column::new(name, zones.iter().flat_map(|zone| zone.genotypes.iter().map(value)))
    }
    let of_zone =
        |value: fn(&Zone) -> f32| zones.iter().flat_map(move |zone| repeat_n(value(zone), zone.genotypes.len()));
    let mut columns = key_columns(cohort, zones.iter().map(|zone| &zone.segment));
    columns.extend([
        Column::new("score", of_zone(|zone| zone.score)),
        Column::new("frequency", of_zone(Zone::frequency)),
        column("level", zones, |genotype| genotype.level),
        column("standard_error", zones, |genotype| genotype.standard_error),
        column("cluster", zones, |genotype| genotype.cluster.map(u32::from)),
        column("ploidy", zones, |genotype| genotype.ploidy),
        column("copy_number", zones, |genotype| genotype.copies.map(u32::from)),
        column("confidence", zones, |genotype| genotype.confidence),
    ]);
    columns
}

pub fn write(sink: impl Write + Send, description: &Description, zones: &[Zone]) -> Result<()> {
    let (cohort, size) = (&description.cohort, block_segments(&description.cohort));
    let mut writer = Writer::new(sink, &block(cohort, &[]))?;
    for batch in zones.chunks(2 * size * rayon::current_num_threads()) {
        writer.push(batch.par_chunks(size).map(|zones| block(cohort, zones)))?;
    }
    writer.finish(KIND, description)
}

pub fn read(path: &Path) -> Result<(Description, Vec<Zone>)> {
    let (table, description) = Table::open::<Description>(path, KIND)?;
    let (samples, mut zones) = (description.cohort.samples.len(), Vec::new());
    for index in 0..table.block_rows().len() {
        let block = table.block(index, &[&PLACE_COLUMNS[..], &VALUE_COLUMNS].concat())?;
        let (scores, levels, errors) = (block.get("score")?, block.get("level")?, block.get("standard_error")?);
        let (clusters, copies) = (block.get::<Option<u32>>("cluster")?, block.get::<Option<u32>>("copy_number")?);
        let (ploidy, confidences) = (block.get("ploidy")?, block.get("confidence")?);
        let genotype = |row: usize| Genotype {
            level: levels[row],
            standard_error: errors[row],
            cluster: clusters[row].map(|cluster| cluster as u8),
            ploidy: ploidy[row],
            copies: copies[row].map(|copies| copies as u8),
            confidence: confidences[row],
        };
        for (segment, row) in read_places(&description.cohort, &block, samples)?.into_iter().zip((0..).step_by(samples))
        {
            zones.push(Zone { segment, score: scores[row], genotypes: (row..row + samples).map(genotype).collect() });
        }
    }
    Ok((description, zones))
}
