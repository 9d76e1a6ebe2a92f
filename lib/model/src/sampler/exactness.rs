//! Compares the chain with the exact posterior, found by listing every configuration of a dozen windows.

use std::ops::Range;

use libm::{exp, lgamma, log};
use rand::RngExt;

use super::chain::Chain;
use super::generator;
use super::guide::Guide;
use super::moves::Move;
use super::target::{Segment, Target};
use crate::likelihood::counts::GammaPoisson;
use crate::likelihood::paired::Binomial;
use crate::likelihood::published::{Hyperparameters, NormalInverseGamma};
use crate::likelihood::{Likelihood, States};
use crate::ranges::stretches;
use crate::stats::prefix_sums;

const WINDOWS: usize = 12;
const STATES: usize = 3;
const LAMBDA: f64 = 0.15;
const COUNTS: [f64; WINDOWS] = [3.0, 2.0, 0.0, 1.0, 0.0, 3.0, 2.0, 5.0, 4.0, 6.0, 2.0, 3.0];
/// With some 60 features in each of some 25 runs, a correct chain stays below this in all but 1 of 1,000 seeds.
const MAX_Z: f64 = 5.0;
const PAIRS: [[Move; 2]; 4] =
    [[Move::Split, Move::Merge], [Move::Trifid, Move::DoubleMerge], [Move::Shift; 2], [Move::Relabel; 2]];

struct Off;

impl Likelihood for Off {
    fn ln_segment(&self, _: Range<usize>, _: usize) -> f64 {
        0.0
    }

    fn ln_window(&self, _: usize, by_state: &mut [f64]) {
        by_state.fill(0.0);
    }
}

fn configuration(index: usize) -> Vec<Segment> {
    let state = |window: usize| index / STATES.pow(window as u32) % STATES;
    stretches(0..WINDOWS, state)
        .map(|(windows, state)| Segment { start: windows.start, end: windows.end, state })
        .collect()
}

/// The posterior as the paper writes it, with none of the chain's bookkeeping.
fn ln_posterior(target: &Target, segments: &[Segment]) -> f64 {
    let (weights, breaks) = (&target.states.weights, (segments.len() - 1) as f64);
    let mut ln =
        breaks * log(LAMBDA) + (WINDOWS as f64 - 1.0 - breaks) * log(1.0 - LAMBDA) + log(weights[segments[0].state]);
    for from in 0..STATES {
        let count =
            |to: usize| segments.windows(2).filter(|pair| (pair[0].state, pair[1].state) == (from, to)).count() as f64;
        ln -= lgamma(1.0 + (0..STATES).map(count).sum::<f64>());
        for to in (0..STATES).filter(|&to| to != from) {
            let alpha = weights[to] / (1.0 - weights[from]);
            ln += lgamma(count(to) + alpha) - lgamma(alpha);
        }
    }
    for segment in segments {
        ln += target.likelihood.ln_segment(segment.start..segment.end, segment.state);
        let bounded = target.bounded.iter().filter(|b| (b.start, b.end) == (segment.start, segment.end));
        ln += bounded.filter(|b| segment.state == if b.is_gain { 2 } else { 0 }).map(|b| b.ln_factor).sum::<f64>();
    }
    ln
}

/// Adds `weight` to each feature of a configuration: its windows' states, its breakpoints, and their number.
fn add_features(sums: &mut [f64], segments: &[Segment], weight: f64) {
    for segment in segments {
        (segment.start..segment.end).for_each(|window| sums[window * STATES + segment.state] += weight);
        sums[WINDOWS * STATES + segment.start] += weight;
    }
    sums[WINDOWS * (STATES + 1) + segments.len() - 1] += weight;
}

const FEATURES: usize = WINDOWS * (STATES + 2);

struct Exact<'a> {
    target: &'a Target<'a>,
    guide: Guide,
    cumulative: Vec<f64>,
    features: [f64; FEATURES],
}

impl<'a> Exact<'a> {
    fn new(target: &'a Target<'a>) -> Self {
        let mut features = [0.0; FEATURES];
        let cumulative = prefix_sums((0..STATES.pow(WINDOWS as u32)).map(configuration).map(|segments| {
            let weight = exp(ln_posterior(target, &segments));
            add_features(&mut features, &segments, weight);
            weight
        }));
        let total = cumulative[cumulative.len() - 1];
        Self { target, guide: Guide::new(target), cumulative, features: features.map(|sum| sum / total) }
    }

    /// The largest z-score of any feature, over the last states of independent chains.
    fn worst_z(&self, chains: u64, start: impl Fn(f64) -> Vec<Segment>, run: impl Fn(&mut Chain, u64)) -> f64 {
        let mut sums = [0.0; FEATURES];
        for index in 0..chains {
            let mut rng = generator(7, "exactness", &[index]);
            let mut chain = Chain::new(self.target, &self.guide, start(rng.random()), rng);
            run(&mut chain, index);
            add_features(&mut sums, chain.segments(), 1.0);
        }
        let n = chains as f64;
        // The 2 in the variance allows for rare features, whose counts are not normal.
        sums.iter()
            .zip(self.features)
            .map(|(sum, p)| (sum - n * p).abs() / (n * p * (1.0 - p) + 2.0).sqrt())
            .fold(0.0, f64::max)
    }

    /// All the moves together must forget a fixed start.
    fn z_from_a_fixed_start(&self) -> f64 {
        self.worst_z(3000, |_| configuration(0), |chain, _| (0..1500).for_each(|_| chain.step()))
    }

    /// One pair of moves cannot reach everything, but must leave exact draws exact. `error` spoils the first's ratio.
    fn z_from_exact_draws(&self, pair: [Move; 2], error: f64) -> f64 {
        let total = self.cumulative[self.cumulative.len() - 1];
        let draw = |uniform: f64| configuration(self.cumulative.partition_point(|&sum| sum <= uniform * total) - 1);
        self.worst_z(20_000, draw, |chain, index| {
            let mut coin = generator(8, "coin", &[index]);
            for side in (0..40).map(|_| usize::from(coin.random::<bool>())) {
                if let Some(mut proposal) = chain.propose(pair[side]) {
                    proposal.hastings *= if side == 0 { error } else { 1.0 };
                    chain.decide(&proposal);
                }
            }
        })
    }

    fn assert_agrees(&self) {
        let z = self.z_from_a_fixed_start();
        assert!(z < MAX_Z, "all moves: z = {z}");
        for pair in PAIRS {
            let z = self.z_from_exact_draws(pair, 1.0);
            assert!(z < MAX_Z, "{pair:?}: z = {z}");
        }
    }
}

fn states() -> States {
    States { rates: vec![0.3, 1.0, 1.8], weights: vec![0.25, 0.6, 0.15], resting: 1 }
}

fn counts() -> GammaPoisson {
    GammaPoisson::new([COUNTS.into(), vec![2.5; WINDOWS]], &states(), 0.1)
}

fn assert_exact(likelihood: &dyn Likelihood, states: &States) {
    Exact::new(&Target::new(likelihood, WINDOWS, states, LAMBDA)).assert_agrees();
}

#[test]
fn counts_are_sampled_exactly() {
    assert_exact(&counts(), &states());
}

#[test]
fn a_pair_is_sampled_exactly() {
    let control = [COUNTS.iter().rev().copied().collect(), vec![3.0; WINDOWS]];
    assert_exact(&Binomial::new([COUNTS.into(), vec![2.5; WINDOWS]], control, &states(), 0.1), &states());
}

#[test]
fn the_published_model_is_sampled_exactly() {
    let signal = COUNTS.map(|count| log(count + 1.0));
    let hyperparameters = Hyperparameters::from_signals(signal.map(|d| d as f32).into(), STATES);
    assert_exact(&NormalInverseGamma::new(signal.into(), &hyperparameters), &hyperparameters.states());
}

#[test]
fn junctions_are_sampled_exactly() {
    let (likelihood, states) = (counts(), states());
    let mut target = Target::new(&likelihood, WINDOWS, &states, LAMBDA);
    target.bound(2, 5, false, -2.0);
    target.bound(4, 7, true, 0.0);
    target.bound(7, 10, true, -2.0);
    assert_eq!(target.bounded.len(), 3);
    Exact::new(&target).assert_agrees();
}

#[test]
fn with_the_likelihood_off_the_chain_returns_the_prior() {
    let states = states();
    let target = Target::new(&Off, WINDOWS, &states, LAMBDA);
    let exact = Exact::new(&target);
    let breakpoints = &exact.features[WINDOWS * STATES + 1..WINDOWS * (STATES + 1)];
    assert!(breakpoints.iter().all(|probability| (probability - LAMBDA).abs() < 1e-9));
    exact.assert_agrees();
}

#[test]
fn a_wrong_ratio_is_noticed() {
    let (likelihood, states) = (counts(), states());
    let target = Target::new(&likelihood, WINDOWS, &states, LAMBDA);
    let exact = Exact::new(&target);
    for pair in &PAIRS[..2] {
        assert!(exact.z_from_exact_draws(*pair, 1.3) > MAX_Z, "{pair:?}");
    }
}
