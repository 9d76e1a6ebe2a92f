//! From depth to the first fit.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::{Fit, ROUNDS};
use crate::depth::{Depth, in_fragments, refuse_targeted, typical_per_window};
use crate::karyotype::{Karyotype, Role, roles};
use crate::prior::bins::{Bin, Grid};
use crate::prior::mask::{self, Mask};
use crate::prior::noise::Noise;
use crate::prior::ploidy::Unsexed;
use crate::prior::{Domain, Measure, Model, Options, Tracks, baseline, curve};

/// The counts of the model's measure, on the scale of fragments.
fn observed(depth: &mut Depth, options: &Options) -> Vec<f32> {
    let mut counts = std::mem::take(&mut depth.fragments);
    let (bases, reads) = (std::mem::take(&mut depth.bases), std::mem::take(&mut depth.reads));
    if options.settings.model == Model::Published && !bases.is_empty() {
        counts = match options.settings.measure {
            Measure::SummingUp => bases.iter().map(in_fragments).collect(),
            Measure::RepresentativePosition => reads.iter().map(|reads| reads as f32 / 2.0).collect(),
        };
    }
    counts.iter_mut().for_each(|count| *count = count.max(0.0));
    counts
}

impl Fit {
    /// Masks the sample, sets its baseline, sex and ploidy, and corrects for GC and mappability.
    /// A control or a panel's sample takes the `grid` of the sample that it serves.
    pub fn new(mut depth: Depth, options: &Options, grid: Option<Grid>) -> Result<Self> {
        let mut mask = mask::known(&depth, &options.exclude);
        let is_counts = depth.source.is_counts() && options.settings.model == Model::Counts;
        let observed = observed(&mut depth, options);
        let layout = &depth.layout;
        refuse_targeted(layout, &observed, depth.source.is_counts())?;
        let typical = typical_per_window(layout, &observed);
        ensure!(typical > 0.0, "every window has zero depth");
        let grid = grid.unwrap_or_else(|| Grid::new(layout, typical));
        let is_sliced = mask::cover_empty(&mut mask, &depth, &observed, &grid, typical);
        mask::cover_repeats(&mut mask, &std::mem::take(&mut depth.low_mapq_units), &grid, typical);
        let roles = roles(layout);
        let baseline = baseline::choose(layout, &roles, &depth.targets, &grid, &mask)?;

        let mut expected: Vec<_> =
            mask.par_iter().map(|&mask| if mask == Mask::Usable { typical as f32 } else { 0.0 }).collect();
        expected.iter_mut().zip(&depth.n_percent).for_each(|(count, &n)| *count *= 1.0 - f32::from(n) / 100.0);
        for last in layout.runs.iter().map(|run| run.rows.end - 1) {
            expected[last] *= layout.window(last).length_bp() as f32 / layout.window_bp as f32;
        }
        let covered =
            layout.runs.chunk_by(|a, b| a.span.contig == b.span.contig).map(|runs| roles[runs[0].span.contig]);
        let autosomes = |roles: &mut dyn Iterator<Item = Role>| roles.filter(|&role| role == Role::Autosome).count();
        let is_whole = !is_sliced && 2 * autosomes(&mut covered.into_iter()) > autosomes(&mut roles.iter().copied());
        let mut fit = Self {
            gc: curve::fragment_gc(layout, &depth.gc_percent),
            mappability: depth.mappability_percent,
            layout: depth.layout,
            tracks: Tracks { observed, expected, junctions: depth.junctions, ..Default::default() },
            karyotype: Karyotype::default(),
            noise: Noise::fit(&[], 1.0, is_counts),
            bin_weight: 1.0,
            plain_domains: Vec::new(),
            domains: Vec::new(),
            broad: Vec::new(),
            bins: Vec::new(),
            levels: Vec::new(),
            mask,
            grid,
            is_counts,
            typical,
            baseline,
        };
        let ordinary = |(bin, &chosen): (&Bin, &bool)| f32::from(chosen && (0.05..3.0).contains(&bin.ratio));
        let levels: Vec<_> = fit.grid.measure(&fit.tracks).iter().zip(&fit.baseline.bins).map(ordinary).collect();
        fit.cover_rare_gc(&levels);
        fit.correct(&levels);
        fit.centre();

        let (Self { layout, tracks, grid, .. }, has_autosomes) = (&fit, fit.baseline.is_autosomal);
        let unsexed = Unsexed { layout, roles: &roles, tracks, grid, typical, has_autosomes, is_whole };
        let targets = if options.targets.is_empty() { &depth.targets } else { &options.targets };
        (fit.karyotype, fit.plain_domains) = unsexed.domains(options, targets);
        fit.expect_ploidy(options.ploidy);
        fit.centre();
        for _ in 1..ROUNDS {
            fit.find_events(options);
            fit.correct(&fit.ordinary_levels());
        }
        fit.find_events(options);
        Ok(fit)
    }

    /// Masks the windows whose depth cannot be predicted, for they would be called as losses.
    fn cover_rare_gc(&mut self, levels: &[f32]) {
        if !self.gc.is_empty() {
            let guessed = curve::Strata::new(&self.tracks, &self.gc, &self.grid, levels).guessed();
            for (row, _) in self.gc.iter().enumerate().filter(|(_, gc)| guessed.get(usize::from(**gc)) == Some(&true)) {
                mask::cover(&mut self.mask, row..row + 1, Mask::RareGc);
                self.tracks.expected[row] = 0.0;
            }
        }
    }

    fn expect_ploidy(&mut self, usual: u8) {
        let (mut end, rows) = (0, self.layout.rows());
        for domain in self.plain_domains.iter().chain([&Domain { rows: rows..rows, ploidy: usual, level: 1.0 }]) {
            mask::cover(&mut self.mask, end..domain.rows.start, Mask::NotCalled);
            self.tracks.expected[end..domain.rows.start].fill(0.0);
            let share = f32::from(domain.ploidy) / f32::from(usual);
            self.tracks.expected[domain.rows.clone()].iter_mut().for_each(|count| *count *= share);
            end = domain.rows.end;
        }
    }
}
