//! The statistics of cnveyor. Nothing here sees a path or a file format, or prints.
//!
//! Exponentials and logarithms come from `libm`, not the platform, so that every machine makes the same calls.

pub mod genome;
pub mod layout;
pub mod limits;
pub mod mgvd;
pub mod shard;
pub mod stats;
