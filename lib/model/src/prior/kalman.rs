//! Tells events from waves, under the model of [`super::noise`].
//!
//! An event starts with a step, and a wave does not. [`decode`] finds the best path of copy numbers while a Kalman
//! filter follows the wave along each surviving path. [`smooth`] then estimates the wave from what that path leaves,
//! so an event of any length keeps its full depth.

use super::noise::{Noise, WAVES, correlations};
use crate::likelihood::{MAX_STATES, ZERO_COPY_RATE};

/// Innovations beyond this many standard deviations count linearly, for real noise has heavy tails.
const HUBER: f64 = 3.0;
/// The cost of starting or ending outside the resting state, in nats.
const END_COST: f64 = 5.0;

/// A path pays this many nats a bin while a slow wave makes up for over a fifth of its event's step. A wave that
/// cancels an event fits as well as no event at all, so without this a path could stay in the wrong state for good.
const LEANING_COST: f64 = 1.0;
const MIN_OWN_SHARE: f64 = 0.8;
/// With long reads an event may set in over a read's length. That is a step, less a wave of its height that then
/// fades, and costs this many nats more.
const RAMP_COST: f64 = 7.0;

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
///
/// Besides the best path into each state, a shadow path is kept that denies the current event. It may lose for a long
/// time while its filter catches up with a swell, and win in the end.
pub(super) fn decode(points: impl Iterator<Item = Point>, noise: &Noise, resting: usize, step_cost: f64) -> Vec<u8> {
    const PATHS: usize = MAX_STATES + 1;
    let (top, shadow) = (top_state(resting), top_state(resting) + 1);
    let copies = |path: usize| if path == shadow { resting } else { path };
    let levels: [f64; PATHS] = std::array::from_fn(|path| level(copies(path), resting));
    let outside = |path: usize, cost: f64| if copies(path) == resting { 0.0 } else { cost };
    let mut costs: [f64; PATHS] = std::array::from_fn(|path| outside(path, END_COST));
    let (mut gains, mut waves) = (Gains::new(noise), [[0.0; WAVES]; PATHS]);
    let cheapest =
        |costs: &[f64]| (0..=shadow).fold(resting, |best, path| if costs[path] < costs[best] { path } else { best });
    // For each bin, the best path before it, and the set of paths that came from there.
    let mut trail: Vec<(u8, u16)> = Vec::new();
    let ramp = noise.read_component();
    for point in points {
        let (gain, precision) = gains.step(point.weight);
        let (limit, best) = (HUBER / precision.sqrt(), cheapest(&costs));
        let (best_cost, best_wave, mut switched) = (costs[best], waves[best], 0);
        for path in 0..=shadow {
            let judge = |wave: &Vector| {
                let residual = f64::from(point.value) - levels[path];
                let innovation = match path {
                    0 => residual.max(0.0),
                    _ if path == top => (residual - wave.iter().sum::<f64>()).min(0.0),
                    _ => residual - wave.iter().sum::<f64>(),
                };
                let clipped = innovation.min(limit).max(-limit);
                let step = levels[path] - levels[resting];
                let is_leaning =
                    path != 0 && (step + wave[WAVES / 2..].iter().sum::<f64>()) * step < MIN_OWN_SHARE * step * step;
                (
                    precision * clipped * (innovation - clipped / 2.0) + if is_leaning { LEANING_COST } else { 0.0 },
                    if path == 0 { 0.0 } else { clipped },
                )
            };
            let is_same = copies(best) == copies(path);
            let (stay, mut change, mut entry_wave) = (judge(&waves[path]), judge(&best_wave), best_wave);
            if let Some(quick) = ramp.filter(|_| !is_same && [path, copies(best)].iter().all(|n| (1..top).contains(n)))
            {
                let mut ramped = best_wave;
                ramped[quick] -= levels[path] - levels[best];
                let (cost, innovation) = judge(&ramped);
                if cost + RAMP_COST < change.0 {
                    (change, entry_wave) = ((cost + RAMP_COST, innovation), ramped);
                }
            }
            let change_cost = best_cost + change.0 + if is_same { 0.0 } else { step_cost };
            if is_same || (path != shadow && point.weight > 0.0 && change_cost < costs[path] + stay.0) {
                (costs[path], waves[path]) = (change_cost, gains.advanced(&entry_wave, &gain, change.1));
                switched |= 1 << path;
            } else {
                (costs[path], waves[path]) = (costs[path] + stay.0, gains.advanced(&waves[path], &gain, stay.1));
            }
        }
        trail.push((best as u8, switched));
    }
    (0..=shadow).for_each(|path| costs[path] += outside(path, END_COST));
    let mut path = cheapest(&costs);
    let back = |&(best, switched): &(u8, u16)| {
        let before = if switched >> path & 1 == 1 { best.into() } else { path };
        copies(std::mem::replace(&mut path, before)) as u8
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

    #[test]
    fn a_long_gain_may_set_in_gradually_only_where_reads_are_long() {
        let risen = |bin: usize, from: usize| 1.0 - libm::expf(bin.saturating_sub(from) as f32 / -15.0);
        let value = |bin: usize| 2.0 + (level(3, 2) - 2.0) as f32 * (risen(bin, 300) - risen(bin, 600));
        let gained = |of_a_bin: f64| {
            let noise = Noise { dispersion: 0.01, waves: [0.0, 0.03, 0.0, 0.0], measured: vec![of_a_bin] };
            let states = decode((0..900).map(|bin| Point { value: value(bin), weight: 100.0 }), &noise, 2, 6.0);
            states.iter().filter(|&&state| state == 3).count()
        };
        assert!(gained(0.002).abs_diff(300) <= 5, "{}", gained(0.002));
        assert_eq!(gained(0.02), 0);
    }

    fn exp_bump(x: f32) -> f32 {
        libm::expf(-x * x / 2.0)
    }
}
