//! The `mgvd-segment` executable.

fn main() -> std::process::ExitCode {
    cnveyor::program::run(cnveyor::cohort::segment::run)
}
