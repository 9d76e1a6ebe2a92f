//! Puts a sample, its control and its panel together into a prior.

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::fit::Fit;
use super::panel::{self, Member};
use super::{Model, Plan, Prior, Quality, Section, Settings};
use crate::depth::{Depth, typical_per_window};
use crate::genome::Span;
use crate::karyotype::Sex;
use crate::likelihood::published::Hyperparameters;

/// What makes waves also makes sharp dips and spikes, more than a variance shows. A sample whose waves reach
/// [`WAVY_SD`] has its dispersion raised by this share.
const HEAVY_TAILS: f64 = 0.35;
const WAVY_SD: f64 = 0.04;
/// How far an event's depth strays from its copy number even in clean data.
const CLEAN_LEVEL_SPREAD: f64 = 0.04;

#[derive(Clone, Debug)]
pub struct Options {
    pub settings: Settings,
    /// The regions to call, if fewer than the depth has.
    pub targets: Vec<Span>,
    pub exclude: Vec<Span>,
    /// `Unknown` has it inferred.
    pub sex: Sex,
    /// The copy number of most of the genome.
    pub ploidy: u8,
    /// The places where another copy number is expected.
    pub expected_copies: Vec<(Span, u8)>,
    /// Whether to call alternate, decoy, unplaced and mitochondrial contigs too.
    pub all_contigs: bool,
    /// Whether to correct for waves. A cohort may do that better with all its samples in view.
    pub waves: bool,
}

impl Default for Options {
    fn default() -> Self {
        let (settings, targets, exclude, sex, expected_copies) = Default::default();
        Self { settings, targets, exclude, sex, ploidy: 2, expected_copies, all_contigs: false, waves: true }
    }
}

/// A prior in the making. Other samples are added one at a time, so that only one is in memory.
pub struct Builder {
    options: Options,
    fit: Fit,
    sample: String,
    control: Option<(String, Fit)>,
    panel: Vec<Member>,
    gc_percent: Vec<u8>,
    gaps_known: bool,
    /// The regions that the depth was read for.
    read_targets: Vec<Span>,
    quality: Quality,
}

impl Builder {
    pub fn new(mut depth: Depth, mut options: Options) -> Result<Self> {
        options.settings.junctions &= options.settings.model == Model::Counts;
        if !options.settings.junctions {
            depth.junctions.clear();
        }
        let per_base = || typical_per_window(&depth.layout, &depth.fragments) as f32 / depth.layout.window_bp as f32;
        let coverage = depth.bases_per_fragment.map(|bases| bases * per_base());
        Ok(Self {
            sample: depth.sample.clone(),
            gc_percent: depth.gc_percent.clone(),
            gaps_known: !depth.n_percent.is_empty() || !options.exclude.is_empty(),
            read_targets: depth.targets.clone(),
            quality: Quality { source: depth.source, coverage, ..Default::default() },
            fit: Fit::new(depth, &options, None)?,
            control: None,
            panel: Vec::new(),
            options,
        })
    }

    fn fit_other(&self, depth: Depth) -> Result<Fit> {
        let mut depth = depth.aligned_to(&self.fit.layout)?;
        depth.targets = self.read_targets.clone();
        if depth.gc_percent.is_empty() {
            depth.gc_percent = self.gc_percent.clone();
        }
        // The other sample's sex is its own, and is inferred unless nothing shows it.
        let sex = if self.fit.karyotype.x_copies.is_none() { self.options.sex } else { Sex::Unknown };
        Fit::new(depth, &Options { sex, ..self.options.clone() }, Some(self.fit.grid.clone()))
    }

    pub fn set_control(&mut self, depth: Depth) -> Result<()> {
        self.control = Some((depth.sample.clone(), self.fit_other(depth)?));
        Ok(())
    }

    pub fn add_to_panel(&mut self, depth: Depth) -> Result<()> {
        self.panel.push(Member::new(&self.fit_other(depth)?));
        Ok(())
    }

    pub fn finish(self) -> Result<Prior> {
        let Self { options, mut fit, sample, control, panel, gc_percent, gaps_known, read_targets, mut quality } = self;
        quality.panel = panel.len();
        let mut tails = 1.0 + HEAVY_TAILS * (fit.noise.wave_sd() / WAVY_SD).min(1.0).powi(2);
        if !panel.is_empty() {
            let before = fit.dispersion();
            fit.absorb(&panel::predict(&fit, panel));
            fit.refit(&options);
            // A regression removes the bulk of a pattern better than its extremes, so only half the gain is trusted.
            tails *= (before / fit.dispersion()).max(1.0).sqrt();
        }
        let control = control.map(|(name, control)| {
            fit.pair_with(control);
            fit.refit(&options);
            name
        });
        let quality = quality.measured(&fit);
        let settings = options.settings;
        let is_published = settings.model == Model::Published;
        if options.waves && !is_published {
            fit.absorb(&fit.waves());
        }
        // Twelve significant bits are far finer than the noise, and halve the size of the file.
        let counts = fit.tracks.expected.par_iter_mut().chain(&mut fit.tracks.control_expected).with_min_len(4096);
        counts.for_each(|count| *count = f32::from_bits((count.to_bits() + 0x800) & !0xfff));
        let plan = Plan {
            lambda: settings.lambda_for(fit.layout.window_bp, fit.steps_per_bp(), fit.grid.rarity()),
            published: is_published.then(|| Hyperparameters::estimate(&fit.tracks, settings.states)),
            dispersion: tails * fit.dispersion(),
            level_spread: libm::hypot(CLEAN_LEVEL_SPREAD, fit.noise.wave_sd() / 3.0).min(0.1),
            targets: if options.targets.is_empty() { read_targets } else { options.targets },
            gaps_known: gaps_known || control.is_some(),
            layout: fit.layout,
            domains: fit.domains,
            broad: fit.broad,
            karyotype: fit.karyotype,
            sample,
            control,
            settings,
            quality,
        };
        let is_usable = |section: &Section| section.core.clone().any(|row| fit.tracks.is_usable(row));
        ensure!(
            plan.sections().iter().any(is_usable),
            "nothing can be called: every window{} is masked or has no copy expected",
            if plan.targets.is_empty() { "" } else { " of the region" }
        );
        Ok(Prior { plan, tracks: fit.tracks, mask: fit.mask, gc_percent })
    }
}
