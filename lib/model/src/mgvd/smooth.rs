//! The first stage: the moving average of Table 2, and the cleaning that the adaptive model uses in its place.

use std::ops::Range;

use anyhow::Result;

use super::cohort::Cohort;
use super::lanes::accumulate;
use super::probes::{Probes, Source};
use crate::ranges::{intersection, widened};

/// Below this log2 ratio no copy is left, and differences are noise.
pub const FLOOR: f32 = -3.0;
/// How far a probe may lie beyond both of its neighbours, in standard deviations.
const CLIP_SD: f32 = 2.0;

/// The mean of the values within w/2 probes of each of `rows`. `raw` holds those probes.
pub fn moving_average(cohort: &Cohort, raw: &Probes, rows: &Range<usize>) -> Probes {
    let mut values = Vec::with_capacity(rows.len() * raw.samples);
    let (mut sums, mut counts) = (vec![0.0; raw.samples], vec![0.0; raw.samples]);
    for run in cohort.runs_over(rows) {
        for row in intersection(&run.rows, rows) {
            sums.fill(0.0);
            counts.fill(0.0);
            for near in widened(&(row..row + 1), cohort.width / 2, &run.rows) {
                accumulate(&mut sums, &mut counts, raw.row(near));
            }
            values.extend(sums.iter().zip(&counts).map(|(sum, count)| sum / count));
        }
    }
    let places = rows.clone().map(|row| raw.place(row)).collect();
    Probes { first_row: rows.start, samples: raw.samples, places, values }
}

/// A matrix as it is, or its moving average, computed as it is read.
#[derive(Clone)]
pub struct View<'a> {
    pub cohort: &'a Cohort,
    pub raw: &'a dyn Source,
    pub smoothed: bool,
}

impl Source for View<'_> {
    fn read(&self, rows: Range<usize>) -> Result<Probes> {
        if !self.smoothed {
            return self.raw.read(rows);
        }
        let raw = self.raw.read(self.cohort.around(&rows, self.cohort.width / 2))?;
        Ok(moving_average(self.cohort, &raw, &rows))
    }
}

/// Centres each sample, and pulls single-probe outliers in towards their neighbours.
/// The first and last rows have one neighbour here, so a caller reads one more than it needs.
pub fn clean(cohort: &Cohort, probes: &mut Probes) {
    let samples = probes.samples;
    let margins: Vec<_> = cohort.noise.sd.iter().map(|sd| CLIP_SD * sd).collect();
    let missing = vec![f32::NAN; samples];
    let (mut previous, mut unclipped) = (missing.clone(), missing.clone());
    for run in cohort.runs_over(&probes.rows()) {
        let baseline = &cohort.baselines[run.baseline];
        let centres = baseline.centres.iter().zip(&baseline.ploidy);
        let centres: Vec<_> = centres.map(|(&centre, &ploidy)| if ploidy == 0 { f32::NAN } else { centre }).collect();
        let mut rest = probes.values_mut(&intersection(&run.rows, &probes.rows()));
        for row in rest.chunks_exact_mut(samples) {
            for (value, centre) in row.iter_mut().zip(&centres) {
                *value = if *value - centre < FLOOR { FLOOR } else { *value - centre };
            }
        }
        previous.fill(f32::NAN);
        while !rest.is_empty() {
            let row;
            (row, rest) = rest.split_at_mut(samples);
            unclipped.copy_from_slice(row);
            clip(row, &previous, rest.get(..samples).unwrap_or(&missing), &margins);
            std::mem::swap(&mut previous, &mut unclipped);
        }
    }
}

/// An excess of up to the margin is kept. Beyond that ever less of it is, for a gross outlier says nothing.
fn clip(row: &mut [f32], previous: &[f32], next: &[f32], margins: &[f32]) {
    let above_zero = |value: f32| if value > 0.0 { value } else { 0.0 };
    for (((value, &previous), &next), margin) in row.iter_mut().zip(previous).zip(next).zip(margins) {
        // With no neighbour the excess is NaN, and nothing is taken.
        let taken = |excess: f32| above_zero(excess - above_zero(2.0 * margin - excess));
        *value += taken(previous.min(next) - *value) - taken(*value - previous.max(next));
    }
}
