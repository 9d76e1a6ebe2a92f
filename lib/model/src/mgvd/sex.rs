//! The baselines of a matrix's X and Y, without which both would be zones in any cohort of men and women.
//!
//! An array's ratios are against a reference of either sex, or a mix, so a level by itself does not tell the sex.
//! The cohort does: on X it falls into two groups, of which the lower is male.

use std::ops::Range;

use anyhow::Result;

use super::cohort::{Baseline, Cohort, Run};
use super::probes::Source;
use super::scope::first_row_from;
use super::survey;
use crate::genome::Contig;
use crate::karyotype::{ASSEMBLIES, Role, Sex, role_by_name};
use crate::stats::median;

/// The indexes of the baselines. The last is for where X may have a partner on Y, and men are not called.
const X: usize = 1;
const Y: usize = 2;
const X_ENDS: usize = 3;
/// One X against two is at least this far, in log2.
const SEX_STEP: f32 = 0.3;
/// A sample further than this from its sex's level has another number of the chromosome.
const STRAY_LEVEL: f32 = 0.2;
/// A human array's last probe on X lies within this of the end.
const UNPROBED_BP: u32 = 3_000_000;

/// Arrays often number X and Y as 23 and 24.
fn roles(contigs: &[Contig]) -> Vec<Role> {
    let bare = |contig: &Contig| contig.name.to_ascii_lowercase().trim_start_matches("chr").to_owned();
    let has = |name: &str| contigs.iter().any(|contig| bare(contig) == name);
    let is_numbered = has("22") && !has("25") && !has("x");
    let role = |contig: &Contig| match is_numbered.then(|| bare(contig)).as_deref() {
        Some("23") => Role::X,
        Some("24") => Role::Y,
        _ => role_by_name(&contig.name),
    };
    contigs.iter().map(role).collect()
}

/// A run for each contig of a matrix. X and Y get baselines of their own, if there are autosomes to compare with.
pub fn runs(contigs: &[Contig], rows: &[Range<usize>], source: &mut dyn Source, ploidy: u8) -> Result<Vec<Run>> {
    let roles = roles(contigs);
    let has_sexes = ploidy == 2 && roles.contains(&Role::Autosome);
    let mut runs = Vec::new();
    for (contig, rows) in rows.iter().cloned().enumerate() {
        let length = contigs[contig].length;
        let is_human = ASSEMBLIES.iter().any(|human| (human.x_bp - UNPROBED_BP..=human.x_bp).contains(&length));
        let parts = match roles[contig] {
            Role::X if has_sexes && is_human => {
                // The matrix does not name its assembly, so these hold the pseudoautosomal regions of each.
                let longest = |end: usize| {
                    ASSEMBLIES.iter().map(|human| human.x_pseudoautosomal[end].len() as u32).fold(0, u32::max)
                };
                let start = first_row_from(source, rows.clone(), longest(0))?;
                let end = first_row_from(source, rows.clone(), length - longest(1))?;
                vec![(rows.start..start, X_ENDS), (start..end, X), (end..rows.end, X_ENDS)]
            }
            Role::X if has_sexes => vec![(rows, X)],
            Role::Y if has_sexes => vec![(rows, Y)],
            _ => vec![(rows, 0)],
        };
        runs.extend(parts.into_iter().filter(|part| !part.0.is_empty()).map(|(rows, baseline)| Run {
            contig,
            rows,
            baseline,
        }));
    }
    Ok(runs)
}

/// Each sample's sex from its level on X; unknown if all are at the reference's level.
fn infer(levels: &[f32]) -> Vec<Sex> {
    let mut sorted: Vec<_> = levels.iter().copied().filter(|level| !level.is_nan()).collect();
    sorted.sort_unstable_by(f32::total_cmp);
    let widest = sorted.windows(2).enumerate().max_by(|a, b| (a.1[1] - a.1[0]).total_cmp(&(b.1[1] - b.1[0])));
    // One high sample among many is more likely to have three X than to be the only woman.
    let divide = widest.filter(|(index, pair)| {
        pair[1] - pair[0] > SEX_STEP && (10 * (sorted.len() - index - 1) >= sorted.len() || pair[0] < -SEX_STEP)
    });
    let usual = median(&mut sorted.clone()).unwrap_or_default();
    let sex = |&level: &f32| match divide {
        _ if level.is_nan() => Sex::Unknown,
        Some((_, pair)) if level <= pair[0] => Sex::Male,
        Some(_) => Sex::Female,
        None if usual < -SEX_STEP => Sex::Male,
        None if usual > SEX_STEP => Sex::Female,
        None => Sex::Unknown,
    };
    levels.iter().map(sex).collect()
}

/// Adds the baselines that [`runs`] refers to, once the first is measured. Returns each sample's sex, if it matters.
pub fn add_baselines(cohort: &mut Cohort, source: &dyn Source, given: &[Sex]) -> Result<Option<Vec<Sex>>> {
    if cohort.runs.iter().all(|run| run.baseline == 0) {
        return Ok(None);
    }
    let autosomal = cohort.baselines[0].centres.clone();
    let levels = |baseline: usize| {
        let centres = survey::centres(&survey::stretches(cohort, source, |run| run.baseline == baseline)?, given.len());
        anyhow::Ok(centres.iter().zip(&autosomal).map(|(centre, autosomal)| centre - autosomal).collect::<Vec<_>>())
    };
    let (x_levels, y_levels) = (levels(X)?, levels(Y)?);
    let inferred = infer(&x_levels).into_iter().zip(given);
    let sexes: Vec<_> =
        inferred.map(|(inferred, &given)| if given == Sex::Unknown { inferred } else { given }).collect();
    let baseline = |levels: &[f32], copies: fn(Sex) -> u8| {
        let ploidy: Vec<_> = sexes.iter().map(|&sex| copies(sex)).collect();
        let usual = [0, 1, 2].map(|copies| {
            let alike = levels.iter().zip(&ploidy).filter(|(level, ploidy)| **ploidy == copies && !level.is_nan());
            median(&mut alike.map(|(level, _)| *level).collect::<Vec<_>>()).unwrap_or_default()
        });
        let centre = |sample: usize| {
            let usual = usual[usize::from(ploidy[sample])];
            autosomal[sample] + if (levels[sample] - usual).abs() < STRAY_LEVEL { levels[sample] } else { usual }
        };
        Baseline { centres: (0..ploidy.len()).map(centre).collect(), ploidy }
    };
    cohort.baselines.extend([
        baseline(&x_levels, |sex| if sex == Sex::Male { 1 } else { 2 }),
        baseline(&y_levels, |sex| if sex == Sex::Female { 0 } else { 1 }),
        baseline(&x_levels, |sex| if sex == Sex::Male { 0 } else { 2 }),
    ]);
    Ok(Some(sexes))
}

#[cfg(test)]
mod tests {
    use Sex::{Female, Male, Unknown};

    use super::*;

    #[test]
    fn the_lower_group_is_male_against_any_reference() {
        for shift in [0.0, 0.35, 0.7] {
            assert_eq!(infer(&[-0.72, 0.02, -0.65, 0.0].map(|level| level + shift)), [Male, Female, Male, Female]);
        }
        assert_eq!(infer(&[-0.7, -0.6, f32::NAN]), [Male, Male, Unknown]);
    }

    #[test]
    fn one_trisomy_does_not_make_men_of_the_rest() {
        let mut levels = [0.0; 20];
        levels[3] = 0.42;
        assert_eq!(infer(&levels), [Unknown; 20]);
    }
}
