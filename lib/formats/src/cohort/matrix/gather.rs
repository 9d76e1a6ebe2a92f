//! Collects a matrix's rows as they are parsed, and puts them in the order of the genome.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Result, ensure};
use cnveyor_model::genome::Contig;
use cnveyor_model::limits;
use cnveyor_model::mgvd::cohort::check_samples;
use cnveyor_model::mgvd::probes::{Probes, Source, tiles};
use cnveyor_model::ranges::consecutive;
use rayon::prelude::*;

use super::Matrix;
use crate::cohort::spool::Spool;

/// The most values, with five more for each probe, that are sorted in memory: 2 GB.
const MOST_UNSORTED_VALUES: usize = 500_000_000;

/// Rows as they were parsed.
#[derive(Default)]
pub struct Piece {
    /// Each run of rows on one contig, with its number of rows.
    contigs: Vec<(String, usize)>,
    pub probes: Probes,
    /// The probes that have no contig or no position.
    pub unplaced: usize,
}

impl Piece {
    /// Adds a probe, whose values the caller adds.
    pub fn push(&mut self, contig: &str, place: [u32; 2]) {
        match self.contigs.last_mut() {
            Some((last, rows)) if last == contig => *rows += 1,
            _ => self.contigs.push((contig.into(), 1)),
        }
        self.probes.places.push(place);
    }
}

pub struct Gatherer {
    samples: Vec<String>,
    spool: Spool,
    contigs: Vec<Contig>,
    indexes: HashMap<String, usize>,
    /// The contig and number of rows of each run, as they came.
    runs: Vec<(u32, u32)>,
    rows: usize,
    last_place: [u32; 2],
    is_sorted: bool,
    unplaced: usize,
}

impl Gatherer {
    pub fn new(samples: Vec<String>, output: &Path) -> Result<Self> {
        check_samples(&samples)?;
        Ok(Self {
            spool: Spool::beside(output, samples.len())?,
            samples,
            contigs: Vec::new(),
            indexes: HashMap::new(),
            runs: Vec::new(),
            rows: 0,
            last_place: [0; 2],
            is_sorted: true,
            unplaced: 0,
        })
    }

    pub fn add(&mut self, mut piece: Piece) -> Result<()> {
        self.register(&mut piece)?;
        self.spool.write(&piece.probes)
    }

    fn register(&mut self, piece: &mut Piece) -> Result<()> {
        (piece.probes.first_row, piece.probes.samples) = (self.rows, self.samples.len());
        self.unplaced += piece.unplaced;
        let mut rest = &piece.probes.places[..];
        for (name, rows) in piece.contigs.drain(..) {
            self.add_run(name, rest.split_off(..rows).unwrap_or_default());
        }
        ensure!(self.contigs.len() <= limits::CONTIGS, "it is over the limit of {} contigs", limits::CONTIGS);
        ensure!(self.rows <= limits::WINDOWS, "it is over the limit of {} probes", limits::WINDOWS);
        ensure!(
            self.is_sorted || self.rows * (self.samples.len() + 5) <= MOST_UNSORTED_VALUES,
            "its rows are not in order, and it is over the limit of {MOST_UNSORTED_VALUES} values that are sorted \
             in memory; sort it by contig and position"
        );
        Ok(())
    }

    fn add_run(&mut self, name: String, places: &[[u32; 2]]) {
        let known = self.contigs.len();
        let contig = *self.indexes.entry(name).or_insert_with_key(|name| {
            self.contigs.push(Contig { name: name.clone(), length: 0 });
            known
        });
        match self.runs.last_mut().filter(|run| run.0 as usize == contig) {
            Some(run) => {
                run.1 += places.len() as u32;
                self.is_sorted &= self.last_place[0] <= places[0][0];
            }
            None => {
                self.runs.push((contig as u32, places.len() as u32));
                self.is_sorted &= contig == known;
            }
        }
        self.is_sorted &= places.is_sorted_by_key(|place| place[0]);
        let length = &mut self.contigs[contig].length;
        *length = places.iter().map(|place| place[1]).fold(*length, u32::max);
        (self.rows, self.last_place) = (self.rows + places.len(), places[places.len() - 1]);
    }

    pub fn finish(mut self, output: &Path) -> Result<Matrix> {
        ensure!(self.rows > 0, "it has no probe with a position");
        if self.unplaced > 0 {
            log::warn!("{} probes have no contig or position, and are left out", self.unplaced);
        }
        let mut order: Vec<_> = (0..self.contigs.len()).collect();
        order.par_sort_by_cached_key(|&contig| natural_key(&self.contigs[contig].name));
        let mut counts = vec![0; order.len()];
        self.runs.iter().for_each(|&(contig, rows)| counts[contig as usize] += rows as usize);
        if self.is_sorted {
            let stored = consecutive(counts.iter().copied());
            self.spool.select(order.iter().map(|&contig| stored[contig].clone()));
        } else {
            log::info!("Sorting the rows, which are not in order");
            self.spool = self.sorted(&order, output)?;
        }
        let contigs = order.iter().map(|&contig| self.contigs[contig].clone()).collect();
        let contig_rows = consecutive(order.iter().map(|&contig| counts[contig]));
        Ok(Matrix { samples: self.samples, contigs, contig_rows, spool: self.spool })
    }

    /// Probes with the same start keep their order.
    fn sorted(&self, order: &[usize], output: &Path) -> Result<Spool> {
        let mut ranks = vec![0; order.len()];
        order.iter().enumerate().for_each(|(rank, &contig)| ranks[contig] = rank as u32);
        let all = self.spool.read(0..self.rows)?;
        let ranks =
            self.runs.iter().flat_map(|&(contig, rows)| std::iter::repeat_n(ranks[contig as usize], rows as usize));
        let mut keys: Vec<_> =
            ranks.zip(&all.places).zip(0u32..).map(|((rank, place), row)| (rank, place[0], row)).collect();
        keys.par_sort_unstable();
        let spool = Spool::beside(output, all.samples)?;
        tiles(&all.rows()).collect::<Vec<_>>().into_par_iter().try_for_each(|tile| {
            let rows = keys[tile.clone()].iter().map(|key| key.2 as usize);
            let places = rows.clone().map(|row| all.place(row)).collect();
            let values = rows.map(|row| all.row(row)).collect::<Vec<_>>().concat();
            spool.write(&Probes { first_row: tile.start, samples: all.samples, places, values })
        })?;
        Ok(spool)
    }
}

/// Sorts `chr2` before `chr10`, and both before `chrX`.
fn natural_key(name: &str) -> Vec<(bool, usize, Vec<u8>)> {
    let parts = name.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let key =
        |part: &[u8]| if part[0].is_ascii_digit() { (false, part.len(), part.into()) } else { (true, 0, part.into()) };
    parts.map(key).collect()
}
