//! Zones, and the calls of their carriers.

use std::cmp::Ordering;

use super::cluster::Clustered;
use super::cohort::Cohort;
use super::kmeans;
use super::lanes::or_zero;
use super::segment::Segment;
use super::states::{NORMAL, STATES, States, best, posterior, prior_weights};

/// One sample in one zone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Genotype {
    /// The mean log2 ratio, less what the sample shares with the normal ones. NaN if it has no value.
    pub level: f32,
    pub standard_error: f32,
    /// Its k-means cluster, from the lowest.
    pub cluster: Option<u8>,
    pub ploidy: u8,
    /// `None` without a value, or where no copy is expected.
    pub copies: Option<u8>,
    /// The probability that `copies` is right.
    pub confidence: f32,
}

impl Genotype {
    /// Less for a loss and greater for a gain.
    pub fn direction(&self) -> Ordering {
        self.copies.map_or(Ordering::Equal, |copies| copies.cmp(&self.ploidy))
    }

    pub fn is_carrier(&self) -> bool {
        self.direction() != Ordering::Equal
    }
}

/// A stretch in which the cohort varies.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone {
    pub segment: Segment,
    /// The log10 Bayes factor for any carrier, or in the published model the paper's f.
    pub score: f32,
    /// One for each sample.
    pub genotypes: Vec<Genotype>,
}

impl Zone {
    pub fn carriers(&self) -> impl Iterator<Item = &Genotype> {
        self.genotypes.iter().filter(|genotype| genotype.is_carrier())
    }

    pub fn count(&self, direction: Ordering) -> usize {
        self.carriers().filter(|genotype| genotype.direction() == direction).count()
    }

    /// The samples that have a copy number.
    pub fn called(&self) -> usize {
        self.genotypes.iter().filter(|genotype| genotype.copies.is_some()).count()
    }

    /// The carriers' share of the called samples.
    pub fn frequency(&self) -> f32 {
        self.carriers().count() as f32 / self.called() as f32
    }

    /// The share of the expected copies that are lost, or gained. A gain counts for at most one copy a haplotype.
    pub fn allele_frequency(&self, direction: Ordering) -> f32 {
        let (mut changed, mut expected) = (0, 0);
        for genotype in &self.genotypes {
            let Some(copies) = genotype.copies else { continue };
            expected += u32::from(genotype.ploidy);
            if genotype.direction() == direction {
                changed += u32::from(copies.abs_diff(genotype.ploidy).min(genotype.ploidy));
            }
        }
        changed as f32 / expected as f32
    }

    /// The carriers' commonest copy number; the lowest, if several are as common.
    pub fn commonest_copies(&self) -> u8 {
        let mut counts = [0; 256];
        self.carriers().flat_map(|genotype| genotype.copies).for_each(|copies| counts[usize::from(copies)] += 1);
        (0..=u8::MAX).rev().max_by_key(|&copies| counts[usize::from(copies)]).unwrap_or_default()
    }
}

/// One sample's variant. It may reach across several zones.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub segment: Segment,
    pub sample: usize,
    pub genotype: Genotype,
}

/// One sample's evidence, added up over segments in proportion to their probes.
#[derive(Clone, Default)]
pub(super) struct Tally {
    probes: f32,
    level_sum: f32,
    error_squares: f32,
    /// The probes in each state.
    votes: [f32; STATES],
}

impl Tally {
    pub fn add(&mut self, part: &Clustered, sample: usize, state: usize) {
        let (probes, level) = (part.counts[sample] as f32, part.levels[sample]);
        let error = or_zero(probes * part.standard_errors[sample]);
        self.probes += probes;
        self.level_sum += probes * or_zero(level);
        self.error_squares += error * error;
        self.votes[state] += probes;
    }

    /// Loss, normal or gain: whichever most probes have.
    pub fn direction(&self) -> Ordering {
        let [lost, gained] = [&self.votes[..NORMAL], &self.votes[NORMAL + 1..]].map(|side| side.iter().sum::<f32>());
        if lost > 0.0 && lost >= self.votes[NORMAL].max(gained) {
            Ordering::Less
        } else if gained > self.votes[NORMAL] {
            Ordering::Greater
        } else {
            Ordering::Equal
        }
    }

    /// The commonest state in that direction.
    fn state(&self) -> usize {
        let direction = self.direction();
        best(&std::array::from_fn(|state| if state.cmp(&NORMAL) == direction { self.votes[state] } else { -1.0 }))
    }

    /// `weights` are the prior odds of the states.
    pub fn genotype(&self, states: &States, ploidy: u8, weights: &[f32; STATES]) -> Genotype {
        if self.probes == 0.0 || ploidy == 0 {
            let nan = f32::NAN;
            return Genotype { level: nan, standard_error: nan, cluster: None, ploidy, copies: None, confidence: nan };
        }
        let (level, standard_error) = (self.level_sum / self.probes, self.error_squares.sqrt() / self.probes);
        let (probabilities, _) =
            posterior(&states.ln_likelihoods(ploidy, level, standard_error * standard_error), weights);
        let copies = Some(states.copies(ploidy, self.state(), level));
        Genotype { level, standard_error, cluster: None, ploidy, copies, confidence: probabilities[self.state()] }
    }
}

/// A zone that is being put together from segments.
pub(super) struct Draft {
    pub segment: Segment,
    score: f32,
    pub tallies: Vec<Tally>,
}

impl Draft {
    pub fn new(first: &Clustered) -> Self {
        Self { segment: first.segment.clone(), score: 0.0, tallies: vec![Tally::default(); first.levels.len()] }
    }

    pub fn add(&mut self, part: &Clustered, states: &[u8], score: f32) {
        self.score = self.score.max(score);
        self.segment.extend_to(&part.segment);
        for (sample, (tally, &state)) in self.tallies.iter_mut().zip(states).enumerate() {
            tally.add(part, sample, state.into());
        }
    }

    /// The zone, unless no sample is a carrier over most of it.
    pub fn finish(self, cohort: &Cohort, states: &States, k: usize) -> Option<Zone> {
        let mut counts = [0.0; STATES];
        self.tallies.iter().for_each(|tally| counts[tally.state()] += 1.0);
        let weights = prior_weights(&counts);
        let samples = self.tallies.iter().zip(&cohort.baseline_at(self.segment.rows.start).ploidy);
        let mut genotypes: Vec<_> = samples.map(|(tally, &ploidy)| tally.genotype(states, ploidy, &weights)).collect();
        let levels: Vec<_> = genotypes.iter().map(|genotype| genotype.level).collect();
        for (genotype, cluster) in genotypes.iter_mut().zip(kmeans::clusters(&levels, &levels, k)) {
            genotype.cluster = (cluster != kmeans::NO_CLUSTER).then_some(cluster);
        }
        genotypes.iter().any(Genotype::is_carrier).then_some(Zone {
            segment: self.segment,
            score: self.score,
            genotypes,
        })
    }
}
