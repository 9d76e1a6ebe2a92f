//! The largest inputs that are accepted. `docs/inputs.md` and `docs/cohorts.md` state them.

/// Contigs in one input.
pub const CONTIGS: usize = 5_000_000;
/// Bases in one contig, as in the SAM specification.
pub const CONTIG_BP: u32 = i32::MAX as u32;
/// Windows in one sample: a 50 Gb genome at 100 bp.
pub const WINDOWS: usize = 500_000_000;
/// Sample columns in one table.
pub const SAMPLES: usize = 100_000;
/// Samples in a cohort. A job holds some thousands of probes of each at once.
pub const COHORT: usize = 20_000;
/// Samples in a panel.
pub const PANEL: usize = 200;
/// Bytes in one line of text.
pub const LINE_BYTES: usize = 16 << 20;
/// Bytes in one alignment record or header.
pub const RECORD_BYTES: usize = 1 << 30;
/// Expected copies of a locus.
pub const PLOIDY: u8 = 8;
