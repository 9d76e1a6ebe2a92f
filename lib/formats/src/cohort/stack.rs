//! Sequenced samples' counts, written a sample at a time and read back as the rows of a matrix.

use std::path::Path;

use anyhow::{Result, ensure};
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::probes::{Probes, TILE_ROWS, interleave};
use cnveyor_model::mgvd::sequenced::{Counts, Probe, Runs, Stack, is_covered};
use cnveyor_model::prior::Prior;
use rayon::prelude::*;

use super::spool::Spool;
use crate::scratch::Scratch;

pub struct Stacker {
    pub stack: Stack,
    samples: Vec<String>,
    counts: Scratch,
}

impl Stacker {
    pub fn beside(output: &Path, stack: Stack) -> Result<Self> {
        Ok(Self { stack, samples: Vec::new(), counts: Scratch::beside(output)? })
    }

    pub fn add(&mut self, prior: &Prior) -> Result<()> {
        self.counts.write(self.samples.len() * self.stack.bins(), &self.stack.add(prior))?;
        self.samples.push(prior.plan.sample.clone());
        Ok(())
    }

    /// The covered ones of some consecutive probes, and their rows.
    fn tile<'a>(&self, probes: &'a [Probe], bins_a_probe: usize) -> Result<(Vec<&'a Probe>, Probes)> {
        let bins = probes[0].bins.start..probes[probes.len() - 1].bins.end;
        let mut counts: Vec<Counts> = vec![[0.0; 2]; bins.len()];
        let column = |sample: usize| {
            self.counts.read(sample * self.stack.bins() + bins.start, &mut counts)?;
            Ok(self.stack.ratios(sample, probes, &counts, bins_a_probe))
        };
        let columns = (0..self.samples.len()).map(column).collect::<Result<Vec<_>>>()?;
        let (mut all, mut kept) = (Vec::new(), Vec::new());
        interleave(&columns, 0..probes.len(), &mut all);
        let mut rows = Probes { samples: columns.len(), ..Default::default() };
        for (probe, row) in probes.iter().zip(all.chunks_exact(columns.len())).filter(|(_, row)| is_covered(row)) {
            rows.places.push([probe.span.start, probe.span.end]);
            rows.values.extend(row);
            kept.push(probe);
        }
        Ok((kept, rows))
    }

    /// The cohort, which is yet to be surveyed, and its matrix.
    pub fn finish(self, output: &Path, usual_ploidy: u8) -> Result<(Cohort, Spool)> {
        let (spool, bins_a_probe) = (Spool::beside(output, self.samples.len())?, self.stack.bins_a_probe());
        let (mut runs, mut probes) = (Runs::new(&self.stack, usual_ploidy), self.stack.probes().peekable());
        while probes.peek().is_some() {
            let batch: Vec<_> = probes.by_ref().take(2 * TILE_ROWS * rayon::current_num_threads()).collect();
            let tiles = batch.par_chunks(TILE_ROWS).map(|tile| self.tile(tile, bins_a_probe));
            let mut tiles = tiles.collect::<Result<Vec<_>>>()?;
            for (kept, rows) in &mut tiles {
                rows.first_row = runs.rows();
                kept.iter().for_each(|probe| runs.push(probe));
            }
            tiles.par_iter().try_for_each(|(_, rows)| spool.write(rows))?;
        }
        ensure!(runs.rows() > 0, "no window has usable depth");
        let cohort = Cohort {
            digest: spool.digest(),
            samples: self.samples.clone(),
            contigs: self.stack.layout.contigs.clone(),
            exact_lengths: self.stack.layout.exact_lengths,
            sequenced: true,
            runs: runs.runs,
            baselines: runs.baselines,
            ..Default::default()
        };
        Ok((cohort, spool))
    }
}
