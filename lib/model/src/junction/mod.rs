//! Junctions: places where the sample's sequence leaves the reference at one position (the exit) and goes on at
//! another (the entry). A jump forward is like a deletion, and a jump back like a tandem duplication.

mod cluster;
mod evidence;
mod observation;
mod odds;

use serde::{Deserialize, Serialize};

pub use evidence::Evidence;

use crate::genome::Span;
use crate::layout::Layout;

/// No pair with a longer insert is concordant, whatever its aligner says.
pub const MAX_INSERT_BP: u32 = 2000;
/// Shorter jumps are indels, which depth cannot check.
const MIN_JUMP_BP: i64 = 200;

/// A candidate deletion or tandem duplication.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Junction {
    pub span: Span,
    pub is_gain: bool,
    pub pairs: u32,
    /// Split reads, clipped reads at its ends, and reads with a long deletion.
    pub split_reads: u32,
    /// How far each end may be off; 0 when reads fix both.
    pub uncertainty_bp: u32,
    /// The chance, in millionths and before depth is seen, that it bounds a CNV.
    pub ppm: u32,
}

impl Junction {
    /// The row of the window where it starts.
    pub fn first_row(&self, layout: &Layout) -> Option<usize> {
        layout.overlapping(&Span { end: self.span.start + 1, ..self.span }).next()
    }

    /// Whether one of `others`, which are in order, is the same junction as far as pairs can tell.
    pub fn is_among(&self, others: &[Junction]) -> bool {
        const TOLERANCE_BP: u32 = 300;
        let Span { contig, start, end } = self.span;
        let rest = &others
            [others.partition_point(|other| (other.span.contig, other.span.start + TOLERANCE_BP) < (contig, start))..];
        let mut near =
            rest.iter().take_while(|other| other.span.contig == contig && other.span.start <= start + TOLERANCE_BP);
        near.any(|other| other.is_gain == self.is_gain && other.span.end.abs_diff(end) <= TOLERANCE_BP)
    }

    pub fn ln_odds(&self) -> f64 {
        libm::log(f64::from(self.ppm) / (1e6 - f64::from(self.ppm)))
    }
}

/// The junctions that the evidence supports, in order, at most one starting in each window.
pub fn find(evidence: Evidence, layout: &Layout, fragments_per_bp: f64, aligned_bases: u64) -> Vec<Junction> {
    let (observations, clips, insert_bp) = observation::from_evidence(evidence);
    let candidates = cluster::cluster(observations, &clips);
    let mut junctions = odds::rate(candidates, fragments_per_bp, insert_bp, aligned_bases);
    junctions.retain(|junction| {
        junction.span.end <= layout.contigs[junction.span.contig].length && junction.first_row(layout).is_some()
    });
    junctions
        .sort_by_cached_key(|j| (j.first_row(layout), std::cmp::Reverse((j.ppm, j.pairs + j.split_reads)), j.span));
    junctions.dedup_by_key(|junction| junction.first_row(layout));
    junctions
}
