//! Tables 2 to 5, written out as plainly as they are printed, and compared with the streaming code.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use super::{ThresholdTable, Thresholds};
use crate::genome::Contig;
use crate::mgvd::cluster::Clustered;
use crate::mgvd::cohort::{Baseline, Cohort, Run};
use crate::mgvd::probes::{Probes, Source, TILE_ROWS};
use crate::mgvd::score::{Scorer, Settings};
use crate::mgvd::smooth::View;
use crate::mgvd::{Model, cluster, segment, survey};

const SAMPLES: usize = 11;
const PROBES: usize = TILE_ROWS + 900;
const THRESHOLDS: Thresholds = Thresholds { pcc: 0.4, dist: 0.11, cnvz: 0.5, outlier: 2.0 };

/// A row for each sample, as in the paper.
type Matrix = Vec<Vec<f64>>;

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let values: Vec<_> = values.into_iter().collect();
    values.iter().sum::<f64>() / values.len() as f64
}

fn table_2(r: &Matrix, w: usize) -> Matrix {
    let last = PROBES - 1;
    let average = |r: &[f64], j: usize| {
        let window = if j >= w / 2 && j + w / 2 <= last {
            &r[j - w / 2..=j + w / 2]
        } else if j < w / 2 {
            &r[0..=j + w / 2]
        } else {
            &r[j - w / 2..=last]
        };
        mean(window.iter().copied())
    };
    r.iter().map(|r| (0..PROBES).map(|j| average(r, j)).collect()).collect()
}

/// As printed, it drops the segment that ends at the last breakpoint, and gives none without a breakpoint.
fn table_3(s: &Matrix, thresholds: Thresholds) -> Vec<Range<usize>> {
    let is_breakpoint = |&i: &usize| {
        let (a, b) = (mean(s.iter().map(|s| s[i])), mean(s.iter().map(|s| s[i + 1])));
        let variances = mean(s.iter().map(|s| (s[i] - a).powi(2))) * mean(s.iter().map(|s| (s[i + 1] - b).powi(2)));
        let pcc = mean(s.iter().map(|s| (s[i] - a) * (s[i + 1] - b))) / variances.sqrt();
        pcc < thresholds.pcc.into() || mean(s.iter().map(|s| (s[i] - s[i + 1]).abs())) >= thresholds.dist.into()
    };
    let ends: Vec<_> = (0..PROBES - 1).filter(is_breakpoint).map(|b| b + 1).chain([PROBES]).collect();
    [0].iter().chain(&ends).zip(&ends).map(|(&start, &end)| start..end).collect()
}

/// Each sample's cluster, and the centroids of the clusters that have members.
fn table_4(s: &Matrix, segment: &Range<usize>, k: usize) -> (Vec<u8>, Matrix) {
    let objects: Vec<_> = s.iter().map(|s| s[segment.clone()].to_vec()).collect();
    let mut by_level = objects.clone();
    by_level.sort_by(|a, b| mean(a.clone()).total_cmp(&mean(b.clone())));
    let mut centroids: Matrix = (0..k).map(|c| by_level[c * (SAMPLES - 1) / (k - 1)].clone()).collect();
    loop {
        let distance = |o: &[f64], c: usize| o.iter().zip(&centroids[c]).map(|(o, c)| (o - c).powi(2)).sum::<f64>();
        let closest = |o: &Vec<f64>| (0..k).min_by(|&a, &b| distance(o, a).total_cmp(&distance(o, b))).unwrap();
        let clusters: Vec<_> = objects.iter().map(closest).collect();
        let recomputed = |c: usize| {
            let members = || objects.iter().zip(&clusters).filter(|member| *member.1 == c);
            members().next().map(|_| (0..segment.len()).map(|j| mean(members().map(|(o, _)| o[j]))).collect())
        };
        let new: Matrix = (0..k).map(|c| recomputed(c).unwrap_or(centroids[c].clone())).collect();
        if new == centroids {
            return (clusters.iter().map(|&c| c as u8).collect(), (0..k).filter_map(recomputed).collect());
        }
        centroids = new;
    }
}

/// Lines 4 to 11: the candidates.
fn table_5(s: &Matrix, segments: Vec<Range<usize>>, thresholds: Thresholds) -> Vec<Range<usize>> {
    let is_candidate = |segment: &Range<usize>| {
        let levels: Vec<_> = table_4(s, segment, 3).1.into_iter().map(mean).collect();
        let score = levels.iter().copied().fold(f64::MIN, f64::max) - levels.iter().copied().fold(f64::MAX, f64::min);
        f64::from(thresholds.outlier) > score && score > thresholds.cnvz.into()
    };
    segments.into_iter().filter(is_candidate).collect()
}

struct Case {
    r: Matrix,
    probes: Probes,
    cohort: Cohort,
}

impl Case {
    /// Noise, with a variant in every 200 probes. Some have a gap, and some are too deep to be zones.
    fn new(seed: u64, w: usize) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut values: Vec<f32> = (0..PROBES * SAMPLES).map(|_| 0.2 * rng.sample::<f32, _>(StandardNormal)).collect();
        for first in (80..PROBES - 60).step_by(200) {
            let (length, level) = (rng.random_range(5..60), [-2.5, -0.8, 0.7][rng.random_range(0..3)]);
            for sample in (0..SAMPLES).filter(|_| rng.random_bool(0.3)) {
                (0..length)
                    .filter(|at| !(20..30).contains(at))
                    .map(|at| first + at)
                    .for_each(|row| values[row * SAMPLES + sample] += level);
            }
        }
        let r = (0..SAMPLES).map(|i| values.iter().skip(i).step_by(SAMPLES).map(|&v| v.into()).collect()).collect();
        let probes =
            Probes { first_row: 0, samples: SAMPLES, places: (0..PROBES as u32).map(|j| [j, j + 1]).collect(), values };
        let mut cohort = Cohort {
            samples: (0..SAMPLES).map(|i| i.to_string()).collect(),
            contigs: vec![Contig { name: "1".into(), length: PROBES as u32 }],
            width: w,
            runs: vec![Run { contig: 0, rows: 0..PROBES, baseline: 0 }],
            baselines: vec![Baseline { ploidy: vec![2; SAMPLES], centres: Vec::new() }],
            ..Default::default()
        };
        survey::measure(&mut cohort, &probes).unwrap();
        Self { r, probes, cohort }
    }

    fn smoothed(&self) -> View<'_> {
        View { cohort: &self.cohort, raw: &self.probes, smoothed: true }
    }

    fn clustered(&self, thresholds: Thresholds, k: usize) -> (Model, Vec<Clustered>) {
        let model = Model::Published(ThresholdTable { other: thresholds, ..Default::default() });
        let mut all = Vec::new();
        segment::find(&self.cohort, &model, &mut self.smoothed(), &(0..PROBES), |segments| {
            cluster::cluster(&self.cohort, &model, &mut self.smoothed(), &segments, k, |batch| {
                all.extend(batch);
                Ok(())
            })
        })
        .unwrap();
        (model, all)
    }
}

#[test]
fn smoothing_follows_table_2() {
    for w in [1, 5, 11] {
        let case = Case::new(1, w);
        let (ours, printed) = (case.smoothed().read(0..PROBES).unwrap(), table_2(&case.r, w));
        for (i, j) in (0..SAMPLES).flat_map(|i| (0..PROBES).map(move |j| (i, j))) {
            assert!((f64::from(ours.row(j)[i]) - printed[i][j]).abs() < 1e-6, "w {w}, sample {i}, probe {j}");
        }
    }
}

#[test]
fn segments_follow_table_3() {
    let case = Case::new(2, 5);
    let (only_pcc, only_dist) = (Thresholds { dist: 9.0, ..THRESHOLDS }, Thresholds { pcc: -1.0, ..THRESHOLDS });
    let neither = Thresholds { dist: 9.0, ..only_dist };
    for (thresholds, fewest) in
        [(THRESHOLDS, 50), (Thresholds::default(), 500), (only_pcc, 50), (only_dist, 50), (neither, 1)]
    {
        let ours: Vec<_> =
            case.clustered(thresholds, 3).1.into_iter().map(|clustered| clustered.segment.rows).collect();
        assert_eq!(ours, table_3(&table_2(&case.r, 5), thresholds));
        assert!(ours.len() >= fewest);
    }
}

#[test]
fn clusters_follow_table_4() {
    let case = Case::new(3, 5);
    let s = table_2(&case.r, 5);
    for k in [2, 3, 5] {
        for clustered in case.clustered(THRESHOLDS, k).1 {
            assert_eq!(clustered.clusters, table_4(&s, &clustered.segment.rows, k).0, "k {k}, {:?}", clustered.segment);
        }
    }
}

#[test]
fn zones_are_table_5s_candidates_merged_and_pruned() {
    let case = Case::new(4, 5);
    let s = table_2(&case.r, 5);
    let candidates = table_5(&s, table_3(&s, THRESHOLDS), THRESHOLDS);
    let zones = |max_gap, min_probes| {
        let (model, clustered) = case.clustered(THRESHOLDS, 3);
        let settings = Settings { max_gap: Some(max_gap), min_probes: Some(min_probes), ..Default::default() };
        let mut scorer = Scorer::new(&case.cohort, &model, 3, &settings);
        scorer.push(clustered);
        scorer.finish().zones.into_iter().map(|zone| zone.segment.rows).collect::<Vec<_>>()
    };
    let (touching, merged) = (zones(0, 1), zones(20, 1));
    assert!(touching.iter().cloned().flatten().eq(candidates.iter().cloned().flatten()));
    assert!(
        10 < merged.len() && merged.len() < touching.len() && touching.len() < candidates.len(),
        "{:?}",
        [&merged, &touching, &candidates].map(Vec::len)
    );
    assert!(candidates.iter().all(|rows| merged.iter().any(|zone| zone.start <= rows.start && rows.end <= zone.end)));
    assert_eq!(zones(20, 10), merged.into_iter().filter(|zone| zone.len() >= 10).collect::<Vec<_>>());
    assert!(table_5(&s, table_3(&s, THRESHOLDS), Thresholds { outlier: 9.0, ..THRESHOLDS }).len() > candidates.len());
}
