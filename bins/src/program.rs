//! What every executable does around its job: common flags, logging, threads and the exit status.

use std::io::Write;
use std::num::NonZeroU16;
use std::panic::{self, AssertUnwindSafe};
use std::process::ExitCode;
use std::sync::Mutex;

use anyhow::{Result, anyhow};
use clap::{Args, FromArgMatches, Parser};
use log::{Level, LevelFilter};

/// The flags that every executable has.
#[derive(Args)]
#[command(about = None, long_about = None, next_help_heading = "General")]
struct General {
    /// Worker threads [default: the CPUs that this process may use]
    #[arg(long, short, global = true, value_name = "N")]
    threads: Option<NonZeroU16>,
    /// Print only errors
    #[arg(long, short, global = true)]
    quiet: bool,
}

/// The whole command line of the executable whose own flags are `A`.
pub fn command<A: Parser>() -> clap::Command {
    let about = A::command().get_about().cloned().unwrap_or_default();
    General::augment_args(A::command()).about(about).version(env!("CARGO_PKG_VERSION")).max_term_width(110)
}

/// Parses the command line and runs `job`. The exit status is 0 when done, 1 on an error and 2 on bad usage.
pub fn run<A: Parser>(job: impl FnOnce(A) -> Result<()>) -> ExitCode {
    let matches = command::<A>().get_matches();
    let general = General::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    let args = A::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
    env_logger::Builder::new()
        .filter_level(if general.quiet { LevelFilter::Error } else { LevelFilter::Info })
        .format(|out, record| match record.level() {
            Level::Error => writeln!(out, "error: {}", record.args()),
            Level::Warn => writeln!(out, "warning: {}", record.args()),
            _ => writeln!(out, "{}", record.args()),
        })
        .init();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(general.threads.map_or(0, |n| n.get().into()));
    match pool.build_global().map_err(Into::into).and_then(|()| reporting_panics(|| job(args))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            log::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

/// A decoder's panic on a damaged file is caught and reported where the file is known, so the hook prints nothing.
/// One that gets this far is our fault, and is reported as such.
fn reporting_panics(job: impl FnOnce() -> Result<()>) -> Result<()> {
    static LAST: Mutex<String> = Mutex::new(String::new());
    panic::set_hook(Box::new(|info| LAST.lock().into_iter().for_each(|mut last| *last = info.to_string())));
    panic::catch_unwind(AssertUnwindSafe(job)).unwrap_or_else(|_| {
        Err(anyhow!("a bug in cnveyor; please report it: {}", LAST.lock().map(|last| last.clone()).unwrap_or_default()))
    })
}
