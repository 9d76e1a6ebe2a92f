//! `--tune`: the search for the published model's thresholds.

use std::ops::Range;
use std::path::Path;

use anyhow::{Result, ensure};
use cnveyor_formats::input::InFile;
use cnveyor_model::genome::{Interval, Names};
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::probes::Source;
use cnveyor_model::mgvd::published::tune::{Search, Trial};
use cnveyor_model::mgvd::score::Settings;
use cnveyor_model::ranges::intersection;

use crate::progress;

/// The best trial on each contig of `rows` that has a known zone. `path` is the file that `truth` came from.
pub fn search(
    (path, truth): (&Path, &[Interval]),
    cohort: &Cohort,
    smoothed: &mut dyn Source,
    rows: &Range<usize>,
    k: usize,
    settings: &Settings,
) -> Result<Vec<Trial>> {
    let mut known: Vec<_> =
        Names::new(&cohort.contigs).place(truth, false).in_file(path)?.into_iter().flatten().collect();
    known.sort_unstable();
    known.dedup();
    let (bar, mut trials) = (progress::bar("Tuning", Some(rows.len() as u64)), Vec::new());
    for truth in known.chunk_by(|a, b| a.contig == b.contig) {
        let rows = intersection(&cohort.contig_rows(truth[0].contig), rows);
        if !rows.is_empty() {
            let [first, last] =
                [rows.start, rows.end - 1].map(|row| anyhow::Ok(smoothed.read(row..row + 1)?.place(row)));
            let (start, end) = (first?[0], last?[1]);
            // A known zone beyond the probes cannot be found.
            let truth: Vec<_> = truth.iter().copied().filter(|zone| zone.start < end && zone.end > start).collect();
            trials.push(Search { cohort, rows: rows.clone(), truth: &truth, k, settings }.best(smoothed)?);
            bar.inc(rows.len() as u64);
        }
    }
    ensure!(!trials.is_empty(), "{}: it has no zone on the contigs that are called", path.display());
    Ok(trials)
}
