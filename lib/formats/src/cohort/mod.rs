//! The files of a cohort: the matrix that comes in, the four tables that the stages exchange, and the text outputs.

pub mod clusters;
pub mod matrix;
mod per_sample;
pub mod segments;
pub mod sexes;
pub mod smooth;
pub mod spool;
pub mod stack;
pub mod text;
pub mod thresholds;
pub mod vcf;
pub mod zones;
