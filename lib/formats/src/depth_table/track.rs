//! GC and mappability tracks, averaged over a sample's windows.

use std::path::Path;

use anyhow::{Result, ensure};
use cnveyor_model::depth::Depth;
use cnveyor_model::genome::{Names, Span, listed};
use cnveyor_model::karyotype::{Role, roles};
use cnveyor_model::layout::Layout;
use rayon::prelude::*;

use crate::input::{InFile, Input};

/// The mean percentage in each window; `None` where the track is missing or negative, which marks N.
fn percentages(path: &Path, layout: &Layout) -> Result<Vec<Option<u8>>> {
    let track = super::read(Input::open(path)?, None, layout.window_bp)?;
    let project = || {
        let (names, roles) = (Names::new(&track.layout.contigs), roles(layout));
        let index: Vec<_> = layout.contigs.iter().map(|contig| names.get(&contig.name)).collect();
        let mut used: Vec<_> = layout.runs.iter().map(|run| run.span.contig).collect();
        used.dedup();
        let lacking: Vec<_> =
            used.iter().filter(|&&contig| index[contig].is_none() && roles[contig] != Role::Minor).collect();
        let shown = listed(lacking.iter().map(|&&contig| &layout.contigs[contig].name));
        ensure!(lacking.is_empty(), "the sample has {shown}, which the track lacks; it has {}", names.listed());
        let largest = track.values.iter().copied().fold(0.0, f32::max);
        ensure!(largest <= 100.0, "it has a value of {largest}, and must hold shares or percentages");
        let scale = if largest <= 1.001 { 100.0 } else { 1.0 };
        let mean = |row: usize| {
            let window = layout.window(row);
            let window = Span { contig: index[window.contig]?, ..window };
            let rows = track.layout.overlapping(&window);
            let known = track.layout.windows(rows.clone()).zip(&track.values[rows]).filter(|(_, value)| **value >= 0.0);
            let (sum, bases) = known.fold((0.0, 0), |(sum, bases), (own, value)| {
                (sum + value * own.overlap_bp(&window) as f32, bases + own.overlap_bp(&window))
            });
            (2 * bases >= window.length_bp()).then(|| (scale * sum / bases as f32).round() as u8)
        };
        Ok((0..layout.rows()).into_par_iter().map(mean).collect())
    };
    project().in_file(path)
}

/// Sets each window's GC. One that the track does not know counts as N.
pub fn add_gc(depth: &mut Depth, path: &Path) -> Result<()> {
    let percentages = percentages(path, &depth.layout)?;
    depth.gc_percent = percentages.iter().map(|percent| percent.unwrap_or(0)).collect();
    depth.n_percent.resize(percentages.len(), 0);
    depth.n_percent.iter_mut().zip(percentages).filter(|(_, gc)| gc.is_none()).for_each(|(n, _)| *n = 100);
    Ok(())
}

/// Sets each window's mappability. One that the track does not know has none.
pub fn add_mappability(depth: &mut Depth, path: &Path) -> Result<()> {
    depth.mappability_percent =
        percentages(path, &depth.layout)?.into_iter().map(|percent| percent.unwrap_or(0)).collect();
    Ok(())
}
