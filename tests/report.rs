//! The report and the files beside it.
