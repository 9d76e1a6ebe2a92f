//! Counts a batch of alignments into windows. All sums are integers, so the order of records does not matter.

use anyhow::{Result, bail};

use super::{Alignment, BASES_PER_FRAGMENT, Operation, flag};
use crate::genome::{Contig, Span};
use crate::junction::Evidence;
use crate::layout::Layout;

/// Reads below this mapping quality are counted too, and also apart.
const LOW_MAPQ: u8 = 10;
/// An unpaired read that spans more than this is counted by its bases, for it would make one window stand for many.
const LONG_READ_BP: u64 = 1000;
const CACHED_WINDOWS: usize = 256;

/// What to count, and into which windows.
pub struct Rules {
    /// Every contig, whole.
    pub layout: Layout,
    /// If not empty, only reads that overlap these sorted spans are counted.
    pub within: Vec<Span>,
    pub junctions: bool,
    /// The first row and the length of each contig.
    places: Vec<(usize, u32)>,
}

impl Rules {
    pub fn new(contigs: Vec<Contig>, window_bp: u32, junctions: bool) -> Result<Self> {
        let whole = contigs.iter().enumerate().map(|(contig, c)| Span { contig, start: 0, end: c.length });
        let whole: Vec<_> = whole.collect();
        let layout = Layout::new(contigs, true, window_bp, &whole)?;
        let places = whole.iter().map(|span| (layout.contig_rows(span.contig).start, span.end)).collect();
        Ok(Self { layout, within: Vec::new(), junctions, places })
    }

    fn admits(&self, read: &Alignment) -> bool {
        let spanned = read.operations().filter(|(operation, _)| consumes_reference(*operation));
        let end = read.start as u64 + spanned.map(|(_, length)| u64::from(length)).sum::<u64>();
        let place = (read.contig as usize, read.start as u32);
        let next = self.within.get(self.within.partition_point(|span| (span.contig, span.end) <= place));
        next.is_some_and(|span| span.contig == place.0 && u64::from(span.start) < end)
    }
}

#[inline]
fn consumes_reference(operation: Operation) -> bool {
    matches!(operation, Operation::Aligned | Operation::Deleted | Operation::Skipped)
}

/// What a batch adds to one window. See [`super::in_fragments`] for the units.
#[derive(Clone, Copy, Default)]
pub(super) struct Increment {
    pub row: u32,
    pub reads: u32,
    pub fragment_units: u64,
    pub low_mapq_units: u64,
    pub bases: u64,
}

impl Increment {
    fn adds_any(&self) -> bool {
        self.bases | self.fragment_units | u64::from(self.reads) != 0
    }
}

/// The counts of one batch.
#[derive(Default)]
pub struct Counted {
    pub(super) increments: Vec<Increment>,
    pub(super) long_read_bases: u64,
    pub(super) evidence: Evidence,
}

/// Counts one batch.
pub struct Counter<'a> {
    rules: &'a Rules,
    /// The windows touched last. Sorted reads stay within it, and unsorted ones cost one entry each.
    cache: Box<[Increment; CACHED_WINDOWS]>,
    counted: Counted,
}

impl<'a> Counter<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, cache: Box::new([Increment::default(); CACHED_WINDOWS]), counted: Counted::default() }
    }

    #[inline(always)]
    fn window(&mut self, row: usize) -> &mut Increment {
        if self.cache[row % CACHED_WINDOWS].row != row as u32 {
            self.take_slot(row);
        }
        &mut self.cache[row % CACHED_WINDOWS]
    }

    #[cold]
    fn take_slot(&mut self, row: usize) {
        let new = Increment { row: row as u32, ..Default::default() };
        let old = std::mem::replace(&mut self.cache[row % CACHED_WINDOWS], new);
        self.counted.increments.extend(old.adds_any().then_some(old));
    }

    /// Spreads the aligned bases over their windows, and returns where the alignment ends.
    #[inline(always)]
    fn spread(
        &mut self,
        read: &Alignment,
        (first_row, length): (usize, u32),
        add: impl Fn(&mut Increment, u64),
    ) -> u64 {
        let width = self.rules.layout.window_bp;
        let mut position = read.start as u64;
        for (operation, bases) in read.operations().filter(|(operation, _)| consumes_reference(*operation)) {
            let next = position + u64::from(bases);
            if operation == Operation::Aligned && position < length.into() {
                let to = next.min(length.into());
                let (first, last) = (position as u32 / width, (to as u32).saturating_sub(1) / width);
                // Every read of one length takes as many turns, which the processor can predict. The last may add 0.
                let turns = ((to - position) as u32).div_ceil(width) + 1;
                let mut from = position;
                for window in first..first + turns {
                    let edge = to.min((u64::from(window) + 1) * u64::from(width));
                    add(self.window(first_row + window.min(last) as usize), edge - from);
                    from = edge;
                }
            }
            position = next;
        }
        position
    }

    #[inline(always)]
    pub fn add(&mut self, read: &Alignment) -> Result<()> {
        let rules = self.rules;
        if read.has(flag::UNMAPPED | flag::FAILED | flag::DUPLICATE) || read.contig < 0 || read.start < 0 {
            return Ok(());
        }
        let Some(&(first_row, length)) = rules.places.get(read.contig as usize) else {
            bail!("a read is on contig number {}, and the header has {}", read.contig as u32 + 1, rules.places.len());
        };
        if read.start as u32 >= length || read.cigar.is_empty() || !(rules.within.is_empty() || rules.admits(read)) {
            return Ok(());
        }
        if read.has(flag::SECONDARY | flag::SUPPLEMENTARY) {
            if rules.junctions {
                self.counted.evidence.note(read);
            }
            return Ok(());
        }
        let (start, end) = (read.start as u64, self.spread(read, (first_row, length), |window, n| window.bases += n));
        let row =
            |position: u64| first_row + (position.min((length - 1).into()) as u32 / rules.layout.window_bp) as usize;
        self.window(row((start + end) / 2)).reads += 1;

        let is_low = u64::from(read.mapq < LOW_MAPQ);
        let add = |window: &mut Increment, units: u64| {
            window.fragment_units += units;
            window.low_mapq_units += units * is_low;
        };
        let (is_facing, is_reverse) = (read.faces_its_mate(), read.has(flag::REVERSE));
        let is_concordant = is_facing && read.has(flag::PROPER_PAIR);
        if is_concordant {
            // Only the reverse read knows both ends of the fragment, so it counts for both.
            let units = u64::from(is_reverse) * u64::from(BASES_PER_FRAGMENT);
            add(self.window(row((read.mate_start as u64 + end) / 2)), units);
        } else if read.has(flag::PAIRED) || end - start <= LONG_READ_BP {
            // The middle of a pair that spans a deletion would be inside it, so each read stays where it is.
            let units = BASES_PER_FRAGMENT / if read.has(flag::PAIRED) { 2 } else { 1 };
            add(self.window(row((start + end) / 2)), units.into());
        } else {
            self.spread(read, (first_row, length), add);
            self.counted.long_read_bases += end - start;
        }
        if rules.junctions {
            if is_facing {
                self.counted.evidence.note_insert(read.library, end.saturating_sub(read.mate_start as u64), is_reverse);
            }
            if !is_concordant || read.cigar.len() > 1 {
                self.counted.evidence.note(read);
            }
        }
        Ok(())
    }

    pub fn finish(mut self) -> Counted {
        self.counted.increments.extend(self.cache.iter().filter(|window| window.adds_any()));
        self.counted
    }
}
