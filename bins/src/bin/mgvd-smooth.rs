//! The `mgvd-smooth` executable.

fn main() -> std::process::ExitCode {
    cnveyor::program::run(cnveyor::cohort::smooth::run)
}
