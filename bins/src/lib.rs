//! The executables of cnveyor. Each stage is one function, which its own executable and `cnveyor` both call.

pub mod cohort;
pub mod program;
pub mod progress;
pub mod sheet;
