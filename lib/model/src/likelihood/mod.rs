//! The marginal likelihood of a segment in each state, in constant time.
//!
//! Windows are numbered here from 0, with the masked ones left out.

pub mod counts;
pub mod paired;
pub mod published;

use std::ops::Range;

use crate::prior::{Domain, Plan, Tracks};

pub const MAX_STATES: usize = 12;
/// The depth that stray reads leave in a homozygous deletion, relative to normal.
pub const ZERO_COPY_RATE: f64 = 0.03;
/// The prior weight of the resting state.
const RESTING_WEIGHT: f64 = 0.9;

/// A value for each state.
pub type ByState = [f64; MAX_STATES];

pub trait Likelihood {
    /// The log marginal likelihood of a segment, less any term that adds up over windows whatever their states.
    fn ln_segment(&self, windows: Range<usize>, state: usize) -> f64;

    /// A cheap stand-in for one window's log likelihood in each state. It only guides proposals.
    fn ln_window(&self, window: usize, by_state: &mut [f64]);
}

/// The states that a segment can be in.
#[derive(Clone, Debug)]
pub struct States {
    /// Each state's depth over the background's.
    pub rates: Vec<f64>,
    /// The prior weights, which sum to 1.
    pub weights: Vec<f64>,
    /// The state of the background.
    pub resting: usize,
}

impl States {
    pub fn of(plan: &Plan, domain: &Domain) -> Self {
        plan.published
            .as_ref()
            .map_or_else(|| Self::copy_numbers(domain.resting_copies(), plan.settings.states), |h| h.states())
    }

    /// Copy numbers from 0. The last stands for all that are higher too.
    pub fn copy_numbers(resting: usize, count: Option<u8>) -> Self {
        let count = count.map_or(resting + 4, usize::from).clamp(resting + 2, MAX_STATES);
        let shares: Vec<_> =
            (0..count).map(|k| if k == resting { 0.0 } else { 0.25f64.powi(k.abs_diff(resting) as i32) }).collect();
        let scale = (1.0 - RESTING_WEIGHT) / shares.iter().sum::<f64>();
        Self {
            rates: (0..count).map(|copies| (copies as f64 / resting as f64).max(ZERO_COPY_RATE)).collect(),
            weights: shares.iter().map(|&share| if share == 0.0 { RESTING_WEIGHT } else { share * scale }).collect(),
            resting,
        }
    }

    pub fn count(&self) -> usize {
        self.rates.len()
    }

    /// Whether `state` is a gain, or a loss if `is_gain` is false.
    pub fn goes(&self, state: usize, is_gain: bool) -> bool {
        state != self.resting && (state > self.resting) == is_gain
    }
}

/// The windows among `rows` that enter the likelihood, and the likelihood of the plan's model.
pub fn over(plan: &Plan, tracks: &Tracks, domain: &Domain, rows: Range<usize>) -> (Vec<usize>, Box<dyn Likelihood>) {
    let usable = rows.filter(|&row| tracks.is_usable(row));
    if let Some(hyperparameters) = &plan.published {
        let (rows, signal): (_, Vec<_>) = usable.filter_map(|row| Some((row, published::signal(tracks, row)?))).unzip();
        return (rows, Box::new(published::NormalInverseGamma::new(signal, hyperparameters)));
    }
    let rows: Vec<_> = usable.collect();
    let states = States::of(plan, domain);
    let scaled = |track: &[f32], factor: f32| -> Vec<f64> {
        rows.iter().map(|row| f64::from(track[row - tracks.first_row] * factor) / plan.dispersion).collect()
    };
    let case = [scaled(&tracks.observed, 1.0), scaled(&tracks.expected, domain.level)];
    let likelihood: Box<dyn Likelihood> = if tracks.is_paired() {
        let control = [scaled(&tracks.control_observed, 1.0), scaled(&tracks.control_expected, 1.0)];
        Box::new(paired::Binomial::new(case, control, &states, plan.level_spread))
    } else {
        Box::new(counts::GammaPoisson::new(case, &states, plan.level_spread))
    };
    (rows, likelihood)
}
