//! Broad events: megabases at a level of their own, whole-numbered or not.
//!
//! No section is long enough to see one whole, or to tell a faint one from a wave. Each contig is therefore fitted
//! here with steps, in blocks of 100 kb, and an event that stands out from the sample's own waves becomes the
//! background against which its sections are sampled.

mod blocks;
mod noise;

use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::blocks::Blocks;
use self::noise::{BlockNoise, spread_of_means};
use super::Domain;
use super::bins::{Bin, Grid};
use crate::layout::Layout;
use crate::ranges::intersection;
use crate::stats::{normal_below, prefix_sums};

const BLOCK_BP: u32 = 100_000;
const MIN_LENGTH_BP: u32 = 3_000_000;
/// The faintest event, in copies: one copy in a fifth of the cells.
const MIN_SHIFT: f32 = 0.18;
/// A fainter event must be twice as long, for the last megabases of a chromosome often stray this far.
const FAINT_SHIFT: f32 = 0.5;
const MIN_Z: f64 = 6.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Broad {
    pub rows: Range<usize>,
    /// Copies more than expected.
    pub shift: f32,
    pub shift_se: f32,
    /// 95% credible intervals for the first row and the end.
    pub start_interval: Range<usize>,
    pub end_interval: Range<usize>,
}

impl Broad {
    /// The probability that the level truly differs from the expected in this direction.
    pub fn probability(&self) -> f64 {
        normal_below(f64::from(self.shift.abs() / self.shift_se))
    }
}

/// A long step of one contig, at another level than the expected.
struct Candidate {
    /// Its blocks among those of the whole genome.
    blocks: Range<usize>,
    event: Broad,
}

/// The steps that are long enough and far enough off. `first` is the number of the contig's first block.
fn candidates(blocks: &Blocks, first: usize, noise: &BlockNoise, grid: &Grid, bins: &[Bin]) -> Vec<Candidate> {
    let steps = blocks.steps(noise.long_run.sqrt() as f32);
    let shifts: Vec<_> = steps.iter().map(|step| blocks.median_shift(step)).collect();
    let all = &blocks.usable;
    let row = |bin: usize| if bin < all.end { grid.rows(bin).start } else { grid.rows(all.end - 1).end };
    let variance_of_a_bin = (noise.of_a_block * grid.bins_for(BLOCK_BP) as f64 / 4.0).max(1e-4);
    let mut edges = vec![(all.start, all.start..all.start)];
    edges.extend(
        (1..steps.len()).map(|i| blocks.edge(steps[i].start, (shifts[i - 1], shifts[i]), bins, variance_of_a_bin)),
    );
    edges.push((all.end, all.end..all.end));
    let candidate = |(i, step): (usize, &Range<usize>)| {
        let shift = shifts[i];
        // A stretch with no copies is no background: there is nothing to compare within it.
        let has_copies = blocks.ploidies[step.start + step.len() / 2] + shift > 0.3;
        let is_long = step.len() >= noise.min_blocks * if shift.abs() < FAINT_SHIFT { 2 } else { 1 };
        let interval = |bins: &Range<usize>| row(bins.start.saturating_sub(1).max(all.start))..row(bins.end + 1);
        (is_long && shift.abs() >= MIN_SHIFT && has_copies && edges[i].0 < edges[i + 1].0).then(|| Candidate {
            blocks: first + step.start..first + step.end,
            event: Broad {
                rows: row(edges[i].0)..row(edges[i + 1].0),
                shift,
                shift_se: noise.standard_error(step.len()) as f32,
                start_interval: interval(&edges[i].1),
                end_interval: interval(&edges[i + 1].1),
            },
        })
    };
    steps.iter().enumerate().filter_map(candidate).collect()
}

/// The broad events, given domains that have none yet. The ratios are centred on 1.
///
/// Real waves have power at every scale, so a step is kept only if it is `contrast` times the waves of a megabase or
/// so, or if nothing else of its length comes near it.
pub(super) fn find(layout: &Layout, domains: &[Domain], grid: &Grid, bins: &[Bin], contrast: f64) -> Vec<Broad> {
    let contig = |domain: &Domain| layout.window(domain.rows.start).contig;
    let contigs: Vec<_> = domains.chunk_by(|a, b| contig(a) == contig(b)).collect();
    let contigs: Vec<_> = contigs.par_iter().map(|domains| Blocks::new(domains, grid, bins)).collect();
    let block_bp = grid.bin_bp.saturating_mul(grid.bins_for(BLOCK_BP) as u32);
    let mut shifts: Vec<_> =
        contigs.iter().flat_map(|blocks| (0..blocks.bins.len()).map(|block| blocks.shift(block))).collect();
    let Some(noise) = BlockNoise::new(&shifts, MIN_LENGTH_BP.div_ceil(block_bp).max(3) as usize) else {
        return Vec::new();
    };
    let firsts = prefix_sums(contigs.iter().map(|blocks| blocks.bins.len() as f64));
    let long = contigs.par_iter().zip(firsts).filter(|(blocks, _)| blocks.bins.len() >= noise.min_blocks);
    let found: Vec<_> =
        long.flat_map_iter(|(blocks, first)| candidates(blocks, first as usize, &noise, grid, bins)).collect();

    let is_stark = |Candidate { event, .. }: &Candidate| {
        f64::from(event.shift.abs()) >= (contrast * noise.wave_sd).max(MIN_Z.min(contrast) * f64::from(event.shift_se))
    };
    found
        .iter()
        .filter(|candidate| is_stark(candidate))
        .for_each(|candidate| shifts[candidate.blocks.clone()].fill(f32::NAN));
    let stands_out = |Candidate { blocks, event }: &Candidate| {
        let others =
            shifts[..blocks.start].iter().chain(&shifts[blocks.end..]).copied().filter(|shift| !shift.is_nan());
        spread_of_means(others.collect(), blocks.len())
            .is_some_and(|sd| f64::from(event.shift.abs()) >= MIN_Z * sd.max(event.shift_se.into()))
    };
    let mut events: Vec<_> =
        found.par_iter().filter(|c| is_stark(c) || stands_out(c)).map(|c| c.event.clone()).collect();
    events.dedup_by(|next, kept| next.rows.start < kept.rows.end);
    events
}

/// Cuts domains at the ends of broad events, and gives each piece its level.
pub(super) fn split(domains: &[Domain], events: &[Broad]) -> Vec<Domain> {
    let mut pieces = Vec::new();
    for domain in domains {
        let mut start = domain.rows.start;
        let events = &events[events.partition_point(|event| event.rows.end <= start)..];
        for event in events.iter().take_while(|event| event.rows.start < domain.rows.end) {
            let rows = intersection(&event.rows, &domain.rows);
            pieces.push(Domain { rows: start..rows.start, ..*domain });
            start = rows.end;
            pieces.push(Domain { rows, level: (1.0 + event.shift / f32::from(domain.ploidy)).max(0.15), ..*domain });
        }
        pieces.push(Domain { rows: start..domain.rows.end, ..*domain });
    }
    pieces.retain(|piece| !piece.rows.is_empty());
    pieces
}
