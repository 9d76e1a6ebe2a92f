//! The molecules of one contig, as lists of pieces of the reference.

use std::ops::Range;

use super::{Design, Event};

pub(super) struct Haplotype {
    /// Its share of the cells.
    pub cells: f64,
    /// Each piece of the reference, with where it starts in the haplotype.
    pieces: Vec<(u64, Range<u32>)>,
    pub length: u64,
}

impl Haplotype {
    fn new(cells: f64, pieces: impl IntoIterator<Item = Range<u32>>) -> Self {
        let mut haplotype = Self { cells, pieces: Vec::new(), length: 0 };
        for piece in pieces.into_iter().filter(|piece| !piece.is_empty()) {
            let length = piece.len() as u64;
            match haplotype.pieces.last_mut() {
                Some((_, last)) if last.end == piece.start => last.end = piece.end,
                _ => haplotype.pieces.push((haplotype.length, piece)),
            }
            haplotype.length += length;
        }
        haplotype
    }

    /// The pieces of the reference that make up some bases, each with its offset among them.
    pub fn map(&self, bases: Range<u64>) -> impl Iterator<Item = (u32, Range<u32>)> + Clone {
        let rest = &self.pieces[self.pieces.partition_point(|(start, _)| *start <= bases.start) - 1..];
        rest.iter().take_while(move |(start, _)| *start < bases.end).map(move |(start, piece)| {
            let (from, to) = (bases.start.max(*start), bases.end.min(start + piece.len() as u64));
            ((from - bases.start) as u32, piece.start + (from - start) as u32..piece.start + (to - start) as u32)
        })
    }
}

/// Each copy of a contig, in each population of cells. An event is in every population below its share.
pub(super) fn haplotypes(design: &Design, contig: usize) -> Vec<Haplotype> {
    let (length, copies) = (design.contigs[contig].length, i32::from(design.copies[contig]));
    let events = &design.events[design.events.partition_point(|event| event.span.contig < contig)..];
    let events = &events[..events.partition_point(|event| event.span.contig == contig)];
    let mut shares: Vec<_> = events.iter().map(|event| event.cells).chain([0.0, 1.0]).collect();
    shares.sort_by(f64::total_cmp);
    shares.dedup();
    let build = |population: &[f64], copy: i32| {
        let (mut pieces, mut position) = (Vec::new(), 0);
        for Event { span, change, .. } in events.iter().filter(|event| event.cells >= population[1]) {
            pieces.push(position..span.start);
            pieces
                .extend(std::iter::repeat_n(span.start..span.end, ((copies + change + copy) / copies).max(0) as usize));
            position = span.end;
        }
        pieces.push(position..length);
        Haplotype::new(population[1] - population[0], pieces)
    };
    shares.windows(2).flat_map(|population| (0..copies).map(|copy| build(population, copy))).collect()
}
