//! Infers a sample's sex from its depth, and lays out the expected copy number.

use super::bins::{Bin, Grid};
use super::{Domain, Options, Tracks};
use crate::genome::Span;
use crate::karyotype::{Karyotype, Role, Sex, pseudoautosomal};
use crate::layout::Layout;
use crate::ranges::stretches;
use crate::stats::quantile;

/// X and Y are judged in blocks of this many bins, whose counts are large enough for a quantile to be precise.
const BLOCK_BINS: usize = 20;

/// The sample before any copy number is expected of it: `tracks` expects the autosomes' depth everywhere.
pub(super) struct Unsexed<'a> {
    pub layout: &'a Layout,
    pub roles: &'a [Role],
    pub tracks: &'a Tracks,
    pub grid: &'a Grid,
    pub typical: f64,
    /// Whether there are autosomes to compare with.
    pub has_autosomes: bool,
    /// Whether a contig with no reads is truly absent from the sample.
    pub is_whole: bool,
}

impl Unsexed<'_> {
    /// The blocks of the contigs that have `role`, inside or outside their pseudoautosomal regions.
    fn blocks(&self, role: Role, pseudo: bool) -> Vec<std::ops::Range<usize>> {
        let shared = pseudoautosomal(self.layout, self.roles, role);
        let size = self.grid.size * BLOCK_BINS;
        let runs = self.layout.runs.iter().filter(|run| self.roles[run.span.contig] == role);
        let blocks =
            runs.flat_map(|run| run.rows.clone().step_by(size).map(|first| first..(first + size).min(run.rows.end)));
        blocks.filter(|rows| shared.iter().any(|span| span.overlap_bp(&self.layout.span(rows)) > 0) == pseudo).collect()
    }

    /// Copies by the median of the usable blocks.
    fn usable_copies(&self, role: Role) -> Option<f32> {
        let bins = self.blocks(role, false).into_iter().map(|rows| Bin::of(self.tracks, &rows));
        quantile(&mut bins.filter(|bin| bin.weight > 0.0).map(|bin| 2.0 * bin.ratio).collect::<Vec<_>>(), 0.5)
    }

    /// Copies by the upper quartile of all blocks, for most of Y is unassembled, and in a woman a little is covered.
    fn covered_copies(&self, role: Role, pseudo: bool) -> Option<f32> {
        let copies =
            |rows: std::ops::Range<usize>| (2.0 * self.tracks.count(&rows) / (self.typical * rows.len() as f64)) as f32;
        quantile(&mut self.blocks(role, pseudo).into_iter().map(copies).collect::<Vec<_>>(), 0.75)
    }

    fn karyotype(&self, options: &Options) -> Karyotype {
        if !self.has_autosomes || options.ploidy != 2 {
            return Karyotype::new(options.sex, None, None);
        }
        let y_copies = match self.covered_copies(Role::Y, false) {
            Some(covered) if covered > 0.25 || !self.is_whole => self.usable_copies(Role::Y),
            None if self.is_whole && self.roles.contains(&Role::Y) => Some(0.0),
            covered => covered,
        };
        Karyotype::new(options.sex, self.usable_copies(Role::X), y_copies)
    }

    /// The karyotype, and the stretches where any copy is expected.
    pub fn domains(&self, options: &Options, targets: &[Span]) -> (Karyotype, Vec<Domain>) {
        let (layout, karyotype) = (self.layout, self.karyotype(options));
        let mut ploidy = vec![0; layout.rows()];
        for run in &layout.runs {
            let is_wanted = || options.all_contigs || targets.iter().any(|target| target.contig == run.span.contig);
            ploidy[run.rows.clone()].fill(match (self.roles[run.span.contig], karyotype.sex) {
                (Role::Minor, _) if !is_wanted() => 0,
                _ if options.ploidy != 2 => options.ploidy,
                (Role::X, Sex::Male) | (Role::Y, Sex::Male | Sex::Unknown) => 1,
                (Role::Y, Sex::Female) => 0,
                _ => 2,
            });
        }
        // Where the reference leaves Y's copy of these regions open, reads are shared between X and Y at random.
        let on_x =
            if self.covered_copies(Role::Y, true).is_some_and(|copies| copies > 0.25) { 0 } else { options.ploidy };
        let shared = [(Role::X, on_x), (Role::Y, 0)].into_iter().flat_map(|(role, copies)| {
            pseudoautosomal(layout, self.roles, role).into_iter().map(move |span| (span, copies))
        });
        for (span, copies) in shared.chain(options.expected_copies.iter().copied()) {
            ploidy[layout.nearest(&span)].fill(copies);
        }
        let contigs = layout.runs.chunk_by(|a, b| a.span.contig == b.span.contig);
        let domains = contigs.flat_map(|runs| stretches(layout.contig_rows(runs[0].span.contig), |row| ploidy[row]));
        (
            karyotype,
            domains
                .filter(|(_, ploidy)| *ploidy > 0)
                .map(|(rows, ploidy)| Domain { rows, ploidy, level: 1.0 })
                .collect(),
        )
    }
}
