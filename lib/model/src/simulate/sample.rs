//! A simulated person: contigs, sex chromosomes, and the truth that a caller should find.

use anyhow::{Result, ensure};

use super::events::{Event, scatter};
use crate::genome::{Contig, Span};
use crate::karyotype::{ASSEMBLIES, Role, role_by_name};

/// Each variant, with its mean copy number and whether it is a gain.
pub type Truth = Vec<(Span, f64, bool)>;

/// The chromosomes of GRCh38.
pub fn human_contigs() -> Vec<Contig> {
    const AUTOSOMES_BP: [u32; 22] = [
        248_956_422,
        242_193_529,
        198_295_559,
        190_214_555,
        181_538_259,
        170_805_979,
        159_345_973,
        145_138_636,
        138_394_717,
        133_797_422,
        135_086_622,
        133_275_309,
        114_364_328,
        107_043_718,
        101_991_189,
        90_338_345,
        83_257_441,
        80_373_285,
        58_617_616,
        64_444_167,
        46_709_983,
        50_818_468,
    ];
    let autosomes = (1..).zip(AUTOSOMES_BP).map(|(number, length)| (format!("chr{number}"), length));
    let sex = [("chrX".into(), ASSEMBLIES[0].x_bp), ("chrY".into(), ASSEMBLIES[0].y_bp)];
    autosomes.chain(sex).map(|(name, length)| Contig { name, length }).collect()
}

pub struct Sample {
    pub contigs: Vec<Contig>,
    pub ploidy: u8,
    pub x_copies: u8,
    pub y_copies: u8,
}

impl Sample {
    fn role(&self, contig: usize) -> Role {
        role_by_name(&self.contigs[contig].name)
    }

    pub fn copies(&self, contig: usize) -> u8 {
        match self.role(contig) {
            Role::X => self.x_copies,
            Role::Y => self.y_copies,
            _ => self.ploidy,
        }
    }

    /// Analysis sets mask Y's pseudoautosomal regions, so that their reads land on X.
    fn pseudoautosomal(&self, contig: usize) -> Vec<Event> {
        let (length, change) = (self.contigs[contig].length, i32::from(self.y_copies));
        let regions = ASSEMBLIES.iter().filter(|_| change > 0).find_map(|human| match self.role(contig) {
            Role::X if length == human.x_bp => Some((&human.x_pseudoautosomal, change)),
            Role::Y if length == human.y_bp => Some((&human.y_pseudoautosomal, -change)),
            _ => None,
        });
        let events = regions.map(|(regions, change)| {
            regions.clone().map(|r| Event { span: Span { contig, start: r.start, end: r.end }, change, cells: 1.0 })
        });
        events.into_iter().flatten().collect()
    }

    /// An X or a Y too many or too few.
    fn aneuploidy(&self, contig: usize) -> Option<(Span, f64, bool)> {
        let expected = match self.role(contig) {
            Role::X => 2 - self.y_copies.min(1),
            Role::Y => self.y_copies.min(1),
            _ => return None,
        };
        let (span, copies) = (Span { contig, start: 0, end: self.contigs[contig].length }, self.copies(contig));
        (copies != expected).then_some((span, copies.into(), copies > expected))
    }

    /// All the events, in order: the `chosen` ones, and one at a random place for each `(length, change)`.
    pub fn place(&self, mut events: Vec<Event>, random: Vec<(u32, i32)>, seed: u64) -> Result<(Vec<Event>, Truth)> {
        let contigs = 0..self.contigs.len();
        let autosomes: Vec<_> = contigs.clone().filter(|&contig| self.role(contig) == Role::Autosome).collect();
        scatter(&mut events, &self.contigs, &autosomes, random, seed)?;
        let variant =
            |e: &Event| (e.span, f64::from(self.copies(e.span.contig)) + f64::from(e.change) * e.cells, e.change > 0);
        let mut truth: Truth =
            events.iter().map(variant).chain(contigs.clone().filter_map(|contig| self.aneuploidy(contig))).collect();
        truth.sort_by_key(|variant| variant.0);
        events.extend(contigs.flat_map(|contig| self.pseudoautosomal(contig)));
        events.sort_by_key(|event| event.span);
        let apart = events.windows(2).all(|pair| pair[0].span.overlap_bp(&pair[1].span) == 0);
        ensure!(apart, "events must not overlap each other or, in a man, a pseudoautosomal region");
        Ok((events, truth))
    }
}
