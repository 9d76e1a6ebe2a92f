//! Measures each sample's centre and noise, on stretches that are spread evenly over the autosomes.

use std::ops::Range;

use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::cohort::{Cohort, Run};
use super::lanes::accumulate;
use super::noise::Scale;
use super::probes::{Probes, Source};
use super::{patterns, smooth};
use crate::genome::listed;
use crate::stats::{SD_PER_MAD, median};

const STRETCH_ROWS: usize = 512;
const STRETCHES: usize = 96;
/// A large cohort is surveyed on fewer stretches, to hold no more values than this.
const MOST_VALUES: usize = 1 << 26;
/// The windows behind each estimate, which put a standard deviation within about 2%.
const WINDOWS: usize = 3072;
const FEWEST_WINDOWS: usize = 128;
const LONGEST_WINDOW: usize = 128;
/// Long enough to average out the noise of single probes, and short enough to follow a wave.
const WAVE_WINDOW: usize = 16;
const POSITIVE_CENTRE: f32 = 0.1;
/// Even a matrix without noise is given this much, in log2.
const LEAST_SD: f32 = 0.01;

/// Reads evenly spaced stretches of some runs, or all of them if they are short.
pub(super) fn stretches(cohort: &Cohort, source: &dyn Source, is_wanted: impl Fn(&Run) -> bool) -> Result<Vec<Probes>> {
    let samples = cohort.samples.len();
    let mut joined: Vec<_> = cohort.runs.iter().filter(|run| is_wanted(run)).map(|run| run.rows.clone()).collect();
    joined.dedup_by(|next, kept| (next.start == kept.end).then(|| kept.end = next.end).is_some());
    let cut =
        |rows: Range<usize>| rows.clone().step_by(STRETCH_ROWS).map(move |row| row..rows.end.min(row + STRETCH_ROWS));
    let all: Vec<_> = joined.into_iter().flat_map(cut).collect();
    let count = all.len().min(STRETCHES).min(MOST_VALUES / (STRETCH_ROWS * samples));
    (0..count).into_par_iter().map(|index| source.read(all[index * all.len() / count].clone())).collect()
}

/// The samples' means over the first few windows of `probes` rows in each stretch.
struct Windows {
    samples: usize,
    means: Vec<f32>,
    counts: Vec<f32>,
    /// Whether each window follows the one before it.
    follows: Vec<bool>,
}

impl Windows {
    fn new(stretches: &[Probes], probes: usize) -> Self {
        let samples = stretches[0].samples;
        let mut windows = Self { samples, means: Vec::new(), counts: Vec::new(), follows: Vec::new() };
        for stretch in stretches {
            let taken = stretch.values.chunks_exact(probes * samples).take(WINDOWS.div_ceil(stretches.len()));
            for (index, window) in taken.enumerate() {
                let (mut sums, mut counts) = (vec![0.0; samples], vec![0.0; samples]);
                for row in window.chunks_exact(samples) {
                    accumulate(&mut sums, &mut counts, row);
                }
                windows.means.extend(sums.iter().zip(&counts).map(|(sum, count)| sum / count));
                windows.counts.extend(counts);
                windows.follows.push(index > 0);
            }
        }
        windows
    }

    /// One sample's means and counts, where it has any value.
    fn of(&self, sample: usize) -> impl Iterator<Item = (f32, f32, bool)> {
        let cells = (sample..).step_by(self.samples).zip(&self.follows);
        cells.map(|(cell, &follows)| (self.means[cell], self.counts[cell], follows)).filter(|window| window.1 > 0.0)
    }

    /// The standard deviation at one probe that would explain the steps between a sample's neighbouring windows.
    /// Unlike the spread of the means themselves, it is blind to large variants.
    fn step_sd(&self, sample: usize) -> f32 {
        let windows: Vec<_> = self.of(sample).collect();
        let pairs = windows.windows(2).filter(|pair| pair[1].2);
        let step =
            |pair: &[(f32, f32, bool)]| (pair[1].0 - pair[0].0).abs() / (1.0 / pair[0].1 + 1.0 / pair[1].1).sqrt();
        median(&mut pairs.map(step).collect::<Vec<_>>()).unwrap_or_default() * SD_PER_MAD as f32
    }
}

/// Each sample's median level in some stretches, or NaN where it has no value.
pub(super) fn centres(stretches: &[Probes], samples: usize) -> Vec<f32> {
    if stretches.is_empty() {
        return vec![f32::NAN; samples];
    }
    let rows: usize = stretches.iter().map(|stretch| stretch.places.len()).sum();
    // The less noisy the means, the less a variant on one side pulls their median.
    let windows = Windows::new(stretches, (rows / FEWEST_WINDOWS).clamp(1, WAVE_WINDOW));
    let centre = |sample| median(&mut windows.of(sample).map(|window| window.0).collect::<Vec<_>>());
    (0..samples).into_par_iter().map(|sample| centre(sample).unwrap_or(f32::NAN)).collect()
}

/// Sets the cohort's noise, and the centres of the baselines that it has so far.
/// Returns the samples that are never negative, and so may not be log2 ratios at all.
pub fn measure(cohort: &mut Cohort, source: &dyn Source) -> Result<Vec<usize>> {
    let samples = cohort.samples.len();
    let has_autosomes = cohort.runs.iter().any(|run| run.baseline == 0);
    let is_surveyed = |run: &Run| run.baseline == 0 || !has_autosomes;
    let mut stretches = stretches(cohort, source, is_surveyed)?;
    let centres = centres(&stretches, samples);
    let empty: Vec<_> = cohort.samples.iter().zip(&centres).filter(|(_, centre)| centre.is_nan()).collect();
    ensure!(empty.is_empty(), "there are next to no values for {}", listed(empty.iter().map(|(name, _)| name)));
    let is_positive = |sample: usize| {
        let mut values = stretches.iter().flat_map(|stretch| stretch.values.iter().skip(sample).step_by(samples));
        centres[sample] > POSITIVE_CENTRE && !values.any(|&value| value < 0.0)
    };
    let positive = (0..samples).filter(|&sample| is_positive(sample)).collect();
    cohort.baselines.iter_mut().for_each(|baseline| baseline.centres = centres.clone());

    let singles = Windows::new(&stretches, 1);
    cohort.noise.sd = (0..samples).into_par_iter().map(|sample| singles.step_sd(sample).max(LEAST_SD)).collect();
    stretches.par_iter_mut().for_each(|stretch| smooth::clean(cohort, stretch));

    // A step between long windows of a short contig would mostly measure its variants.
    let lengths = cohort.runs.iter().filter(|run| is_surveyed(run)).map(|run| run.rows.len());
    let rows: usize = lengths.clone().sum();
    let typical_run = lengths.map(|length| length * length).sum::<usize>() / rows;
    let longest = LONGEST_WINDOW.min(rows / FEWEST_WINDOWS).min(typical_run / 8).max(1);
    let noise = &mut cohort.noise;
    patterns::start(noise);
    patterns::add_waves(noise, Windows::new(&stretches, longest.min(WAVE_WINDOW)).means);
    let scale = |power: u32| {
        let probes = 1 << power;
        let mut windows = Windows::new(&stretches, probes);
        let mut squares = vec![Vec::new(); noise.patterns.len()];
        noise.remove_patterns(&mut windows.means, |pattern, coefficient| squares[pattern].push(coefficient.abs()));
        let variance = |sd: f32| sd * sd;
        let spread = |mut sizes: Vec<f32>| variance(median(&mut sizes).unwrap_or_default() * SD_PER_MAD as f32);
        Scale {
            variances: (0..samples).map(|i| variance(windows.step_sd(i).max(LEAST_SD)) / probes as f32).collect(),
            pattern_variances: squares.into_iter().map(spread).collect(),
        }
    };
    let mut scales: Vec<_> = (0..=longest.ilog2()).into_par_iter().map(scale).collect();
    // Noise falls no faster than 1/n; an estimate that does is chance.
    for index in 1..scales.len() {
        let (shorter, scale) = (scales[index - 1].clone(), &mut scales[index]);
        let variances = scale.variances.iter_mut().chain(&mut scale.pattern_variances);
        for (variance, shorter) in variances.zip(shorter.variances.iter().chain(&shorter.pattern_variances)) {
            *variance = variance.max(shorter / 2.0);
        }
    }
    noise.scales = scales;
    Ok(positive)
}
