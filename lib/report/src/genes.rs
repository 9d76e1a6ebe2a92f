//! The genes that a report shows.

use cnveyor_model::genome::{Span, touches, union};
use serde::Serialize;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Gene {
    #[serde(flatten)]
    pub span: Span,
    pub name: String,
}

/// The genes that overlap any of `views`, in order. Overlapping records with one name, such as transcripts, become one.
pub fn within(genes: &[Gene], views: Vec<Span>) -> Vec<Gene> {
    let views = union(views);

    let mut seen: Vec<_> = genes.iter().filter(|gene| touches(&gene.span, &views)).cloned().collect();
    seen.sort_unstable_by(|a, b| (&a.name, a.span).cmp(&(&b.name, b.span)));
    seen.dedup_by(|next, kept| {
        let is_same = next.name == kept.name && next.span.overlap_bp(&kept.span) > 0;
        if is_same {
            kept.span.end = kept.span.end.max(next.span.end);
        }
        is_same
    });
    seen.sort_by_key(|gene| gene.span);
    seen
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transcripts_are_joined_and_distant_genes_left_out() {
        let span = |start, end| Span { contig: 0, start, end };
        let gene = |name: &str, start, end| Gene { span: span(start, end), name: name.into() };
        let genes = [gene("B", 150, 300), gene("A", 190, 195), gene("B", 120, 160), gene("C", 200, 210)];
        assert_eq!(within(&genes, vec![span(100, 200)]), [gene("B", 120, 300), gene("A", 190, 195)]);
    }
}
