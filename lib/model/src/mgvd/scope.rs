//! The part of a cohort's probes that one job covers.

use std::ops::Range;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::cohort::Cohort;
use super::probes::Source;
use crate::genome::{Names, listed};
use crate::shard::Shard;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Scope {
    pub rows: Range<usize>,
    pub shard: Option<Shard>,
    pub region: Option<String>,
}

impl Scope {
    pub fn whole(cohort: &Cohort) -> Self {
        Self { rows: 0..cohort.probes(), shard: None, region: None }
    }

    /// Whole contigs, with about an equal share of the probes. Zones never cross contigs, so shards change nothing.
    pub fn shard(cohort: &Cohort, shard: Shard) -> Self {
        let nearest_contig_edge = |row: usize| {
            if row == cohort.probes() {
                return row;
            }
            let contig = cohort.contig_rows(cohort.run_at(row).contig);
            if row - contig.start <= contig.end - row { contig.start } else { contig.end }
        };
        let share = shard.share(cohort.probes());
        Self {
            rows: nearest_contig_edge(share.start)..nearest_contig_edge(share.end),
            shard: Some(shard),
            region: None,
        }
    }

    /// The probes that start in a region.
    pub fn region(cohort: &Cohort, source: &mut dyn Source, text: &str) -> Result<Self> {
        let span = Names::new(&cohort.contigs).region(text)?;
        let rows = cohort.contig_rows(span.contig);
        let is_to_end = span.end == cohort.contigs[span.contig].length;
        let start = if span.start == 0 { rows.start } else { first_row_from(source, rows.clone(), span.start)? };
        let end = if is_to_end { rows.end } else { first_row_from(source, rows, span.end)? };
        Ok(Self { rows: start..end, shard: None, region: Some(text.into()) })
    }

    pub fn label(&self) -> String {
        match (&self.shard, &self.region) {
            (Some(shard), _) => format!("shard {shard}"),
            (_, Some(region)) => format!("region {region}"),
            _ => "every contig".into(),
        }
    }
}

/// The first of a contig's `rows` whose probe starts at or after `position`.
pub(super) fn first_row_from(source: &mut dyn Source, mut rows: Range<usize>, position: u32) -> Result<usize> {
    while !rows.is_empty() {
        let middle = rows.start + rows.len() / 2;
        source.prepare(&(middle..middle + 1))?;
        let is_before = source.read(middle..middle + 1)?.place(middle)[0] < position;
        rows = if is_before { middle + 1..rows.end } else { rows.start..middle };
    }
    Ok(rows.start)
}

/// Checks that named parts, sorted by their rows, repeat nothing and, unless `partial`, leave nothing out.
pub fn check_parts(cohort: &Cohort, parts: &[(String, &Scope)], partial: bool) -> Result<()> {
    let mut shards: Vec<_> = parts.iter().filter_map(|(name, scope)| Some((scope.shard?, name))).collect();
    shards.sort_by_key(|(shard, _)| (shard.count, shard.index));
    for pair in shards.windows(2) {
        let [(a, a_name), (b, b_name)] = [pair[0], pair[1]];
        ensure!(a.count == b.count, "{a_name} is shard {a} and {b_name} is shard {b}, of another scatter");
        ensure!(a != b, "shard {a} is repeated, in {a_name} and {b_name}");
    }
    let filled: Vec<_> = parts.iter().filter(|(_, scope)| !scope.rows.is_empty()).collect();
    for pair in filled.windows(2) {
        let [(a_name, a), (b_name, b)] = [pair[0], pair[1]];
        let (a_label, b_label) = (a.label(), b.label());
        ensure!(a.rows.end <= b.rows.start, "probes are repeated in {a_name} ({a_label}) and {b_name} ({b_label})");
    }
    if partial {
        return Ok(());
    }
    if let Some(&(Shard { count, .. }, _)) = shards.first().filter(|_| shards.len() == parts.len()) {
        let is_missing = |index: &u32| shards.binary_search_by_key(index, |(shard, _)| shard.index).is_err();
        let missing = (1..=count).filter(is_missing).map(|index| Shard { index, count });
        ensure!(shards.len() == count as usize, "missing parts: shard {}", listed(missing));
    }
    let ends = [0].into_iter().chain(filled.iter().map(|(_, scope)| scope.rows.end));
    let starts = filled.iter().map(|(_, scope)| scope.rows.start).chain([cohort.probes()]);
    let gaps = ends.zip(starts).filter(|(end, start)| end < start);
    let mut missing: Vec<_> =
        gaps.flat_map(|(end, start)| cohort.runs_over(&(end..start))).map(|run| run.contig).collect();
    missing.dedup();
    ensure!(
        missing.is_empty(),
        "missing parts: probes of {} are in none of them; add those parts, or --partial",
        listed(missing.iter().map(|&contig| &cohort.contigs[contig].name))
    );
    Ok(())
}
