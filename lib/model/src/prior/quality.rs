//! The measures of a sample's quality that the log and the report show.

use serde::{Deserialize, Serialize};

use super::Mask;
use super::curve::Strata;
use super::fit::Fit;
use crate::depth::Source;

/// Depth at one GC percentage, relative to the sample's mean.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct GcPoint {
    pub gc_percent: u8,
    /// The share of all reads.
    pub share: f32,
    pub before: f32,
    pub after: f32,
}

/// The standard deviation of the depth ratio over one length, before waves are corrected.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct NoisePoint {
    pub length_bp: u64,
    pub measured: f32,
    /// What counting alone would give.
    pub poisson: f32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Quality {
    pub source: Source,
    /// The usual count in a window.
    pub count_per_window: f32,
    /// The usual depth in bases, if it is known.
    pub coverage: Option<f32>,
    /// The standard deviation of the waves, as a share of the depth.
    pub wave_sd: f32,
    pub noise: Vec<NoisePoint>,
    /// Empty if GC is not known.
    pub gc_curve: Vec<GcPoint>,
    /// The number of windows with each mask.
    pub masked: Vec<(Mask, usize)>,
    /// Whether `--region` had nothing to be compared with but itself.
    pub baseline_is_region: bool,
    /// The samples of the panel.
    pub panel: usize,
    /// The contigs with reads that are not called.
    pub skipped_contigs: Vec<String>,
}

fn gc_curve(fit: &Fit) -> Vec<GcPoint> {
    if fit.gc.is_empty() {
        return Vec::new();
    }
    let levels = fit.ordinary_levels();
    let Strata(sums) = Strata::new(&fit.tracks, &fit.gc, &fit.grid, &levels);
    let mut windows = [0.0; 256];
    for (bin, &level) in levels.iter().enumerate() {
        fit.grid
            .rows(bin)
            .filter(|&row| fit.tracks.is_usable(row))
            .for_each(|row| windows[usize::from(fit.gc[row])] += f64::from(level));
    }
    let reads: f64 = sums.iter().map(|sum| sum.0).sum();
    let mean = reads / windows.iter().sum::<f64>();
    let point = |(percent, &(observed, expected)): (usize, &(f64, f64))| {
        (expected >= 100.0 && reads > 0.0).then(|| GcPoint {
            gc_percent: percent as u8,
            share: (observed / reads) as f32,
            before: (observed / windows[percent] / mean) as f32,
            after: (observed / expected) as f32,
        })
    };
    sums.iter().enumerate().filter_map(point).collect()
}

impl Quality {
    /// Fills in what the fit shows.
    pub(super) fn measured(self, fit: &Fit) -> Self {
        let noise = fit.noise.measured.iter().enumerate().map(|(scale, variance)| NoisePoint {
            length_bp: u64::from(fit.grid.bin_bp) << scale,
            measured: variance.sqrt() as f32,
            poisson: (fit.bin_weight * f64::from(1 << scale)).sqrt().recip() as f32,
        });
        let mut masked = Mask::ALL.map(|mask| (mask, 0));
        fit.mask.iter().for_each(|&mask| masked[mask as usize].1 += 1);
        let layout = &fit.layout;
        let mut skipped = vec![false; layout.contigs.len()];
        layout.runs.iter().for_each(|run| skipped[run.span.contig] = true);
        fit.domains.iter().for_each(|domain| skipped[layout.window(domain.rows.start).contig] = false);
        Self {
            count_per_window: fit.typical as f32,
            wave_sd: fit.noise.wave_sd() as f32,
            noise: noise.collect(),
            gc_curve: gc_curve(fit),
            masked: masked.into(),
            baseline_is_region: fit.baseline.is_region,
            skipped_contigs: layout
                .contigs
                .iter()
                .zip(skipped)
                .filter(|(_, is)| *is)
                .map(|(c, _)| c.name.clone())
                .collect(),
            ..self
        }
    }
}
