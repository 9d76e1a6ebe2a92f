//! Ranges of rows.

use std::ops::Range;

/// The maximal stretches of `range` over which `key` is constant, each with its key.
pub fn stretches<K: PartialEq>(
    range: Range<usize>,
    key: impl Fn(usize) -> K,
) -> impl Iterator<Item = (Range<usize>, K)> {
    let mut start = range.start;
    std::iter::from_fn(move || {
        let first = (start < range.end).then_some(start)?;
        let value = key(first);
        start = (first + 1..range.end).find(|&i| key(i) != value).unwrap_or(range.end);
        Some((first..start, value))
    })
}

/// The maximal stretches of `range` where `holds` is true.
pub fn stretches_where(range: Range<usize>, holds: impl Fn(usize) -> bool) -> impl Iterator<Item = Range<usize>> {
    stretches(range, holds).filter_map(|(stretch, holds)| holds.then_some(stretch))
}

/// The part of `a` that is also in `b`.
pub fn intersection(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    let start = a.start.max(b.start);
    start..a.end.min(b.end).max(start)
}

/// `rows` and `by` more on either side, as far as those are `within`.
pub fn widened(rows: &Range<usize>, by: usize, within: &Range<usize>) -> Range<usize> {
    intersection(&(rows.start.saturating_sub(by)..rows.end + by), within)
}

/// Consecutive ranges of the given lengths, from 0.
pub fn consecutive(lengths: impl Iterator<Item = usize>) -> Vec<Range<usize>> {
    let next = |end: &mut usize, length| {
        let start = std::mem::replace(end, end.saturating_add(length));
        Some(start..*end)
    };
    lengths.scan(0, next).collect()
}

/// The indexes of the `items` that hold any of `rows`. Their own rows are in order, and do not overlap.
pub fn holding<T>(items: &[T], rows: &Range<usize>, own: impl Fn(&T) -> &Range<usize>) -> Range<usize> {
    let first = items.partition_point(|item| own(item).end <= rows.start);
    first..first + items[first..].partition_point(|item| own(item).start < rows.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_range_is_held_by_those_that_it_overlaps() {
        let ranges = consecutive([3, 2, 4].into_iter());
        let held = [0..3, 2..4, 3..9, 9..12].map(|rows| holding(&ranges, &rows, |own| own));
        assert_eq!(held, [0..1, 0..2, 1..3, 3..3]);
    }

    #[test]
    fn stretches_tile_their_range() {
        let keys = [1, 1, 2, 1, 1];
        assert_eq!(stretches(1..5, |i| keys[i]).collect::<Vec<_>>(), [(1..2, 1), (2..3, 2), (3..5, 1)]);
    }
}
