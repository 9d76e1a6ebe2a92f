//! The third stage: reversible-jump Markov chain Monte Carlo on one section.
//!
//! A configuration cuts the windows into segments, each in another state than its neighbours. Its posterior is the
//! product of lambda / (1 - lambda) for each breakpoint, the prior of the sequence of states, each segment's marginal
//! likelihood, and a factor for each segment that a junction bounds.

mod chain;
mod draws;
#[cfg(test)]
mod exactness;
mod guide;
mod moves;
mod run;
mod target;

pub use run::{Settings, sample};

/// A named generator, so that a seed means the same in every release.
pub type Generator = rand_xoshiro::Xoshiro256PlusPlus;

/// A generator for one purpose, such as one chain of one section.
pub fn generator(seed: u64, name: &str, numbers: &[u64]) -> Generator {
    use rand::{Rng, SeedableRng};
    let parts = name.bytes().map(u64::from).chain(numbers.iter().copied());
    parts.fold(Generator::seed_from_u64(seed), |mut mixer, part| Generator::seed_from_u64(mixer.next_u64() ^ part))
}
