//! Sums over samples in a fixed order that the compiler can vectorise, so that every machine rounds alike.

const LANES: usize = 8;

pub fn sum(terms: &[f32]) -> f32 {
    let (groups, rest) = terms.as_chunks::<LANES>();
    let mut lanes = [0.0; LANES];
    for group in groups {
        lanes = std::array::from_fn(|lane| lanes[lane] + group[lane]);
    }
    let half: [f32; LANES / 2] = std::array::from_fn(|lane| lanes[lane] + lanes[lane + LANES / 2]);
    (half[0] + half[2]) + (half[1] + half[3]) + rest.iter().sum::<f32>()
}

/// The sum of `term` over the pairs of two slices.
#[inline]
pub fn sum_pairs(a: &[f32], b: &[f32], term: impl Fn(f32, f32) -> f32) -> f32 {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<LANES>(), b.as_chunks::<LANES>());
    let mut lanes = [0.0; LANES];
    for (a, b) in a_groups.iter().zip(b_groups) {
        lanes = std::array::from_fn(|lane| lanes[lane] + term(a[lane], b[lane]));
    }
    sum(&lanes) + a_rest.iter().zip(b_rest).map(|(&a, &b)| term(a, b)).sum::<f32>()
}

/// A value that counts for nothing when it is missing.
#[inline]
pub fn or_zero(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value }
}

/// 1 for a value, and 0 for a missing one.
#[inline]
pub fn presence(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { 1.0 }
}

/// Adds one row to each sample's sum and count of values.
#[inline]
pub fn accumulate(sums: &mut [f32], counts: &mut [f32], row: &[f32]) {
    for ((sum, count), &value) in sums.iter_mut().zip(counts).zip(row) {
        *sum += or_zero(value);
        *count += presence(value);
    }
}
