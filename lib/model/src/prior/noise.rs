//! A sample's noise at every scale.
//!
//! The root of a bin's depth (see [`super::bins::Bin::root`]) is its copy number's level, plus white noise of variance
//! `dispersion / weight`, plus a wave: a sum of first-order autoregressive processes with fixed correlation lengths.
//! Their variances are fitted to the Allan variance, half the mean square of the differences between adjacent block
//! means. A step spoils only one difference, so events hardly enter it.

use libm::{exp, pow};

use crate::stats::{SD_PER_MAD, median};

/// The correlation lengths of the wave's components, in bins.
const LENGTHS: [f64; WAVES] = [3.0, 15.0, 75.0, 375.0];
pub(super) const WAVES: usize = 4;
const MAX_BLOCK_BINS: usize = 1024;
const MIN_BLOCKS: usize = 12;
/// With short reads, no wave varies this many times as much as one bin does from the next.
const SMOOTH_RATIO: f64 = 4.0;

/// The correlation between neighbouring bins of each component.
pub(super) fn correlations() -> [f64; WAVES] {
    LENGTHS.map(|length| exp(-1.0 / length))
}

/// The mean square of `values`, less the few that are far out.
fn robust_mean_square(values: &mut [f32]) -> f64 {
    /// The variance of a normal distribution that is cut at three standard deviations.
    const KEPT_VARIANCE: f64 = 0.9733;
    values.iter_mut().for_each(|value| *value *= *value);
    let mean = crate::stats::total(values) / values.len() as f64;
    let start = median(values).map(|middle| f64::from(middle) * SD_PER_MAD * SD_PER_MAD).filter(|&start| start > 0.0);
    (0..3).fold(start.unwrap_or(mean), |variance, _| {
        let kept = values.iter().map(|&square| f64::from(square)).filter(|&square| square <= 9.0 * variance);
        let (sum, count) = kept.fold((0.0, 0.0), |(sum, count), square| (sum + square, count + 1.0));
        sum / f64::max(count, 1.0) / KEPT_VARIANCE
    })
}

/// The Allan variance of blocks of 1, 2, 4 ... values, as far as there are enough blocks or up to `max_block`.
pub(super) fn allan_variances(series: &[f32], max_block: usize) -> Vec<f64> {
    let (mut means, mut variances) = (series.to_vec(), Vec::new());
    while means.len() >= MIN_BLOCKS && 1 << variances.len() <= max_block {
        let pairs = means.windows(2).step_by(1 + means.len() / 200_000);
        variances.push(robust_mean_square(&mut pairs.map(|pair| pair[1] - pair[0]).collect::<Vec<_>>()) / 2.0);
        means = means.chunks_exact(2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
    }
    variances
}

/// The Allan variance, for blocks of `n`, of an autoregressive process with unit variance and correlation `rho`.
fn autoregressive_allan(rho: f64, n: f64) -> f64 {
    let faded = 1.0 - pow(rho, n);
    (n * (1.0 - rho * rho) - 2.0 * rho * faded - rho * faded * faded) / (n * (1.0 - rho)).powi(2)
}

#[derive(Clone, Debug)]
pub(super) struct Noise {
    pub dispersion: f64,
    /// The variance of each component of the wave.
    pub waves: [f64; WAVES],
    /// The measured Allan variances.
    pub measured: Vec<f64>,
}

impl Noise {
    /// Fits the residuals of consecutive bins, whose harmonic mean weight is `weight`.
    pub fn fit(residuals: &[f32], weight: f64, is_counts: bool) -> Self {
        let measured = allan_variances(residuals, MAX_BLOCK_BINS);
        let Some(&first) = measured.first().filter(|&&first| first > 0.0) else {
            return Self { dispersion: 1.0, waves: [0.0; WAVES], measured };
        };
        let rho = correlations();
        let model = |term: usize, scale: usize| {
            let n = f64::from(1 << scale);
            if term == WAVES { 1.0 / n } else { autoregressive_allan(rho[term], n) }
        };
        // Each scale counts by its relative precision, up to a limit set by how roughly the model can fit.
        let precision =
            |scale: usize| ((residuals.len() >> scale).min(2000) as f64) / measured[scale].max(first * 1e-6).powi(2);
        let terms = || (0..WAVES).filter(|&term| LENGTHS[term] <= f64::from(1 << measured.len())).chain([WAVES]);
        let table: Vec<[f64; WAVES + 1]> =
            (0..measured.len()).map(|scale| std::array::from_fn(|term| model(term, scale))).collect();
        let mut variances = [0.0; WAVES + 1];
        variances[WAVES] = first;
        // Non-negative least squares, by coordinate descent.
        for term in (0..200).flat_map(|_| terms()) {
            let (slope, curvature) = table.iter().enumerate().fold((0.0, 0.0), |sums, (scale, row)| {
                let error = measured[scale] - row.iter().zip(variances).map(|(a, b)| a * b).sum::<f64>();
                (sums.0 + precision(scale) * error * row[term], sums.1 + precision(scale) * row[term] * row[term])
            });
            variances[term] = (variances[term] + slope / curvature).max(0.0);
        }
        let dispersion = (variances[WAVES].max(first / 3.0) * weight).max(if is_counts { 1.0 } else { 1e-3 });
        Self { dispersion, waves: std::array::from_fn(|term| variances[term]), measured }
    }

    /// The quick component that makes up most of the noise, if reads span many bins and so leave little that is white.
    pub fn read_component(&self) -> Option<usize> {
        let quick = usize::from(self.waves[1] > self.waves[0]);
        self.measured.first().is_some_and(|of_a_bin| self.waves[quick] > SMOOTH_RATIO * of_a_bin).then_some(quick)
    }

    /// The standard deviation of the wave, as a share of the depth.
    pub fn wave_sd(&self) -> f64 {
        self.waves.iter().sum::<f64>().sqrt()
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_distr::{Distribution, StandardNormal};

    use super::*;

    #[test]
    fn the_fit_recovers_white_noise_and_a_wave() {
        let mut rng = crate::sampler::Generator::seed_from_u64(1);
        let mut normal = || -> f64 { StandardNormal.sample(&mut rng) };
        let (rho, mut wave) = (exp(-1.0 / 40.0), 0.0);
        let mut next = |_| {
            wave = rho * wave + 0.08 * (1.0 - rho * rho).sqrt() * normal();
            (wave + 0.2 * normal()) as f32
        };
        let noise = Noise::fit(&(0..100_000).map(&mut next).collect::<Vec<_>>(), 50.0, true);
        assert!((noise.dispersion - 2.0).abs() < 0.1, "{noise:?}");
        assert!((noise.wave_sd() - 0.08).abs() < 0.01, "{noise:?}");
    }
}
