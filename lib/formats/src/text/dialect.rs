//! Finds a file's separator and decimal mark, and splits its lines into rows.

use anyhow::{Context, Result, ensure};

use super::Chunk;
use super::row::{Row, could_be_thousands};

/// In order of preference: a tab is rarely part of a value, and a comma often is.
const SEPARATORS: [u8; 5] = *b"\t;|, ";
const SAMPLED_LINES: usize = 200;

/// How a file writes its rows.
#[derive(Clone, Copy, Debug)]
pub struct Dialect {
    /// A space stands for any run of blanks.
    separator: u8,
    /// Whether some value shows that a comma is the decimal mark.
    decimal_comma: bool,
}

impl Default for Dialect {
    fn default() -> Self {
        Self { separator: b'\t', decimal_comma: false }
    }
}

fn lines(bytes: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = bytes;
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', rest).or((!rest.is_empty()).then_some(rest.len()))?;
        let (line, ending) = rest.split_at(end);
        rest = ending.strip_prefix(b"\r\n").or(ending.get(1..)).unwrap_or_default();
        Some(line)
    })
}

fn has_decimal_comma(field: &[u8]) -> bool {
    let is_number = |(whole, part): (&str, &str)| format!("{whole}.{part}").parse::<f64>().is_ok();
    str::from_utf8(field)
        .is_ok_and(|text| text.split_once(',').is_some_and(is_number) && !could_be_thousands(text, ','))
}

impl Dialect {
    /// The dialect of a file that starts with `chunk`.
    pub(super) fn of(chunk: &Chunk) -> Result<Self> {
        ensure!(memchr::memchr(0, &chunk.bytes).is_none(), "not a text file, nor of another format that is read here");
        let sampled = lines(&chunk.bytes).map(<[u8]>::trim_ascii).filter(|line| !line.is_empty() && line[0] != b'#');
        let sampled: Vec<_> = sampled.take(SAMPLED_LINES).collect();
        // Titles and notes are few, so the separator is on most lines, or at least on the last.
        let on_most =
            |separator: u8| 2 * sampled.iter().filter(|line| line.contains(&separator)).count() > sampled.len();
        let on_last = |separator: u8| sampled.last().is_some_and(|line| line.contains(&separator));
        // In "a 5 0,5" the comma is not the separator, for the first field would hold a number after a blank.
        let blanks_first = sampled.last().is_some_and(|line| {
            let first = line.split(|&byte| byte == b',').next().unwrap_or_default();
            let words: Vec<_> = first.split(|&byte| byte == b' ').filter(|word| !word.is_empty()).collect();
            words.len() > 2 && words[1].iter().all(u8::is_ascii_digit)
        });
        let allowed = SEPARATORS.into_iter().filter(|&separator| separator != b',' || !blanks_first);
        let separator = allowed.clone().find(|&s| on_most(s) && s != b' ').or(allowed.clone().find(|&s| on_last(s)));
        let mut dialect = Self { separator: separator.unwrap_or(b' '), decimal_comma: false };
        if chunk.bytes.contains(&b',') && (dialect.separator != b',' || chunk.bytes.contains(&b'"')) {
            let mut found = false;
            dialect.for_each_row(chunk, |row| {
                found = found || row.fields().any(has_decimal_comma);
                Ok(())
            })?;
            dialect.decimal_comma = found;
        }
        Ok(dialect)
    }

    /// Visits each row of `chunk` that is not blank. An error gains the line's number.
    pub fn for_each_row(&self, chunk: &Chunk, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut unquoter = csv_core::ReaderBuilder::new().delimiter(self.separator).build();
        let (mut fields, mut ends, mut unquoted) = (Vec::new(), Vec::new(), Vec::new());
        let has_quotes = memchr::memchr(b'"', &chunk.bytes).is_some();
        let blanks = self.separator == b' ';
        let is_separator: [bool; 256] =
            std::array::from_fn(|byte| byte as u8 == self.separator || (blanks && byte as u8 == b'\t'));
        for (line, mut bytes) in (chunk.first_line..).zip(lines(&chunk.bytes)) {
            fields.clear();
            if has_quotes && bytes.contains(&b'"') {
                unquoted.resize(bytes.len() + 1, 0);
                unquoter.reset();
                let mut written = 0;
                loop {
                    let start = fields.last().map_or(0, |field: &std::ops::Range<usize>| field.end);
                    let (result, read, wrote) = unquoter.read_field(bytes, &mut unquoted[written..]);
                    (bytes, written) = (&bytes[read..], written + wrote);
                    match result {
                        csv_core::ReadFieldResult::Field { .. } => fields.push(start..written),
                        csv_core::ReadFieldResult::InputEmpty => {}
                        _ => break,
                    }
                }
                bytes = &unquoted;
            } else {
                // Fields are short and uneven, so a branch on each byte would often be mispredicted.
                ends.resize(ends.len().max(bytes.len() + 1), 0);
                let mut count = 0;
                for (at, &byte) in bytes.iter().enumerate() {
                    ends[count] = at;
                    count += usize::from(is_separator[usize::from(byte)]);
                }
                ends[count] = bytes.len();
                let mut start = 0;
                fields.extend(ends[..=count].iter().map(|&end| std::mem::replace(&mut start, end + 1)..end));
            }
            if blanks {
                fields.retain(|field| !field.is_empty());
            }
            let row = Row { line, bytes, fields: &fields, decimal_comma: self.decimal_comma };
            if row.fields().any(|field| !field.is_empty()) {
                visit(&row).with_context(|| format!("line {line}"))?;
            }
        }
        Ok(())
    }
}
