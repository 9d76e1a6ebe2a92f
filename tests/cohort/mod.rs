//! The cohort executables.

mod fixture;
mod matrices;
mod published;
mod sequenced;
mod stages;
mod zones;
