//! How a cohort varies where it has no variant.
//!
//! The mean of n probes of sample i is `sum_k b_k L_ki + e_i`. The patterns L are what samples share: the first is a
//! probe effect, equal in all, and the others are waves that each sample shows to its own degree. The spread of each
//! b and the variance of each e are measured at n = 1, 2, 4 and so on, since real noise falls more slowly than 1/n.

use serde::{Deserialize, Serialize};

use super::lanes::{or_zero, presence, sum_pairs};

/// The noise of a mean of some number of probes.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    /// For each sample, the variance that is left when the patterns are removed.
    pub variances: Vec<f32>,
    /// For each pattern, the variance of its coefficient.
    pub pattern_variances: Vec<f32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Noise {
    /// Each sample's standard deviation at one probe, from first differences.
    pub sd: Vec<f32>,
    /// Each sample's weight in a fit of the patterns.
    pub weights: Vec<f32>,
    /// They are orthonormal under the weights.
    pub patterns: Vec<Vec<f32>>,
    /// Element j is for 2^j probes.
    pub scales: Vec<Scale>,
}

impl Noise {
    /// Between and beyond the measured scales, a variance is a part that falls as 1/n and a part that stays.
    fn interpolate(&self, probes: usize, variance: impl Fn(&Scale) -> f32) -> f32 {
        let (last, below) = (self.scales.len() - 1, probes.max(1).ilog2() as usize);
        let (lower, upper) = if below < last { (below, below + 1) } else { (0, last) };
        let point = |index: usize| ((1 << index) as f32, (1 << index) as f32 * variance(&self.scales[index]));
        let ((lower_n, lower_total), (upper_n, upper_total)) = (point(lower), point(upper));
        let slope = if upper > lower { (upper_total - lower_total) / (upper_n - lower_n) } else { 0.0 };
        (lower_total + slope * (probes as f32 - lower_n)) / probes as f32
    }

    /// The variance of a sample's mean over `probes`, after [`Noise::remove_patterns`].
    pub fn residual_variance(&self, sample: usize, probes: usize) -> f32 {
        self.interpolate(probes, |scale| scale.variances[sample])
    }

    /// The share of a sample's own noise that a fit of the patterns takes with it.
    pub fn leverage(&self, sample: usize) -> f32 {
        self.weights[sample] * self.patterns.iter().map(|pattern| pattern[sample] * pattern[sample]).sum::<f32>()
    }

    /// The standard error of a sample's mean over `probes`, apart from what it shares with others.
    pub fn standard_error(&self, sample: usize, probes: usize) -> f32 {
        (self.residual_variance(sample, probes) / (1.0 - self.leverage(sample))).sqrt()
    }

    pub fn pattern_variance(&self, pattern: usize, probes: usize) -> f32 {
        self.interpolate(probes, |scale| scale.pattern_variances[pattern])
    }

    /// Takes the least-squares fit of the patterns from each row of `values`, and shows `seen` each coefficient.
    ///
    /// A variant leaks into the other samples, which is harmless in finding its ends but not in genotyping it.
    pub fn remove_patterns(&self, values: &mut [f32], mut seen: impl FnMut(usize, f32)) {
        for (index, pattern) in self.patterns.iter().enumerate() {
            let weighted: Vec<_> =
                pattern.iter().zip(&self.weights).map(|(loading, weight)| loading * weight).collect();
            let shares: Vec<_> = pattern.iter().zip(&weighted).map(|(loading, weighted)| loading * weighted).collect();
            for row in values.chunks_exact_mut(pattern.len()) {
                let mut coefficient = sum_pairs(row, &weighted, |value, weighted| value * weighted);
                if coefficient.is_nan() {
                    coefficient = sum_pairs(row, &weighted, |value, weighted| or_zero(value) * weighted)
                        / sum_pairs(row, &shares, |value, share| presence(value) * share).max(f32::MIN_POSITIVE);
                }
                seen(index, coefficient);
                row.iter_mut().zip(pattern).for_each(|(value, loading)| *value -= coefficient * loading);
            }
        }
    }
}
