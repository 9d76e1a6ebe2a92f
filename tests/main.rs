//! The real executables, driven as a user would drive them.

mod cohort;
mod reference;
mod report;
mod sample;
mod sheet;
mod workspace;
