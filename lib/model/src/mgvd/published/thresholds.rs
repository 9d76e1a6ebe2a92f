//! The four thresholds of the published model, for each contig.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use crate::genome::Contig;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Thresholds {
    /// Columns whose correlation is below this are in different segments.
    pub pcc: f32,
    /// So are columns whose mean absolute difference is at least this.
    pub dist: f32,
    /// A zone's score is above this,
    pub cnvz: f32,
    /// and below this.
    pub outlier: f32,
}

impl Thresholds {
    pub fn check(&self) -> Result<()> {
        let Self { pcc, dist, cnvz, outlier } = *self;
        ensure!((-1.0..=1.0).contains(&pcc), "theta-pcc is {pcc}, and a correlation lies between -1 and 1");
        ensure!(dist > 0.0 && dist.is_finite(), "theta-dist is {dist}, and must be above 0");
        ensure!(
            0.0 <= cnvz && cnvz < outlier && outlier.is_finite(),
            "theta-cnvz is {cnvz}, and must lie between 0 and theta-outlier, which is {outlier}"
        );
        Ok(())
    }
}

impl Default for Thresholds {
    /// The medians of Table 1.
    fn default() -> Self {
        Self { pcc: 0.8, dist: 0.085, cnvz: 0.5, outlier: 3.5 }
    }
}

/// Table 1's `cnvz` and `dist`, for chromosomes 1 to 23.
#[rustfmt::skip]
const TABLE_1: [(f32, f32); 23] = [
    (0.4, 0.085), (0.5, 0.080), (0.6, 0.115), (0.6, 0.060), (0.4, 0.055), (0.4, 0.100), (0.4, 0.080), (0.4, 0.130),
    (0.4, 0.065), (0.6, 0.040), (0.6, 0.100), (0.4, 0.095), (0.5, 0.100), (0.3, 0.075), (0.4, 0.100), (0.4, 0.060),
    (0.4, 0.085), (0.5, 0.085), (0.5, 0.090), (0.5, 0.095), (0.5, 0.100), (0.5, 0.075), (0.6, 0.045),
];

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ThresholdTable {
    /// For the contigs that have none of their own.
    pub other: Thresholds,
    /// By the contig's index.
    pub contigs: BTreeMap<usize, Thresholds>,
}

impl ThresholdTable {
    /// Table 1, for the contigs that are named 1 to 23 or X, with or without `chr`.
    pub fn table_1(contigs: &[Contig]) -> Self {
        let thresholds = |contig: &Contig| {
            let name = contig.name.to_ascii_lowercase();
            let number = match name.strip_prefix("chr").unwrap_or(&name) {
                "x" => 23,
                digits => digits.parse::<usize>().ok()?,
            };
            let &(cnvz, dist) = TABLE_1.get(number.checked_sub(1)?)?;
            Some(Thresholds { pcc: if number == 5 { 0.75 } else { 0.8 }, dist, cnvz, outlier: 3.5 })
        };
        let contigs = contigs.iter().enumerate().filter_map(|(index, contig)| Some((index, thresholds(contig)?)));
        Self { other: Thresholds::default(), contigs: contigs.collect() }
    }

    pub fn of(&self, contig: usize) -> &Thresholds {
        self.contigs.get(&contig).unwrap_or(&self.other)
    }

    /// Changes the thresholds of every contig.
    pub fn change(&mut self, change: impl Fn(&mut Thresholds)) -> Result<()> {
        self.contigs.values_mut().chain([&mut self.other]).try_for_each(|thresholds| {
            change(thresholds);
            thresholds.check()
        })
    }
}
