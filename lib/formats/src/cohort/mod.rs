//! The files of a cohort: matrices, the four MGVD tables and the text outputs.
