//! The whole called genome as stretches that do not overlap: the passing calls, and all that lies between them.

use libm::log2;

use super::{Call, MIN_LOG2_RATIO};
use crate::genome::Span;
use crate::prior::{Plan, Tracks};

#[derive(Clone, Debug, PartialEq)]
pub struct Stretch {
    pub span: Span,
    /// The windows that are not masked.
    pub windows: usize,
    pub log2_ratio: f64,
}

/// Cuts each called contig or region at the ends of the passing calls, which are in order.
pub fn tile(plan: &Plan, tracks: &Tracks, calls: &[Call]) -> Vec<Stretch> {
    let layout = &plan.layout;
    let sections = plan.sections();
    let called = sections.chunk_by(|a, b| {
        a.core.end == b.core.start && layout.window(a.core.start).contig == layout.window(b.core.start).contig
    });
    let mut stretches = Vec::new();
    for sections in called {
        let rows = sections[0].core.start..sections[sections.len() - 1].core.end;
        let (Some(first), Some(last)) =
            (rows.clone().find(|&row| tracks.is_usable(row)), rows.rev().find(|&row| tracks.is_usable(row)))
        else {
            continue;
        };
        let whole = layout.span(&(first..last + 1));
        let calls = calls[calls.partition_point(|call| call.span.contig < whole.contig)..].iter();
        let calls = calls.take_while(|call| call.span.contig == whole.contig).filter(|call| call.passes());
        let inner = calls
            .flat_map(|call| [call.span.start, call.span.end])
            .filter(|cut| (whole.start..whole.end).contains(cut));
        let mut cuts: Vec<_> = inner.chain([whole.start, whole.end]).collect();
        cuts.sort_unstable();
        for span in cuts.windows(2).map(|pair| Span { start: pair[0], end: pair[1], ..whole }) {
            let rows = layout.nearest(&span);
            stretches.extend(tracks.ratio(&rows).map(|ratio| Stretch {
                span,
                windows: rows.filter(|&row| tracks.is_usable(row)).count(),
                log2_ratio: log2(ratio).max(MIN_LOG2_RATIO),
            }));
        }
    }
    stretches
}
