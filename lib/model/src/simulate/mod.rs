//! Sequencing data with a known truth.
//!
//! Reads are cut from haplotypes that carry the events, and mapped back as an aligner would map them, so they show
//! junctions as well as depth.

mod events;
mod haplotype;
mod landscape;
mod reads;
mod sample;

use anyhow::Result;
use rayon::prelude::*;

pub use events::{Event, paper_events, random_events};
pub use landscape::{STRETCH_BP, gc_percent, sequence};
pub use reads::Read;
pub use sample::{Sample, Truth, human_contigs};

use crate::depth::{Counter, Depth, Rules, Tally};
use crate::genome::Contig;

/// What is sequenced, and how.
#[derive(Clone, Debug)]
pub struct Design {
    pub contigs: Vec<Contig>,
    /// The copies of each contig, before any event.
    pub copies: Vec<u8>,
    /// In order, and not overlapping.
    pub events: Vec<Event>,
    /// Mean depth at two copies.
    pub coverage: f64,
    /// The mean, for single reads.
    pub read_bp: u32,
    /// `None` for single reads.
    pub insert_bp: Option<u32>,
    /// How strongly depth falls away from the best GC content. 0 is not at all, and 1 is typical.
    pub gc_bias: f64,
    /// The standard deviation of slow waves in log depth.
    pub waves: f64,
    /// The standard deviation of log depth from one 100 bp stretch to the next.
    pub overdispersion: f64,
    /// The share of pairs whose reads come from two places.
    pub chimeras: f64,
    pub seed: u64,
}

impl Design {
    /// Visits the reads of one contig, roughly in order within each haplotype.
    pub fn reads(&self, contig: usize, visit: impl FnMut(Read)) {
        reads::generate(self, contig, visit);
    }

    /// The depth that counting all the reads gives.
    pub fn depth(&self, sample: &str, window_bp: u32, junctions: bool) -> Result<Depth> {
        const BATCH_READS: usize = 1 << 18;
        let rules = Rules::new(self.contigs.clone(), window_bp, junctions)?;
        let tally = std::sync::Mutex::new(Tally::new(&rules));
        let add = |counter: Counter| tally.lock().expect("adding does not panic").add(counter.finish());
        (0..self.contigs.len()).into_par_iter().for_each(|contig| {
            let (mut counter, mut counted) = (Counter::new(&rules), 0);
            self.reads(contig, |read| {
                counter.add(&read.alignment()).expect("simulated reads are on known contigs");
                counted += 1;
                if counted % BATCH_READS == 0 {
                    add(std::mem::replace(&mut counter, Counter::new(&rules)));
                }
            });
            add(counter);
        });
        let tally = tally.into_inner().expect("adding does not panic");
        let mut depth = tally.finish(&rules, sample.into(), Default::default())?;
        let gc_of_run = |run: &crate::layout::Run| {
            let stretches = gc_percent(&self.contigs[run.span.contig]);
            let windows = depth.layout.windows(run.rows.clone());
            let within =
                windows.map(|w| &stretches[(w.start / STRETCH_BP) as usize..w.end.div_ceil(STRETCH_BP) as usize]);
            within.map(|gc| (gc.iter().map(|&gc| usize::from(gc)).sum::<usize>() / gc.len()) as u8).collect::<Vec<_>>()
        };
        depth.gc_percent = depth.layout.runs.par_iter().map(gc_of_run).collect::<Vec<_>>().concat();
        depth.n_percent = vec![0; depth.gc_percent.len()];
        Ok(depth)
    }
}
