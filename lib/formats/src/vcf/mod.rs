//! VCF 4.2 with symbolic `<DEL>` and `<DUP>` alleles.

mod write;

pub use write::{Header, Record, genotype, write};
