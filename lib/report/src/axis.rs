//! The stretches of the genome that a page lays end to end.

use std::cmp::Reverse;

use cnveyor_model::genome::{Contig, Span};
use serde::Serialize;

/// A draft assembly has more scaffolds than a screen has pixels.
const MOST_QUIET_PIECES: usize = 1000;

#[derive(Serialize)]
pub struct Axis<'a> {
    /// In order.
    pub pieces: Vec<Span>,
    /// The contigs' names, by their index.
    names: std::collections::BTreeMap<usize, &'a str>,
    /// How many pieces are not shown.
    omitted: usize,
}

impl<'a> Axis<'a> {
    /// Keeps each of `pieces` that holds any of `findings`, and the longest of the rest. Both are in order.
    pub fn new(contigs: &'a [Contig], pieces: Vec<Span>, findings: &[Span]) -> Self {
        let has_finding = |piece: &Span| {
            let next = findings.partition_point(|span| (span.contig, span.start) < (piece.contig, piece.start));
            findings.get(next).is_some_and(|span| span.overlap_bp(piece) > 0)
        };
        let (mut pieces, mut quiet): (Vec<_>, Vec<_>) = pieces.into_iter().partition(has_finding);
        let omitted = quiet.len().saturating_sub(MOST_QUIET_PIECES);
        quiet.sort_by_key(|piece| Reverse(piece.length_bp()));
        pieces.extend(quiet.into_iter().take(MOST_QUIET_PIECES));
        pieces.sort_unstable();
        let names = pieces.iter().map(|piece| (piece.contig, contigs[piece.contig].name.as_str())).collect();
        Self { pieces, names, omitted }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortest_scaffold_is_kept_for_its_call() {
        let contigs: Vec<_> = (0..1500).map(|index| Contig { name: index.to_string(), length: 100 + index }).collect();
        let pieces = contigs.iter().enumerate().map(|(contig, c)| Span { contig, start: 0, end: c.length }).collect();
        let axis = Axis::new(&contigs, pieces, &[Span { contig: 0, start: 10, end: 20 }]);
        assert_eq!((axis.pieces[0].contig, axis.pieces[1].contig, axis.omitted), (0, 500, 499));
    }
}
