//! The probes in and around each zone, averaged over the samples that have the same copy number there.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::probes::{Probes, Source, TILE_ROWS, sweep, tiles};
use cnveyor_model::mgvd::smooth::FLOOR;
use cnveyor_model::mgvd::zone::{Genotype, Zone};
use cnveyor_model::ranges::intersection;
use serde::Serialize;

/// The bins of all the profiles together.
const BIN_BUDGET: usize = 120_000;
const FEWEST_FLANK_PROBES: usize = 10;
/// Two or more copies fewer than expected, one fewer, as expected, one more, and two or more.
const GROUPS: usize = 5;

#[derive(Default, Serialize)]
pub struct Profile {
    pub start: u32,
    pub end: u32,
    /// The middle of each bin, as an offset from the start.
    offsets: Vec<u32>,
    /// For each group that has samples, its change in copies and its level in each bin, in hundredths of log2.
    groups: Vec<(i8, Vec<Option<i16>>)>,
}

#[derive(Clone, Copy, Default)]
struct Bin {
    place: Option<[u32; 2]>,
    /// Each group's sum and number of values.
    sums: [(f32, f32); GROUPS],
}

impl Bin {
    fn cover(&mut self, [start, end]: [u32; 2]) {
        self.place = Some(self.place.map_or([start, end], |place| [place[0].min(start), place[1].max(end)]));
    }

    fn add(&mut self, other: &Self) {
        other.place.into_iter().for_each(|place| self.cover(place));
        self.sums.iter_mut().zip(other.sums).for_each(|(sum, more)| *sum = (sum.0 + more.0, sum.1 + more.1));
    }
}

fn group(genotype: &Genotype) -> Option<usize> {
    Some(((i16::from(genotype.copies?) - i16::from(genotype.ploidy)).clamp(-2, 2) + 2) as usize)
}

/// The rows that a zone's profile shows, and how many make a bin.
struct View {
    rows: Range<usize>,
    size: usize,
}

impl View {
    fn new(cohort: &Cohort, zone: &Zone, most_bins: usize) -> Self {
        let rows = &zone.segment.rows;
        let rows = cohort.around(rows, rows.len().max(FEWEST_FLANK_PROBES));
        let rows = intersection(&rows, &cohort.contig_rows(zone.segment.span.contig));
        Self { size: rows.len().div_ceil(most_bins), rows }
    }

    /// The bins, as far as `probes` holds them.
    fn measure(&self, cohort: &Cohort, zone: &Zone, probes: &Probes) -> Vec<Bin> {
        let groups: Vec<_> = zone.genotypes.iter().map(group).collect();
        let mut bins = vec![Bin::default(); self.rows.len().div_ceil(self.size)];
        for row in intersection(&self.rows, &probes.rows()) {
            let bin = &mut bins[(row - self.rows.start) / self.size];
            bin.cover(probes.place(row));
            for ((value, centre), group) in probes.row(row).iter().zip(&cohort.baseline_at(row).centres).zip(&groups) {
                if let Some(group) = group.filter(|_| !(value - centre).is_nan()) {
                    bin.sums[group] = (bin.sums[group].0 + (value - centre).max(FLOOR), bin.sums[group].1 + 1.0);
                }
            }
        }
        bins
    }
}

fn profile(bins: Vec<Bin>) -> Profile {
    let places = || bins.iter().flat_map(|bin| bin.place);
    let (start, end) = (places().map(|place| place[0]).min(), places().map(|place| place[1]).max());
    let (start, end) = (start.unwrap_or_default(), end.unwrap_or_default());
    let levels = |group: usize| {
        let sums = bins.iter().map(|bin| bin.sums[group]);
        let levels: Vec<_> = sums.map(|(sum, n)| (n > 0.0).then(|| (100.0 * sum / n).round() as i16)).collect();
        levels.iter().any(Option::is_some).then_some((group as i8 - 2, levels))
    };
    let offsets = places().map(|[first, last]| first.midpoint(last) - start).collect();
    Profile { start, end, offsets, groups: (0..GROUPS).filter_map(levels).collect() }
}

/// Each zone's profile, from one pass over the tiles of `matrix` that any of them needs.
pub fn profiles(cohort: &Cohort, zones: &[Zone], matrix: &mut dyn Source) -> Result<Vec<Profile>> {
    let most_bins = (BIN_BUDGET / zones.len().max(1)).clamp(12, 150);
    let views: Vec<_> = zones.iter().map(|zone| View::new(cohort, zone, most_bins)).collect();
    // For each tile, the rows that are needed of it and the views that need them.
    let mut jobs = BTreeMap::<usize, (Range<usize>, Vec<usize>)>::new();
    for (index, view) in views.iter().enumerate() {
        for part in tiles(&view.rows) {
            let (rows, indices) = jobs.entry(part.start / TILE_ROWS).or_insert((part.clone(), Vec::new()));
            *rows = rows.start.min(part.start)..rows.end.max(part.end);
            indices.push(index);
        }
    }
    let jobs: Vec<_> = jobs.into_values().collect();
    let measure = |indices: &Vec<usize>, probes: Probes| -> Vec<_> {
        indices.iter().map(|&index| (index, views[index].measure(cohort, &zones[index], &probes))).collect()
    };
    let mut totals = vec![Vec::<Bin>::new(); zones.len()];
    sweep(matrix, cohort.samples.len(), &jobs, measure, |parts| {
        for (index, bins) in parts.into_iter().flatten() {
            totals[index].resize(bins.len(), Bin::default());
            totals[index].iter_mut().zip(&bins).for_each(|(total, bin)| total.add(bin));
        }
        Ok(())
    })?;
    Ok(totals.into_iter().map(profile).collect())
}
