//! The copy number of a site whose ends are given.

use libm::{exp, log, log2};

use crate::calls::MIN_LOG2_RATIO;
use crate::genome::Span;
use crate::likelihood::{self, States};
use crate::prior::{Domain, Plan, Tracks};
use crate::ranges::intersection;
use crate::stats::ln_sum_exp;

/// A site is listed because it varies, so the expected copy number gets less weight than in discovery.
const EXPECTED_WEIGHT: f64 = 0.7;

#[derive(Clone, Debug, PartialEq)]
pub struct Genotype {
    pub ploidy: u32,
    pub copy_number: u32,
    pub probability: f64,
    pub log2_ratio: f64,
    /// The windows that are not masked.
    pub windows: usize,
}

/// `None` where the site has no usable window.
pub fn genotype(plan: &Plan, tracks: &Tracks, site: &Span) -> Option<Genotype> {
    let rows = Some(plan.layout.nearest(site))
        .filter(|rows| !rows.is_empty())
        .unwrap_or_else(|| plan.layout.overlapping(site));
    let ploidy = plan.domain_of(&rows)?.ploidy;
    let mut same = plan.domains_over(&rows).iter().filter(|domain| domain.ploidy == ploidy).map(|domain| &domain.rows);
    let (first, last) = (same.clone().next()?.start, same.next_back()?.end);
    // Copy numbers are absolute here, even within a broad event.
    let domain = Domain { rows: intersection(&rows, &(first..last)), ploidy, level: 1.0 };
    let (usable, likelihood) = likelihood::over(plan, tracks, &domain, domain.rows.clone());
    let ratio = tracks.ratio(&domain.rows).filter(|_| !usable.is_empty())?;
    let states = States::of(plan, &domain);
    let prior = |state: usize| match state == states.resting {
        true => EXPECTED_WEIGHT,
        false => (1.0 - EXPECTED_WEIGHT) * states.weights[state] / (1.0 - states.weights[states.resting]),
    };
    // The resting state has no spread of its own, so a long site is held to the states on either side of its depth.
    let distance = |state: usize| (states.rates[state] - ratio).abs();
    let is_clear = distance(states.resting) < 0.4 / f64::from(ploidy);
    let ln_joint = |state: usize| {
        let ln_likelihood =
            likelihood.ln_segment(0..usable.len(), state) - likelihood.ln_segment(0..usable.len(), states.resting);
        log(prior(state)) + if is_clear { ln_likelihood.min(0.0) } else { ln_likelihood }
    };
    let ln_joints: Vec<_> = (0..states.count()).map(ln_joint).collect();
    let best = (0..states.count()).max_by(|&a, &b| ln_joints[a].total_cmp(&ln_joints[b]))?;
    let rate = if best + 1 == states.count() { ratio.max(states.rates[best]) } else { states.rates[best] };
    Some(Genotype {
        ploidy: ploidy.into(),
        copy_number: (rate * f64::from(ploidy)).round() as u32,
        probability: exp(ln_joints[best] - ln_sum_exp(&ln_joints)),
        log2_ratio: log2(ratio).max(MIN_LOG2_RATIO),
        windows: usable.len(),
    })
}
