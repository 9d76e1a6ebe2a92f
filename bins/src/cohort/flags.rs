//! The flags of the cohort stages. Each group is the same in its stage and in `cnveyor cohort`.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, ValueEnum, value_parser};
use cnveyor_formats::cohort::smooth::Track;
use cnveyor_formats::cohort::thresholds;
use cnveyor_model::mgvd::Model;
use cnveyor_model::mgvd::cohort::Cohort;
use cnveyor_model::mgvd::probes::Source;
use cnveyor_model::mgvd::published::ThresholdTable;
use cnveyor_model::mgvd::scope::Scope;
use cnveyor_model::mgvd::score::Settings;
use cnveyor_model::shard::Shard;

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ModelName {
    /// Thresholds come from each sample's noise
    #[value(alias = "counts")]
    Adaptive,
    /// The paper's algorithms, with explicit thresholds
    Published,
}

impl ModelName {
    pub fn of(model: &Model) -> Self {
        if *model == Model::Adaptive { Self::Adaptive } else { Self::Published }
    }

    /// The columns of the smooth table that the model reads.
    pub fn track(self) -> Track {
        if self == Self::Published { Track::Smoothed } else { Track::Unsmoothed }
    }
}

/// `--model` in a stage that takes the model from its input.
#[derive(Args)]
pub struct ExpectedModel {
    /// Fail unless mgvd-segment used this model [default: follow mgvd-segment]
    #[arg(long, hide_possible_values = true)]
    model: Option<ModelName>,
}

impl ExpectedModel {
    pub fn check(&self, model: &Model) -> Result<()> {
        let agrees = self.model.is_none_or(|name| name == ModelName::of(model));
        ensure!(agrees, "it was made with another --model; give the same one to mgvd-segment");
        Ok(())
    }
}

#[derive(Args)]
pub struct ScopeFlags {
    /// Take only the probes that start in CONTIG or CONTIG:FIRST-LAST
    #[arg(long, conflicts_with = "shard")]
    region: Option<String>,
    /// Take share I of N, from 1: whole contigs, with about as many probes in each share
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
}

impl ScopeFlags {
    /// `None` if neither flag is given.
    pub fn scope(&self, cohort: &Cohort, source: &mut dyn Source) -> Result<Option<Scope>> {
        let region = self.region.as_ref().map(|region| Scope::region(cohort, source, region)).transpose()?;
        Ok(region.or(self.shard.map(|shard| Scope::shard(cohort, shard))))
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum Preset {
    /// Table 1 of the paper's supplement, for chromosomes 1 to 22 and X
    Table1,
}

#[derive(Args)]
#[command(next_help_heading = "Segments")]
pub struct SegmentFlags {
    /// The rules for segments and zones
    #[arg(long, default_value = "adaptive")]
    pub model: ModelName,
    /// Published model: take the four thresholds of each chromosome from a preset
    #[arg(long, conflicts_with = "thresholds")]
    preset: Option<Preset>,
    /// Published model: take them from a table, as --tune writes it
    #[arg(long, value_name = "TSV")]
    pub thresholds: Option<PathBuf>,
    /// Published model: break where the correlation of adjacent probes is below this [default: 0.8]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    theta_pcc: Option<f32>,
    /// Published model: break where their mean absolute difference is at least this [default: 0.085]
    #[arg(long, value_name = "LOG2")]
    theta_dist: Option<f32>,
}

impl SegmentFlags {
    pub fn model(&self, cohort: &Cohort) -> Result<Model> {
        if self.model == ModelName::Adaptive {
            let given =
                self.preset.is_some() || self.thresholds.is_some() || self.theta_pcc.or(self.theta_dist).is_some();
            ensure!(!given, "--preset, --thresholds, --theta-pcc and --theta-dist need --model published");
            return Ok(Model::Adaptive);
        }
        let mut table = match (&self.thresholds, self.preset) {
            (Some(path), _) => thresholds::read(path, &cohort.contigs)?,
            (_, Some(Preset::Table1)) => ThresholdTable::table_1(&cohort.contigs),
            _ => ThresholdTable::default(),
        };
        if self.preset.is_some() && table.contigs.is_empty() {
            bail!("--preset table1 is for contigs named 1 to 23 or X, with or without chr, and there is none");
        }
        table.change(|thresholds| {
            thresholds.pcc = self.theta_pcc.unwrap_or(thresholds.pcc);
            thresholds.dist = self.theta_dist.unwrap_or(thresholds.dist);
        })?;
        Ok(Model::Published(table))
    }
}

#[derive(Args)]
#[command(next_help_heading = "Clusters")]
pub struct ClusterFlags {
    /// The paper's k: clusters of samples in each segment
    #[arg(long = "clusters", short, default_value_t = 3, value_parser = value_parser!(u8).range(2..=32))]
    k: u8,
}

impl ClusterFlags {
    pub fn k(&self) -> usize {
        self.k.into()
    }
}

fn positive(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|value: &f32| *value > 0.0 && value.is_finite()).ok_or("expected a number above 0")
}

#[derive(Args)]
#[command(next_help_heading = "Zones")]
pub struct ScoreFlags {
    /// Drop zones and calls with fewer probes [default: 2; published model: twice the width]
    #[arg(long, value_name = "N")]
    min_probes: Option<usize>,
    /// Adaptive model: the log10 Bayes factor that a zone needs [default: log10 of the probes, at least 5]
    #[arg(long, value_name = "LOG10", value_parser = positive)]
    min_score: Option<f32>,
    /// The share of the ideal log2 ratio that a copy number shows [default: estimated; 1 for sequencing]
    #[arg(long, value_name = "SHARE", value_parser = positive)]
    response: Option<f32>,
    /// Published model: a zone's score is above this [default: 0.5]
    #[arg(long, value_name = "LOG2")]
    theta_cnvz: Option<f32>,
    /// Published model: a zone's score is below this [default: 3.5]
    #[arg(long, value_name = "LOG2")]
    theta_outlier: Option<f32>,
    /// Published model: merge candidates across this many probes [default: the width]
    #[arg(long, value_name = "N")]
    max_gap: Option<usize>,
}

impl ScoreFlags {
    /// The settings. The two thresholds go into `model`.
    pub fn settings(&self, model: &mut Model) -> Result<Settings> {
        match model {
            Model::Adaptive => ensure!(
                self.theta_cnvz.or(self.theta_outlier).is_none() && self.max_gap.is_none(),
                "--theta-cnvz, --theta-outlier and --max-gap need --model published"
            ),
            Model::Published(table) => {
                ensure!(self.min_score.is_none(), "--min-score is not for --model published; set --theta-cnvz");
                table.change(|thresholds| {
                    thresholds.cnvz = self.theta_cnvz.unwrap_or(thresholds.cnvz);
                    thresholds.outlier = self.theta_outlier.unwrap_or(thresholds.outlier);
                })?;
            }
        }
        let Self { min_probes, max_gap, min_score, response, .. } = *self;
        Ok(Settings { min_probes, max_gap, min_score, response })
    }
}
