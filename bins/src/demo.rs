//! `cnveyor demo`: simulate, call and evaluate, exactly as a user would type them.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::Result;
use clap::Parser;

use crate::front_door::{self, Cli};

/// Simulate a small sample, call it, and score the calls
#[derive(clap::Args)]
#[command(after_help = "Example:\n  cnveyor demo -o demo")]
pub struct Args {
    /// The folder for demo.bam, its reference and truth, and its calls
    #[arg(long, short, value_name = "DIR")]
    output: PathBuf,
    /// The seed of the simulation
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let folder = std::path::absolute(&args.output)?;
    let word = |word: &str| if word.starts_with("demo") { folder.join(word).into() } else { OsString::from(word) };
    for line in [
        &format!(
            "simulate --genome chr1:3Mb,chr2:2Mb,chrX:1Mb,chrY:300kb --sex XY --events 24 --waves 0.02 --seed {} -o demo",
            args.seed
        ),
        "call demo.bam --reference demo.fa -o demo",
        "evaluate demo.truth.bed demo.vcf.gz",
    ] {
        front_door::run(Cli::try_parse_from(["cnveyor"].into_iter().chain(line.split(' ')).map(word))?)?;
    }
    log::info!("open {} to see the calls", args.output.join("demo.html").display());
    Ok(())
}
