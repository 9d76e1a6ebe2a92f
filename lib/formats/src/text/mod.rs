//! Delimited text as people and spreadsheets save it.
//!
//! [`Text`] hands out chunks of whole lines, so that a large file can be parsed on all threads, and its [`Dialect`]
//! splits a chunk into rows. Blank rows are skipped here; titles, comments and headers are left to each format.

mod dialect;
mod row;

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cnveyor_model::limits::LINE_BYTES;
use encoding_rs_io::DecodeReaderBytes;

pub use dialect::Dialect;
pub use row::{Row, is_missing};

use crate::input::{InFile, Input};

const CHUNK_BYTES: u64 = 1 << 20;

/// Whole lines of a file.
pub struct Chunk {
    /// The number of the first line, from 1.
    pub first_line: usize,
    pub bytes: Vec<u8>,
}

/// A text file, plain or gzipped.
pub struct Text {
    pub path: PathBuf,
    pub dialect: Dialect,
    reader: Box<dyn Read + Send>,
    ahead: Option<Chunk>,
    partial_line: Vec<u8>,
    next_line: usize,
}

impl Text {
    pub fn open(path: &Path) -> Result<Self> {
        Self::new(Input::open(path)?)
    }

    pub fn new(input: Input) -> Result<Self> {
        let path = input.path.clone();
        let reader = Box::new(DecodeReaderBytes::new(input.into_inflated()));
        let dialect = Dialect::default();
        let mut text = Self { path, dialect, reader, ahead: None, partial_line: Vec::new(), next_line: 1 };
        if let Some(mut chunk) = text.next_chunk()? {
            if chunk.bytes.starts_with("\u{feff}".as_bytes()) {
                chunk.bytes.drain(..3);
            }
            text.dialect = Dialect::of(&chunk).in_file(&text.path)?;
            text.ahead = Some(chunk);
        }
        Ok(text)
    }

    /// The next chunk, which [`Text::next_chunk`] will still return. It is there only before the first call.
    pub fn first_chunk(&self) -> Option<&Chunk> {
        self.ahead.as_ref()
    }

    /// The next megabyte or so of lines.
    pub fn next_chunk(&mut self) -> Result<Option<Chunk>> {
        match self.ahead.take() {
            Some(chunk) => Ok(Some(chunk)),
            None => self.read_chunk().in_file(&self.path),
        }
    }

    fn read_chunk(&mut self) -> Result<Option<Chunk>> {
        let mut bytes = std::mem::take(&mut self.partial_line);
        loop {
            bytes.reserve(CHUNK_BYTES as usize);
            if (self.reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes)? as u64) < CHUNK_BYTES {
                break;
            }
            // A CR in the last byte may be half of a CRLF.
            let searched = bytes.strip_suffix(b"\r").unwrap_or(&bytes);
            if let Some(last) = memchr::memrchr2(b'\n', b'\r', searched) {
                self.partial_line = bytes.split_off(last + 1);
                break;
            }
            ensure!(bytes.len() <= LINE_BYTES, "line {} is over the limit of {LINE_BYTES} bytes", self.next_line);
        }
        let first_line = self.next_line;
        let count = |ending| memchr::memchr_iter(ending, &bytes).count();
        self.next_line += count(b'\n').max(count(b'\r'));
        Ok((!bytes.is_empty()).then_some(Chunk { first_line, bytes }))
    }

    /// Visits every row in order. An error gains the file's name and the line's number.
    pub fn for_each_row(mut self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        while let Some(chunk) = self.next_chunk()? {
            self.dialect.for_each_row(&chunk, &mut visit).in_file(&self.path)?;
        }
        Ok(())
    }
}

/// A user's text as one cell of a tab-separated output, which a spreadsheet will not run as a formula.
pub fn cell(text: &str) -> Cow<'_, str> {
    let text =
        if text.contains(char::is_control) { text.replace(char::is_control, " ").into() } else { Cow::from(text) };
    if text.starts_with(['=', '+', '-', '@', '"']) { format!("'{text}").into() } else { text }
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use proptest::prelude::*;

    use super::*;

    fn read(bytes: impl Into<Vec<u8>>) -> Result<Vec<(String, u32, Option<f64>)>> {
        let mut rows = Vec::new();
        Text::new(Input::from_reader(Path::new("t"), Cursor::new(bytes.into()))?)?.for_each_row(|row| {
            if row.is_position(1) {
                rows.push((row.text(0)?.to_owned(), row.position(1)?, row.number(2)?));
            }
            Ok(())
        })?;
        Ok(rows)
    }

    #[test]
    fn a_comma_that_could_be_either_mark_is_refused() {
        let error = format!("{:#}", read("a;1;1,234\n").unwrap_err());
        assert!(error.contains("line 1") && error.contains("1,234") && error.contains("thousands"), "{error}");
        assert_eq!(read("a;1;1,234\na;2;0,5\n").unwrap()[0].2, Some(1.234));
    }

    #[test]
    fn positions_are_read_as_r_and_spreadsheets_write_them() {
        let rows = read("a\t1e+05\t1\na\t1,500,000\tNA\na\t200.0\t\n").unwrap();
        assert_eq!(rows.iter().map(|row| row.1).collect::<Vec<_>>(), [100_000, 1_500_000, 200]);
        assert!(read("a\t1.23E+08\t1\n").is_err() && read("a\t1.000\t1\n").is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_number_is_read_as_the_standard_library_reads_it(text in "-?[0-9.]{1,17}[0-9]") {
            let read = read(format!("a\t1\t{text}\n")).ok().map(|rows| rows[0].2.unwrap().to_bits());
            prop_assert_eq!(read, text.parse::<f64>().ok().map(f64::to_bits));
        }

        #[test]
        fn every_dialect_gives_the_same_rows(
            rows in prop::collection::vec(("[a-z][a-z0-9_]{0,5}", 0..u32::MAX / 2, -9999..9999i32), 2..20),
            separator in prop::sample::select(vec!["\t", ",", ";", " ", "   ", ", "]),
            ending in prop::sample::select(vec!["\n", "\r\n", "\r", "\n\n"]),
            (title, mark, quote, comma) in any::<(bool, bool, bool, bool)>(),
        ) {
            let mut text = String::from(if mark { "\u{feff}" } else { "" });
            if title {
                text += &format!("Depth, as exported; do not edit{ending}");
            }
            for (name, position, hundredths) in &rows {
                let name = if quote { format!("\"{name}\"") } else { name.clone() };
                let point = if comma && !separator.contains(',') { "," } else { "." };
                let value = format!("{:.2}", f64::from(*hundredths) / 100.0).replace('.', point);
                text += &format!("{name}{separator}{position}{separator}{value}{ending}");
            }
            let expected = rows.into_iter().map(|(name, position, value)| (name, position, Some(f64::from(value) / 100.0)));
            prop_assert_eq!(read(text).unwrap(), expected.collect::<Vec<_>>());
        }
    }
}
