//! A made-up reference, which depends only on its contigs, and the biases of one library along it.

use libm::exp;
use rand::RngExt;
use rand::seq::SliceRandom;
use rand_distr::StandardNormal;

use super::Design;
use crate::genome::Contig;
use crate::sampler::{Generator, generator};

/// GC content and bias are constant over this many bases.
pub const STRETCH_BP: u32 = 100;

/// A stationary autoregressive process with unit variance, one value a stretch.
fn swell(mut rng: Generator, correlation_bp: f64) -> impl Iterator<Item = f64> {
    let (rho, mut value) = (exp(-f64::from(STRETCH_BP) / correlation_bp), rng.sample::<f64, _>(StandardNormal));
    std::iter::repeat_with(move || {
        value = rho * value + (1.0 - rho * rho).sqrt() * rng.sample::<f64, _>(StandardNormal);
        value
    })
}

/// The GC content of each stretch: isochores, with quicker variation on top.
pub fn gc_percent(contig: &Contig) -> Vec<u8> {
    let [slow, quick] =
        [(0, 200_000.0), (1, 500.0)].map(|(stream, bp)| swell(generator(0, &contig.name, &[stream]), bp));
    let percent = slow.zip(quick).map(|(slow, quick)| (42.0 + 5.0 * slow + 6.0 * quick).clamp(10.0, 85.0) as u8);
    percent.take(contig.length.div_ceil(STRETCH_BP) as usize).collect()
}

/// Random bases with that GC content.
pub fn sequence(contig: &Contig) -> Vec<u8> {
    let mut rng = generator(0, &contig.name, &[2]);
    let mut bases = Vec::new();
    for gc in gc_percent(contig) {
        let start = bases.len();
        bases.extend(
            (0..STRETCH_BP).map(|i| if i < gc.into() { b"GC" } else { b"AT" }[usize::from(rng.random::<bool>())]),
        );
        bases[start..].shuffle(&mut rng);
    }
    bases.truncate(contig.length as usize);
    bases
}

/// The relative rate of fragments whose midpoint is in each stretch.
pub(super) fn bias(design: &Design, contig: &Contig) -> Vec<f32> {
    let gc = gc_percent(contig);
    let [long, short, white] = [(3, 500_000.0), (4, 30_000.0), (5, 1.0)]
        .map(|(stream, bp)| swell(generator(design.seed, &contig.name, &[stream]), bp));
    let rate = |(stretch, ((long, short), white)): (usize, ((f64, f64), f64))| {
        let fragment = &gc[stretch.saturating_sub(2)..(stretch + 3).min(gc.len())];
        let off = (fragment.iter().map(|&gc| f64::from(gc)).sum::<f64>() / fragment.len() as f64 - 42.0) / 18.0;
        let noise =
            design.waves * (long + short) / 2f64.sqrt() + design.overdispersion * (white - design.overdispersion / 2.0);
        exp(noise - design.gc_bias * (off * off - 0.17) / 2.0) as f32
    };
    long.zip(short).zip(white).take(gc.len()).enumerate().map(rate).collect()
}
