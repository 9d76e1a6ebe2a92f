//! Reads a cohort's inputs into one matrix, and measures it.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use cnveyor_formats::bed;
use cnveyor_formats::cohort::matrix::{self, Naming, Unit};
use cnveyor_formats::cohort::spool::Spool;
use cnveyor_formats::input::{InFile, Input};
use cnveyor_model::genome::listed;
use cnveyor_model::mgvd::cohort::{Baseline, Cohort, Run};
use cnveyor_model::mgvd::survey;

const MOST_WIDTH: usize = 1001;

#[derive(Clone, Copy, ValueEnum)]
enum UnitName {
    Bp,
    Kb,
    Mb,
}

#[derive(Args)]
#[command(next_help_heading = "Columns of a matrix [default: told from the header]")]
struct ColumnFlags {
    /// The column of contig names
    #[arg(long, value_name = "NAME")]
    contig_column: Option<String>,
    /// The column of starts, from 0
    #[arg(long, value_name = "NAME")]
    start_column: Option<String>,
    /// The column of ends
    #[arg(long, value_name = "NAME")]
    end_column: Option<String>,
    /// The column of single positions, from 1
    #[arg(long, value_name = "NAME", conflicts_with_all = ["start_column", "end_column"])]
    position_column: Option<String>,
    /// The unit of the positions
    #[arg(long, value_name = "UNIT", ignore_case = true)]
    position_unit: Option<UnitName>,
    /// Take only these columns as samples
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    samples: Vec<String>,
    /// Columns that are not samples
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    ignore_columns: Vec<String>,
}

impl ColumnFlags {
    fn naming(&self) -> Naming {
        Naming {
            contig: self.contig_column.clone(),
            start: self.start_column.clone(),
            end: self.end_column.clone(),
            position: self.position_column.clone(),
            unit: self.position_unit.map(|unit| match unit {
                UnitName::Bp => Unit::Bases,
                UnitName::Kb => Unit::Kilobases,
                UnitName::Mb => Unit::Megabases,
            }),
            samples: self.samples.clone(),
            ignored: self.ignore_columns.clone(),
        }
    }
}

fn width(text: &str) -> Result<usize, String> {
    let width = text.parse().ok().filter(|width| width % 2 == 1 && *width <= MOST_WIDTH);
    width.ok_or(format!("expected an odd number up to {MOST_WIDTH}, so that the window is centred"))
}

#[derive(Args)]
pub struct InputFlags {
    /// A matrix of log2 ratios (TSV, CSV or Parquet), or one depth file for each sequenced sample
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The paper's w: probes in the moving average
    #[arg(long, short, default_value_t = 5, value_name = "W", value_parser = width)]
    width: usize,
    /// Leave out the probes that overlap these intervals
    #[arg(long, value_name = "BED")]
    exclude: Option<PathBuf>,
    #[command(flatten)]
    columns: ColumnFlags,
}

impl InputFlags {
    /// Every file that is read.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().chain(&self.exclude)
    }

    /// The cohort and its unsmoothed matrix, which lies in temporary files beside `output`.
    pub fn read(&self, output: &Path) -> Result<(Cohort, Spool)> {
        let [path] = &self.inputs[..] else { anyhow::bail!("expected one matrix") };
        let excluded = self.exclude.as_deref().map(bed::read).transpose()?.unwrap_or_default();
        let matrix = matrix::read(Input::open(path)?, &self.columns.naming(), &excluded, output)?;
        let runs = matrix.contig_rows.into_iter().enumerate().map(|(contig, rows)| Run { contig, rows, baseline: 0 });
        let mut cohort = Cohort {
            digest: matrix.spool.digest(),
            baselines: vec![Baseline { ploidy: vec![2; matrix.samples.len()], centres: Vec::new() }],
            samples: matrix.samples,
            contigs: matrix.contigs,
            width: self.width,
            runs: runs.collect(),
            ..Default::default()
        };
        let positive = survey::measure(&mut cohort, &matrix.spool).in_file(path)?;
        ensure!(
            positive.is_empty() || !self.columns.samples.is_empty(),
            "{}: no value is negative in {}, so it is ambiguous whether they are log2 ratios; take the log2 of plain \
             ratios, name other columns in --ignore-columns, or name the samples in --samples",
            path.display(),
            listed(positive.iter().map(|&sample| &cohort.samples[sample]))
        );
        log_summary(&cohort);
        Ok((cohort, matrix.spool))
    }
}

fn log_summary(cohort: &Cohort) {
    let (samples, probes, contigs) = (cohort.samples.len(), cohort.probes(), cohort.contigs.len());
    let extreme = |pick: fn(f32, f32) -> f32| cohort.noise.sd.iter().copied().fold(f32::NAN, pick);
    log::info!(
        "{samples} samples, {probes} probes, {contigs} contigs; noise {:.3} to {:.3} in log2; {} shared waves",
        extreme(f32::min),
        extreme(f32::max),
        cohort.noise.patterns.len() - 1
    );
}
