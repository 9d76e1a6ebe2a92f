//! Small robust estimators and helpers for probabilities.

use libm::{erfc, exp, log};

/// The standard deviation of a normal distribution, in units of its median absolute deviation.
pub const SD_PER_MAD: f64 = 1.4826;

/// The value below which `share` of `values` lie, or `None` if there are none. Reorders them.
pub fn quantile(values: &mut [f32], share: f64) -> Option<f32> {
    let rank = ((values.len() as f64 * share) as usize).min(values.len().checked_sub(1)?);
    Some(*values.select_nth_unstable_by(rank, f32::total_cmp).1)
}

/// The median, or `None` if there are no values. Reorders them.
pub fn median(values: &mut [f32]) -> Option<f32> {
    let upper = quantile(values, 0.5)?;
    let below = values[..values.len().div_ceil(2)].iter().copied().max_by(f32::total_cmp)?;
    Some((upper + below) / 2.0)
}

/// The median of `(value, weight)` pairs, or `None` if they have no weight.
pub fn weighted_median(mut pairs: Vec<(f32, f32)>) -> Option<f32> {
    pairs.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let mut rest = pairs.iter().map(|pair| f64::from(pair.1)).sum::<f64>() / 2.0;
    let middle = pairs.iter().find(|pair| {
        rest -= f64::from(pair.1);
        rest < 0.0
    });
    middle.map(|pair| pair.0)
}

/// Running totals: element `i` is the sum of the first `i` values.
pub fn prefix_sums(values: impl IntoIterator<Item = f64>) -> Vec<f64> {
    let mut total = 0.0;
    let running = values.into_iter().map(|value| {
        total += value;
        total
    });
    std::iter::once(0.0).chain(running).collect()
}

/// The sum of a slice, in double precision.
pub fn total(values: &[f32]) -> f64 {
    values.iter().copied().map(f64::from).sum()
}

/// The logarithm of the sum of the exponentials.
pub fn ln_sum_exp(ln_values: &[f64]) -> f64 {
    let largest = ln_values.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    // Smaller terms are lost in rounding.
    largest + log(ln_values.iter().map(|value| value - largest).filter(|&value| value > -50.0).map(exp).sum())
}

/// The probability that a standard normal variable is below `z`.
pub fn normal_below(z: f64) -> f64 {
    erfc(-z / std::f64::consts::SQRT_2) / 2.0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn medians() {
        assert_eq!(median(&mut [9.0, 1.0, 4.0]), Some(4.0));
        assert_eq!(median(&mut [9.0, 1.0, 4.0, 2.0]), Some(3.0));
        assert_eq!(median(&mut []), None);
        assert_eq!(weighted_median(vec![(1.0, 1.0), (7.0, 5.0), (2.0, 1.0)]), Some(7.0));
        assert_eq!(weighted_median(vec![(1.0, 0.0)]), None);
    }
}
