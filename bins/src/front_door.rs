//! `cnveyor`: every stage in one process, and the tools around them.

use std::io::Write;

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};
use clap_complete::Shell;

use crate::program::command;
use crate::{
    call, cohort, demo, depth, evaluate, genotype, merge_sections, prior, report, sample_section, sheet, simulate,
};

/// Call copy number variants from sequencing depth, or across a cohort
#[derive(Parser)]
#[command(name = "cnveyor", after_help = "Example:\n  cnveyor call sample.bam --reference genome.fa -o out/sample")]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Call(Box<call::Args>),
    Cohort(Box<cohort::Args>),
    Demo(demo::Args),
    Report(report::Args),
    Genotype(genotype::Args),
    Simulate(simulate::Args),
    Evaluate(evaluate::Args),
    Sheet(sheet::Args),
    /// Print shell completions for all nine executables
    #[command(after_help = "Example:\n  cnveyor completions bash > ~/.local/share/bash-completion/completions/cnveyor")]
    Completions {
        shell: Shell,
    },
}

/// The command lines of the nine executables.
pub fn executables() -> [clap::Command; 9] {
    [
        command::<Cli>(),
        command::<depth::Cli>(),
        command::<prior::Cli>(),
        command::<sample_section::Cli>(),
        command::<merge_sections::Cli>(),
        command::<cohort::smooth::Cli>(),
        command::<cohort::segment::Cli>(),
        command::<cohort::cluster::Cli>(),
        command::<cohort::score::Cli>(),
    ]
}

fn completions(shell: Shell) -> Vec<u8> {
    let names = executables().map(|executable| executable.get_name().to_owned());
    // zsh loads a file for the commands on its first line.
    let mut script =
        if shell == Shell::Zsh { format!("#compdef {}\n", names.join(" ")).into_bytes() } else { Vec::new() };
    for (mut executable, name) in executables().into_iter().zip(names) {
        clap_complete::generate(shell, &mut executable, name, &mut script);
    }
    script
}

pub fn run(cli: Cli) -> Result<()> {
    match cli.command {
        Command::Call(args) => call::run(*args),
        Command::Cohort(args) => cohort::run(*args),
        Command::Demo(args) => demo::run(args),
        Command::Report(args) => report::run(args),
        Command::Genotype(args) => genotype::run(args),
        Command::Simulate(args) => simulate::run(args),
        Command::Evaluate(args) => evaluate::run(args),
        Command::Sheet(args) => sheet::run(args),
        Command::Completions { shell } => std::io::stdout().write_all(&completions(shell)).context("standard output"),
    }
}
