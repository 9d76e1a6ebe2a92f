//! The proposals. Each ratio comes from the draws that the code beside it makes.
//!
//! A move and its reverse are chosen equally often, so those probabilities cancel, as does the coin that a split
//! and a merge each toss for a side.

use std::ops::Range;

use rand::RngExt;

use super::Generator;
use super::guide::{Guide, choose};
use super::target::{Segment, Target};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Move {
    Split,
    Merge,
    Trifid,
    DoubleMerge,
    Shift,
    Relabel,
}

impl Move {
    pub fn draw(rng: &mut Generator) -> Self {
        match rng.random::<u32>() % 16 {
            0 => Self::Split,
            1 => Self::Merge,
            2..=4 => Self::Trifid,
            5..=7 => Self::DoubleMerge,
            8..=13 => Self::Shift,
            _ => Self::Relabel,
        }
    }
}

/// New segments in place of some old ones.
pub(super) struct Proposal {
    pub replaced: Range<usize>,
    new: [Segment; 3],
    count: usize,
    /// The probability of proposing the way back, over that of proposing this.
    pub hastings: f64,
}

impl Proposal {
    fn new(replaced: Range<usize>, segments: &[Segment], hastings: f64) -> Self {
        let mut new = [Segment::default(); 3];
        new[..segments.len()].copy_from_slice(segments);
        Self { replaced, new, count: segments.len(), hastings }
    }

    pub fn segments(&self) -> &[Segment] {
        &self.new[..self.count]
    }
}

/// What a move looks at.
pub(super) struct Proposer<'a> {
    pub target: &'a Target<'a>,
    pub guide: &'a Guide,
    pub segments: &'a [Segment],
}

impl Proposer<'_> {
    /// `None` when the draw leads nowhere, which counts as a rejection.
    pub fn propose(&self, kind: Move, rng: &mut Generator) -> Option<Proposal> {
        match kind {
            Move::Split => self.split(rng),
            Move::Merge => self.merge(rng),
            Move::Trifid => self.trifid(rng),
            Move::DoubleMerge => self.double_merge(rng),
            Move::Shift => self.shift(rng),
            Move::Relabel => Some(self.relabel(rng)),
        }
    }

    /// The segment that has both boundaries strictly inside it.
    fn enclosing(&self, first: usize, last: usize) -> Option<(usize, Segment)> {
        let index = self.segments.partition_point(|segment| segment.end <= first);
        self.segments
            .get(index)
            .filter(|segment| segment.start < first && last < segment.end)
            .map(|&segment| (index, segment))
    }

    /// Another state than `from`, and the probability of having drawn it.
    fn other_state(&self, from: usize, rng: &mut Generator) -> (usize, f64) {
        let row = &self.guide.relabel[from][..self.target.states.count()];
        let state = choose(rng, row);
        (state, row[state])
    }

    /// `N` neighbouring segments, drawn evenly, and the index of the first.
    fn neighbours<const N: usize>(&self, rng: &mut Generator) -> Option<(usize, [Segment; N])> {
        let last = self.segments.len().checked_sub(N)?;
        let first = rng.random_range(0..=last);
        Some((first, std::array::from_fn(|i| self.segments[first + i])))
    }

    fn split(&self, rng: &mut Generator) -> Option<Proposal> {
        let at = self.guide.draw_boundary(rng, 0, self.target.windows);
        let (index, old) = self.enclosing(at, at)?;
        let (state, state_probability) = self.other_state(old.state, rng);
        let mut halves = [Segment { end: at, ..old }, Segment { start: at, ..old }];
        halves[usize::from(rng.random::<bool>())].state = state;
        let back = 1.0 / self.segments.len() as f64;
        Some(Proposal::new(index..index + 1, &halves, back / (self.guide.boundary_probability(at) * state_probability)))
    }

    fn merge(&self, rng: &mut Generator) -> Option<Proposal> {
        let (index, [left, right]) = self.neighbours(rng)?;
        let (kept, lost) = if rng.random() { (left.state, right.state) } else { (right.state, left.state) };
        let back = self.guide.boundary_probability(right.start) * self.guide.relabel[kept][lost];
        let merged = Segment { start: left.start, end: right.end, state: kept };
        Some(Proposal::new(index..index + 2, &[merged], back * (self.segments.len() - 1) as f64))
    }

    fn trifid(&self, rng: &mut Generator) -> Option<Proposal> {
        let (start, end) = self.guide.draw_inner(self.target, rng);
        let (index, old) = self.enclosing(start, end)?;
        let (state, state_probability) = self.other_state(old.state, rng);
        let parts = [Segment { end: start, ..old }, Segment { start, end, state }, Segment { start: end, ..old }];
        let (back, forth) = (1.0 / self.segments.len() as f64, self.guide.inner_probability(self.target, start, end));
        Some(Proposal::new(index..index + 1, &parts, back / (forth * state_probability)))
    }

    fn double_merge(&self, rng: &mut Generator) -> Option<Proposal> {
        let (index, [left, inner, right]) =
            self.neighbours(rng).filter(|(_, [left, _, right])| left.state == right.state)?;
        let back = self.guide.inner_probability(self.target, inner.start, inner.end)
            * self.guide.relabel[left.state][inner.state];
        Some(Proposal::new(
            index..index + 3,
            &[Segment { end: right.end, ..left }],
            back * (self.segments.len() - 2) as f64,
        ))
    }

    /// Half of the shifts are a step of a few windows, and half a jump to wherever the guide points.
    fn shift(&self, rng: &mut Generator) -> Option<Proposal> {
        let (index, [left, right]) = self.neighbours(rng)?;
        let (at, hastings) = if rng.random() {
            (right.start.checked_add_signed([-3, -2, -1, -1, 1, 1, 2, 3][rng.random_range(0..8)])?, 1.0)
        } else {
            let at = self.guide.draw_boundary(rng, left.start + 1, right.end);
            (at, self.guide.weight(right.start, right.start + 1) / self.guide.weight(at, at + 1))
        };
        let parts = [Segment { end: at, ..left }, Segment { start: at, ..right }];
        (left.start < at && at < right.end && at != right.start)
            .then(|| Proposal::new(index..index + 2, &parts, hastings))
    }

    fn relabel(&self, rng: &mut Generator) -> Proposal {
        let index = rng.random_range(0..self.segments.len());
        let old = self.segments[index];
        let (state, state_probability) = self.other_state(old.state, rng);
        Proposal::new(
            index..index + 1,
            &[Segment { state, ..old }],
            self.guide.relabel[state][old.state] / state_probability,
        )
    }
}
