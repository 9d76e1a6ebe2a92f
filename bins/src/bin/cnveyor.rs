//! The front door: every stage in one process.

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use cnveyor::{cohort, program, sheet};

/// Call copy number variants from sequencing depth, or across a cohort
#[derive(Parser)]
#[command(name = "cnveyor")]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Cohort(cohort::Args),
    Sheet(sheet::Args),
}

fn main() -> ExitCode {
    program::run(|cli: Cli| match cli.command {
        Command::Cohort(args) => cohort::run(args),
        Command::Sheet(args) => sheet::run(args),
    })
}
