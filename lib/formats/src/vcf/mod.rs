//! VCF 4.2 with symbolic `<DEL>` and `<DUP>` alleles.

mod read;
mod write;

pub use read::{Variant, read_variants};
pub use write::{Header, Record, genotype, write};
