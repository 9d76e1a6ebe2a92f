//! All nine executables in one file, which acts as the one whose name it is called by.
//!
//! The release archive and the image ship this and eight links to it, since each executable alone would carry its own
//! copy of the same libraries. It is an example target so that `cargo install` does not install it as a tenth.

use std::path::PathBuf;
use std::process::ExitCode;

use cnveyor::program;

fn main() -> ExitCode {
    let called_as = PathBuf::from(std::env::args_os().next().unwrap_or_default());
    match called_as.file_name().and_then(|name| name.to_str()) {
        Some("depth") => program::run(cnveyor::depth::run),
        Some("prior") => program::run(cnveyor::prior::run),
        Some("sample-section") => program::run(cnveyor::sample_section::run),
        Some("merge-sections") => program::run(cnveyor::merge_sections::run),
        Some("mgvd-smooth") => program::run(cnveyor::cohort::smooth::run),
        Some("mgvd-segment") => program::run(cnveyor::cohort::segment::run),
        Some("mgvd-cluster") => program::run(cnveyor::cohort::cluster::run),
        Some("mgvd-score") => program::run(cnveyor::cohort::score::run),
        _ => program::run(cnveyor::front_door::run),
    }
}
