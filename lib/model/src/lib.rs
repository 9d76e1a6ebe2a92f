//! The statistics of cnveyor. Nothing here sees a path or a file format, or prints.
//!
//! Exponentials and logarithms come from `libm`, not the platform, so that every machine makes the same calls.

pub mod calls;
pub mod depth;
pub mod evaluate;
pub mod genome;
pub mod genotype;
pub mod junction;
pub mod karyotype;
pub mod layout;
pub mod likelihood;
pub mod limits;
pub mod mgvd;
pub mod posterior;
pub mod prior;
pub mod ranges;
pub mod sampler;
pub mod shard;
pub mod simulate;
pub mod stats;
