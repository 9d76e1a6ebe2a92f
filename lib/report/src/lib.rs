//! What a person looks at: the HTML report, a figure of one region, and the summaries for IGV and MultiQC.
//!
//! Rust chooses and thins the data, and words the verdict. The scripts in `assets` draw it, with Observable Plot.

mod axis;
pub mod cohort;
mod figure;
mod genes;
mod multiqc;
mod page;
pub mod sample;
mod verdict;
mod words;

pub use genes::Gene;
