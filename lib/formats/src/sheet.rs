//! Sample sheets.
