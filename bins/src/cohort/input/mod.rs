//! Reads a cohort's inputs into one matrix, and measures it.

mod matrix;
mod sequenced;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use cnveyor_formats::cohort::sexes;
use cnveyor_formats::cohort::spool::Spool;
use cnveyor_formats::input::{Input, Kind};
use cnveyor_formats::table;
use cnveyor_model::genome::listed;
use cnveyor_model::karyotype::Sex;
use cnveyor_model::mgvd::cohort::Cohort;

use self::matrix::ColumnFlags;
use crate::values::bases;
use crate::{depth, prior};

const MOST_WIDTH: usize = 1001;

fn width(text: &str) -> Result<usize, String> {
    let width = text.parse().ok().filter(|width| width % 2 == 1 && *width <= MOST_WIDTH);
    width.ok_or(format!("expected an odd number up to {MOST_WIDTH}, so that the window is centred"))
}

#[derive(Args)]
#[command(mut_arg("sample", |arg| arg.hide(true)), mut_arg("sample_name", |arg| arg.hide(true)))]
#[command(mut_arg("sex", |arg| arg.help("The sex of every sample that --sample-sheet gives none")))]
#[command(mut_arg("values", |arg| arg.help("What depth tables hold. With it, a single table is read as depth, a sample a column")))]
pub struct InputFlags {
    /// A matrix of log2 ratios (TSV, CSV or Parquet), or for each sample a depth file, depth table, BAM or CRAM
    #[arg(required = true, value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// The paper's w: probes in the moving average of the published model
    #[arg(long, short, default_value_t = 5, value_name = "W", value_parser = width)]
    width: usize,
    #[command(flatten)]
    columns: ColumnFlags,
    #[command(flatten)]
    pub depth: depth::Flags,
    /// The length of a probe of sequenced samples [default: enough for 16 fragments, at least 500]
    #[arg(long, value_name = "BASES", value_parser = bases)]
    probe_length: Option<u32>,
    #[command(flatten)]
    expectation: prior::Expectation,
    /// A table with the columns sample and sex
    #[arg(long, value_name = "TABLE")]
    sample_sheet: Option<PathBuf>,
}

impl InputFlags {
    /// Every file that is read.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.inputs.iter().chain(self.depth.paths()).chain(self.expectation.paths()).chain(&self.sample_sheet)
    }

    /// The input, if it is a matrix of ratios.
    fn matrix(&self) -> Result<Option<Input>> {
        if self.inputs.len() > 1 || self.depth.values.is_some() {
            return Ok(None);
        }
        let input = Input::open(&self.inputs[0])?;
        let is_matrix = match input.kind() {
            Kind::Parquet if input.size.is_some() => match table::kind_of(&input.path)? {
                Some(kind) if kind == cnveyor_formats::depth::KIND.name => false,
                Some(kind) => {
                    anyhow::bail!("{}: this is a {kind} file; expected a matrix, or depth files", input.path.display())
                }
                None => true,
            },
            Kind::Parquet | Kind::Text => true,
            Kind::Bam | Kind::Cram | Kind::Sam => false,
        };
        Ok(is_matrix.then_some(input))
    }

    /// The cohort and its unsmoothed matrix, which lies in temporary files beside `output`.
    pub fn read(&self, output: &Path) -> Result<(Cohort, Spool)> {
        ensure!(
            self.depth.sample.is_none() && self.depth.sample_name.is_none(),
            "--sample and --sample-name are for one sample; choose a table's columns with --samples"
        );
        let sheet = Sheet(self.sample_sheet.as_deref().map(sexes::read).transpose()?.unwrap_or_default());
        let (mut cohort, spool) = match self.matrix()? {
            Some(input) => matrix::read(self, input, &sheet, output)?,
            None => sequenced::read(self, &sheet, output)?,
        };
        cohort.width = self.width;
        if let Some(path) = &self.sample_sheet {
            let absent: Vec<_> = cohort.samples.iter().filter(|&sample| !sheet.0.contains_key(sample)).collect();
            ensure!(absent.len() < cohort.samples.len(), "{}: it lists none of {}", path.display(), listed(absent));
            if !absent.is_empty() {
                log::warn!("{}: it does not list {}", path.display(), listed(absent));
            }
        }
        let extreme = |pick: fn(f32, f32) -> f32| cohort.noise.sd.iter().copied().fold(f32::NAN, pick);
        log::info!(
            "samples: {}, probes: {}, noise in log2: {:.3} to {:.3}, shared waves: {}",
            cohort.samples.len(),
            cohort.probes(),
            extreme(f32::min),
            extreme(f32::max),
            cohort.noise.patterns.len() - 1
        );
        Ok((cohort, spool))
    }
}

/// The sexes of `--sample-sheet`.
struct Sheet(HashMap<String, Sex>);

impl Sheet {
    fn sex(&self, sample: &str, otherwise: Sex) -> Sex {
        self.0.get(sample).copied().filter(|&sex| sex != Sex::Unknown).unwrap_or(otherwise)
    }
}

fn log_sexes(sexes: &[Sex]) {
    let [men, women, others] =
        [Sex::Male, Sex::Female, Sex::Unknown].map(|sex| sexes.iter().filter(|&&own| own == sex).count());
    log::info!("male: {men}, female: {women}, of unknown sex and given two X: {others}");
}
