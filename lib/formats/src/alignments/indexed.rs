//! Reads parts of a BAM or CRAM file through its index.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cnveyor_model::depth::Tally;
use cnveyor_model::genome::Span;

use super::Job;
use super::bam_record::read_group;
use super::htslib::File;
use crate::output::with_suffix;
use crate::pipeline::in_order;

/// Long regions are cut into pieces of this length, to share them among the threads.
const PIECE_BP: u32 = 2_000_000;

/// The file's index, unless it is older than the file and so might skip reads.
pub(super) fn fresh_index(path: &Path) -> Option<PathBuf> {
    let modified = |path: &Path| path.metadata().and_then(|metadata| metadata.modified()).ok();
    let names = ["bai", "csi", "crai"]
        .into_iter()
        .flat_map(|kind| [with_suffix(path, &format!(".{kind}")), path.with_extension(kind)]);
    let (fresh, stale): (Vec<_>, Vec<_>) =
        names.filter(|index| index.is_file()).partition(|index| modified(index) >= modified(path));
    if let ([], [index, ..]) = (&fresh[..], &stale[..]) {
        log::warn!("{} is older than its file, so the whole file is read", index.display());
    }
    fresh.into_iter().next()
}

pub(super) fn count(path: &Path, index: &Path, job: Job, tally: &mut Tally) -> Result<()> {
    let pieces = job.rules.within.iter().flat_map(|span| {
        (span.start..span.end).step_by(PIECE_BP as usize).map(|start| Span {
            start,
            end: span.end.min(start + PIECE_BP),
            ..*span
        })
    });
    // A read that overlaps two pieces is counted with the first.
    let mut pieces = pieces.scan(None::<Span>, |last, piece| {
        let before = last.replace(piece).filter(|last| last.contig == piece.contig);
        Some((piece, before.map_or(0, |before| before.end)))
    });
    let decode = |file: &mut Option<File>, (piece, from): (Span, u32)| {
        let mut reader = file.take().map_or_else(|| File::with_index(path, index, job.groups.matter()), Ok)?;
        let mut batch = job.batch();
        reader.query(&piece)?;
        while let Some((read, tags)) = reader.next()? {
            if i64::from(read.start) >= from.into() {
                batch.add(read, || read_group(tags))?;
            }
        }
        *file = Some(reader);
        Ok(batch.finish())
    };
    let commit = |counted| {
        tally.add(counted);
        Ok(())
    };
    in_order(|| Ok(pieces.next()), || None, decode, commit)
}
