//! What to read for `--region`: the regions, and tiles of the rest, so that an event cannot become its own baseline.

use crate::genome::{Span, union};
use crate::karyotype::{Role, roles};
use crate::layout::Layout;

const TILE_BP: u64 = 200_000;
const AUTOSOME_TILES: u64 = 100;
const SEX_CHROMOSOME_TILES: u64 = 20;
/// Further than a read can lie from the window that it is counted in.
const MARGIN_BP: u32 = 2 * crate::junction::MAX_INSERT_BP;

/// The spans to keep: `targets`, and evenly spaced tiles of the autosomes, of X and of Y.
pub fn with_baseline(layout: &Layout, targets: &[Span]) -> Vec<Span> {
    let roles = roles(layout);
    let mut spans = targets.to_vec();
    for (role, tiles) in
        [(Role::Autosome, AUTOSOME_TILES), (Role::X, SEX_CHROMOSOME_TILES), (Role::Y, SEX_CHROMOSOME_TILES)]
    {
        let contigs = || layout.contigs.iter().enumerate().filter(|(index, _)| roles[*index] == role);
        let spacing = (contigs().map(|(_, contig)| u64::from(contig.length)).sum::<u64>() / tiles).max(TILE_BP);
        let mut next = (spacing - TILE_BP) / 2;
        for (contig, length) in contigs().map(|(index, contig)| (index, u64::from(contig.length))) {
            while next < length {
                spans.push(Span { contig, start: next as u32, end: (next + TILE_BP).min(length) as u32 });
                next += spacing;
            }
            next -= length;
        }
    }
    union(spans)
}

/// The spans whose reads give the whole count of every window that overlaps `kept`.
pub fn with_margins(layout: &Layout, kept: &[Span]) -> Vec<Span> {
    let margin = MARGIN_BP + layout.window_bp;
    let widen = |span: &Span| Span { start: span.start.saturating_sub(margin), end: span.end + margin, ..*span };
    union(kept.iter().map(widen).collect())
}
