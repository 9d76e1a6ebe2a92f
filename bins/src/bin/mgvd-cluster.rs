//! The `mgvd-cluster` executable.

fn main() -> std::process::ExitCode {
    cnveyor::program::run(cnveyor::cohort::cluster::run)
}
