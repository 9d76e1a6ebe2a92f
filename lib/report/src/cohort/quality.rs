//! Finds the samples that are unlike the rest of their cohort.

use std::cmp::Ordering::{Greater, Less};
use std::io::Write;

use anyhow::Result;
use cnveyor_model::genome::listed;
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::zone::Zone;
use cnveyor_model::stats::{SD_PER_MAD, median};
use serde::Serialize;

use crate::multiqc::{self, Column};
use crate::verdict::{Check, Grade, Verdict};
use crate::words::grouped;

/// An outlier is this many robust standard deviations above the median...
const OUTLIER_SD: f32 = 3.5;
/// ...and this many times the median, so that a uniform cohort does not flag trifles.
const OUTLIER_RATIO: f32 = 1.5;
/// A count is also this far above the median, for the same reason.
const OUTLIER_ZONES: f32 = 10.0;

#[derive(Serialize)]
pub struct Sample<'a> {
    name: &'a str,
    /// The standard deviation of one probe, in log2.
    noise: f32,
    losses: usize,
    gains: usize,
    /// Why it is an outlier, if it is one.
    flags: Vec<&'static str>,
}

/// The value above which a sample is an outlier.
fn fence(values: impl Iterator<Item = f32>, least_excess: f32) -> f32 {
    let mut values: Vec<_> = values.filter(|value| value.is_finite()).collect();
    let centre = median(&mut values).unwrap_or_default();
    values.iter_mut().for_each(|value| *value = (*value - centre).abs());
    let sd = SD_PER_MAD as f32 * median(&mut values).unwrap_or_default();
    (centre + least_excess.max(OUTLIER_SD * sd)).max(OUTLIER_RATIO * centre)
}

pub fn samples<'a>(cohort: &'a Cohort, zones: &[Zone]) -> Vec<Sample<'a>> {
    let sample = |(name, &noise): (&'a String, &f32)| Sample { name, noise, losses: 0, gains: 0, flags: Vec::new() };
    let mut samples: Vec<_> = cohort.samples.iter().zip(&cohort.noise.sd).map(sample).collect();
    for zone in zones {
        for (sample, genotype) in samples.iter_mut().zip(&zone.genotypes) {
            sample.losses += usize::from(genotype.direction() == Less);
            sample.gains += usize::from(genotype.direction() == Greater);
        }
    }
    let mut flag = |reason, least_excess, measure: fn(&Sample) -> f32| {
        let fence = fence(samples.iter().map(measure), least_excess);
        samples.iter_mut().filter(|sample| measure(sample) > fence).for_each(|sample| sample.flags.push(reason));
    };
    flag("noisy", 0.0, |sample| sample.noise);
    flag("many losses", OUTLIER_ZONES, |sample| sample.losses as f32);
    flag("many gains", OUTLIER_ZONES, |sample| sample.gains as f32);
    samples
}

pub fn verdict(samples: &[Sample]) -> Verdict {
    let noise = f64::from(median(&mut samples.iter().map(|sample| sample.noise).collect::<Vec<_>>()).unwrap_or(0.0));
    let flagged = samples.iter().filter(|sample| !sample.flags.is_empty());
    let flagged: Vec<_> = flagged.map(|sample| format!("{} ({})", sample.name, sample.flags.join(", "))).collect();
    let is_small = samples.len() < 10;
    let size = if is_small {
        "With so few, a common variant is hard to tell from a pattern that all samples share."
    } else {
        "Enough to tell carriers from the rest."
    };
    let outliers = if flagged.is_empty() {
        "No sample stands out by its noise or by its number of calls.".into()
    } else {
        format!("Check the calls of {}.", listed(&flagged))
    };
    let caution_if = |holds: bool| if holds { Grade::Caution } else { Grade::Good };
    Verdict::new(vec![
        Check { name: "Samples", grade: caution_if(is_small), value: grouped(samples.len()), meaning: size.into() },
        Check {
            name: "Noise",
            grade: Grade::of(noise, 0.6, 1.2),
            value: format!("{noise:.2} log2"),
            meaning: "The spread of one probe in the median sample. A third copy adds up to 0.58.".into(),
        },
        Check {
            name: "Outlying samples",
            grade: caution_if(!flagged.is_empty()),
            value: if flagged.is_empty() { "None".into() } else { grouped(flagged.len()) },
            meaning: outliers,
        },
    ])
}

const COLUMNS: [Column; 4] = [
    Column::new("zone_losses", "Zones lost", "", 0, "The cohort's zones in which the sample has a loss"),
    Column::new("zone_gains", "Zones gained", "", 0, "The cohort's zones in which the sample has a gain"),
    Column::new("probe_noise", "Probe noise", "", 3, "The standard deviation of one probe, in log2"),
    Column::new("outlier", "Outlier", "", 0, "1 if the sample stands out by its noise or its number of calls"),
];

pub fn write_multiqc(sink: &mut impl Write, cohort: &Cohort, zones: &[Zone]) -> Result<()> {
    let rows = samples(cohort, zones).into_iter().map(|Sample { name, noise, losses, gains, flags }| {
        (name, [losses as f64, gains as f64, noise.into(), (!flags.is_empty()).into()].map(Some))
    });
    multiqc::write(sink, "cnveyor_cohort", &COLUMNS, rows)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fence_follows_the_spread_but_never_hugs_the_median() {
        assert_eq!(fence([0.2; 5].into_iter(), 0.0), 1.5 * 0.2);
        assert_eq!(fence([0.0, 0.0, 1.0].into_iter(), OUTLIER_ZONES), OUTLIER_ZONES);
        assert!((fence([10.0, 20.0, 30.0, 40.0, 900.0].into_iter(), 0.0) - 81.9).abs() < 0.1);
    }
}
