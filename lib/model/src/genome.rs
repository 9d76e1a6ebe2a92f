//! Contigs and intervals. Coordinates are 0-based and half-open.

use std::collections::HashMap;

use anyhow::{Result, anyhow, ensure};
use serde::{Deserialize, Serialize};

/// A reference sequence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Contig {
    pub name: String,
    pub length: u32,
}

/// A stretch of a contig, which is known by its index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub contig: usize,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn length_bp(&self) -> u32 {
        self.end - self.start
    }

    /// Whether the two overlap by half of each.
    pub fn matches(&self, other: &Span) -> bool {
        2 * u64::from(self.overlap_bp(other)) >= self.length_bp().max(other.length_bp()).into()
    }

    pub fn overlap_bp(&self, other: &Span) -> u32 {
        if self.contig == other.contig {
            self.end.min(other.end).saturating_sub(self.start.max(other.start))
        } else {
            0
        }
    }
}

/// What each list has at the first place where they differ, for a message.
pub fn first_difference(lists: [&[Contig]; 2]) -> Option<[String; 2]> {
    let same = lists[0].iter().zip(lists[1]).take_while(|(a, b)| a == b).count();
    let show = |contig: &Contig| format!("{} of {} bases", contig.name, contig.length);
    (lists[0] != lists[1]).then(|| lists.map(|list| list.get(same).map_or("nothing".into(), show)))
}

/// Whether `span` overlaps any of `spans`, which are sorted and apart.
pub fn touches(span: &Span, spans: &[Span]) -> bool {
    let next = spans.partition_point(|other| (other.contig, other.end) <= (span.contig, span.start));
    spans.get(next).is_some_and(|other| other.overlap_bp(span) > 0)
}

/// Sorts spans and joins those that touch.
pub fn union(mut spans: Vec<Span>) -> Vec<Span> {
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let joins = next.contig == kept.contig && next.start <= kept.end;
        if joins {
            kept.end = kept.end.max(next.end);
        }
        joins
    });
    spans
}

/// A stretch of a contig, which is known by its name.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Interval {
    pub contig: String,
    pub start: u32,
    pub end: u32,
}

/// Finds contigs by name.
pub struct Names<'a> {
    contigs: &'a [Contig],
    index: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    pub fn new(contigs: &'a [Contig]) -> Self {
        Self { contigs, index: contigs.iter().enumerate().map(|(i, contig)| (contig.name.as_str(), i)).collect() }
    }

    pub fn get(&self, name: &str) -> Option<usize> {
        self.index.get(name).copied()
    }

    /// Reads `contig` or `contig:first-last` (1-based, inclusive). A name may itself hold colons.
    pub fn region(&self, text: &str) -> Result<Span> {
        if let Some(contig) = self.get(text) {
            return Ok(Span { contig, start: 0, end: self.contigs[contig].length });
        }
        let (name, range) = text.rsplit_once(':').unwrap_or((text, ""));
        let contig = self
            .get(name)
            .ok_or_else(|| anyhow!("--region {text}: no such contig; the input has {}", self.listed()))?;
        let length = self.contigs[contig].length;
        let number = |digits: &str| digits.replace(',', "").parse::<u32>().ok();
        let (first, last) = range
            .split_once('-')
            .and_then(|(first, last)| number(first).zip(number(last)))
            .filter(|(first, last)| first <= last)
            .ok_or_else(|| anyhow!("--region {text}: expected CONTIG or CONTIG:FIRST-LAST"))?;
        ensure!(first <= length, "--region {text} starts beyond the end of {name}, which has {length} bases");
        Ok(Span { contig, start: first.saturating_sub(1), end: last.min(length) })
    }

    /// Places each interval. Those on other contigs are `None`, and it is an error if all are.
    ///
    /// With `exact_lengths`, an interval past its contig's end shows another assembly, and is an error.
    pub fn place(&self, intervals: &[Interval], exact_lengths: bool) -> Result<Vec<Option<Span>>> {
        let place = |interval: &Interval| {
            let Some(contig) = self.get(&interval.contig) else { return Ok(None) };
            let (Interval { contig: name, start, end }, length) = (interval, self.contigs[contig].length);
            ensure!(
                !exact_lengths || *end <= length,
                "{name}:{start}-{end} ends beyond the sample's {name}, which has {length} bases; is it for another assembly?"
            );
            Ok(Some(Span { contig, start: *start, end: *end }))
        };
        let spans = intervals.iter().map(place).collect::<Result<Vec<_>>>()?;
        let mut theirs: Vec<_> = intervals.iter().map(|interval| interval.contig.as_str()).collect();
        theirs.dedup();
        ensure!(
            spans.is_empty() || spans.iter().any(Option::is_some),
            "no contig name matches: it has {}, and the sample has {}",
            listed(theirs),
            self.listed()
        );
        Ok(spans)
    }

    /// The first few names, for a message.
    pub fn listed(&self) -> String {
        listed(self.contigs.iter().map(|contig| &contig.name))
    }
}

/// The first few items, for a message.
pub fn listed<T: ToString>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(5).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_region_may_name_a_contig_with_colons() {
        let contigs = [Contig { name: "HLA-A*01:01".into(), length: 3000 }];
        let names = Names::new(&contigs);
        assert_eq!(names.region("HLA-A*01:01").unwrap(), Span { contig: 0, start: 0, end: 3000 });
        assert_eq!(names.region("HLA-A*01:01:1,001-9,000").unwrap(), Span { contig: 0, start: 1000, end: 3000 });
        assert!(names.region("HLA-A*01:01:9-1").is_err());
        assert!(names.region("chr1").unwrap_err().to_string().contains("the input has HLA-A*01:01"));
    }

    #[test]
    fn union_joins_only_within_a_contig() {
        let span = |contig, start, end| Span { contig, start, end };
        let joined = union(vec![span(1, 0, 5), span(0, 4, 9), span(0, 0, 4), span(0, 1, 2)]);
        assert_eq!(joined, [span(0, 0, 9), span(1, 0, 5)]);
    }
}
