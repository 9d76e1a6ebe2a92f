//! Find common CNV zones across a cohort.

/// Find common CNV zones across a cohort
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
