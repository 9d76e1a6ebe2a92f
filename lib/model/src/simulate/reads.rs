//! Cuts fragments from the haplotypes, and aligns their reads.

use std::ops::Range;

use libm::exp;
use rand::RngExt;
use rand_distr::{Exp1, StandardNormal};

use super::haplotype::{Haplotype, haplotypes};
use super::{Design, STRETCH_BP, landscape};
use crate::depth::{Alignment, flag};
use crate::sampler::{Generator, generator};

/// An aligner reports no shorter piece of a read.
const MIN_PIECE_BP: usize = 30;
const INSERT_SPREAD: f64 = 0.12;
const LONG_READ_BP: u32 = 1000;
const MAX_BRIDGED_BP: usize = 20_000;
const LONG_READ_SPREAD: f64 = 0.4;

/// One alignment record.
#[derive(Clone, Debug)]
pub struct Read {
    /// The number of its fragment within the contig.
    pub fragment: u64,
    pub contig: u32,
    pub bases: Range<u32>,
    pub flags: u16,
    mate_start: i32,
    pub template_length: i32,
    cigar: [[u8; 4]; 5],
    operations: u8,
}

impl Read {
    pub fn alignment(&self) -> Alignment<'_> {
        Alignment {
            contig: self.contig as i32,
            start: self.bases.start as i32,
            flags: self.flags,
            mapq: 60,
            mate_contig: if self.mate_start < 0 { -1 } else { self.contig as i32 },
            mate_start: self.mate_start,
            library: 0,
            cigar: &self.cigar[..self.operations.into()],
        }
    }
}

/// A piece of a read: its offset in the read, its bases of the reference, and any deletion that it bridges.
#[derive(Clone)]
struct Piece {
    offset: u32,
    bases: Range<u32>,
    gap: Range<u32>,
}

/// The reads of one fragment, as they are cut.
struct Cutter<'a, F> {
    haplotype: &'a Haplotype,
    contig: u32,
    fragment: u64,
    visit: &'a mut F,
}

impl<F: FnMut(Read)> Cutter<'_, F> {
    /// The pieces of a read. A long read bridges one deletion, given enough bases on both sides.
    fn pieces(&self, bases: &Range<u64>, pieces: &mut Vec<Piece>) {
        pieces.clear();
        let is_long = bases.end - bases.start > LONG_READ_BP.into();
        for (offset, bases) in self.haplotype.map(bases.clone()) {
            let bridges = |last: &&mut Piece| {
                let gap = (last.bases.end..bases.start).len();
                last.gap.is_empty()
                    && (1..=MAX_BRIDGED_BP).contains(&gap)
                    && gap < 10 * last.bases.len().min(bases.len())
                    && is_long
            };
            match pieces.last_mut().filter(bridges) {
                Some(last) => (last.gap, last.bases.end) = (last.bases.end..bases.start, bases.end),
                None => pieces.push(Piece { offset, bases, gap: 0..0 }),
            }
        }
        pieces.sort_by_key(|piece| std::cmp::Reverse(piece.bases.len()));
    }

    /// The longest piece is the primary alignment, and the others are supplementary.
    fn emit(&mut self, pieces: &[Piece], length: u32, flags: u16, mate_start: i32, template_length: i32) {
        for (index, piece) in
            pieces.iter().enumerate().filter(|(index, piece)| *index == 0 || piece.bases.len() >= MIN_PIECE_BP)
        {
            let (aligned, gap) = ((piece.bases.len() - piece.gap.len()) as u32, piece.gap.len() as u32);
            let first = if gap > 0 { piece.gap.start - piece.bases.start } else { aligned };
            let operations =
                [(piece.offset, 4), (first, 0), (gap, 2), (aligned - first, 0), (length - piece.offset - aligned, 4)];
            let (mut cigar, mut count) = ([[0; 4]; 5], 0);
            for (bases, code) in operations.into_iter().filter(|(bases, _)| *bases > 0) {
                cigar[count] = (bases << 4 | code).to_le_bytes();
                count += 1;
            }
            let flags = if index == 0 { flags } else { flags | flag::SUPPLEMENTARY };
            let (fragment, contig, bases) = (self.fragment, self.contig, piece.bases.clone());
            (self.visit)(Read {
                fragment,
                contig,
                bases,
                flags,
                mate_start,
                template_length,
                cigar,
                operations: count as u8,
            });
        }
    }

    fn pair(&mut self, [forward, reverse]: &[Vec<Piece>; 2], length: u32, longest_insert: i32, is_first: bool) {
        let (left, right) = (&forward[0].bases, &reverse[0].bases);
        let template_length = right.end as i32 - left.start as i32;
        let proper = if left.start <= right.start && template_length <= longest_insert { flag::PROPER_PAIR } else { 0 };
        let [one, other] = if is_first { [flag::FIRST, flag::LAST] } else { [flag::LAST, flag::FIRST] }
            .map(|f| f | flag::PAIRED | proper);
        self.emit(forward, length, one | flag::MATE_REVERSE, right.start as i32, template_length);
        self.emit(reverse, length, other | flag::REVERSE, left.start as i32, -template_length);
    }
}

fn fragment_bp(design: &Design, rng: &mut Generator) -> u64 {
    let (normal, read_bp) = (rng.sample::<f64, _>(StandardNormal), f64::from(design.read_bp));
    (match design.insert_bp {
        Some(insert) => (f64::from(insert) * (1.0 + INSERT_SPREAD * normal)).max(read_bp),
        None if design.read_bp > LONG_READ_BP => read_bp * exp(LONG_READ_SPREAD * (normal - LONG_READ_SPREAD / 2.0)),
        None => read_bp,
    }) as u64
}

pub(super) fn generate(design: &Design, contig: usize, mut visit: impl FnMut(Read)) {
    let bias = landscape::bias(design, &design.contigs[contig]);
    let mut rng = generator(design.seed, &design.contigs[contig].name, &[6]);
    let sequenced_bp = f64::from(design.read_bp) * if design.insert_bp.is_some() { 2.0 } else { 1.0 };
    let (mut fragment, mut reads) = (0, [Vec::new(), Vec::new()]);
    for haplotype in &haplotypes(design, contig) {
        let per_stretch = design.coverage / 2.0 * haplotype.cells / sequenced_bp * f64::from(STRETCH_BP);
        // A Poisson process: each fragment comes an exponential amount of rate after the last.
        let mut wait: f64 = rng.sample(Exp1);
        for start in (0..haplotype.length).step_by(STRETCH_BP as usize) {
            let position = haplotype.map(start..start + 1).next().map_or(0, |(_, bases)| bases.start);
            let rate = per_stretch * f64::from(bias[(position / STRETCH_BP) as usize]);
            while wait < rate {
                let (middle, length) =
                    (start + (wait / rate * f64::from(STRETCH_BP)) as u64, fragment_bp(design, &mut rng));
                wait += rng.sample::<f64, _>(Exp1);
                let bases = middle.saturating_sub(length / 2)..(middle + length - length / 2).min(haplotype.length);
                let read_bp = u64::from(design.read_bp).min(bases.end - bases.start);
                fragment += 1;
                let mut cutter = Cutter { haplotype, contig: contig as u32, fragment, visit: &mut visit };
                let Some(insert) = design.insert_bp else {
                    cutter.pieces(&bases, &mut reads[0]);
                    cutter.emit(
                        &reads[0],
                        (bases.end - bases.start) as u32,
                        if rng.random() { flag::REVERSE } else { 0 },
                        -1,
                        0,
                    );
                    continue;
                };
                let is_chimeric = design.chimeras > 0.0 && rng.random_bool(design.chimeras);
                let end = if is_chimeric { rng.random_range(read_bp..=haplotype.length) } else { bases.end };
                cutter.pieces(&(bases.start..bases.start + read_bp), &mut reads[0]);
                cutter.pieces(&(end - read_bp..end), &mut reads[1]);
                cutter.pair(
                    &reads,
                    read_bp as u32,
                    (f64::from(insert) * (1.0 + 4.0 * INSERT_SPREAD)) as i32,
                    rng.random(),
                );
            }
            wait -= rate;
        }
    }
}
