//! Finds the waves that samples share, as the principal directions of their means over short windows.
//!
//! Each window is scaled to unit length first, so that the few windows in variants count for no more than others.

use super::lanes::{or_zero, sum_pairs};
use super::noise::Noise;
use crate::stats::median;

const MOST_WAVES: usize = 3;
/// Each wave that is fitted takes one sample's worth of evidence from a variant.
const SAMPLES_A_WAVE: usize = 6;
const ITERATIONS: usize = 12;
/// How many times more a wave must vary than the strongest direction of pure noise would.
const PROMINENCE: f32 = 1.3;
/// A direction that is mostly one sample is that sample's own noise or variants.
const MOST_LEVERAGE: f32 = 0.6;

fn dot(a: &[f32], b: &[f32]) -> f32 {
    sum_pairs(a, b, |a, b| a * b)
}

fn normalise(vector: &mut [f32]) {
    let length = dot(vector, vector).sqrt().max(f32::MIN_POSITIVE);
    vector.iter_mut().for_each(|value| *value /= length);
}

fn add(target: &mut [f32], factor: f32, vector: &[f32]) {
    target.iter_mut().zip(vector).for_each(|(target, value)| *target += factor * value);
}

/// Sets the weights, and the first pattern: a shift of every sample alike.
pub fn start(noise: &mut Noise) {
    // One very quiet sample must not become the baseline of all the others.
    let least_sd = 0.75 * median(&mut noise.sd.clone()).unwrap_or_default();
    noise.weights = noise.sd.iter().map(|sd| 1.0 / (sd.max(least_sd) * sd.max(least_sd))).collect();
    noise.patterns = vec![vec![1.0 / noise.weights.iter().sum::<f32>().sqrt(); noise.sd.len()]];
}

/// Adds the waves that stand out in `windows`, which holds a row of means for each window.
pub fn add_waves(noise: &mut Noise, mut windows: Vec<f32>) {
    let samples = noise.sd.len();
    let roots: Vec<_> = noise.weights.iter().map(|weight| weight.sqrt()).collect();
    noise.remove_patterns(&mut windows, |_, _| ());
    for window in windows.chunks_exact_mut(samples) {
        window.iter_mut().zip(&roots).for_each(|(value, root)| *value = or_zero(*value) * root);
    }
    let noise_edge = 1.0 + (samples as f32 * samples as f32 / windows.len() as f32).sqrt();
    for _ in 0..MOST_WAVES.min((samples - 1) / SAMPLES_A_WAVE) {
        windows.chunks_exact_mut(samples).for_each(normalise);
        let direction = principal_direction(&windows, samples);
        let mut shares = Vec::new();
        for window in windows.chunks_exact_mut(samples) {
            let along = dot(window, &direction);
            add(window, -along, &direction);
            shares.push(along * along);
        }
        // The median ignores a direction that only some variants take. That of a squared normal is 0.455.
        let strength = median(&mut shares).unwrap_or_default() / 0.455 * (samples - noise.patterns.len()) as f32;
        let is_shared = direction.iter().enumerate().all(|(i, part)| noise.leverage(i) + part * part < MOST_LEVERAGE);
        if strength < PROMINENCE * noise_edge * noise_edge {
            break;
        } else if is_shared {
            noise.patterns.push(direction.iter().zip(&roots).map(|(part, root)| part / root).collect());
        }
    }
}

fn principal_direction(windows: &[f32], samples: usize) -> Vec<f32> {
    let mut direction = vec![0.0; samples];
    for window in windows.chunks_exact(samples) {
        let sign = dot(window, &direction).signum();
        add(&mut direction, sign, window);
    }
    for _ in 0..ITERATIONS {
        let mut next = vec![0.0; samples];
        windows.chunks_exact(samples).for_each(|window| add(&mut next, dot(window, &direction), window));
        normalise(&mut next);
        direction = next;
    }
    direction
}
