//! A sample's quality: in words for the page, and in numbers for MultiQC.

use std::io::Write;

use anyhow::Result;
use cnveyor_model::calls::{Calls, Convergence};
use cnveyor_model::karyotype::{Karyotype, Sex};
use cnveyor_model::prior::{GcPoint, Mask, Plan, Prior};

use super::depth::length_for_bp;
use crate::multiqc::{self, Column};
use crate::verdict::{Check, Grade, Verdict};
use crate::words::{bases, grouped, percent};

/// At this noise a change of one copy in two is five standard deviations.
const RESOLVING_SD: f64 = 0.1;

fn coverage(plan: &Plan) -> Check {
    let (quality, window_bp) = (&plan.quality, f64::from(plan.layout.window_bp));
    let resolution_bp = length_for_bp(plan, RESOLVING_SD).max(2.0 * window_bp);
    let per_kb = 1000.0 * f64::from(quality.count_per_window) / window_bp;
    let grade = Grade::of(resolution_bp, 50e3, 500e3);
    let start = if grade == Grade::Good { "Enough for" } else { "Low: enough only for" };
    Check {
        name: "Coverage",
        grade,
        value: quality.coverage.map_or_else(
            || format!("{per_kb:.*} reads per kb", usize::from(per_kb < 10.0)),
            |depth| format!("{depth:.1}×"),
        ),
        meaning: format!("{start} one-copy changes of about {} or more.", bases(resolution_bp)),
    }
}

fn noise(plan: &Plan) -> Check {
    let (waves, dispersion) = (f64::from(plan.quality.wave_sd), plan.dispersion);
    // Only true counts have a variance to expect.
    let scatter = if plan.quality.source.is_counts() { Grade::of(dispersion, 3.0, 10.0) } else { Grade::Good };
    let swell = Grade::of(waves, 0.05, 0.15);
    let meaning = match (swell, scatter) {
        (Grade::Good, Grade::Good) => "Depth is even along the genome.".into(),
        _ if scatter > swell => format!("Counts vary {dispersion:.1} times as much as by chance. Doubt short calls."),
        (Grade::Poor, _) => {
            "Depth has strong waves, which can hide or mimic a change. Doubt long, shallow calls.".into()
        }
        _ => "Depth has waves. They are corrected, but check long, shallow calls.".into(),
    };
    let value =
        if scatter > swell { format!("Dispersion {dispersion:.1}") } else { format!("{} waves", percent(waves)) };
    Check { name: "Noise", grade: swell.max(scatter), value, meaning }
}

/// How far depth departs from 1 along the GC curve, as a root mean square over the reads.
fn gc_spread(plan: &Plan, depth: fn(&GcPoint) -> f32) -> Option<f64> {
    let curve = &plan.quality.gc_curve;
    let squares: f32 = curve.iter().map(|point| point.share * (depth(point) - 1.0) * (depth(point) - 1.0)).sum();
    (!curve.is_empty()).then(|| f64::from(squares).sqrt())
}

fn gc_bias(plan: &Plan) -> Check {
    let name = "GC bias";
    let Some((before, after)) = gc_spread(plan, |point| point.before).zip(gc_spread(plan, |point| point.after)) else {
        let meaning = "GC content is not known, so its bias can mimic a change. Give --reference or --gc.".into();
        return Check { name, grade: Grade::Caution, value: "Not corrected".into(), meaning };
    };
    let grade = Grade::of(before, 0.3, 0.6).max(Grade::of(after, 0.05, 0.15));
    let advice = if grade == Grade::Good { "" } else { " Check calls where GC is high or low." };
    let meaning = format!("Depth varies this much with GC; {} is left after correction.{advice}", percent(after));
    Check { name, grade, value: percent(before), meaning }
}

fn sex(karyotype: &Karyotype) -> Check {
    let Karyotype { sex, is_given, x_copies, y_copies } = *karyotype;
    let (value, normal) = match sex {
        Sex::Female => ("Female", [2.0, 0.0]),
        Sex::Male => ("Male", [1.0, 1.0]),
        Sex::Unknown => ("Unknown", [2.0, 1.0]),
    };
    let seen = || [x_copies, y_copies].into_iter().zip(normal).zip(["X", "Y"]);
    let copies: Vec<_> = seen().filter_map(|((copies, _), name)| Some(format!("{:.1}\u{a0}{name}", copies?))).collect();
    let is_odd = seen().any(|((copies, normal), _)| copies.is_some_and(|copies| (copies - normal).abs() > 0.3));
    let shown = format!("Depth shows {}", copies.join(" and "));
    let (grade, meaning) = match (copies.is_empty(), is_odd) {
        (true, _) if is_given => (Grade::Unknown, "As given. There is no X or Y depth to check it by.".into()),
        (true, _) => (Grade::Unknown, "That takes an X or a Y, and diploid autosomes.".into()),
        _ if is_given && Karyotype::new(Sex::Unknown, x_copies, y_copies).sex != sex => {
            (Grade::Poor, format!("{shown}, which contradicts the given sex. Is this the right sample?"))
        }
        (_, true) => (Grade::Caution, format!("{shown}: an aneuploidy, a mosaic or a mixed sample.")),
        _ => (Grade::Good, format!("{shown}.")),
    };
    Check { name: "Sex", grade, value: if is_given { format!("{value}, as given") } else { value.into() }, meaning }
}

/// The share of the windows that each mask has, among those of the called contigs or regions; and their number.
fn mask_shares(Prior { plan, mask, .. }: &Prior) -> ([f64; Mask::ALL.len()], f64) {
    let mut windows = [0; Mask::ALL.len()];
    if plan.targets.is_empty() {
        plan.quality.masked.iter().for_each(|&(mask, count)| windows[mask as usize] = count);
    }
    for target in &plan.targets {
        mask[plan.layout.overlapping(target)].iter().for_each(|&mask| windows[mask as usize] += 1);
    }
    windows[Mask::NotCalled as usize] = 0;
    let total = windows.iter().sum::<usize>().max(1) as f64;
    (windows.map(|count| count as f64 / total), total)
}

fn masked(prior: &Prior) -> Check {
    let (shares, windows) = mask_shares(prior);
    let usable = bases(shares[Mask::Usable as usize] * windows * f64::from(prior.plan.layout.window_bp));
    let reasons = [
        (Mask::Gap, "gaps and contig ends"),
        (Mask::Excluded, "excluded"),
        (Mask::Empty, "without data"),
        (Mask::Repeat, "repeats"),
        (Mask::Control, "masked in the control"),
        (Mask::RareGc, "extreme GC content"),
    ];
    let parts = reasons.iter().map(|&(mask, reason)| (shares[mask as usize], reason)).filter(|part| part.0 >= 0.0005);
    let parts: Vec<_> = parts.map(|(share, reason)| format!("{} {reason}", percent(share))).collect();
    // Gaps and exclusions say nothing about the sample, and a slice of a genome is not a poor sample.
    let empty = Grade::of(shares[Mask::Empty as usize], 0.25, f64::INFINITY);
    let grade = Grade::of(shares[Mask::Repeat as usize] + shares[Mask::Control as usize], 0.25, 0.5).max(empty);
    let meaning = if parts.is_empty() {
        "Almost every window can be called.".into()
    } else {
        format!("{usable} can be called. Masked: {}.", parts.join(", "))
    };
    Check { name: "Masked share", grade, value: percent(1.0 - shares[Mask::Usable as usize]), meaning }
}

fn convergence(Convergence { sections, unconverged, .. }: &Convergence) -> Check {
    let stopped = unconverged.len();
    let (grade, meaning) = if stopped == 0 {
        (Grade::Good, "The sampler settled in every section.".into())
    } else {
        let meaning = format!("In {} of the sections the sampler stopped at --max-iterations.", grouped(stopped));
        (Grade::of(stopped as f64 / *sections as f64, 0.01, 0.1), meaning)
    };
    let value = format!("{} of {}", grouped(sections.saturating_sub(stopped)), grouped(*sections));
    Check { name: "Convergence", grade, value, meaning }
}

pub fn verdict(prior: &Prior, calls: &Calls) -> Verdict {
    let plan = &prior.plan;
    let baseline = plan.quality.baseline_is_region.then(|| Check {
        name: "Baseline",
        grade: Grade::Caution,
        value: "The region itself".into(),
        meaning: "There is too little depth outside it, so a change over most of it is taken for normal.".into(),
    });
    let checks = [
        coverage(plan),
        noise(plan),
        gc_bias(plan),
        sex(&plan.karyotype),
        masked(prior),
        convergence(&calls.convergence),
    ];
    Verdict::new(checks.into_iter().chain(baseline).collect())
}

const COLUMNS: [Column; 10] = [
    Column::new("losses", "CNV losses", "", 0, "Passing losses"),
    Column::new("gains", "CNV gains", "", 0, "Passing gains"),
    Column::new("coverage", "Coverage", "x", 1, "The usual depth, in bases"),
    Column::new("dispersion", "Dispersion", "", 2, "The variance of a window's count over its mean"),
    Column::new("waves", "Waves", "%", 1, "The standard deviation of slow waves in depth, before correction"),
    Column::new("gc_bias", "GC bias", "%", 1, "The variation of depth with GC, before correction"),
    Column::new("x_copies", "X copies", "", 2, "Copies of X, by depth"),
    Column::new("y_copies", "Y copies", "", 2, "Copies of Y, by depth"),
    Column::new("masked", "Masked", "%", 1, "The windows that cannot be called"),
    Column::new("unconverged", "Unconverged", "", 0, "The sections that stopped at the iteration limit"),
];

pub fn write_multiqc(sink: &mut impl Write, prior: &Prior, calls: &Calls) -> Result<()> {
    let plan = &prior.plan;
    let passing = |is_gain| calls.calls.iter().filter(|call| call.passes() && call.is_gain() == is_gain).count() as f64;
    let values = [
        Some(passing(false)),
        Some(passing(true)),
        plan.quality.coverage.map(f64::from),
        Some(plan.dispersion),
        Some(100.0 * f64::from(plan.quality.wave_sd)),
        gc_spread(plan, |point| point.before).map(|spread| 100.0 * spread),
        plan.karyotype.x_copies.map(f64::from),
        plan.karyotype.y_copies.map(f64::from),
        Some(100.0 * (1.0 - mask_shares(prior).0[Mask::Usable as usize])),
        Some(calls.convergence.unconverged.len() as f64),
    ];
    multiqc::write(sink, "cnveyor", &COLUMNS, [(plan.sample.as_str(), values)])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sex_is_judged_against_depth() {
        let grade = |given, x, y| sex(&Karyotype::new(given, x, y)).grade;
        assert_eq!(grade(Sex::Unknown, Some(1.02), Some(0.97)), Grade::Good);
        assert_eq!(grade(Sex::Unknown, Some(2.0), Some(1.0)), Grade::Caution);
        assert_eq!(grade(Sex::Female, Some(1.0), Some(1.0)), Grade::Poor);
        assert_eq!(grade(Sex::Male, None, None), Grade::Unknown);
    }
}
