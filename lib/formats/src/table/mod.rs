//! Parquet tables that describe and check themselves.
//!
//! A table is a list of blocks, each written as one row group. The file's metadata holds a header with the table's
//! kind, its own description, and a checksum for each column of each block. The checksums are of the values, not of
//! the bytes, so they survive a rewrite by another program and still catch damage, filtering and reordering.

mod column;
mod frugal;
mod read;
mod write;

use serde::{Deserialize, Serialize};

pub use column::{Cell, Column, digest, window_columns};
pub(crate) use read::load_metadata;
pub use read::{Block, Table, kind_of, without_panic};
pub use write::{Writer, write};

/// The version of every table's layout.
pub const FORMAT_VERSION: u32 = 1;
/// The rows in a block of a narrow table: few enough that a job on one section reads little else.
pub const BLOCK_ROWS: usize = 1 << 16;

const KIND_KEY: &str = "cnveyor.kind";
const FORMAT_KEY: &str = "cnveyor.format_version";
const TOOL_KEY: &str = "cnveyor.tool_version";
const DESCRIPTION_KEY: &str = "cnveyor.description";
const BLOCKS_KEY: &str = "cnveyor.blocks";
const CHECKSUM_KEY: &str = "cnveyor.checksum";

/// A kind of table.
#[derive(Clone, Copy, Debug)]
pub struct Kind {
    pub name: &'static str,
    /// The executable that writes it.
    pub made_by: &'static str,
}

/// The shape and checksums of a table.
#[derive(Default, Serialize, Deserialize)]
struct Blocks {
    /// The columns that have checksums.
    columns: Vec<String>,
    rows: Vec<usize>,
    checksums: Vec<Vec<u32>>,
}

/// Hashes texts into an identity of 16 hexadecimal digits.
pub fn identity<'a>(parts: impl IntoIterator<Item = &'a str>) -> String {
    let hash = parts.into_iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part.as_bytes(), seed));
    format!("{hash:016x}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::output::Outputs;

    const NOTES: Kind = Kind { name: "notes", made_by: "a test" };

    fn written(rows: usize) -> (tempfile::TempDir, std::path::PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("t.parquet");
        let mut outputs = Outputs::plan([""; 0], [&path]).unwrap();
        let block = |rows: std::ops::Range<usize>| {
            vec![
                Column::new("row", rows.clone().map(|row| row as u32)),
                Column::new("odd", rows.clone().map(|row| (row % 2 == 1).then_some(row as u32))),
                Column::new("text", rows.map(|row| row.to_string())),
            ]
        };
        outputs.write(&path, |sink| write(sink, NOTES, &"described", rows, block)).unwrap();
        outputs.commit().unwrap();
        (folder, path)
    }

    #[test]
    fn a_range_of_rows_comes_back_across_blocks() {
        let (_folder, path) = written(BLOCK_ROWS + 10);
        let (table, description) = Table::open::<String>(&path, NOTES).unwrap();
        let first = BLOCK_ROWS as u32 - 1;
        assert_eq!(description, "described");
        assert_eq!(table.range::<u32>("row", BLOCK_ROWS - 1..BLOCK_ROWS + 1).unwrap(), [first, first + 1]);
        assert_eq!(table.range::<Option<u32>>("odd", 0..3).unwrap(), [None, Some(1), None]);
        assert_eq!(table.column::<String>("text").unwrap()[12], "12");
    }

    #[test]
    fn an_empty_table_is_valid() {
        let (_folder, path) = written(0);
        assert!(Table::open::<String>(&path, NOTES).unwrap().0.column::<u32>("row").unwrap().is_empty());
    }

    #[test]
    fn no_flipped_byte_changes_what_is_read() {
        let (_folder, path) = written(40);
        let read = || {
            let (table, description) = Table::open::<String>(&path, NOTES)?;
            anyhow::Ok((description, table.column::<Option<u32>>("odd")?, table.column::<String>("text")?))
        };
        let (bytes, clean) = (std::fs::read(&path).unwrap(), read().unwrap());
        let mut refused = 0;
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 1 << (at % 8);
            std::fs::write(&path, damaged).unwrap();
            read().map_or_else(|_| refused += 1, |values| assert_eq!(values, clean, "byte {at}"));
        }
        assert!(refused > bytes.len() / 4);
    }
}
