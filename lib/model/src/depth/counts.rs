//! A count for each window, in half the memory of 32-bit integers.

use std::collections::HashMap;
use std::ops::Range;

use super::{Move, moved};

/// Stands for a count that is kept apart.
const LARGE: u16 = u16::MAX;

/// Few counts can be large, for each takes hundreds of reads.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Counts {
    small: Vec<u16>,
    large: HashMap<usize, u32>,
}

impl Counts {
    /// Pages that nothing is added to take no memory.
    pub(super) fn zeros(rows: usize) -> Self {
        Self { small: vec![0; rows], large: HashMap::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.small.is_empty()
    }

    #[inline]
    fn get(&self, row: usize) -> u32 {
        match self.small[row] {
            LARGE => self.large[&row],
            count => count.into(),
        }
    }

    pub fn range(&self, rows: Range<usize>) -> impl Iterator<Item = u32> {
        rows.map(|row| self.get(row))
    }

    pub fn iter(&self) -> impl Iterator<Item = u32> {
        self.range(0..self.small.len())
    }

    /// A count stops at 4 billion, far beyond any level that can be told apart.
    #[inline]
    pub(super) fn add(&mut self, row: usize, more: u64) {
        let sum = u64::from(self.get(row)) + more;
        self.small[row] = sum.min(LARGE.into()) as u16;
        if self.small[row] == LARGE {
            self.large.insert(row, sum.min(u32::MAX.into()) as u32);
        }
    }

    pub(super) fn rearrange(&mut self, moves: &[Move], rows: usize) {
        if !self.large.is_empty() {
            let places = moves.iter().flat_map(|(from, to)| from.clone().zip(*to..));
            let large = places.filter(|&(from, _)| self.small[from] == LARGE);
            self.large = large.map(|(from, to)| (to, self.large[&from])).collect();
        }
        moved(&mut self.small, moves, rows, 0);
    }
}

impl FromIterator<u32> for Counts {
    fn from_iter<I: IntoIterator<Item = u32>>(counts: I) -> Self {
        let mut large = HashMap::new();
        let narrow = |(row, count): (usize, u32)| {
            if count >= LARGE.into() {
                large.insert(row, count);
            }
            count.min(LARGE.into()) as u16
        };
        Self { small: counts.into_iter().enumerate().map(narrow).collect(), large }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn counts_add_and_move_as_plain_integers_do(
            additions in prop::collection::vec(
                (0..12usize, prop_oneof![0..3u32, 65_533..65_537u32, 0..40_000u32, any::<u32>()]),
                0..40,
            ),
            cut in 0..=6usize,
        ) {
            let (mut counts, mut plain) = (Counts::zeros(12), vec![0u32; 12]);
            for (row, more) in additions {
                counts.add(row, more.into());
                plain[row] = plain[row].saturating_add(more);
            }
            prop_assert_eq!(counts.iter().collect::<Vec<_>>(), plain.clone());

            let moves = [(cut + 2..12, 1), (0..cut, 12 - cut)];
            counts.rearrange(&moves, 13);
            moved(&mut plain, &moves, 13, 0);
            prop_assert_eq!(counts, plain.into_iter().collect());
        }
    }
}
