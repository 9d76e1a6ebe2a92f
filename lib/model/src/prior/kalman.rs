//! Tells events from waves, under the model of [`super::noise`].
//!
//! An event starts with a step, and a wave does not. [`decode`] finds the best path of copy numbers while a Kalman
//! filter follows the wave along each surviving path. [`smooth`] then estimates the wave from what that path leaves,
//! so an event of any length keeps its full depth.

use super::noise::{Noise, WAVES, correlations};
use crate::likelihood::{MAX_STATES, ZERO_COPY_RATE};

/// Innovations beyond this many standard deviations count linearly, for real noise has heavy tails.
const HUBER: f64 = 3.0;
/// The cost of starting outside the resting state, in nats.
const START_COST: f64 = 3.0;

type Vector = [f64; WAVES];

/// One bin: its value, and its weight, which is zero if it is unknown.
#[derive(Clone, Copy)]
pub(super) struct Point {
    pub value: f32,
    pub weight: f32,
}

/// The filter's covariance, which does not depend on the values, so that all paths share it.
struct Gains<'a> {
    noise: &'a Noise,
    rho: Vector,
    covariance: [Vector; WAVES],
}

impl<'a> Gains<'a> {
    fn new(noise: &'a Noise) -> Self {
        let covariance = std::array::from_fn(|i| std::array::from_fn(|j| if i == j { noise.waves[i] } else { 0.0 }));
        Self { noise, rho: correlations(), covariance }
    }

    /// Moves past one bin. Returns the gain, and the inverse of the innovation's variance.
    #[inline]
    fn step(&mut self, weight: f32) -> (Vector, f64) {
        let (shared, weight) = (self.covariance.map(|row| row.iter().sum::<f64>()), f64::from(weight));
        let precision = weight / (weight * shared.iter().sum::<f64>() + self.noise.dispersion);
        let gain = shared.map(|shared| shared * precision);
        for (i, row) in self.covariance.iter_mut().enumerate() {
            for (j, entry) in row.iter_mut().enumerate() {
                *entry = (*entry - gain[i] * shared[j]) * self.rho[i] * self.rho[j];
            }
            row[i] += self.noise.waves[i] * (1.0 - self.rho[i] * self.rho[i]);
        }
        (gain, precision)
    }

    #[inline]
    fn advanced(&self, wave: &Vector, gain: &Vector, innovation: f64) -> Vector {
        std::array::from_fn(|i| (wave[i] + gain[i] * innovation) * self.rho[i])
    }
}

/// The root of the depth of `copies`, where `resting` copies have a ratio of 1.
pub(super) fn level(copies: usize, resting: usize) -> f64 {
    2.0 * (copies as f64 / resting as f64).max(ZERO_COPY_RATE).sqrt()
}

/// The highest state of [`decode`], which stands for every level above it too.
pub(super) fn top_state(resting: usize) -> usize {
    resting + 3
}

/// The copy number of each bin. A change costs `step_cost` nats.
pub(super) fn decode(points: impl Iterator<Item = Point>, noise: &Noise, resting: usize, step_cost: f64) -> Vec<u8> {
    let top = top_state(resting);
    let levels: [f64; MAX_STATES] = std::array::from_fn(|state| level(state, resting));
    let mut gains = Gains::new(noise);
    let mut costs: [f64; MAX_STATES] = std::array::from_fn(|state| if state == resting { 0.0 } else { START_COST });
    let mut waves = [[0.0; WAVES]; MAX_STATES];
    let cheapest =
        |costs: &[f64]| (0..=top).fold(resting, |best, state| if costs[state] < costs[best] { state } else { best });
    // For each bin, the best state before it, and the set of states that came from there.
    let mut trail: Vec<(u8, u16)> = Vec::new();
    for point in points {
        let (gain, precision) = gains.step(point.weight);
        let limit = HUBER / precision.sqrt();
        let best = cheapest(&costs);
        let (switch_cost, best_wave, mut switched) = (costs[best] + step_cost, waves[best], 0);
        for state in 0..=top {
            let judge = |wave: &Vector| {
                let residual = f64::from(point.value) - levels[state];
                let innovation = match state {
                    0 => residual.max(0.0),
                    _ if state == top => (residual - wave.iter().sum::<f64>()).min(0.0),
                    _ => residual - wave.iter().sum::<f64>(),
                };
                let clipped = innovation.min(limit).max(-limit);
                (precision * clipped * (innovation - clipped / 2.0), if state == 0 { 0.0 } else { clipped })
            };
            let (stay, change) = (judge(&waves[state]), judge(&best_wave));
            if point.weight > 0.0 && switch_cost + change.0 < costs[state] + stay.0 {
                (costs[state], waves[state]) = (switch_cost + change.0, gains.advanced(&best_wave, &gain, change.1));
                switched |= 1 << state;
            } else {
                (costs[state], waves[state]) = (costs[state] + stay.0, gains.advanced(&waves[state], &gain, stay.1));
            }
        }
        trail.push((best as u8, switched));
    }
    (0..=top).filter(|&state| state != resting).for_each(|state| costs[state] += START_COST);
    let mut state = cheapest(&costs) as u8;
    let back = |&(best, switched): &(u8, u16)| {
        let before = if switched >> state & 1 == 1 { best } else { state };
        std::mem::replace(&mut state, before)
    };
    let mut states: Vec<_> = trail.iter().rev().map(back).collect();
    states.reverse();
    states
}

/// The posterior mean of the wave under each residual.
pub(super) fn smooth(residuals: impl Iterator<Item = Point>, noise: &Noise) -> Vec<f32> {
    let mut gains = Gains::new(noise);
    let mut wave = [0.0; WAVES];
    let forward = residuals.map(|point| {
        let (predicted, shared) = (wave.iter().sum::<f64>(), gains.covariance.map(|row| row.iter().sum::<f64>()));
        let (gain, precision) = gains.step(point.weight);
        let limit = HUBER / precision.sqrt();
        let innovation = (f64::from(point.value) - predicted).min(limit).max(-limit);
        wave = gains.advanced(&wave, &gain, innovation);
        (predicted as f32, shared.map(|value| value as f32), precision as f32, innovation as f32)
    });
    let forward: Vec<_> = forward.collect();
    // The Bryson-Frazier smoother: `adjoint` carries what the later bins say about the wave here.
    let mut adjoint = [0.0; WAVES];
    let backward = forward.iter().rev().map(|&(predicted, shared, precision, innovation)| {
        let along = |vector: &Vector| (0..WAVES).map(|i| f64::from(shared[i]) * vector[i]).sum::<f64>();
        let later: Vector = std::array::from_fn(|i| adjoint[i] * gains.rho[i]);
        let here = f64::from(precision) * (f64::from(innovation) - along(&later));
        adjoint = later.map(|later| later + here);
        predicted + along(&adjoint) as f32
    });
    let mut waves: Vec<_> = backward.collect();
    waves.reverse();
    waves
}

/// The dispersion of white noise that would hide an event of `bins` bins as well as this noise does.
pub(super) fn effective_dispersion(noise: &Noise, weight: f32, bins: usize) -> f64 {
    const FLANK: usize = 500;
    // Small, so that nothing is clipped.
    const HEIGHT: f32 = 1e-3;
    let event = FLANK..FLANK + bins;
    let points =
        (0..2 * FLANK + bins).map(|bin| Point { value: if event.contains(&bin) { HEIGHT } else { 0.0 }, weight });
    let absorbed = crate::stats::total(&smooth(points, noise)[event]) / f64::from(HEIGHT) / bins as f64;
    noise.dispersion / (1.0 - absorbed).max(0.01)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_is_an_event_and_a_swell_of_the_same_depth_is_a_wave() {
        let noise = Noise { dispersion: 1.0, waves: [0.0, 0.0, 0.04, 0.0], measured: Vec::new() };
        let drop = (2.0 - level(1, 2)) as f32;
        let swell = |bin: usize| -drop * exp_bump((bin as f32 - 300.0) / 60.0);
        let step = |bin: usize| if (700..800).contains(&bin) { -drop } else { 0.0 };
        let points = || (0..1000).map(|bin| Point { value: 2.0 + swell(bin) + step(bin), weight: 100.0 });
        let states = decode(points(), &noise, 2, 7.0);
        assert!((0..1000).all(|bin| states[bin] == if (700..800).contains(&bin) { 1 } else { 2 }));
        let waves = smooth((0..1000).map(|bin| Point { value: swell(bin), weight: 100.0 }), &noise);
        assert!((0..1000).all(|bin| (waves[bin] - swell(bin)).abs() < 0.02));
    }

    fn exp_bump(x: f32) -> f32 {
        libm::expf(-x * x / 2.0)
    }
}
