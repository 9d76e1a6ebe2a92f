//! `cnveyor report`, and the reports of `cnveyor call` and `cnveyor cohort`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use cnveyor_formats::output::Outputs;
use cnveyor_model::calls::Calls;
use cnveyor_model::prior::Prior;

/// Write the report from staged outputs
#[derive(clap::Args)]
pub struct Args {}

#[derive(clap::Args)]
#[group(id = "report_flags")]
pub struct Flags {}

impl Flags {
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::empty()
    }
}

pub fn sample_paths(_prefix: &Path) -> Vec<PathBuf> {
    Vec::new()
}

pub fn write_sample(_: &mut Outputs, _prefix: &Path, _: &Flags, _: &Prior, _: &Calls) -> Result<()> {
    Ok(())
}

pub fn run(_args: Args) -> Result<()> {
    anyhow::bail!("not written yet")
}
