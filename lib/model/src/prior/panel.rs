//! Removes the technical patterns that a sample shares with a panel, and leaves the panel's CNVs alone.
//!
//! The sample's residuals are regressed on those of the panel's members, which lets each pattern have its own
//! strength in each sample. A member's events are taken out of its residuals first, unless nearly all members agree
//! there: a common CNV differs between people, and an artefact does not.

use std::ops::Range;

use rayon::prelude::*;

use super::fit::Fit;
use crate::ranges::stretches;
use crate::stats::median;

/// Members agree where their roots are closer than this: half the step of a one-copy gain.
const AGREEMENT: f32 = 0.225;
const AGREEING_SHARE: f32 = 0.9;
/// Agreement among fewer members may be a shared CNV.
const MIN_MEMBERS_TO_AGREE: usize = 5;
const SAMPLED_BINS: usize = 200_000;

/// One member's bins.
pub(super) struct Member {
    /// The root less 2; NaN where masked.
    deviations: Vec<f32>,
    /// The standard deviation of one of those.
    sd: f32,
    /// Its events, each with the deviation that its copy number explains, or NaN if that is open-ended.
    events: Vec<(Range<usize>, f32)>,
}

impl Member {
    pub fn new(fit: &Fit) -> Self {
        let root =
            |bin: &super::bins::Bin| if bin.weight > 0.0 { bin.root(fit.noise.dispersion as f32) } else { f32::NAN };
        let levels = stretches(0..fit.levels.len(), |bin| fit.levels[bin].to_bits());
        let events = levels.map(|(bins, level)| (bins, f32::from_bits(level) - 2.0)).filter(|(_, shift)| *shift != 0.0);
        Self {
            deviations: fit.bins.iter().map(|bin| root(bin) - 2.0).collect(),
            sd: (fit.noise.dispersion / fit.bin_weight).sqrt() as f32,
            events: events.collect(),
        }
    }

    fn mean(&self, bins: &Range<usize>) -> Option<f32> {
        let known = || self.deviations[bins.clone()].iter().filter(|value| !value.is_nan());
        Some(known().sum::<f32>() / known().count() as f32).filter(|mean| !mean.is_nan())
    }
}

fn is_artefact(members: &[Member], bins: &Range<usize>, own: &Member) -> bool {
    let mut means: Vec<_> = members.iter().filter_map(|member| member.mean(bins)).collect();
    let Some(middle) = median(&mut means) else { return false };
    let agrees = |member: &&Member| {
        let tolerance = (AGREEMENT * (1.0 + middle.max(0.0))).max(2.0 * member.sd / (bins.len() as f32).sqrt());
        member.mean(bins).is_some_and(|mean| (mean - middle).abs() < tolerance)
    };
    let agreeing = members.iter().filter(agrees).count();
    // Where nobody has reads, the reference carries a rare allele: that is a deletion.
    means.len() >= MIN_MEMBERS_TO_AGREE
        && agreeing as f32 >= AGREEING_SHARE * means.len() as f32
        && agrees(&own)
        && middle > -1.2
}

/// Solves `matrix * x = target` for a symmetric, positive definite matrix, by Gauss-Seidel sweeps.
fn solve(matrix: &[Vec<f64>], target: &[f64]) -> Vec<f64> {
    let mut x = vec![0.0; target.len()];
    for i in (0..500).flat_map(|_| 0..target.len()) {
        x[i] += (target[i] - matrix[i].iter().zip(&x).map(|(a, b)| a * b).sum::<f64>()) / matrix[i][i];
    }
    x
}

/// The deviation of each bin's root that the panel predicts for the sample.
pub(super) fn predict(fit: &Fit, mut members: Vec<Member>) -> Vec<f32> {
    let judged = |own: &Member| own.events.iter().cloned().partition(|(bins, _)| is_artefact(&members, bins, own));
    let events: Vec<(Vec<_>, Vec<_>)> = members.par_iter().map(judged).collect();
    // Every sample shows an artefact in full, so its mean is taken out before the regression, which would shrink it.
    let mut artefacts = vec![0.0; fit.bins.len()];
    for bin in events.iter().flat_map(|(artefacts, _)| artefacts).flat_map(|(bins, _)| bins.clone()) {
        let known = members.iter().map(|member| member.deviations[bin]).filter(|value| !value.is_nan());
        artefacts[bin] = known.clone().sum::<f32>() / known.count().max(1) as f32;
    }
    for (member, (_, real)) in members.iter_mut().zip(events) {
        for (bins, shift) in real {
            member.deviations[bins].iter_mut().for_each(|value| *value -= shift);
        }
        for (value, artefact) in member.deviations.iter_mut().zip(&artefacts) {
            *value = if value.is_nan() { 0.0 } else { *value - artefact };
        }
    }
    let ordinary = (0..fit.bins.len()).filter(|&bin| fit.levels[bin] == 2.0 && fit.residual(bin).weight > 0.0);
    let sampled: Vec<_> = ordinary.step_by(1 + fit.bins.len() / SAMPLED_BINS).collect();
    let column =
        |value: &dyn Fn(usize) -> f32| sampled.iter().map(|&bin| value(bin).clamp(-1.0, 1.0)).collect::<Vec<_>>();
    let columns: Vec<_> = members.iter().map(|member| column(&|bin| member.deviations[bin])).collect();
    let own = column(&|bin| fit.residual(bin).value - artefacts[bin]);
    let dot = |a: &[f32], b: &[f32]| a.iter().zip(b).map(|(a, b)| f64::from(a * b)).sum::<f64>();
    let mut gram: Vec<Vec<_>> = columns.par_iter().map(|a| columns.iter().map(|b| dot(a, b)).collect()).collect();
    // A little ridge, worth ten bins for each member, keeps a short input from being fitted to noise.
    let ridge = 1.0 + 10.0 * members.len() as f64 / (1 + sampled.len()) as f64;
    gram.iter_mut().enumerate().for_each(|(i, row)| row[i] = row[i] * ridge + 1e-9);
    let weights = solve(&gram, &columns.iter().map(|column| dot(column, &own)).collect::<Vec<_>>());
    let predicted = |bin: usize| {
        members.iter().zip(&weights).map(|(member, &weight)| weight as f32 * member.deviations[bin]).sum::<f32>()
    };
    (0..fit.bins.len()).into_par_iter().map(|bin| artefacts[bin] + predicted(bin)).collect()
}
