//! Turns the notes on single reads into observations of a junction, one for each pair or split read.

use rayon::prelude::*;

use super::MIN_JUMP_BP;
use super::evidence::{Clip, Evidence, Mate};

/// How far an alignment may run past a junction, by chance or by homology.
pub(super) const SLACK_BP: i64 = 25;
/// More clips with one hash than a read can have: they are of many unpaired reads, and cannot be matched.
const MAX_CLIPS_OF_A_READ: usize = 64;

/// What one pair or read says.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Observation {
    pub contig: u32,
    /// The exit is at or after this; exactly here for a split read.
    pub exit: i64,
    /// The entry is at or before this.
    pub entry: i64,
    /// How much further on the exit may be. Zero for a split read.
    pub reach_bp: i64,
    /// Entry less exit.
    pub jump_bp: i64,
    pub jump_sd_bp: i64,
}

impl Observation {
    fn exact(contig: u32, exit: i64, entry: i64, jump_sd_bp: i64) -> Self {
        Self { contig, exit, entry, reach_bp: 0, jump_bp: entry - exit, jump_sd_bp }
    }
}

/// The insert lengths of a library.
#[derive(Clone, Copy)]
struct Inserts {
    median: i64,
    sd: i64,
}

impl Inserts {
    fn of(counts: &[u64]) -> Option<Self> {
        let total = Some(counts.iter().sum::<u64>()).filter(|&total| total >= 100)?;
        let quantile = |percent: u64| {
            let mut seen = 0;
            let reached = counts.iter().position(|count| {
                seen += count;
                100 * seen >= percent * total
            });
            reached.unwrap_or(0) as i64
        };
        // Real libraries are skewed to the right, which is the side that matters.
        Some(Self { median: quantile(50), sd: ((quantile(98) - quantile(50)) / 2).max(10) })
    }
}

fn from_pair(mates: &[Mate], libraries: &[Option<Inserts>]) -> Option<Observation> {
    // Copies of one molecule share both starts, and count once.
    let (forward, reverse) = (mates.first().filter(|m| !m.is_reverse)?, mates.last().filter(|m| m.is_reverse)?);
    let Inserts { median, sd } = (*libraries.get(usize::from(forward.library))?)?;
    let jump_bp = i64::from(reverse.end) - i64::from(forward.forward_start) - median;
    let read_bp = i64::from(forward.end - forward.forward_start) + i64::from(reverse.end - reverse.reverse_start);
    (jump_bp.abs() >= MIN_JUMP_BP && (jump_bp < 0 || jump_bp > 5 * sd)).then_some(Observation {
        contig: forward.contig,
        exit: forward.end.into(),
        entry: reverse.reverse_start.into(),
        reach_bp: (median + 4 * sd - read_bp).max(1),
        jump_bp,
        jump_sd_bp: sd,
    })
}

fn from_split_read(clips: &[Clip]) -> impl Iterator<Item = Observation> {
    let clips = if clips.len() > MAX_CLIPS_OF_A_READ { &[] } else { clips };
    clips.iter().filter(|exit| exit.is_exit).filter_map(move |exit| {
        let shared = |entry: &Clip| i64::from(exit.offset.wrapping_sub(entry.offset) as i16);
        let entries = clips.iter().filter(|entry| !(entry.is_exit || entry.is_primary && exit.is_primary));
        let entry = entries
            .filter(|entry| (-SLACK_BP..=4 * SLACK_BP).contains(&shared(entry)))
            .min_by_key(|e| shared(e).abs())?;
        // Bases that both pieces align could go to either. VCF wants the leftmost choice.
        let position = i64::from(exit.position) - shared(entry).max(0);
        Some(Observation::exact(exit.contig, position, entry.position.into(), 3))
    })
}

/// The observations in order, the clips of primary alignments by position, and the usual insert length.
pub(super) fn from_evidence(evidence: Evidence) -> (Vec<Observation>, Vec<Clip>, Option<i64>) {
    let Evidence { mut mates, mut clips, gaps, inserts } = evidence;
    let libraries: Vec<_> = inserts.iter().map(|counts| Inserts::of(counts)).collect();
    mates.par_sort_unstable();
    clips.par_sort_unstable();
    let pair = |mate: &Mate| (mate.contig, mate.forward_start, mate.reverse_start);
    let pairs = mates.chunk_by(|a, b| pair(a) == pair(b)).filter_map(|mates| from_pair(mates, &libraries));
    let splits = clips.chunk_by(|a, b| (a.contig, a.read) == (b.contig, b.read)).flat_map(from_split_read);
    // Long reads have errors, so the length of a gap varies between them.
    let gaps = gaps
        .iter()
        .map(|gap| Observation::exact(gap.contig, gap.start.into(), i64::from(gap.start) + i64::from(gap.length), 10));
    let mut observations: Vec<_> = pairs.chain(splits).chain(gaps).filter(|o| o.jump_bp.abs() >= MIN_JUMP_BP).collect();
    observations.par_sort_unstable();
    clips.retain(|clip| clip.is_primary);
    clips.par_sort_unstable_by_key(|clip| (clip.is_exit, clip.contig, clip.position));
    (observations, clips, libraries.iter().flatten().map(|inserts| inserts.median).max())
}
