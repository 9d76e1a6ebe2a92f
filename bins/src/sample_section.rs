//! `sample-section`: the posterior of some sections.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, Parser, value_parser};
use cnveyor_formats::output::Outputs;
use cnveyor_formats::{part, prior};
use cnveyor_model::posterior::Posterior;
use cnveyor_model::prior::{Plan, Section, Tracks};
use cnveyor_model::sampler::{self, Settings};
use cnveyor_model::shard::Shard;
use indicatif::ProgressBar;
use rayon::prelude::*;

use crate::progress;

/// The windows that a job holds in memory at once, for each thread.
const BATCH_WINDOWS: usize = 1 << 20;

/// Sample the posterior of some sections (CONY stage 3 of 4)
#[derive(Parser)]
#[command(
    name = "sample-section",
    after_help = "Examples:\n  sample-section S.prior.parquet --shard 3/16 -o S.3.parquet\n  \
        sample-section S.prior.parquet --section 41 -o S.41.parquet"
)]
pub struct Cli {
    /// The prior file
    prior: PathBuf,
    /// The part file
    #[arg(long, short, value_name = "PARQUET")]
    output: PathBuf,
    /// Take share I of N of the sections, with I from 1 [default: all of them]
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Take one section, numbered from 1
    #[arg(long, value_name = "N", conflicts_with = "shard")]
    section: Option<NonZeroUsize>,
    #[command(flatten)]
    flags: Flags,
}

#[derive(Args)]
#[group(id = "sampling_flags")]
#[command(next_help_heading = "Sampling")]
pub struct Flags {
    /// The seed of the random numbers
    #[arg(long, default_value_t = Settings::default().seed)]
    seed: u64,
    /// Steps to discard from each chain [default: by the section's needs; 5000 if published]
    #[arg(long, value_name = "STEPS")]
    burn_in: Option<u64>,
    /// Steps between checks of convergence [default: doubling; 1000 if published]
    #[arg(long, value_name = "STEPS", value_parser = value_parser!(u64).range(1..))]
    check_every: Option<u64>,
    /// The most steps of a chain, of which at most half are discarded
    #[arg(long, value_name = "STEPS", default_value_t = Settings::default().max_iterations, value_parser = value_parser!(u64).range(1..1 << 48))]
    max_iterations: u64,
}

impl Flags {
    pub fn settings(&self) -> Settings {
        let Self { seed, burn_in, check_every, max_iterations } = *self;
        Settings { seed, burn_in, check_every, max_iterations }
    }
}

pub fn bar(sections: &[Section]) -> ProgressBar {
    progress::bar("Sampling", Some(sections.len() as u64))
}

/// Samples sections whose rows `tracks` holds, on all threads.
pub fn sample(
    plan: &Plan,
    tracks: &Tracks,
    sections: &[Section],
    settings: &Settings,
    bar: &ProgressBar,
) -> Vec<Posterior> {
    let sampled = sections.par_iter().with_max_len(1).map(|section| sampler::sample(plan, tracks, section, settings));
    sampled.inspect(|_| bar.inc(1)).collect()
}

pub fn run(cli: Cli) -> Result<()> {
    let mut outputs = Outputs::plan([&cli.prior], [&cli.output])?;
    let reader = prior::Reader::open(&cli.prior)?;
    let (all, settings) = (reader.plan.sections(), cli.flags.settings());
    let chosen = match (cli.section, cli.shard) {
        (Some(number), _) => number.get() - 1..number.get(),
        (_, Some(shard)) => shard.share(all.len()),
        _ => 0..all.len(),
    };
    ensure!(
        chosen.end <= all.len(),
        "{}: there is no section {}; it has {}",
        cli.prior.display(),
        chosen.end,
        all.len()
    );
    let (sections, mut posteriors) = (&all[chosen.clone()], Vec::new());
    let (bar, batch) =
        (bar(sections), |section: &Section| section.core.start / (BATCH_WINDOWS * rayon::current_num_threads()));
    for sections in sections.chunk_by(|a, b| batch(a) == batch(b)) {
        let tracks = reader.tracks(sections[0].rows.start..sections[sections.len() - 1].rows.end)?;
        posteriors.extend(sample(&reader.plan, &tracks, sections, &settings, &bar));
    }
    drop(bar);
    log::info!("{}: sampled {} of {} sections", reader.plan.sample, sections.len(), all.len());
    let origin = part::Origin { prior: reader.identity, settings, shard: cli.shard, sections: chosen };
    outputs.write(&cli.output, |sink| part::write(sink, origin, &reader.plan.layout, &posteriors))?;
    outputs.commit()
}
