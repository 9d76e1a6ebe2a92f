//! The flags that say what is expected of a sample, and which model judges it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use cnveyor_formats::bed;
use cnveyor_formats::input::InFile;
use cnveyor_formats::text::Text;
use cnveyor_model::genome::{Names, union};
use cnveyor_model::karyotype::Sex;
use cnveyor_model::layout::Layout;
use cnveyor_model::likelihood::MAX_STATES;
use cnveyor_model::limits::PLOIDY;
use cnveyor_model::prior::{Measure, Model, Options, Settings};

use crate::values::{bases, between, one_of};

#[derive(Args)]
#[command(next_help_heading = "Other samples")]
pub struct Comparison {
    /// A matched control. Copy number is then relative to it
    #[arg(long, value_name = "INPUT")]
    pub control: Option<PathBuf>,
    /// Other samples, whose shared technical patterns are removed
    #[arg(long, value_name = "INPUT", num_args = 1.., conflicts_with = "control")]
    pub panel: Vec<PathBuf>,
}

#[derive(Clone)]
enum Ploidy {
    Everywhere(u8),
    Bed(PathBuf),
}

fn ploidy(text: &str) -> Result<Ploidy, String> {
    match text.parse::<f64>() {
        Ok(copies) if copies.fract() == 0.0 && (1.0..=PLOIDY.into()).contains(&copies) => {
            Ok(Ploidy::Everywhere(copies as u8))
        }
        Ok(_) => Err(format!("expected a whole number from 1 to {PLOIDY}, or a BED file")),
        Err(_) => Ok(Ploidy::Bed(text.into())),
    }
}

const SEXES: [(&str, Sex); 7] = [
    ("auto", Sex::Unknown),
    ("female", Sex::Female),
    ("male", Sex::Male),
    ("f", Sex::Female),
    ("m", Sex::Male),
    ("xx", Sex::Female),
    ("xy", Sex::Male),
];

#[derive(Args, Clone)]
#[command(next_help_heading = "Expected copy number")]
pub struct Expectation {
    /// Regions to leave out
    #[arg(long, value_name = "BED")]
    exclude: Vec<PathBuf>,
    /// The sample's sex
    #[arg(long, default_value = "auto", ignore_case = true, value_parser = one_of(&SEXES))]
    sex: Sex,
    /// The expected copy number: a number, or a BED file with it in column 4 and 2 elsewhere
    #[arg(long, value_name = "N|BED", default_value = "2", value_parser = ploidy)]
    ploidy: Ploidy,
    /// Call alternate, decoy, unplaced and mitochondrial contigs too
    #[arg(long)]
    all_contigs: bool,
}

impl Expectation {
    /// The files that these flags name.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.exclude.iter().chain(if let Ploidy::Bed(path) = &self.ploidy { Some(path) } else { None })
    }

    /// Reads those files for a sample with this layout.
    pub fn options(&self, layout: &Layout) -> Result<Options> {
        let names = Names::new(&layout.contigs);
        let mut options = Options { sex: self.sex, all_contigs: self.all_contigs, ..Default::default() };
        for path in &self.exclude {
            options
                .exclude
                .extend(names.place(&bed::read(path)?, layout.exact_lengths).in_file(path)?.into_iter().flatten());
        }
        options.exclude = union(options.exclude);
        match &self.ploidy {
            Ploidy::Everywhere(copies) => options.ploidy = *copies,
            Ploidy::Bed(path) => {
                let whole = |copies: f64| {
                    ensure!(
                        copies.fract() == 0.0 && copies <= PLOIDY.into(),
                        "column 4 must be a whole number from 0 to {PLOIDY}"
                    );
                    Ok(copies as u8)
                };
                let (intervals, copies): (Vec<_>, Vec<_>) =
                    bed::read_with(Text::open(path)?, |row| whole(bed::copy_number(row)?))?.into_iter().unzip();
                let spans = names.place(&intervals, layout.exact_lengths).in_file(path)?;
                options.expected_copies =
                    spans.into_iter().zip(copies).filter_map(|(span, copies)| Some((span?, copies))).collect();
            }
        }
        Ok(options)
    }
}

const MEASURES: [(&str, Measure); 2] =
    [("summing-up", Measure::SummingUp), ("representative-position", Measure::RepresentativePosition)];

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelFlags {
    /// Our likelihood, or the paper's
    #[arg(long, default_value = "counts", value_parser = one_of(&[("counts", Model::Counts), ("published", Model::Published)]))]
    model: Model,
    /// The length of a section
    #[arg(long, value_name = "BASES", default_value_t = Settings::default().section_bp, value_parser = bases)]
    section_length: u32,
    /// The prior probability of a breakpoint between two windows [default: about 2e-6 a base, adapted to the sample; 1e-7 if published]
    #[arg(long, value_parser = between(1e-12..=0.5))]
    lambda: Option<f64>,
    /// The number of states [default: copy numbers 0 to 3 over the ploidy; 5 if published, or 3 for a pair]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(3..=MAX_STATES as i64))]
    states: Option<u8>,
    /// Published model: the measure of depth
    #[arg(long, default_value = "summing-up", value_parser = one_of(&MEASURES))]
    measure: Measure,
    /// Published model: a window is called above this Bayes factor
    #[arg(long, value_name = "THRESHOLD", default_value_t = Settings::default().bayes_factor, value_parser = between(1.0..=500.0))]
    bayes_factor: f64,
}

impl ModelFlags {
    pub fn needs_measures(&self) -> bool {
        self.model == Model::Published
    }

    pub fn settings(&self, junctions: bool) -> Settings {
        let Self { model, section_length, lambda, states, measure, bayes_factor } = *self;
        Settings { model, measure, section_bp: section_length, lambda, states, bayes_factor, junctions }
    }
}
