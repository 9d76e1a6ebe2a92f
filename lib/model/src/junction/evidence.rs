//! What single reads say about junctions, noted while they are counted.
//!
//! No tag or read name is used, so that every file format gives the same evidence at the cost of depth alone.

use super::{MAX_INSERT_BP, MIN_JUMP_BP};
use crate::depth::{Alignment, Operation, flag};

const MIN_MAPQ: u8 = 20;
const MIN_CLIP_BP: u32 = 12;
/// No pair whose reads start nearer is judged too long, which bounds what is kept before the libraries are known.
const MIN_LONG_OFFSET_BP: i64 = 350;

/// One read of a pair that may span a junction.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mate {
    pub contig: u32,
    pub forward_start: u32,
    pub reverse_start: u32,
    pub is_reverse: bool,
    pub end: u32,
    pub library: u8,
}

/// The clipped end of an alignment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Clip {
    pub contig: u32,
    /// A hash of what the pieces of a split read share: length, strand, and the place of the mate.
    pub read: u32,
    pub position: u32,
    /// The read's bases before the clip point, modulo 65,536.
    pub offset: u16,
    /// Whether the alignment stops here, rather than starts.
    pub is_exit: bool,
    pub is_primary: bool,
}

/// A long deletion in a CIGAR.
#[derive(Clone, Copy)]
pub(super) struct Gap {
    pub contig: u32,
    pub start: u32,
    pub length: u32,
}

/// The evidence from any number of reads.
#[derive(Default)]
pub struct Evidence {
    pub(super) mates: Vec<Mate>,
    pub(super) clips: Vec<Clip>,
    pub(super) gaps: Vec<Gap>,
    /// For each library, the number of pairs with each insert length.
    pub(super) inserts: Vec<[u64; MAX_INSERT_BP as usize + 1]>,
}

impl Evidence {
    #[inline]
    fn inserts_of(&mut self, library: usize) -> &mut [u64] {
        if self.inserts.len() <= library {
            self.inserts.resize(library + 1, [0; _]);
        }
        &mut self.inserts[library]
    }

    /// Only a pair's reverse read knows its insert. Strands come at random, so a branch on them would be slow.
    #[inline]
    pub(crate) fn note_insert(&mut self, library: u8, insert_bp: u64, is_reverse: bool) {
        if let Some(count) = self.inserts_of(library.into()).get_mut(insert_bp as usize) {
            *count += u64::from(is_reverse);
        }
    }

    pub(crate) fn note(&mut self, read: &Alignment) {
        if read.mapq < MIN_MAPQ {
            return;
        }
        let (contig, start) = (read.contig as u32, read.start as u32);
        let is_primary = !read.has(flag::SECONDARY | flag::SUPPLEMENTARY);
        let (mut end, mut length) = (start, 0u32);
        for (operation, bases) in read.operations() {
            if operation == Operation::Deleted && i64::from(bases) >= MIN_JUMP_BP && !read.has(flag::SECONDARY) {
                self.gaps.push(Gap { contig, start: end, length: bases });
            }
            if matches!(operation, Operation::Aligned | Operation::Deleted | Operation::Skipped) {
                end = end.saturating_add(bases);
            }
            if matches!(operation, Operation::Aligned | Operation::Inserted | Operation::Clipped) {
                length = length.saturating_add(bases);
            }
        }
        let (offset, is_proper) = (read.pair_offset_bp().filter(|_| is_primary), read.has(flag::PROPER_PAIR));
        if offset.is_some_and(|offset| !read.faces_its_mate() || (!is_proper && offset > MIN_LONG_OFFSET_BP)) {
            self.note_mate(read, end);
        }
        // A fragment shorter than its read is clipped at the adapter.
        if !is_proper || offset.is_none_or(|offset| offset > MIN_CLIP_BP.into()) {
            self.note_clips(read, end, length, is_primary);
        }
    }

    fn note_mate(&mut self, read: &Alignment, end: u32) {
        let is_reverse = read.has(flag::REVERSE);
        let (own, other) = (read.start as u32, read.mate_start as u32);
        let (forward_start, reverse_start) = if is_reverse { (other, own) } else { (own, other) };
        let contig = read.contig as u32;
        self.mates.push(Mate { contig, forward_start, reverse_start, is_reverse, end, library: read.library });
    }

    fn note_clips(&mut self, read: &Alignment, end: u32, length: u32, is_primary: bool) {
        fn clipped(operations: impl Iterator<Item = (Operation, u32)>) -> u32 {
            let clips = operations.take_while(|(operation, _)| *operation == Operation::Clipped);
            clips.fold(0, |total: u32, (_, bases)| total.saturating_add(bases))
        }
        let mate = if read.has(flag::PAIRED) && !read.has(flag::MATE_UNMAPPED) { read.mate_start as u32 } else { 0 };
        let shared = [length, mate, (read.flags & (flag::REVERSE | flag::FIRST | flag::LAST)).into()];
        let hash = shared.iter().fold(0u32, |hash, part| (hash.rotate_left(13) ^ part).wrapping_mul(0x9e37_79b1));
        let (before, after) = (clipped(read.operations()), clipped(read.operations().rev()));
        for (bases, position, offset, is_exit) in
            [(before, read.start as u32, before, false), (after, end, length - after, true)]
        {
            if bases >= MIN_CLIP_BP {
                let contig = read.contig as u32;
                self.clips.push(Clip { contig, read: hash, position, offset: offset as u16, is_exit, is_primary });
            }
        }
    }

    pub(crate) fn append(&mut self, other: Self) {
        self.mates.extend(other.mates);
        self.clips.extend(other.clips);
        self.gaps.extend(other.gaps);
        for (library, counts) in other.inserts.iter().enumerate() {
            self.inserts_of(library).iter_mut().zip(counts).for_each(|(total, count)| *total += count);
        }
    }
}
