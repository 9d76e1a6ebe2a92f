//! The bins whose usual level is taken for the expected copy number.

use anyhow::{Context, Result};

use super::Mask;
use super::bins::Grid;
use crate::genome::Span;
use crate::karyotype::Role;
use crate::layout::Layout;

/// Fewer usable bins than this cannot serve as a baseline.
const MIN_BASELINE_BINS: usize = 8;
/// Outside `--region`, fewer than this are taken for stray reads.
const MIN_OUTSIDE_BINS: usize = 200;

pub(super) struct Baseline {
    /// Whether each bin is in it.
    pub bins: Vec<bool>,
    pub is_autosomal: bool,
    /// Whether `--region` has nothing to be compared with but itself.
    pub is_region: bool,
}

/// The autosomes outside the targets, or failing that the autosomes within them, or failing that any contig.
pub(super) fn choose(
    layout: &Layout,
    roles: &[Role],
    targets: &[Span],
    grid: &Grid,
    mask: &[Mask],
) -> Result<Baseline> {
    // Regions that make up most of the genome are a better baseline than what is left.
    let autosome_bp = layout
        .contigs
        .iter()
        .zip(roles)
        .filter(|(_, role)| **role == Role::Autosome)
        .map(|(contig, _)| u64::from(contig.length));
    let on_autosomes = targets.iter().filter(|target| roles[target.contig] == Role::Autosome);
    let is_most = 2 * on_autosomes.map(|target| u64::from(target.length_bp())).sum::<u64>() > autosome_bp.sum();
    let targets = if is_most { &[] } else { targets };
    let mut targeted = vec![false; grid.count()];
    targets.iter().for_each(|target| targeted[grid.bins_in(&layout.overlapping(target))].fill(true));
    let mut on_autosome = vec![false; grid.count()];
    let autosomes = layout.runs.iter().filter(|run| roles[run.span.contig] == Role::Autosome);
    autosomes.for_each(|run| on_autosome[grid.bins_in(&run.rows)].fill(true));
    let usable = grid.map(|rows| mask[rows].contains(&Mask::Usable));
    let choose = |least: usize, wanted: &dyn Fn(usize) -> bool| {
        let chosen: Vec<_> = (0..grid.count()).map(|bin| usable[bin] && wanted(bin)).collect();
        (chosen.iter().filter(|&&is_chosen| is_chosen).count() >= least).then_some(chosen)
    };
    let least = if targets.is_empty() { MIN_BASELINE_BINS } else { MIN_OUTSIDE_BINS };
    if let Some(bins) = choose(least, &|bin| on_autosome[bin] && !targeted[bin]) {
        return Ok(Baseline { bins, is_autosomal: true, is_region: false });
    }
    if let Some(bins) = choose(MIN_BASELINE_BINS, &|bin| on_autosome[bin] && targeted[bin]) {
        return Ok(Baseline { bins, is_autosomal: true, is_region: true });
    }
    let bins = choose(MIN_BASELINE_BINS, &|bin| targets.is_empty() || targeted[bin]).with_context(|| {
        format!(
            "too little usable depth for a baseline: fewer than {MIN_BASELINE_BINS} stretches of {} bp are left \
             once gaps, empty stretches, exclusions and repeats are masked",
            grid.bin_bp
        )
    })?;
    Ok(Baseline { bins, is_autosomal: false, is_region: !targets.is_empty() })
}
