//! The executables for one sample or a pair.

mod alignments;
mod calls;
mod damage;
mod field;
mod fixtures;
mod outputs;
mod stages;
mod tables;
