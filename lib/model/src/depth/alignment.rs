//! The fields of an alignment record that are used, whatever its file format.
//!
//! TLEN is not among them: aligners differ on it, and htslib wants a reference to decode it from some CRAM files.

use crate::junction::MAX_INSERT_BP;

/// The bits of a record's FLAG.
pub mod flag {
    pub const PAIRED: u16 = 0x1;
    pub const PROPER_PAIR: u16 = 0x2;
    pub const UNMAPPED: u16 = 0x4;
    pub const MATE_UNMAPPED: u16 = 0x8;
    pub const REVERSE: u16 = 0x10;
    pub const MATE_REVERSE: u16 = 0x20;
    pub const FIRST: u16 = 0x40;
    pub const LAST: u16 = 0x80;
    pub const SECONDARY: u16 = 0x100;
    pub const FAILED: u16 = 0x200;
    pub const DUPLICATE: u16 = 0x400;
    pub const SUPPLEMENTARY: u16 = 0x800;
}

/// What a CIGAR operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    /// M, = or X.
    Aligned,
    Inserted,
    Deleted,
    Skipped,
    /// S or H.
    Clipped,
    Padding,
}

/// One record. Contigs and positions are -1 where there is none.
#[derive(Clone, Copy, Debug)]
pub struct Alignment<'a> {
    pub contig: i32,
    pub start: i32,
    pub flags: u16,
    pub mapq: u8,
    pub mate_contig: i32,
    pub mate_start: i32,
    /// The index of the read's library.
    pub library: u8,
    /// Operations as BAM packs them.
    pub cigar: &'a [[u8; 4]],
}

impl Alignment<'_> {
    /// Whether any of `bits` is set.
    #[inline]
    pub fn has(&self, bits: u16) -> bool {
        self.flags & bits != 0
    }

    /// Each operation with its length.
    #[inline]
    pub fn operations(&self) -> impl DoubleEndedIterator<Item = (Operation, u32)> {
        self.cigar.iter().map(|&bytes| {
            let packed = u32::from_le_bytes(bytes);
            let operation = match packed & 0xf {
                0 | 7 | 8 => Operation::Aligned,
                1 => Operation::Inserted,
                2 => Operation::Deleted,
                3 => Operation::Skipped,
                4 | 5 => Operation::Clipped,
                _ => Operation::Padding,
            };
            (operation, packed >> 4)
        })
    }

    /// How far the pair's reverse read starts after its forward read, if they are on one contig and both strands.
    /// Both reads give the same answer.
    #[inline]
    pub fn pair_offset_bp(&self) -> Option<i64> {
        let is_opposite = self.flags & (flag::PAIRED | flag::MATE_UNMAPPED) == flag::PAIRED
            && self.mate_contig == self.contig
            && self.mate_start >= 0
            && self.has(flag::REVERSE) != self.has(flag::MATE_REVERSE);
        let offset = i64::from(self.mate_start) - i64::from(self.start);
        is_opposite.then_some(std::hint::select_unpredictable(self.has(flag::REVERSE), -offset, offset))
    }

    /// Whether the two reads face each other, as near as an ordinary fragment's do.
    #[inline]
    pub fn faces_its_mate(&self) -> bool {
        // Trimming or clipping can start a short fragment's reverse read a little before its forward read.
        self.pair_offset_bp().is_some_and(|offset| (-100..=MAX_INSERT_BP.into()).contains(&offset))
    }
}
