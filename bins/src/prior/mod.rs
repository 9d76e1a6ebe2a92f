//! `prior`: from depth to the corrected signal and the plan.

mod flags;

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Parser;
use cnveyor_formats::input::InFile;
use cnveyor_formats::output::Outputs;
use cnveyor_formats::{depth, prior};
use cnveyor_model::depth::Depth;
use cnveyor_model::genome::listed;
use cnveyor_model::limits::PANEL;
use cnveyor_model::prior::{Builder, Mask, Options, Plan, Prior};

pub use flags::{Comparison, Expectation, ModelFlags};

use crate::depth::Scope;
use crate::progress;

/// Correct a sample's depth, and plan its sections (CONY stage 2 of 4)
#[derive(Parser)]
#[command(
    name = "prior",
    after_help = "Examples:\n  prior S.depth.parquet -o S.prior.parquet\n  \
        prior T.depth.parquet --control N.depth.parquet -o T.prior.parquet"
)]
pub struct Cli {
    /// The depth file
    #[arg(value_name = "DEPTH")]
    input: PathBuf,
    /// The prior file
    #[arg(long, short, value_name = "PARQUET")]
    output: PathBuf,
    #[command(flatten)]
    scope: Scope,
    #[command(flatten)]
    flags: Flags,
}

#[derive(clap::Args)]
#[group(id = "prior_flags")]
pub struct Flags {
    #[command(flatten)]
    pub comparison: Comparison,
    #[command(flatten)]
    pub expectation: Expectation,
    #[command(flatten)]
    pub model: ModelFlags,
}

impl Flags {
    /// The files that these flags name.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.comparison.control.iter().chain(&self.comparison.panel).chain(self.expectation.paths())
    }
}

pub fn run(cli: Cli) -> Result<()> {
    let mut outputs = Outputs::plan(cli.flags.paths().chain([&cli.input]), [&cli.output])?;
    let load = |path: &Path| depth::read(path, cli.flags.model.needs_measures());
    let (prior, inputs) = build(&cli.input, load(&cli.input)?, &cli.flags, &cli.scope, |path, _| load(path))?;
    outputs.write(&cli.output, |sink| prior::write(sink, &prior, inputs))?;
    outputs.commit()
}

/// The prior of the sample in `path`, and the identities of the samples that went into it.
/// `load` reads a member of the panel or, when told so, the control.
pub fn build(
    path: &Path,
    depth: Depth,
    flags: &Flags,
    scope: &Scope,
    load: impl Fn(&Path, bool) -> Result<Depth>,
) -> Result<(Prior, Vec<String>)> {
    let Comparison { control, panel } = &flags.comparison;
    ensure!(panel.len() <= PANEL, "a panel of {} samples is over the limit of {PANEL}", panel.len());
    let options = Options {
        settings: flags.model.settings(!scope.no_junctions),
        targets: scope.targets(&depth.layout).in_file(path)?,
        ..flags.expectation.options(&depth.layout)?
    };
    let mut inputs = vec![depth::identity(&depth)];
    let mut builder = Builder::new(depth, options).in_file(path)?;
    if let Some(path) = control {
        let control = load(path, true)?;
        inputs.push(depth::identity(&control));
        ensure!(inputs[0] != inputs[1], "{}: the control has the same reads as the sample", path.display());
        builder.set_control(control).in_file(path)?;
    }
    for path in progress::bar("Fitting the panel", Some(panel.len() as u64)).wrap_iter(panel.iter()) {
        let member = load(path, false)?;
        let identity = depth::identity(&member);
        if inputs.contains(&identity) {
            log::info!("{}: left out of the panel, for it is already in use", path.display());
        } else {
            inputs.push(identity);
            builder.add_to_panel(member).in_file(path)?;
        }
    }
    let prior = builder.finish().in_file(path)?;
    log_summary(&prior.plan);
    Ok((prior, inputs))
}

fn log_summary(plan: &Plan) {
    let Plan { sample, quality, karyotype, .. } = plan;
    let usable = quality.masked.iter().find(|(mask, _)| *mask == Mask::Usable).map_or(0, |(_, windows)| *windows);
    log::info!(
        "{sample}: {}dispersion {:.2}, waves {:.1}%, sex {}{}, {:.1}% masked, {} sections",
        quality.coverage.map_or(String::new(), |coverage| format!("{coverage:.1}x, ")),
        plan.dispersion,
        100.0 * quality.wave_sd,
        karyotype.sex,
        karyotype.chromosomes().map_or(String::new(), |chromosomes| format!(" ({chromosomes} by depth)")),
        100.0 - 100.0 * usable as f64 / plan.layout.rows() as f64,
        plan.sections().len()
    );
    if quality.baseline_is_region {
        log::warn!("there is too little depth outside the region, so its own median is taken as normal");
    }
    if !quality.skipped_contigs.is_empty() {
        log::info!("not called, as minor contigs or with no copy expected: {}", listed(&quality.skipped_contigs));
    }
}
