//! Fits one sample's expected depth, with its CNVs left out.

use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::bins::{Bin, Grid};
use super::kalman::{self, Point};
use super::mask::{self, Mask};
use super::noise::Noise;
use super::ploidy::Unsexed;
use super::{Broad, Domain, Measure, Model, Options, Tracks, broad, curve};
use crate::depth::{BASES_PER_FRAGMENT, Depth, refuse_targeted, typical_per_window};
use crate::genome::Span;
use crate::karyotype::{Karyotype, Role, roles};
use crate::layout::Layout;
use crate::stats::median;

/// Fewer usable bins than this cannot serve as a baseline.
const MIN_BASELINE_BINS: usize = 8;
/// Outside `--region`, fewer than this are taken for stray reads.
const MIN_OUTSIDE_BINS: usize = 200;
/// Rounds of fitting the noise and the events in turn. The first takes events for noise, and so finds only clear ones.
const ROUNDS: usize = 3;

/// A little more than the sampler expects, so that an event that it might call is not first absorbed as a wave.
const STEPS_PER_BP: f64 = 3e-6;

/// Across a longer stretch, the wave could not be told from its flanks.
const MAX_SHIELDED_BP: u32 = 10_000;

/// A sample whose expected depth is being refined.
pub(super) struct Fit {
    pub layout: Layout,
    pub tracks: Tracks,
    pub mask: Vec<Mask>,
    pub grid: Grid,
    pub karyotype: Karyotype,
    pub is_counts: bool,
    pub typical: f64,
    /// Fragment-scale GC; empty if it is not known.
    pub gc: Vec<u8>,
    mappability: Vec<u8>,
    /// The bins whose usual level is the expected copy number.
    pub in_baseline: Vec<bool>,
    pub baseline_is_region: bool,
    /// Before and after they are cut at broad events.
    pub plain_domains: Vec<Domain>,
    pub domains: Vec<Domain>,
    pub broad: Vec<Broad>,
    /// Ratios over the level of their domain.
    pub bins: Vec<Bin>,
    /// The root of each bin's copy number's level, as far as it is known: NaN where there are none, or very many.
    pub levels: Vec<f32>,
    pub noise: Noise,
    /// The harmonic mean weight of a bin.
    pub bin_weight: f64,
}

/// The counts of the model's measure, on the scale of fragments.
fn observed(depth: &mut Depth, options: &Options) -> Vec<f32> {
    let mut counts = std::mem::take(&mut depth.fragments);
    let (bases, reads) = (std::mem::take(&mut depth.bases), std::mem::take(&mut depth.reads));
    if options.settings.model == Model::Published && !bases.is_empty() {
        counts = match options.settings.measure {
            Measure::SummingUp => bases.iter().map(|&bases| bases as f32 / BASES_PER_FRAGMENT as f32).collect(),
            Measure::RepresentativePosition => reads.iter().map(|&reads| reads as f32 / 2.0).collect(),
        };
    }
    counts.iter_mut().for_each(|count| *count = count.max(0.0));
    counts
}

/// The bins of the baseline, and whether they are on autosomes, and whether they are the region itself.
fn baseline(
    layout: &Layout,
    roles: &[Role],
    targets: &[Span],
    grid: &Grid,
    mask: &[Mask],
) -> Result<(Vec<bool>, bool, bool)> {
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
    if let Some(chosen) = choose(least, &|bin| on_autosome[bin] && !targeted[bin]) {
        return Ok((chosen, true, false));
    }
    if let Some(chosen) = choose(MIN_BASELINE_BINS, &|bin| on_autosome[bin] && targeted[bin]) {
        return Ok((chosen, true, true));
    }
    let chosen = choose(MIN_BASELINE_BINS, &|bin| targets.is_empty() || targeted[bin]);
    ensure!(
        chosen.is_some(),
        "too little usable depth for a baseline: fewer than {MIN_BASELINE_BINS} stretches of {} bp are left \
         once gaps, empty stretches, exclusions and repeats are masked",
        grid.bin_bp
    );
    Ok((chosen.unwrap_or_default(), false, !targets.is_empty()))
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
        mask::cover_repeats(&mut mask, &std::mem::take(&mut depth.low_mapq), &grid, typical);
        let roles = roles(layout);
        let (in_baseline, has_autosomes, baseline_is_region) = baseline(layout, &roles, &depth.targets, &grid, &mask)?;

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
            in_baseline,
            baseline_is_region,
        };
        let ordinary = |(bin, &chosen): (&Bin, &bool)| f32::from(chosen && (0.05..3.0).contains(&bin.ratio));
        fit.correct(&fit.grid.measure(&fit.tracks).iter().zip(&fit.in_baseline).map(ordinary).collect::<Vec<_>>());
        fit.centre();

        let Self { layout, tracks, grid, .. } = &fit;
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

    /// Removes the dependence on GC and mappability that the bins show, each against its given level.
    fn correct(&mut self, levels: &[f32]) {
        curve::correct(&mut self.tracks, &self.gc, &self.grid, levels);
        curve::correct(&mut self.tracks, &self.mappability, &self.grid, levels);
        if self.gc.is_empty() && self.mappability.is_empty() {
            let bins = self.grid.measure(&self.tracks);
            let sums =
                bins.iter().zip(levels).filter(|(_, level)| **level > 0.0).fold((0.0, 0.0), |sums, (bin, level)| {
                    (sums.0 + f64::from(bin.ratio * bin.weight), sums.1 + f64::from(level * bin.weight))
                });
            self.rescale((sums.0 / sums.1) as f32);
        }
    }

    fn rescale(&mut self, factor: f32) {
        if factor.is_normal() {
            self.tracks.expected.par_iter_mut().with_min_len(4096).for_each(|count| *count *= factor);
        }
    }

    /// Sets the median of the baseline to 1, in blocks that are long but still many.
    pub fn centre(&mut self) {
        let bins = self.grid.measure(&self.tracks);
        let chosen = bins.iter().zip(&self.in_baseline).filter(|(bin, chosen)| **chosen && bin.weight > 0.0);
        let ratios: Vec<_> = chosen.map(|(bin, _)| bin.ratio).collect();
        let blocks = ratios.chunks((ratios.len() / 1000).clamp(1, 100));
        let mut means: Vec<_> = blocks.map(|block| block.iter().sum::<f32>() / block.len() as f32).collect();
        self.rescale(median(&mut means).unwrap_or(1.0));
    }

    /// For each bin of the baseline that is in no small event, the level of its domain; zero for the others.
    pub fn ordinary_levels(&self) -> Vec<f32> {
        let mut levels = vec![0.0; self.grid.count()];
        for domain in &self.domains {
            let bins = self.grid.bins_in(&domain.rows);
            bins.filter(|&bin| self.in_baseline[bin] && self.levels[bin] == 2.0)
                .for_each(|bin| levels[bin] = domain.level);
        }
        levels
    }

    /// A bin's root less its copy number's.
    pub fn residual(&self, bin: usize) -> Point {
        let value = self.bins[bin].root(self.noise.dispersion as f32) - self.levels[bin];
        if value.is_finite() {
            Point { value, weight: self.bins[bin].weight }
        } else {
            Point { value: 0.0, weight: 0.0 }
        }
    }

    /// One value for each bin, worked out a domain at a time.
    fn by_domain(&self, outside: f32, values: impl Fn(&Domain, Range<usize>) -> Vec<f32> + Sync) -> Vec<f32> {
        let parts: Vec<_> =
            self.domains.par_iter().map(|domain| values(domain, self.grid.bins_in(&domain.rows))).collect();
        let mut all = vec![outside; self.grid.count()];
        self.domains
            .iter()
            .zip(parts)
            .for_each(|(domain, part)| all[self.grid.bins_in(&domain.rows)].copy_from_slice(&part));
        all
    }

    /// One round: finds the broad events, fits the noise around the events known so far, and finds them again.
    pub fn find_events(&mut self, options: &Options) {
        self.bins = self.grid.measure(&self.tracks);
        if options.settings.model == Model::Counts {
            self.broad = broad::find(&self.layout, &self.plain_domains, &self.grid, &self.bins, self.broad_contrast());
        }
        self.domains = broad::split(&self.plain_domains, &self.broad);
        for domain in &self.domains {
            for bin in &mut self.bins[self.grid.bins_in(&domain.rows)] {
                *bin = Bin { ratio: bin.ratio / domain.level, weight: bin.weight * domain.level };
            }
        }
        self.levels.resize(self.bins.len(), 2.0);
        self.fit_noise();
        let step_cost = -libm::log(STEPS_PER_BP * self.grid.rarity() * f64::from(self.grid.bin_bp));
        self.levels = self.by_domain(f32::NAN, |domain, bins| {
            let point =
                |bin: &Bin| Point { value: bin.root(self.noise.dispersion as f32).min(100.0), weight: bin.weight };
            let resting = domain.resting_copies();
            let states = kalman::decode(self.bins[bins].iter().map(point), &self.noise, resting, step_cost);
            let is_closed = |state: usize| (1..kalman::top_state(resting)).contains(&state);
            states
                .into_iter()
                .map(usize::from)
                .map(|s| if is_closed(s) { kalman::level(s, resting) as f32 } else { f32::NAN })
                .collect()
        });
    }

    /// How many times the waves' step from one megabase to the next a broad event must be, to need no other proof.
    fn broad_contrast(&self) -> f64 {
        match (self.tracks.is_paired(), self.gc.is_empty()) {
            // A control is sequenced because large events are expected.
            (true, _) => 3.0,
            (false, false) => 8.0,
            // GC-rich telomeres and bands reach this far.
            (false, true) => 18.0,
        }
    }

    fn fit_noise(&mut self) {
        // A bin that is mostly masked is far noisier than the rest.
        let mut weights: Vec<_> = self
            .bins
            .iter()
            .map(|bin| bin.weight)
            .filter(|&weight| weight > 0.0)
            .step_by(1 + self.bins.len() / 100_000)
            .collect();
        let least = median(&mut weights).unwrap_or(0.0) / 3.0;
        let points = (0..self.bins.len()).map(|bin| self.residual(bin)).filter(|point| point.weight > least);
        let mut inverse_weights = 0.0;
        let residuals: Vec<_> =
            points.inspect(|point| inverse_weights += 1.0 / f64::from(point.weight)).map(|point| point.value).collect();
        self.bin_weight = if residuals.is_empty() { 1.0 } else { residuals.len() as f64 / inverse_weights };
        self.noise = Noise::fit(&residuals, self.bin_weight, self.is_counts);
    }

    /// How often the copy number of the first pass changes. A megabase without a change is added, to steady it.
    pub fn steps_per_bp(&self) -> f64 {
        let usable =
            self.bins.iter().zip(&self.levels).filter(|(bin, _)| bin.weight > 0.0).map(|(_, level)| level.to_bits());
        let (bins, steps, _) = usable.fold((0.0, 0.0, 2f32.to_bits()), |(bins, steps, last), level| {
            (bins + 1.0, steps + f64::from(level != last), level)
        });
        steps / (bins * f64::from(self.grid.bin_bp) + 1e6)
    }

    /// The dispersion that is right for the smallest events that depth can show.
    pub fn dispersion(&self) -> f64 {
        const MARGINAL_EVENT_BINS: usize = 4;
        kalman::effective_dispersion(&self.noise, self.bin_weight as f32, MARGINAL_EVENT_BINS)
    }

    /// Multiplies the expected depth by a deviation of each bin's root.
    pub fn absorb(&mut self, deviations: &[f32]) {
        self.grid.scale(&mut self.tracks.expected, |bin| (1.0 + deviations[bin] / 2.0).clamp(0.4, 2.0).powi(2));
    }

    /// The wave in the root of each bin.
    pub fn waves(&self) -> Vec<f32> {
        // Depth is yet to judge what a likely junction bounds, so that must not be absorbed first.
        let mut is_open = vec![true; self.grid.count()];
        for junction in
            self.tracks.junctions.iter().filter(|j| j.ln_odds() > 0.0 && j.span.length_bp() <= MAX_SHIELDED_BP)
        {
            let rows = self.layout.overlapping(&junction.span);
            is_open[self.grid.bins_in(&((rows.start + 1).saturating_sub(self.grid.size)..rows.end))].fill(false);
        }
        self.by_domain(0.0, |_, bins| {
            // A bin beside a step may hold part of it.
            let is_inside = |bin: usize| {
                [bin.max(bins.start + 1) - 1, (bin + 1).min(bins.end - 1)]
                    .iter()
                    .all(|&next| self.levels[next] == self.levels[bin])
            };
            let point = |bin| Point {
                weight: self.residual(bin).weight * f32::from(is_open[bin] && is_inside(bin)),
                ..self.residual(bin)
            };
            kalman::smooth(bins.clone().map(point), &self.noise)
        })
    }

    /// Makes this sample the case of a pair. Its events must then be found again.
    pub fn pair_with(&mut self, control: Fit) {
        for row in (0..self.mask.len()).filter(|&row| control.tracks.expected[row] == 0.0) {
            mask::cover(&mut self.mask, row..row + 1, Mask::Control);
            self.tracks.expected[row] = 0.0;
        }
        (self.tracks.control_observed, self.tracks.control_expected) =
            (control.tracks.observed, control.tracks.expected);
        self.tracks.junctions.retain(|junction| !junction.is_among(&control.tracks.junctions));
        self.is_counts &= control.is_counts;
        self.centre();
    }

    /// Finds the events afresh, after the expected depth has changed.
    pub fn refit(&mut self, options: &Options) {
        self.levels.clear();
        (0..ROUNDS).for_each(|_| self.find_events(options));
    }
}
