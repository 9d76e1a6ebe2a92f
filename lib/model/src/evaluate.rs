//! Accuracy against a truth set: by bases, as in both papers, and by events.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::genome::{Span, touches, union};

/// A true or a called variant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Event {
    pub span: Span,
    pub is_gain: bool,
}

/// Counts of bases or of events, and the measures that follow. A measure of nothing is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measures {
    pub truth: u64,
    pub called: u64,
    pub recall: Option<f64>,
    pub precision: Option<f64>,
    pub f1: Option<f64>,
    /// For bases: the share of the others that are called.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub false_positive_rate: Option<f64>,
}

fn share(part: u64, whole: u64) -> Option<f64> {
    (whole > 0).then(|| part as f64 / whole as f64)
}

impl Measures {
    fn new(truth: u64, found: u64, called: u64, right: u64) -> Self {
        let (recall, precision) = (share(found, truth), share(right, called));
        let f1 = recall
            .map(|r| (r, precision.unwrap_or(0.0)))
            .map(|(r, p)| if r + p > 0.0 { 2.0 * r * p / (r + p) } else { 0.0 });
        Self { truth, called, recall, precision, f1, false_positive_rate: None }
    }
}

/// The true events of one direction from one size up to the next.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Detection {
    pub is_gain: bool,
    pub from_bp: u32,
    pub truth: u64,
    /// Those that a call of their direction overlaps at all.
    pub detected: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Accuracy {
    pub loss_bases: Measures,
    pub gain_bases: Measures,
    /// The share of the genome whose direction is wrong.
    pub wrong_bases: Option<f64>,
    /// An event is matched by one of its direction that overlaps it reciprocally by half.
    pub events: Measures,
    pub detection: Vec<Detection>,
}

/// The sizes in CONY's Table S3.
pub const PAPER_SIZES_BP: [u32; 10] =
    [1_000, 2_500, 5_000, 10_000, 25_000, 50_000, 100_000, 250_000, 500_000, 1_000_000];

fn bases(spans: &[Span]) -> u64 {
    spans.iter().map(|span| u64::from(span.length_bp())).sum()
}

/// The bases in either list.
fn joint_bases(a: &[Span], b: &[Span]) -> u64 {
    bases(&union([a, b].concat()))
}

/// Whether `span` matches any of the sorted `others`.
fn is_matched(span: &Span, others: &[Span]) -> bool {
    let from = (span.contig, span.start.saturating_sub(span.length_bp()));
    let near = others[others.partition_point(|other| (other.contig, other.start) < from)..].iter();
    near.take_while(|other| other.contig == span.contig && other.start < span.end).any(|other| other.matches(span))
}

/// `genome_bp` is needed for false positive rates. Events shorter than `min_bp` can match, but are not counted.
pub fn evaluate(truth: &[Event], calls: &[Event], genome_bp: Option<u64>, min_bp: u32) -> Accuracy {
    let spans = |events: &[Event], is_gain: bool| {
        let mut spans: Vec<_> =
            events.iter().filter(|event| event.is_gain == is_gain).map(|event| event.span).collect();
        spans.sort_unstable();
        spans
    };
    let (mut events, mut detection, mut right_bp) = ([0; 4], BTreeMap::new(), 0);
    let [loss_bases, gain_bases] = [false, true].map(|is_gain| {
        let (truth, calls) = (spans(truth, is_gain), spans(calls, is_gain));
        for (counts, own, other) in [(0, &truth, &calls), (2, &calls, &truth)] {
            for span in own.iter().filter(|span| span.length_bp() >= min_bp) {
                events[counts] += 1;
                events[counts + 1] += u64::from(is_matched(span, other));
            }
        }
        let called = union(calls);
        for span in &truth {
            let from_bp = PAPER_SIZES_BP.into_iter().rfind(|&size| size <= span.length_bp()).unwrap_or(0);
            let class =
                detection.entry((is_gain, from_bp)).or_insert(Detection { is_gain, from_bp, truth: 0, detected: 0 });

            class.truth += 1;
            class.detected += u64::from(touches(span, &called));
        }
        let (true_bp, called_bp) = (joint_bases(&truth, &[]), bases(&called));
        let shared_bp = true_bp + called_bp - joint_bases(&truth, &called);
        right_bp += shared_bp;
        let false_positive_rate =
            genome_bp.and_then(|genome| share(called_bp - shared_bp, genome.saturating_sub(true_bp)));
        Measures { false_positive_rate, ..Measures::new(true_bp, shared_bp, called_bp, shared_bp) }
    });
    let touched_bp = bases(&union(truth.iter().chain(calls).map(|event| event.span).collect()));
    Accuracy {
        loss_bases,
        gain_bases,
        wrong_bases: genome_bp.and_then(|genome| share(touched_bp.saturating_sub(right_bp), genome)),
        events: Measures::new(events[0], events[1], events[2], events[3]),
        detection: detection.into_values().collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worked_example() {
        let event = |start, end, is_gain| Event { span: Span { contig: 0, start, end }, is_gain };
        let truth = [event(1000, 3000, false), event(5000, 6000, true)];
        let calls = [event(1500, 3500, false), event(5900, 6000, true), event(5000, 5400, false)];
        let accuracy = evaluate(&truth, &calls, Some(10_000), 0);
        assert_eq!((accuracy.loss_bases.recall, accuracy.loss_bases.precision), (Some(0.75), Some(1500.0 / 2400.0)));
        assert_eq!(accuracy.loss_bases.false_positive_rate, Some(900.0 / 8000.0));
        assert_eq!(accuracy.wrong_bases, Some(0.19));
        assert_eq!((accuracy.events.recall, accuracy.events.precision), (Some(0.5), Some(1.0 / 3.0)));
        assert!(accuracy.detection.iter().all(|class| (class.from_bp, class.truth, class.detected) == (1000, 1, 1)));
    }
}
