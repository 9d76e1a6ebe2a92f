//! BAM on all threads, with no index.
//!
//! Records run across blocks, so a thread has to guess where the first record of its batch starts. The guess is
//! proved when the batches are put in order: the bytes left over by the batch before, with those before the guess,
//! must be whole records. Otherwise the batch is read again from the known start.

use std::sync::Mutex;

use anyhow::{Context, Result, ensure};
use cnveyor_model::depth::{Counted, Tally};
use cnveyor_model::genome::Contig;
use cnveyor_model::limits::{CONTIGS, RECORD_BYTES};
use libdeflater::Decompressor;

use super::bam_record::{FIXED_BYTES, Record, read_group};
use super::bgzf::{Batches, MAX_BLOCK_BYTES, inflate};
use super::{Batch, Header, Job, Progress, check_ending};
use crate::input::{BGZF_EOF, Input, NO_EOF_MARKER};
use crate::pipeline::in_order;

const MALFORMED: &str = "a record is malformed, so the file is damaged";

/// Inflated bytes that are not yet used. A block is parsed while it is still in the processor's cache.
struct Inflater {
    decompressor: Decompressor,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
}

impl Inflater {
    fn new(bytes: Vec<u8>) -> Self {
        Self { decompressor: Decompressor::new(), start: 0, end: bytes.len(), buffer: bytes }
    }

    fn bytes(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    fn take(&mut self, count: usize) -> &[u8] {
        self.start += count;
        &self.buffer[self.start - count..self.start]
    }

    fn inflate_next(&mut self, blocks: &mut &[u8]) -> Result<()> {
        if self.start > 0 {
            self.buffer.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        self.buffer.resize(self.buffer.len().max(self.end + MAX_BLOCK_BYTES), 0);
        self.end += inflate(&mut self.decompressor, blocks, &mut self.buffer[self.end..])?;
        Ok(())
    }

    /// Counts the whole records here and in `blocks`, and keeps what is left of the last.
    fn count(&mut self, mut blocks: &[u8], batch: &mut Batch) -> Result<()> {
        loop {
            let mut rest = self.bytes();
            while let Some((size, after)) = rest.split_first_chunk() {
                let size = u32::from_le_bytes(*size) as usize;
                ensure!(size <= RECORD_BYTES, MALFORMED);
                let Some((record, after)) = after.split_at_checked(size) else { break };
                let record = Record::parse(record).context(MALFORMED)?;
                batch.add(record.alignment, || read_group(record.tags))?;
                rest = after;
            }
            self.start = self.end - rest.len();
            if blocks.is_empty() {
                return Ok(());
            }
            self.inflate_next(&mut blocks)?;
        }
    }
}

/// Whether `bytes` start with what looks like a record.
fn looks_like_record(bytes: &[u8], contigs: usize) -> bool {
    let int =
        |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(i32::MIN, |&bytes| i32::from_le_bytes(bytes));
    let is_place = |at: usize| (-1..contigs as i32).contains(&int(at)) && int(at + 4) >= -1;
    let (name_bytes, operations, bases) = (i64::from(int(12) & 0xff), i64::from(int(16) & 0xffff), i64::from(int(20)));
    let least = FIXED_BYTES as i64 + name_bytes + 4 * operations + bases + bases / 2;
    let name = || bytes.get(4 + FIXED_BYTES..)?.get(..name_bytes as usize)?.strip_suffix(&[0]);
    is_place(4)
        && is_place(24)
        && bases >= 0
        && (least..RECORD_BYTES as i64).contains(&int(0).into())
        && name().is_some_and(|name| !name.is_empty() && name.iter().all(u8::is_ascii_graphic))
}

/// A batch that was counted from a guessed start.
struct Guessed {
    /// The bytes before that start, and those after the last whole record.
    head: Vec<u8>,
    tail: Vec<u8>,
    counted: Counted,
}

fn guess(inflater: &mut Inflater, mut blocks: &[u8], job: Job) -> Option<Guessed> {
    let (mut head, mut batch) = (Vec::new(), job.batch());
    inflater.start = inflater.end;
    while inflater.bytes().is_empty() && !blocks.is_empty() {
        inflater.inflate_next(&mut blocks).ok()?;
        let bytes = inflater.bytes();
        let start = (0..bytes.len()).find(|&at| looks_like_record(&bytes[at..], job.rules.layout.contigs.len()));
        head.extend(inflater.take(start.unwrap_or(bytes.len())));
    }
    inflater.count(blocks, &mut batch).ok()?;
    Some(Guessed { head, tail: inflater.bytes().to_vec(), counted: batch.finish() })
}

/// The records that follow the header.
pub(super) struct Body {
    batches: Batches,
    /// The rest of the batch where the header ended, inflated and not.
    inflated: Vec<u8>,
    blocks: Vec<u8>,
}

struct HeaderReader {
    batches: Batches,
    inflater: Inflater,
    blocks: Vec<u8>,
    used: usize,
}

impl HeaderReader {
    fn take(&mut self, count: usize) -> Result<&[u8]> {
        ensure!(count <= RECORD_BYTES, "the header is over the limit of {RECORD_BYTES} bytes, or damaged");
        while self.inflater.bytes().len() < count {
            if self.used == self.blocks.len() {
                (self.blocks, self.used) = (self.batches.next(Vec::new())?.context(NO_EOF_MARKER)?, 0);
            }
            let mut rest = &self.blocks[self.used..];
            self.inflater.inflate_next(&mut rest)?;
            self.used = self.blocks.len() - rest.len();
        }
        Ok(self.inflater.take(count))
    }

    fn number(&mut self) -> Result<u32> {
        Ok(u32::from_le_bytes(self.take(4)?.try_into()?))
    }

    fn text(&mut self) -> Result<&[u8]> {
        let length = self.number()?;
        self.take(length as usize)
    }
}

pub(super) fn open(input: Input) -> Result<(Header, Body)> {
    check_ending(&input.path, input.size, |tail| tail.ends_with(&BGZF_EOF))?;
    let mut reader = HeaderReader {
        batches: Batches::new(input.into_raw()),
        inflater: Inflater::new(Vec::new()),
        blocks: Vec::new(),
        used: 0,
    };
    reader.take(4)?;
    let text = reader.text()?.to_vec();
    let count = reader.number()?;
    ensure!(count as usize <= CONTIGS, "{count} contigs are over the limit of {CONTIGS}");
    let contigs = (0..count).map(|_| {
        let name = String::from_utf8_lossy(reader.text()?).trim_end_matches('\0').into();
        Ok(Contig { name, length: reader.number()? })
    });
    let header = Header::new(&text, Some(contigs.collect::<Result<_>>()?))?;
    let HeaderReader { batches, inflater, mut blocks, used } = reader;
    Ok((header, Body { batches, inflated: inflater.bytes().to_vec(), blocks: blocks.split_off(used) }))
}

impl Body {
    pub fn count(mut self, job: Job, tally: &mut Tally, progress: Progress) -> Result<()> {
        let (mut first, mut left_over) = (Some(self.blocks), self.inflated);
        // Fresh buffers would cost a page fault for every 4 kB.
        let spare = Mutex::new(Vec::new());
        let read = || match first.take() {
            Some(blocks) => Ok(Some(blocks)),
            None => self.batches.next(spare.lock().ok().and_then(|mut spare| spare.pop()).unwrap_or_default()),
        };
        let count_known = |bytes: Vec<u8>, blocks: &[u8]| {
            let (mut inflater, mut batch) = (Inflater::new(bytes), job.batch());
            inflater.count(blocks, &mut batch).map(|()| (batch.finish(), inflater.bytes().to_vec()))
        };
        let commit = |(guessed, blocks): (Option<Guessed>, Vec<u8>)| {
            let proved = guessed.and_then(|guessed| {
                let (joined, rest) = count_known([&left_over[..], &guessed.head].concat(), &[]).ok()?;
                rest.is_empty().then_some((joined, guessed))
            });
            let (counted, tail) = match proved {
                Some((joined, guessed)) => {
                    tally.add(joined);
                    (guessed.counted, guessed.tail)
                }
                None => count_known(std::mem::take(&mut left_over), &blocks)?,
            };
            tally.add(counted);
            left_over = tail;
            progress(blocks.len() as u64);
            if let Ok(mut spare) = spare.lock() {
                spare.push(blocks);
            }
            Ok(())
        };
        in_order(
            read,
            || Inflater::new(Vec::new()),
            |inflater, blocks| Ok((guess(inflater, &blocks, job), blocks)),
            commit,
        )?;
        ensure!(left_over.is_empty(), "the last record is cut short, so the file is truncated");
        Ok(())
    }
}
