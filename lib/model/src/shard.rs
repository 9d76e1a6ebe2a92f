//! One job's share of a list of work items.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// Job `index` (from 1) of `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    pub index: u32,
    pub count: u32,
}

impl Shard {
    /// This job's items. They are consecutive, so that a job reads one stretch of its input.
    pub fn share(&self, items: usize) -> Range<usize> {
        let edge = |index: u32| (items as u64 * u64::from(index) / u64::from(self.count)) as usize;
        edge(self.index - 1)..edge(self.index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }))
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or("expected I/N, with I from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_tile_the_items_evenly() {
        for (items, count) in [(0, 3), (5, 1000), (6200, 7), (16, 16)] {
            let shares: Vec<_> = (1..=count).map(|index| Shard { index, count }.share(items)).collect();
            assert!(shares.iter().cloned().flatten().eq(0..items));
            assert!(shares.iter().all(|share| share.len().abs_diff(items / count as usize) <= 1));
        }
    }

    #[test]
    fn an_index_outside_the_count_is_refused() {
        assert_eq!("3/16".parse(), Ok(Shard { index: 3, count: 16 }));
        assert!(["0/4", "5/4", "3", "1/0"].iter().all(|text| text.parse::<Shard>().is_err()));
    }
}
