//! The real executables, driven as a user would drive them.

mod cohort;
mod sheet;
mod workspace;
