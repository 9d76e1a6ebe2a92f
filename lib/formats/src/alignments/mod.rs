//! BAM, CRAM and SAM. Each is read in batches on all threads, from a file or a pipe, in any sort order.

mod bam;
mod bam_record;
mod bgzf;
mod cram;
mod header;
mod htslib;
mod indexed;
mod sam;
mod write;

use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use cnveyor_model::depth::{Alignment, Counted, Counter, Rules, Tally};

pub use header::{Groups, Header};
pub use write::write_bam;

use crate::input::{InFile, Input, Kind};

/// Told how many more bytes of the file have been read.
pub type Progress<'a> = &'a (dyn Fn(u64) + Sync);

/// What a batch is counted by.
#[derive(Clone, Copy)]
struct Job<'a> {
    rules: &'a Rules,
    groups: &'a Groups,
}

/// The counts of one batch of one file.
struct Batch<'a> {
    counter: Counter<'a>,
    groups: &'a Groups,
}

impl<'a> Job<'a> {
    fn batch(&self) -> Batch<'a> {
        Batch { counter: Counter::new(self.rules), groups: self.groups }
    }
}

impl Batch<'_> {
    /// Counts a read if it is of the chosen sample. Its `group` is looked up only where that can matter.
    #[inline]
    fn add<'r>(&mut self, read: Alignment, group: impl FnOnce() -> Option<&'r [u8]>) -> Result<()> {
        match self.groups.library(group) {
            Some(library) => self.counter.add(&Alignment { library, ..read }),
            None => Ok(()),
        }
    }

    fn finish(self) -> Counted {
        self.counter.finish()
    }
}

enum Body {
    Bam(bam::Body),
    Cram(cram::Body),
    Sam(sam::Body),
}

/// A file whose header has been read.
pub struct Reader {
    pub path: PathBuf,
    /// `None` for a pipe.
    pub size: Option<u64>,
    pub header: Header,
    body: Body,
}

/// Fills `count` more bytes of `buffer`. A stream that ends first is truncated.
fn read_more(reader: &mut impl Read, buffer: &mut Vec<u8>, count: usize) -> Result<()> {
    if reader.take(count as u64).read_to_end(buffer)? < count {
        bail!(crate::input::NO_EOF_MARKER);
    }
    Ok(())
}

impl Reader {
    pub fn new(input: Input) -> Result<Self> {
        let (path, size) = (input.path.clone(), input.size);
        let (header, body) = match input.kind() {
            Kind::Bam => bam::open(input).map(|(header, body)| (header, Body::Bam(body))).in_file(&path)?,
            Kind::Cram => cram::open(input).map(|(header, body)| (header, Body::Cram(body))).in_file(&path)?,
            Kind::Sam => sam::open(input).map(|(header, body)| (header, Body::Sam(body)))?,
            _ => bail!("{}: not a BAM, CRAM or SAM file; only those can be given several at a time", path.display()),
        };
        Ok(Self { path, size, header, body })
    }

    /// Adds the reads to `tally`. An index is used only when `rules` ask for part of the genome.
    pub fn count(self, rules: &Rules, groups: &Groups, tally: &mut Tally, progress: Progress) -> Result<()> {
        let (job, path) = (Job { rules, groups }, &self.path);
        let can_seek = self.size.is_some() && !rules.within.is_empty() && !matches!(self.body, Body::Sam(_));
        match (can_seek.then(|| indexed::fresh_index(path)).flatten(), self.body) {
            (Some(index), _) => indexed::count(path, &index, job, tally).in_file(path),
            (None, Body::Bam(body)) => body.count(job, tally, progress).in_file(path),
            (None, Body::Cram(body)) => body.count(job, tally, progress).in_file(path),
            (None, Body::Sam(body)) => body.count(job, tally, progress),
        }
    }
}

/// Fails at once on a regular file that does not end with `marker`, rather than after reading it all.
fn check_ending(path: &Path, size: Option<u64>, is_marker: impl Fn(&[u8]) -> bool) -> Result<()> {
    use std::os::unix::fs::FileExt;
    if let Some(size) = size {
        let mut tail = vec![0; size.min(64) as usize];
        std::fs::File::open(path)?.read_exact_at(&mut tail, size.saturating_sub(64))?;
        anyhow::ensure!(is_marker(&tail), crate::input::NO_EOF_MARKER);
    }
    Ok(())
}
