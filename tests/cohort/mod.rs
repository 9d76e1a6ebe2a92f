//! The cohort executables.
