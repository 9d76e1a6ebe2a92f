//! The chance that a junction is real, learned from the sample.
//!
//! Candidates are classed by direction and by decade of length. In a class, real junctions have a negative binomial
//! number of molecules. Those seen several times say how many real ones were seen just once; the other singletons
//! are chimeras, and their density says how often chimeras agree by chance.

use std::collections::BTreeMap;

use libm::{exp, lgamma, log};

use super::Junction;
use super::cluster::Candidate;
use crate::depth::BASES_PER_FRAGMENT;

/// Real junctions of one class per base, before the sample is seen.
const PRIOR_RATE: f64 = 1e-7;
/// The share of real junctions that bound a CNV, rather than an insertion from elsewhere or a mapping error.
const CNV_SHARE: f64 = 0.93;
const SUPPORT_SHAPE: f64 = 4.0;
/// The product of the tolerances, in exit and in jump, within which two pairs agree.
const AGREEMENT_BP2: f64 = 400.0 * 800.0;
/// Weaker candidates add little to what depth finds alone.
const MIN_PPM: u32 = 100;

/// The log probability that a real junction has `n` molecules.
fn ln_support(n: f64, mean: f64) -> f64 {
    let a = SUPPORT_SHAPE;
    lgamma(a + n) - lgamma(a) - lgamma(n + 1.0) + a * log(a / (a + mean)) + n * log(mean / (a + mean))
}

pub(super) fn rate(
    candidates: Vec<Candidate>,
    fragments_per_bp: f64,
    insert_bp: Option<i64>,
    aligned_bases: u64,
) -> Vec<Junction> {
    // A fragment shows a junction that falls between the middles of its reads, on one of two haplotypes.
    let informative_bp = insert_bp.map_or(BASES_PER_FRAGMENT.into(), |insert| (insert as f64 - 150.0).max(100.0));
    let mean = (fragments_per_bp * informative_bp / 2.0).max(0.01);
    let genome_bp = aligned_bases as f64 / (fragments_per_bp * f64::from(BASES_PER_FRAGMENT));
    let (never, once) = (exp(ln_support(0.0, mean)), exp(ln_support(1.0, mean)));

    let class = |candidate: &Candidate| (candidate.junction.is_gain, candidate.junction.span.length_bp().ilog10());
    let mut classes = BTreeMap::<_, (f64, f64)>::new();
    for candidate in &candidates {
        let (singletons, others) = classes.entry(class(candidate)).or_default();
        *(if candidate.molecules == 1 { singletons } else { others }) += 1.0;
    }
    let rated = candidates.iter().map(|candidate| {
        let (singletons, others) = classes[&class(candidate)];
        let density = singletons / genome_bp * AGREEMENT_BP2 / (9.0 * 10f64.powi(class(candidate).1 as i32));
        let real =
            PRIOR_RATE * genome_bp + (others - singletons * density.min(1.0)).max(0.0) / (1.0 - never - once).max(0.1);
        let chimeras = (singletons - real * once).max(0.2 * singletons).max(0.1);
        let n = f64::from(candidate.molecules);
        let ln_chance = log(chimeras) + (n - 1.0) * log(density.max(1e-3)) - lgamma(n + 1.0);
        let probability = CNV_SHARE / (1.0 + exp(ln_chance - log(real) - ln_support(n, mean)));
        Junction { ppm: (1e6 * probability) as u32, ..candidate.junction }
    });
    rated.filter(|junction| junction.ppm >= MIN_PPM).collect()
}
