//! `cnveyor sheet`.
