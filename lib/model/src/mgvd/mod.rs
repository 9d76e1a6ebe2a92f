//! MGVD: common CNV zones across a cohort.
