//! The events of a simulated sample.

use anyhow::{Result, bail};
use rand::RngExt;

use crate::genome::{Contig, Span};
use crate::sampler::generator;

/// The least distance between two random events, and from one to a contig's end.
const MARGIN_BP: u32 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub span: Span,
    /// Copies gained, or lost if negative.
    pub change: i32,
    /// The share of cells that carry it.
    pub cells: f64,
}

/// Adds an event of each `(length, change)` at a random free place on the `open` contigs, and sorts them all.
pub(super) fn scatter(
    events: &mut Vec<Event>,
    contigs: &[Contig],
    open: &[usize],
    mut wanted: Vec<(u32, i32)>,
    seed: u64,
) -> Result<()> {
    let mut rng = generator(seed, "events", &[]);
    let ends = crate::stats::prefix_sums(open.iter().map(|&contig| f64::from(contigs[contig].length)));
    events.sort_by_key(|event| event.span);
    wanted.sort_by_key(|&(length, _)| std::cmp::Reverse(length));
    for (length, change) in wanted {
        let mut attempts = (0..if open.is_empty() { 0 } else { 10_000 }).filter_map(|_| {
            let point = rng.random::<f64>() * ends[open.len()];
            let index = ends.partition_point(|&end| end <= point) - 1;
            let (contig, start) = (open[index], (point - ends[index]) as u32);
            let clear =
                Span { contig, start: start.checked_sub(MARGIN_BP)?, end: start.checked_add(length + MARGIN_BP)? };
            let next = events.partition_point(|event| (event.span.contig, event.span.end) <= (contig, clear.start));
            let is_free =
                clear.end <= contigs[contig].length && events.get(next).is_none_or(|e| e.span.overlap_bp(&clear) == 0);
            is_free.then_some((next, Span { contig, start, end: start + length }))
        });
        let Some((index, span)) = attempts.next() else {
            bail!("the genome has no room for another event of {length} bp")
        };
        events.insert(index, Event { span, change, cells: 1.0 });
    }
    Ok(())
}

/// Two losses and two gains of each size in CONY's Table S3.
pub fn paper_events() -> Vec<(u32, i32)> {
    crate::evaluate::PAPER_SIZES_BP
        .into_iter()
        .flat_map(|length| [-1, -1, 1, 1].map(|change| (length, change)))
        .collect()
}

/// Lengths that are even on a log scale, and changes that are mostly of one copy.
pub fn random_events(count: u32, longest_bp: u32, ploidy: u8, seed: u64) -> Vec<(u32, i32)> {
    let (mut rng, shortest) = (generator(seed, "sizes", &[]), f64::from(longest_bp.min(1000)));
    let event = |index: u32| {
        let length = shortest * libm::pow(f64::from(longest_bp) / shortest, rng.random());
        (length as u32, [-1, 1, -1, 1, -2, 2, -1, 1][index as usize % 8].max(-i32::from(ploidy)))
    };
    (0..count).map(event).collect()
}
