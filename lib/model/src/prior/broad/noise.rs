//! The noise of the long blocks in which broad events are sought, in copies.

use crate::prior::noise::allan_variances;
use crate::stats::{SD_PER_MAD, median};

/// The fewest stretches from which the spread of their means is judged.
const MIN_STRETCHES: usize = 12;

pub(super) struct BlockNoise {
    /// The length of the shortest broad event.
    pub min_blocks: usize,
    /// The variance of one block.
    pub of_a_block: f64,
    /// The variance that independent blocks would need to match the noise at its worst scale.
    pub long_run: f64,
    /// How much the longest measured stretches differ from their neighbours, beyond what the blocks' noise explains.
    pub wave_sd: f64,
}

impl BlockNoise {
    /// `None` when there are too few blocks.
    pub fn new(shifts: &[f32], min_blocks: usize) -> Option<Self> {
        let variances = allan_variances(shifts, min_blocks);
        let by_length = || variances.iter().enumerate().map(|(scale, variance)| (f64::from(1 << scale), *variance));
        let (of_a_block, (length, slowest)) = (*variances.first()?, by_length().next_back()?);
        let long_run = by_length().map(|(length, variance)| length * variance).fold(0.0, f64::max);
        Some(Self { min_blocks, of_a_block, long_run, wave_sd: (slowest - of_a_block / length).max(0.0).sqrt() })
    }

    /// The standard error of the level of this many blocks. Waves average out far more slowly than white noise.
    pub fn standard_error(&self, blocks: usize) -> f64 {
        let waves = self.wave_sd.powi(2) * (self.min_blocks as f64 / blocks as f64).sqrt();
        (waves + self.of_a_block / blocks as f64).sqrt().max(0.005)
    }
}

/// The robust standard deviation about zero of the means of `length` shifts, or of as many as still give enough means.
pub(super) fn spread_of_means(shifts: Vec<f32>, length: usize) -> Option<f64> {
    let length = length.min(shifts.len() / MIN_STRETCHES).max(1);
    let means = shifts
        .windows(length)
        .step_by(length.div_ceil(4))
        .map(|stretch| (stretch.iter().sum::<f32>() / length as f32).abs());
    median(&mut means.collect::<Vec<_>>()).map(|middle| SD_PER_MAD * f64::from(middle))
}
