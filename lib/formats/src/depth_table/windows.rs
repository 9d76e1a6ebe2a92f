//! Gathers a table's rows, in any order, into windows of one width.

use std::collections::{BTreeMap, HashMap};

use anyhow::{Context, Result, bail, ensure};
use cnveyor_model::genome::{Contig, Span};
use cnveyor_model::layout::Layout;
use cnveyor_model::limits::{CONTIG_BP, CONTIGS, WINDOWS};

use super::Table;

/// Narrower rows are taken for depth by base.
const MIN_WINDOW_BP: u32 = 10;
/// More than a whole chromosome needs, so a row beyond it has a mistyped end, which would take gigabytes.
const MAX_ROW_WINDOWS: usize = 25_000_000;

#[derive(Clone, Copy)]
struct Entry {
    start: u32,
    end: u32,
    value: f32,
}

/// The rows of one chunk, grouped by contig.
#[derive(Clone, Default)]
pub(super) struct Entries(Vec<(String, Vec<Entry>)>);

/// A value as a window holds it.
#[inline]
pub(super) fn stored(value: Option<f64>) -> Result<f32> {
    ensure!(value.is_none_or(|value| value.abs() < 1e15), "the value is too large");
    Ok(value.map_or(f32::NAN, |value| value as f32))
}

impl Entries {
    /// The same rows, with other values.
    pub fn with_values(&self, values: &[f32]) -> Self {
        let mut copy = self.clone();
        copy.0.iter_mut().flat_map(|(_, entries)| entries).zip(values).for_each(|(entry, &value)| entry.value = value);
        copy
    }

    #[inline]
    pub fn push(&mut self, contig: &[u8], start: u32, end: u32, value: Option<f64>) -> Result<()> {
        ensure!(start < end, "the start, {start}, is not before the end, {end}");
        ensure!(end <= CONTIG_BP, "the end is over the limit of {CONTIG_BP} bases");
        let entry = Entry { start, end, value: stored(value)? };
        match self.0.last_mut().filter(|(name, _)| name.as_bytes() == contig) {
            Some((_, entries)) => entries.push(entry),
            None if contig.is_empty() => bail!("the contig is missing"),
            None => self.0.push((str::from_utf8(contig).context("the contig is not UTF-8")?.into(), vec![entry])),
        }
        Ok(())
    }
}

/// How the rows relate to windows, judged by the first chunk.
#[derive(Clone, Copy)]
struct Shape {
    /// The width of a window, of which one row may stand for several. `None` for depth by base.
    width: Option<u32>,
    /// 1 if each row starts just after the last one's end, and so counts from 1.
    origin: u32,
}

impl Shape {
    fn of(Entries(contigs): &Entries) -> Self {
        let pairs = || contigs.iter().flat_map(|(_, entries)| entries.windows(2));
        let touching = |gap: u32| {
            pairs()
                .filter(move |pair| pair[0].end + gap == pair[1].start)
                .map(move |pair| pair[0].end + gap - pair[0].start)
        };
        let origin = u32::from(touching(0).next().is_none() && touching(1).next().is_some());
        let gcd = |mut a: u32, mut b: u32| {
            while b > 0 {
                (a, b) = (b, a % b);
            }
            a
        };
        let commonest = || {
            let mut counts = BTreeMap::new();
            contigs
                .iter()
                .flat_map(|(_, entries)| entries)
                .for_each(|entry| *counts.entry(entry.end - entry.start).or_insert(0) += 1);
            let all: usize = counts.values().sum();
            counts
                .into_iter()
                .max_by_key(|&(_, count)| count)
                .filter(|&(_, count)| 2 * count > all)
                .map(|(width, _)| width)
        };
        let fits_most = |width: u32| {
            2 * pairs().filter(|pair| !(pair[0].end + origin - pair[0].start).is_multiple_of(width)).count()
                < pairs().count().max(1)
        };
        Self {
            width: touching(origin)
                .reduce(gcd)
                .or_else(commonest)
                .filter(|&width| width >= MIN_WINDOW_BP && fits_most(width)),
            origin,
        }
    }
}

/// Consecutive windows.
struct Piece {
    start: u32,
    end: u32,
    values: Vec<f32>,
}

pub(super) struct Windows {
    per_base_window_bp: u32,
    shape: Option<Shape>,
    index: HashMap<String, usize>,
    contigs: Vec<(String, Vec<Piece>)>,
    count: usize,
}

impl Windows {
    pub fn new(per_base_window_bp: u32) -> Self {
        Self { per_base_window_bp, shape: None, index: HashMap::new(), contigs: Vec::new(), count: 0 }
    }

    pub fn add(&mut self, entries: Entries) -> Result<()> {
        if entries.0.is_empty() {
            return Ok(());
        }
        let Shape { width, origin } = *self.shape.get_or_insert_with(|| Shape::of(&entries));
        for (name, entries) in entries.0 {
            let index = *self.index.entry(name.clone()).or_insert(self.contigs.len());
            if index == self.contigs.len() {
                ensure!(index < CONTIGS, "it is over the limit of {CONTIGS} contigs");
                self.contigs.push((name, Vec::new()));
            }
            let pieces = &mut self.contigs[index].1;
            for Entry { start, end, value } in entries {
                let start = start.saturating_sub(origin);
                let follows = |last: &Piece| {
                    width.is_none_or(|width| last.end == start && (last.end - last.start).is_multiple_of(width))
                };
                if !pieces.last().is_some_and(follows) {
                    pieces.push(Piece { start: if width.is_some() { start } else { 0 }, end, values: Vec::new() });
                }
                let (piece, window_bp) =
                    (pieces.last_mut().expect("there is a piece"), width.unwrap_or(self.per_base_window_bp));
                piece.end = piece.end.max(end);
                let windows = (piece.end - piece.start).div_ceil(window_bp) as usize;
                let added = windows - piece.values.len();
                ensure!(
                    added <= MAX_ROW_WINDOWS,
                    "the row that ends at {end} is over the limit of {MAX_ROW_WINDOWS} windows of {window_bp} bp"
                );
                self.count += added;
                ensure!(self.count <= WINDOWS, "it is over the limit of {WINDOWS} windows");
                piece.values.resize(windows, if width.is_some() { value } else { 0.0 });
                // Depth by base leaves out what is not covered, so there a gap is zero.
                for window in (start / window_bp..end.div_ceil(window_bp)).take_while(|_| width.is_none()) {
                    piece.values[window as usize] +=
                        value * (end.min((window + 1) * window_bp) - start.max(window * window_bp)) as f32;
                }
            }
        }
        Ok(())
    }

    pub fn finish(self, name: Option<String>) -> Result<Table> {
        let width = self.shape.context("it has no values")?.width;
        let window_bp = width.unwrap_or(self.per_base_window_bp);
        let (mut contigs, mut spans, mut values) = (Vec::new(), Vec::<Span>::new(), Vec::with_capacity(self.count));
        for (contig, (name, mut pieces)) in self.contigs.into_iter().enumerate() {
            pieces.sort_by_key(|piece| piece.start);
            for Piece { start, end, values: more } in pieces {
                match spans.last_mut().filter(|last| last.contig == contig) {
                    Some(last) if start < last.end => bail!("two rows cover {name}:{start}; windows must not overlap"),
                    Some(last) if start == last.end && last.length_bp().is_multiple_of(window_bp) => last.end = end,
                    _ => spans.push(Span { contig, start, end }),
                }
                values.extend(more);
            }
            contigs.push(Contig { name, length: spans.last().map_or(0, |span| span.end) });
        }
        let layout = Layout::new(contigs, false, window_bp, &spans)?;
        if width.is_none() {
            values
                .iter_mut()
                .zip(layout.windows(0..layout.rows()))
                .for_each(|(sum, window)| *sum /= window.length_bp() as f32);
        }
        Ok(Table { name, layout, values, was_per_base: width.is_none() })
    }
}
