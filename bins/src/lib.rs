//! The executables of cnveyor. Each stage is one function, which its own executable and `cnveyor` both call.

pub mod call;
pub mod cohort;
pub mod demo;
pub mod depth;
pub mod evaluate;
pub mod front_door;
pub mod genotype;
pub mod merge_sections;
pub mod prior;
pub mod program;
pub mod progress;
pub mod report;
pub mod sample_section;
pub mod sheet;
pub mod simulate;
mod values;
