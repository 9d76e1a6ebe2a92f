//! Reads parts of a reference on all threads, through its `.fai` and, if it is bgzipped, its `.gzi`.
//!
//! An index is not trusted: every line must end where it says, and the file too. Otherwise the answer is `None`.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use cnveyor_model::genome::{Contig, Names, Span};
use noodles_bgzf::gzi;
use noodles_fasta::fai::Record;
use rayon::prelude::*;

use crate::output::with_suffix;

/// Spans that start within one stretch of this length are read at once, as a block of BGZF would be anyway.
const JOB_BYTES: u64 = 1 << 16;
/// The contigs whose names and ends are looked at, so that even a few single bases are not taken from the wrong places.
const CHECKED_CONTIGS: usize = 100;
const TITLE_BYTES: u64 = 4096;

/// Some bases of one sequence, which has them all.
#[derive(Clone, Copy)]
struct Part<'a> {
    record: &'a Record,
    start: u64,
    end: u64,
}

impl<'a> Part<'a> {
    fn last_base(record: &'a Record) -> Self {
        Self { record, start: record.length().saturating_sub(1), end: record.length() }
    }

    fn offset(&self, base: u64) -> u64 {
        let (bases, width) = (self.record.line_base_count().get(), self.record.line_width().get());
        self.record.position().saturating_add((base / bases).saturating_mul(width)).saturating_add(base % bases)
    }

    /// Where the bases are in the file, with one byte more.
    fn bytes(&self) -> Range<u64> {
        self.offset(self.start)..self.offset(self.end.saturating_sub(1).max(self.start)).saturating_add(2)
    }

    /// Takes the bases out of their lines, in `bytes` that begin with the first of them.
    fn unwrap(&self, mut bytes: &[u8]) -> Option<Vec<u8>> {
        let line_bases = self.record.line_base_count().get();
        let ending = self.record.line_width().get().checked_sub(line_bases)? as usize;
        let (mut bases, mut position) = (Vec::with_capacity((self.end - self.start) as usize), self.start);
        let mut line_end = (position / line_bases + 1).saturating_mul(line_bases);
        while position < self.end {
            line_end = line_end.min(self.record.length());
            bases.extend_from_slice(bytes.split_off(..(line_end.min(self.end) - position) as usize)?);
            if line_end <= self.end && !bytes.first().is_none_or(u8::is_ascii_whitespace) {
                return None;
            }
            bytes = bytes.get(ending..).unwrap_or_default();
            (position, line_end) = (line_end, line_end.saturating_add(line_bases));
        }
        memchr::memchr2(b'\n', b'>', &bases).is_none().then_some(bases)
    }
}

struct Reader<'a> {
    path: &'a Path,
    blocks: Option<gzi::Index>,
}

impl Reader<'_> {
    /// Fewer bytes come back at the end of the file.
    fn read(&self, range: Range<u64>) -> Option<Vec<u8>> {
        let (mut file, length) = (File::open(self.path).ok()?, range.end.checked_sub(range.start)?);
        let mut bytes = Vec::with_capacity(length.min(1 << 20) as usize);
        if let Some(blocks) = &self.blocks {
            let mut inflater = noodles_bgzf::io::Reader::new(file);
            inflater.seek_by_uncompressed_position(blocks, range.start).ok()?;
            inflater.take(length).read_to_end(&mut bytes).ok()?;
        } else {
            file.seek(SeekFrom::Start(range.start)).ok()?;
            file.take(length).read_to_end(&mut bytes).ok()?;
        }
        Some(bytes)
    }

    /// What `work` makes of the bases of each part, given its label.
    fn map<L: Sync, T: Send>(&self, parts: &[(L, Part)], work: impl Fn(&L, &[u8]) -> T + Sync) -> Option<Vec<T>> {
        let job = |parts: &[(L, Part)]| {
            let ranges = || parts.iter().map(|(_, part)| part.bytes());
            let first = ranges().map(|range| range.start).min()?;
            let bytes = self.read(first..ranges().map(|range| range.end).max()?)?;
            let bases = |part: &Part| part.unwrap(bytes.get((part.bytes().start - first) as usize..)?);
            parts.iter().map(|(label, part)| Some(work(label, &bases(part)?))).collect()
        };
        let jobs = parts.par_chunk_by(|a, b| a.1.bytes().start / JOB_BYTES == b.1.bytes().start / JOB_BYTES);
        Some(jobs.map(job).collect::<Option<Vec<Vec<_>>>>()?.into_iter().flatten().collect())
    }

    /// The name in the line that ends at `position`, if that is a title.
    fn name_before(&self, position: u64) -> Option<Vec<u8>> {
        let bytes = self.read(position.saturating_sub(TITLE_BYTES)..position)?;
        let title = bytes.strip_suffix(b"\n")?.rsplit(|&byte| byte == b'\n').next()?.strip_prefix(b">")?;
        title.split(u8::is_ascii_whitespace).next().map(Into::into)
    }

    fn fits(&self, records: &[Record]) -> Option<()> {
        let last = records.last()?;
        let checked: Vec<_> = records.iter().take(CHECKED_CONTIGS).chain([last]).collect();
        checked
            .iter()
            .all(|record| self.name_before(record.position()).is_some_and(|name| name == record.name()))
            .then_some(())?;
        self.map(&checked.iter().map(|record| ((), Part::last_base(record))).collect::<Vec<_>>(), |(), _| ())?;
        let end = Part::last_base(last).bytes().end - 1;
        self.read(end..end.saturating_add(JOB_BYTES))?.iter().all(u8::is_ascii_whitespace).then_some(())
    }
}

/// What `work` makes of each span. `listed` are the contigs of `records`. See [`super::map_spans`].
pub(super) fn map_spans<T: Default + Send>(
    path: &Path,
    (records, listed): (&[Record], &[Contig]),
    contigs: &[Contig],
    spans: &[Span],
    work: impl Fn(&Span, &[u8]) -> T + Sync,
) -> Option<Vec<T>> {
    let (reader, names) = (Reader { path, blocks: gzi::fs::read(with_suffix(path, ".gzi")).ok() }, Names::new(listed));
    reader.fits(records)?;
    let part = |(index, span): (usize, &Span)| {
        let record = &records[names.get(&contigs[span.contig].name)?];
        let (start, end) = (span.start.into(), record.length().min(span.end.into()));
        (start < end).then_some((index, Part { record, start, end }))
    };
    let parts: Vec<_> = spans.iter().enumerate().filter_map(part).collect();
    let mut results: Vec<_> = spans.iter().map(|_| T::default()).collect();
    for (index, result) in reader.map(&parts, |&index, bases| (index, work(&spans[index], bases)))? {
        results[index] = result;
    }
    Some(results)
}
