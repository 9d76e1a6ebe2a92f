//! The real executables, driven as a user would drive them.

mod cohort;
mod report;
mod sheet;
mod workspace;
