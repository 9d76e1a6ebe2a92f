//! The GC content and the gaps of a sample's windows.

use std::ops::Range;
use std::path::Path;
use std::sync::Mutex;

use anyhow::Result;
use cnveyor_model::depth::group_rows;
use cnveyor_model::genome::{Span, touches};
use cnveyor_model::layout::Layout;

use super::Sample;

/// Small enough to stay in the processor's cache.
const PIECE_BP: u32 = 200_000;

/// The counts of G or C, and of any of A, C, G or T. Sums of bytes let the compiler use vector instructions.
fn count_bases(bases: &[u8]) -> (u32, u32) {
    bases.chunks(240).fold((0, 0), |(gc, known), chunk| {
        let (more_gc, more_at) = chunk.iter().map(|base| base | 0x20).fold((0u8, 0u8), |(gc, at), base| {
            (
                gc.wrapping_add(u8::from(base | 4 == b'g')),
                at.wrapping_add(u8::from(base == b'a') | u8::from(base == b't')),
            )
        });
        (gc + u32::from(more_gc), known + u32::from(more_gc) + u32::from(more_at))
    })
}

/// The percentages of GC among each window's known bases, and of its bases that are not known.
/// If `within` is not empty, windows far from those sorted spans are not read, and count as unknown.
pub fn composition(path: &Path, layout: &Layout, within: &[Span]) -> Result<(Vec<u8>, Vec<u8>)> {
    let span = |rows: Range<u32>| layout.span(&(rows.start as usize..rows.end as usize));
    let pieces = group_rows(layout, layout.windows_in(PIECE_BP)).into_iter().map(span);
    let pieces: Vec<_> = pieces.filter(|piece| within.is_empty() || touches(piece, within)).collect();
    let percent = |part: u32, whole: u32| (100.0 * part as f32 / whole.max(1) as f32 + 0.5) as u8;
    // Pieces go straight into place. If all were kept until the end, the allocator would never give their memory back.
    let columns = Mutex::new((vec![0; layout.rows()], vec![100; layout.rows()]));
    let measure = |piece: &Span, bases: &[u8]| {
        let rows = layout.overlapping(piece);
        let windows = bases.chunks(layout.window_bp as usize).zip(layout.windows(rows.clone()));
        let counts = windows.map(|(bases, window)| (count_bases(bases), window.length_bp()));
        let (gc, n): (Vec<_>, Vec<_>) =
            counts.map(|((gc, known), length)| (percent(gc, known), 100 - percent(known, length))).unzip();
        let (gc_percent, n_percent) = &mut *columns.lock().expect("copying does not panic");
        gc_percent[rows.start..][..gc.len()].copy_from_slice(&gc);
        n_percent[rows.start..][..n.len()].copy_from_slice(&n);
    };
    let sample = Sample { contigs: &layout.contigs, exact_lengths: layout.exact_lengths, slack_bp: layout.window_bp };
    super::map_spans(path, sample, &pieces, measure)?;
    Ok(columns.into_inner()?)
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_four_bases_are_known_in_either_case() {
        let bytes: Vec<u8> = (b'A'..=b'Z').chain(b'a'..=b'z').cycle().take(520).collect();
        assert_eq!(super::count_bases(&bytes), (40, 80));
    }
}
