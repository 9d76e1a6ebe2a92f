//! The procedure behind Table 1: search one contig's thresholds for the best F1 against known zones.
//!
//! The two thresholds of the segmentation are searched in turn until neither improves, since each trial clusters the
//! contig again. Each trial tries every pair of the other two.

use std::ops::Range;

use anyhow::Result;
use rayon::prelude::*;

use super::{Determination, ThresholdTable, Thresholds};
use crate::evaluate::{Accuracy, Event, evaluate};
use crate::genome::Span;
use crate::mgvd::cohort::Cohort;
use crate::mgvd::probes::Source;
use crate::mgvd::score::Settings;
use crate::mgvd::{Model, cluster, segment};

/// The grids hold Table 1's range, and reach beyond it for noisier arrays.
const PCC: [f32; 7] = [0.0, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85];
const DIST: [f32; 14] = [0.04, 0.05, 0.06, 0.07, 0.08, 0.085, 0.09, 0.1, 0.115, 0.13, 0.15, 0.18, 0.22, 0.3];
const CNVZ: [f32; 7] = [0.2, 0.3, 0.35, 0.4, 0.5, 0.6, 0.8];
const OUTLIER: [f32; 2] = [3.5, 8.0];

/// One row of the table.
#[derive(Clone, Debug)]
pub struct Trial {
    pub contig: usize,
    pub thresholds: Thresholds,
    /// A zone is right when it and a known one overlap by half of each.
    pub f1: f64,
    pub base_f1: f64,
    pub bases_found: u64,
}

impl Trial {
    fn new(contig: usize, thresholds: Thresholds, found: Vec<Span>, truth: &[Span]) -> Self {
        // A zone has no direction here.
        let events = |spans: &[Span]| spans.iter().map(|&span| Event { span, is_gain: false }).collect::<Vec<_>>();
        let Accuracy { events, loss_bases: bases, .. } = evaluate(&events(truth), &events(&found), None, 0);
        let [f1, base_f1] = [events.f1, bases.f1].map(Option::unwrap_or_default);
        Self { contig, thresholds, f1, base_f1, bases_found: bases.called }
    }

    fn better(self, other: Self) -> Self {
        if (other.f1, other.base_f1) > (self.f1, self.base_f1) { other } else { self }
    }
}

/// A search over some rows of one contig.
pub struct Search<'a> {
    pub cohort: &'a Cohort,
    pub rows: Range<usize>,
    /// The known zones there, sorted.
    pub truth: &'a [Span],
    pub k: usize,
    pub settings: &'a Settings,
}

impl Search<'_> {
    /// The best thresholds that were tried, on a smoothed matrix.
    pub fn best(&self, smoothed: &mut dyn Source) -> Result<Trial> {
        let start = Thresholds::default();
        let (mut best, mut tried) = (self.trial(smoothed, start.pcc, start.dist)?, vec![(start.pcc, start.dist)]);
        // Either threshold can cut so finely that the other has no effect, so first try each with the other loose.
        let mut pairs: Vec<_> = DIST.map(|dist| (PCC[0], dist)).into();
        pairs.extend(PCC.map(|pcc| (pcc, DIST[DIST.len() - 1])));
        while !pairs.is_empty() {
            for (pcc, dist) in pairs {
                best = best.better(self.trial(smoothed, pcc, dist)?);
                tried.push((pcc, dist));
            }
            let Thresholds { pcc, dist, .. } = best.thresholds;
            pairs = PCC.map(|pcc| (pcc, dist)).into_iter().chain(DIST.map(|dist| (pcc, dist))).collect();
            pairs.retain(|pair| !tried.contains(pair));
        }
        Ok(best)
    }

    fn trial(&self, smoothed: &mut dyn Source, pcc: f32, dist: f32) -> Result<Trial> {
        let table =
            |cnvz, outlier| ThresholdTable { other: Thresholds { pcc, dist, cnvz, outlier }, ..Default::default() };
        let tables: Vec<_> = OUTLIER.iter().flat_map(|&outlier| CNVZ.map(|cnvz| table(cnvz, outlier))).collect();
        let contig = self.cohort.run_at(self.rows.start).contig;
        let nothing = Trial::new(contig, tables[0].other, Vec::new(), self.truth);
        let model = Model::Published(tables[0].clone());
        let mut segments = Vec::new();
        segment::find(self.cohort, &model, smoothed, &self.rows, |batch| {
            segments.extend(batch);
            Ok(())
        })?;
        if !cluster::fit_in_memory(self.cohort, &segments) {
            return Ok(nothing);
        }
        let mut rules: Vec<_> =
            tables.iter().map(|table| Determination::new(self.cohort, table, self.k, self.settings)).collect();
        cluster::cluster(self.cohort, &model, smoothed, &segments, self.k, |batch| {
            rules.par_iter_mut().for_each(|rule| rule.push(&batch));
            Ok(())
        })?;
        let trials = rules.into_iter().zip(&tables).map(|(rule, table)| {
            Trial::new(
                contig,
                table.other,
                rule.finish().zones.iter().map(|zone| zone.segment.span).collect(),
                self.truth,
            )
        });
        Ok(trials.reduce(Trial::better).unwrap_or(nothing))
    }
}
