//! A small array cohort with known variants, and readers of the outputs.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::workspace::Workspace;

pub const SPACING_BP: u32 = 100;
/// What an array shows of 0 to 4 copies.
const LEVELS: [f32; 5] = [-2.5, -0.75, 0.0, 0.45, 0.78];

#[derive(Clone)]
pub struct Probe {
    pub contig: String,
    pub start: u32,
    pub values: Vec<f32>,
}

#[derive(Clone)]
pub struct Matrix {
    pub samples: Vec<String>,
    pub probes: Vec<Probe>,
    /// The planted calls, as `contig start end copies sample`.
    pub truth: Vec<Vec<String>>,
}

impl Matrix {
    /// Noise alone, rounded as a text file would have it.
    pub fn noise(samples: usize, contigs: &[(&str, u32)], sd: f32) -> Self {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(samples as u64);
        let mut value = |_| (1000.0 * sd * rng.sample::<f32, _>(StandardNormal)).round() / 1000.0;
        let places =
            contigs.iter().flat_map(|&(name, probes)| (0..probes).map(move |probe| (name, probe * SPACING_BP)));
        let probes = places.map(|(name, start)| Probe {
            contig: name.into(),
            start,
            values: (0..samples).map(&mut value).collect(),
        });
        Self { samples: (0..samples).map(|i| format!("S{i}")).collect(), probes: probes.collect(), truth: Vec::new() }
    }

    /// Twelve samples on three contigs. The zones are rare, common, mixed, and across the seam of two tiles.
    pub fn standard() -> Self {
        let mut matrix = Self::noise(12, &[("chr1", 5000), ("chr2", 1500), ("chr10", 2500)], 0.12);
        matrix.plant("chr1", 300..340, &[(4, 1)]);
        matrix.plant("chr1", 2000..2100, &[(0, 0), (1, 1), (2, 1), (7, 1)]);
        matrix.plant("chr1", 4096..4150, &[(3, 3), (5, 4), (6, 3)]);
        matrix.plant("chr2", 0..60, &[(8, 1), (9, 3), (10, 1)]);
        matrix.plant("chr10", 2450..2500, &[(2, 3), (11, 3)]);
        matrix
    }

    pub fn shift(&mut self, contig: &str, probes: &Range<u32>, sample: usize, level: f32) {
        let within = |probe: &&mut Probe| probe.contig == contig && probes.contains(&(probe.start / SPACING_BP));
        for probe in self.probes.iter_mut().filter(within) {
            probe.values[sample] = (1000.0 * (probe.values[sample] + level)).round() / 1000.0;
        }
    }

    /// `carriers` has each one's index and copies.
    pub fn plant(&mut self, contig: &str, probes: Range<u32>, carriers: &[(usize, usize)]) {
        for &(sample, copies) in carriers {
            self.shift(contig, &probes, sample, LEVELS[copies]);
            let line = format!("{contig} {} {} {copies} S{sample}", probes.start * SPACING_BP, probes.end * SPACING_BP);
            self.truth.push(line.split(' ').map(Into::into).collect());
        }
    }

    /// Under `header` and the samples' names, what `place` writes of each probe, and its values.
    pub fn text(&self, header: &str, place: impl Fn(&Probe) -> String) -> String {
        let value = |value: &f32| if value.is_nan() { "\tNA".into() } else { format!("\t{value:.3}") };
        let rows = self
            .probes
            .iter()
            .map(|probe| format!("{}{}\n", place(probe), probe.values.iter().map(value).collect::<String>()));
        format!("{header}\t{}\n{}", self.samples.join("\t"), rows.collect::<String>())
    }

    pub fn tsv(&self) -> String {
        self.text("chrom\tstart\tend", |probe| {
            format!("{}\t{}\t{}", probe.contig, probe.start, probe.start + SPACING_BP)
        })
    }

    /// A workspace with this matrix as `m.tsv`.
    pub fn workspace(&self) -> Workspace {
        let workspace = Workspace::new();
        workspace.write("m.tsv", self.tsv());
        workspace
    }
}

/// The fields of each line that is not a header.
pub fn rows(text: &str) -> Vec<Vec<String>> {
    text.lines().filter(|line| !line.starts_with('#')).map(|line| line.split('\t').map(Into::into).collect()).collect()
}

/// Asserts that the calls of a carriers file are those of `truth`, with ends within `slack_bp`.
#[track_caller]
pub fn assert_calls(carriers: &str, truth: &[Vec<String>], slack_bp: u32) {
    let calls = rows(carriers);
    let near = |a: &str, b: &str| a.parse::<u32>().unwrap().abs_diff(b.parse().unwrap()) <= slack_bp;
    for known in truth {
        let matches = |call: &Vec<String>| {
            call[0] == known[0] && near(&call[1], &known[1]) && near(&call[2], &known[2]) && call[3..5] == known[3..5]
        };
        assert!(calls.iter().any(matches), "{known:?} is not among\n{carriers}");
    }
    assert_eq!(calls.len(), truth.len(), "{carriers}");
}

pub fn truth(lines: &[&str]) -> Vec<Vec<String>> {
    rows(&lines.join("\n").replace(' ', "\t"))
}
