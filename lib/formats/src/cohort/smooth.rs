//! The table that `mgvd-smooth` writes: a row for each probe, with each sample's value and its moving average.

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result};
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::probes::{Probes, Source, deinterleave, interleave, tiles};
use cnveyor_model::mgvd::smooth::moving_average;
use cnveyor_model::ranges::intersection;
use rayon::prelude::*;

use crate::table::{BLOCK_ROWS, Column, Kind, Table, Writer};

pub const KIND: Kind = Kind { name: "smooth", made_by: "mgvd-smooth" };

/// The values in a block, which bounds the memory of a wide table. Fewer would swell its footer.
const BLOCK_VALUES: usize = 1 << 24;
/// The values that are encoded at once.
const BATCH_VALUES: usize = 1 << 24;
/// The columns that one job decodes.
const JOB_COLUMNS: usize = 32;

/// One of the two sets of columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Track {
    Unsmoothed,
    Smoothed,
}

impl Track {
    fn columns(self, cohort: &Cohort) -> Vec<String> {
        let prefix = if self == Self::Smoothed { "smooth" } else { "log2" };
        cohort.samples.iter().map(|sample| format!("{prefix}:{sample}")).collect()
    }
}

fn block(cohort: &Cohort, source: &dyn Source, rows: Range<usize>) -> Result<Vec<Column>> {
    let samples = cohort.samples.len();
    let mut columns = vec![vec![0.0; rows.len()]; 2 * samples];
    let mut places = vec![[0; 2]; rows.len()];
    // Each tile fills its own part of every column.
    let mut rests: Vec<_> = columns.iter_mut().map(Vec::as_mut_slice).collect();
    let mut places_left = &mut places[..];
    let job = |tile: Range<usize>| {
        let parts: Vec<_> = rests.iter_mut().flat_map(|rest| rest.split_off_mut(..tile.len())).collect();
        (places_left.split_off_mut(..tile.len()).unwrap_or_default(), parts, tile)
    };
    tiles(&rows).map(job).collect::<Vec<_>>().into_par_iter().try_for_each(|(places, mut parts, tile)| {
        let raw = source.read(cohort.around(&tile, cohort.width / 2))?;
        let smoothed = moving_average(cohort, &raw, &tile);
        places.copy_from_slice(&smoothed.places);
        deinterleave(raw.values_of(&tile), &mut parts[..samples]);
        deinterleave(&smoothed.values, &mut parts[samples..]);
        anyhow::Ok(())
    })?;
    let runs = cohort.runs_over(&rows).iter();
    let contigs = runs.map(|run| (cohort.contigs[run.contig].name.as_str(), intersection(&run.rows, &rows).len()));
    let mut block = vec![
        Column::labels("contig", contigs),
        Column::new("start", places.iter().map(|place| place[0])),
        Column::new("end", places.iter().map(|place| place[1])),
    ];
    let names = [Track::Unsmoothed.columns(cohort), Track::Smoothed.columns(cohort)].concat();
    block.par_extend(names.par_iter().zip(columns).map(|(name, values)| Column::new(name, values)));
    Ok(block)
}

/// Writes the unsmoothed matrix in `source`, and its moving average. `progress` is told of the probes as they are done.
pub fn write(sink: impl Write + Send, cohort: &Cohort, source: &dyn Source, progress: impl Fn(usize)) -> Result<()> {
    let mut writer = Writer::new(sink, &block(cohort, source, 0..0)?)?;
    let block_rows = BLOCK_ROWS.min(BLOCK_VALUES / cohort.samples.len());
    let blocks: Vec<_> =
        (0..cohort.probes()).step_by(block_rows).map(|row| row..cohort.probes().min(row + block_rows)).collect();
    for batch in blocks.chunks((BATCH_VALUES / (block_rows * cohort.samples.len())).max(1)) {
        writer.push(batch.par_iter().map(|rows| block(cohort, source, rows.clone())).collect::<Result<Vec<_>>>()?)?;
        progress(batch.iter().map(Range::len).sum());
    }
    writer.finish(KIND, cohort)
}

/// One track of an open table. It holds the blocks of the rows that were last prepared.
pub struct Reader {
    table: Table,
    columns: Vec<String>,
    blocks: BTreeMap<usize, Decoded>,
}

struct Decoded {
    places: Vec<[u32; 2]>,
    columns: Vec<Vec<f32>>,
}

impl Reader {
    pub fn open(path: &Path, track: Track) -> Result<(Self, Cohort)> {
        let (table, cohort) = Table::open(path, KIND)?;
        Ok((Self { table, columns: track.columns(&cohort), blocks: BTreeMap::new() }, cohort))
    }

    fn decode(&self, index: usize) -> Result<Decoded> {
        let values = |names: &[String]| {
            let block = self.table.block(index, names)?;
            names.iter().map(|name| block.get::<f32>(name)).collect::<Result<Vec<_>>>()
        };
        let columns = self.columns.par_chunks(JOB_COLUMNS).map(values).collect::<Result<Vec<_>>>()?;
        let block = self.table.block(index, &["start", "end"])?;
        let places = block.get("start")?.into_iter().zip(block.get("end")?).map(Into::into).collect();
        Ok(Decoded { places, columns: columns.into_iter().flatten().collect() })
    }
}

impl Source for Reader {
    fn prepare(&mut self, rows: &Range<usize>) -> Result<()> {
        let wanted = self.table.blocks_over(rows);
        self.blocks.retain(|index, _| wanted.contains(index));
        let missing = wanted.into_par_iter().filter(|index| !self.blocks.contains_key(index));
        let decoded = missing.map(|index| Ok((index, self.decode(index)?))).collect::<Result<Vec<_>>>()?;
        self.blocks.extend(decoded);
        Ok(())
    }

    fn read(&self, rows: Range<usize>) -> Result<Probes> {
        let samples = self.columns.len();
        let values = Vec::with_capacity(rows.len() * samples);
        let mut probes = Probes { first_row: rows.start, samples, places: Vec::new(), values };
        for index in self.table.blocks_over(&rows) {
            let (block, held) =
                (self.blocks.get(&index).context("rows were not prepared")?, &self.table.block_rows()[index]);
            let wanted = intersection(held, &rows);
            let within = wanted.start - held.start..wanted.end - held.start;
            probes.places.extend(&block.places[within.clone()]);
            interleave(&block.columns, within, &mut probes.values);
        }
        Ok(probes)
    }
}
