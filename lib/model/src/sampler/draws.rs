//! Keeps evenly spaced draws of a chain of unknown length, and sums them up by how long each segment lived.

use std::collections::BTreeMap;

use super::chain::Chain;
use super::target::Segment;
use crate::posterior::{DRAWS_A_CHAIN, Life};

pub(super) struct Recorder<'a> {
    pub chain: Chain<'a>,
    resting: usize,
    /// Steps between draws.
    spacing: u64,
    steps: u64,
    /// The segments outside the resting state, in each draw.
    draws: Vec<Vec<Segment>>,
}

impl<'a> Recorder<'a> {
    pub fn new(chain: Chain<'a>, resting: usize) -> Self {
        Self { chain, resting, spacing: 1, steps: 0, draws: Vec::new() }
    }

    /// Runs on for `steps`, of which there must be at least one.
    pub fn run(&mut self, steps: u64) {
        while (self.steps + steps) / self.spacing >= 4 * DRAWS_A_CHAIN as u64 {
            self.spacing *= 2;
            self.draws = std::mem::take(&mut self.draws).into_iter().step_by(2).collect();
        }
        for step in self.steps..self.steps + steps {
            self.chain.step();
            if step & (self.spacing - 1) == 0 {
                self.draws.push(
                    self.chain.segments().iter().filter(|segment| segment.state != self.resting).copied().collect(),
                );
            }
        }
        self.steps += steps;
    }

    /// The lives of the segments, in windows, over [`DRAWS_A_CHAIN`] draws numbered from `first_draw`.
    pub fn lives(&self, first_draw: usize) -> Vec<Life> {
        let (mut lives, mut latest) = (Vec::<Life>::new(), BTreeMap::new());
        for index in 0..DRAWS_A_CHAIN {
            let draw = first_draw + index;
            for segment in &self.draws[index * self.draws.len() / DRAWS_A_CHAIN] {
                let life = latest.entry(segment).or_insert(usize::MAX);
                match lives.get_mut(*life).filter(|life| life.draws.end == draw) {
                    Some(life) => life.draws.end += 1,
                    None => {
                        *life = lives.len();
                        lives.push(Life {
                            rows: segment.start..segment.end,
                            state: segment.state,
                            draws: draw..draw + 1,
                        });
                    }
                }
            }
        }
        lives
    }
}
