//! The `mgvd-score` executable.

fn main() -> std::process::ExitCode {
    cnveyor::program::run(cnveyor::cohort::score::run)
}
