//! Gives a candidate or a broad event its copy number, confidence, ends and filter.

use std::ops::Range;

use libm::{exp, log2};

use super::candidates::Candidate;
use super::draws::Draws;
use super::{Call, Filter, MIN_LOG2_RATIO};
use crate::genome::Span;
use crate::junction::Junction;
use crate::likelihood;
use crate::posterior::DRAWS;
use crate::prior::{Broad, Model, Plan, Tracks};

/// The largest that a VCF's floats hold with room to spare.
const MAX_BAYES_FACTOR: f64 = 1e30;
/// A junction this near to the credible intervals of both ends belongs to the call.
const JUNCTION_TOLERANCE_BP: u32 = 400;
/// Reads reach this far into an assembly gap's windows.
const GAP_EDGE_BP: u32 = 300;
/// A broad event nearer than this to a whole copy number, or than three standard errors, is not mosaic.
const WHOLE_COPIES: f64 = 0.15;

pub(super) struct Describer<'a> {
    pub plan: &'a Plan,
    pub tracks: &'a Tracks,
    pub min_probability: f64,
}

impl Describer<'_> {
    /// What depth alone says of `rows`, with a copy number on the given side of the ploidy.
    fn measured(&self, rows: &Range<usize>, ploidy: u8, copy_number: f64, is_gain: bool) -> Option<Call> {
        let (span, expected) = (self.plan.layout.span(rows), f64::from(ploidy));
        let ratio = self.tracks.ratio(rows).filter(|&ratio| ratio != 1.0 && (ratio > 1.0) == is_gain)?;
        let copy_number = if is_gain { copy_number.max(expected + 1.0) } else { copy_number.min(expected - 1.0) };
        Some(Call {
            span,
            ploidy: ploidy.into(),
            copy_number: copy_number.round() as u32,
            copies: ratio * expected,
            log2_ratio: log2(ratio).max(MIN_LOG2_RATIO),
            probability: 1.0,
            copy_number_probability: 1.0,
            bayes_factor: MAX_BAYES_FACTOR,
            start_interval: (span.start, span.start),
            end_interval: (span.end, span.end),
            windows: rows.clone().filter(|&row| self.tracks.is_usable(row)).count() as u32,
            pairs: 0,
            split_reads: 0,
            is_precise: false,
            is_mosaic: false,
            converged: true,
            filter: Filter::Pass,
        })
    }

    /// The positions between which a breakpoint lies, given its first and last row edge. It may be anywhere in the
    /// masked windows beside those, and within half a window of them.
    fn positions(&self, contig: usize, (low, high): (usize, usize)) -> (u32, u32) {
        let (layout, rows) = (&self.plan.layout, self.plan.layout.contig_rows(contig));
        let before = (rows.start..low).rev().find(|&row| self.tracks.is_usable(row));
        let after = (high..rows.end).find(|&row| self.tracks.is_usable(row));
        let (first, last) = (
            before.map_or(layout.window(rows.start).start, |row| layout.window(row).end),
            after.map_or(layout.window(rows.end - 1).end, |row| layout.window(row).start),
        );
        let half = layout.window_bp / 2;
        (first.saturating_sub(half), (last + half).min(layout.contigs[contig].length))
    }

    fn junction_of(&self, call: &Call) -> Option<&Junction> {
        let tolerance = JUNCTION_TOLERANCE_BP.max(self.plan.layout.window_bp);
        let near = |(low, high): (u32, u32)| low.saturating_sub(tolerance)..=high.saturating_add(tolerance);
        let (starts, ends, junctions) = (near(call.start_interval), near(call.end_interval), &self.tracks.junctions);
        let rest = &junctions
            [junctions.partition_point(|j| (j.span.contig, j.span.start) < (call.span.contig, *starts.start()))..];
        let starting = rest.iter().take_while(|j| j.span.contig == call.span.contig && starts.contains(&j.span.start));

        let fitting = starting
            .filter(|j| j.is_gain == call.is_gain() && ends.contains(&j.span.end) && j.span.matches(&call.span));
        fitting.max_by_key(|junction| (junction.pairs + junction.split_reads, junction.ppm))
    }

    /// Sets the intervals from row edges, then lets a junction fix the ends, then filters.
    fn finished(&self, mut call: Call, starts: (usize, usize), ends: (usize, usize)) -> Call {
        let contig = call.span.contig;
        (call.start_interval, call.end_interval) = (self.positions(contig, starts), self.positions(contig, ends));
        let junction = self.junction_of(&call);
        if let Some(&Junction { span, uncertainty_bp, pairs, split_reads, .. }) = junction {
            let length = self.plan.layout.contigs[contig].length;
            let around =
                |position: u32| (position.saturating_sub(uncertainty_bp), (position + uncertainty_bp).min(length));
            let (start_interval, end_interval) = (around(span.start), around(span.end));
            call = Call {
                span,
                start_interval,
                end_interval,
                pairs,
                split_reads,
                is_precise: uncertainty_bp == 0,
                ..call
            };
        }
        let edge = GAP_EDGE_BP.max(self.plan.layout.window_bp).min(call.span.length_bp() / 3);
        let inside =
            self.plan.layout.nearest(&Span { contig, start: call.span.start + edge, end: call.span.end - edge });
        if self.plan.settings.model == Model::Counts && call.probability < self.min_probability {
            call.filter = Filter::LowProbability;
        } else if call.copy_number == 0
            && junction.is_none()
            && !self.plan.gaps_known
            && self.tracks.count(&inside) == 0.0
        {
            call.filter = Filter::PossibleGap;
        } else if junction.is_some() {
            call.filter = Filter::Pass;
        }
        call
    }

    /// `None` when, within a broad event, the candidate comes back to the expected copy number.
    pub fn sampled(&self, draws: &Draws, candidate: &Candidate) -> Option<Call> {
        let (Draws { domain, states, .. }, rows, state) = (draws, &candidate.rows, candidate.state());
        let (ploidy, ratio) = (f64::from(domain.ploidy), self.tracks.ratio(rows)?);
        let background = ploidy * f64::from(domain.level);
        let is_open_ended = state + 1 == states.count() && self.plan.settings.model == Model::Counts;
        let copies = (background * states.rates[state]).max(if is_open_ended { ratio * ploidy } else { 0.0 });
        if domain.level != 1.0 && copies.round() == ploidy {
            return None;
        }
        let mut call = self.measured(rows, domain.ploidy, copies, copies > ploidy)?;
        let (usable, likelihood) = likelihood::over(self.plan, self.tracks, domain, rows.clone());
        if usable.is_empty() {
            return None;
        }
        call.probability = draws.probability(&usable, |state| states.goes(state, candidate.is_gain));
        call.copy_number_probability = draws.probability(&usable, |other| other == state);
        call.converged = draws.converged(rows);
        call.bayes_factor = if self.plan.settings.model == Model::Published {
            let odds = call.copy_number_probability / (1.0 - call.probability).max(0.5 / DRAWS as f64);
            odds * states.weights[states.resting] / states.weights[state]
        } else {
            let step = background / domain.resting_copies() as f64;
            if (ratio * ploidy - background).abs() < step / 2.0 {
                call.filter = Filter::WeakRatio;
            } else if usable.len() == 1 && call.copy_number > 0 {
                call.filter = Filter::SingleWindow;
            }
            exp(likelihood.ln_segment(0..usable.len(), state)).min(MAX_BAYES_FACTOR)
        };
        let [starts, ends] = [false, true].map(|of_end| draws.interval(rows, candidate.is_gain, of_end));
        Some(self.finished(call, starts, ends))
    }

    pub fn broad(&self, event: &Broad) -> Option<Call> {
        let ploidy = self.plan.domain_of(&event.rows)?.ploidy;
        let (copies, se) = ((f64::from(ploidy) + f64::from(event.shift)).max(0.01), f64::from(event.shift_se));
        let call = self.measured(&event.rows, ploidy, copies.round(), event.shift > 0.0)?;
        let off = (copies - f64::from(call.copy_number)).abs();
        let is_mosaic = off > WHOLE_COPIES.max(3.0 * se) || copies.round() == f64::from(ploidy);
        let call = Call {
            copies,
            log2_ratio: log2(copies / f64::from(ploidy)),
            probability: event.probability(),
            copy_number_probability: crate::stats::normal_below((0.5 - off) / se),
            bayes_factor: exp((f64::from(event.shift) / se).powi(2) / 2.0).min(MAX_BAYES_FACTOR),
            is_mosaic,
            ..call
        };
        let edges = |interval: &Range<usize>| (interval.start, interval.end);
        Some(self.finished(call, edges(&event.start_interval), edges(&event.end_interval)))
    }
}
