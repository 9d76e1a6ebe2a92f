//! The calls of one sample, in each of their formats.

pub mod genotypes;
pub mod parquet;
pub mod text;
pub mod vcf;
