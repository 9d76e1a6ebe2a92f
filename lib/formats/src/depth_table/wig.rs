//! The wiggle format, with fixed or variable steps. Its positions start at 1.

use anyhow::{Context, Result, ensure};

use super::windows::Entries;
use crate::text::{Chunk, Dialect, Row};

fn is_declaration(row: &Row) -> bool {
    let starts_with =
        |word: &str| row.field(0).get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word.as_bytes()));
    starts_with("fixedStep") || starts_with("variableStep")
}

pub(super) fn is_wig(first: &Chunk, dialect: &Dialect) -> bool {
    let start = Chunk { first_line: 1, bytes: first.bytes[..first.bytes.len().min(1 << 14)].to_vec() };
    let mut found = false;
    let look = |row: &Row| {
        found |= is_declaration(row);
        Ok(())
    };
    dialect.for_each_row(&start, look).is_ok() && found
}

struct Declaration {
    contig: String,
    /// The next start and the step, if those are fixed.
    fixed: Option<(u32, u32)>,
    span: u32,
}

impl Declaration {
    fn parse(row: &Row) -> Result<Self> {
        let line = row.fields().map(String::from_utf8_lossy).collect::<Vec<_>>().join(" ");
        let value = |key: &str| {
            line.split_whitespace()
                .filter_map(|word| word.split_once('='))
                .find(|pair| pair.0.eq_ignore_ascii_case(key))
                .map(|pair| pair.1)
        };
        let number = |key: &str| {
            value(key)
                .map(|text| {
                    text.parse::<u32>()
                        .ok()
                        .filter(|&n| n > 0)
                        .with_context(|| format!("{key} must be a positive number"))
                })
                .transpose()
        };
        let step = number("step")?.unwrap_or(1);
        let fixed = line
            .to_ascii_lowercase()
            .starts_with("fixed")
            .then(|| anyhow::Ok((number("start")?.context("start is missing")? - 1, step)));
        // A value stands for its whole step, though the format's default span is 1.
        Ok(Self {
            contig: value("chrom").context("chrom is missing")?.into(),
            fixed: fixed.transpose()?,
            span: number("span")?.unwrap_or(step),
        })
    }
}

#[derive(Default)]
pub(super) struct Parser(Option<Declaration>);

impl Parser {
    pub fn parse(&mut self, chunk: &Chunk, dialect: &Dialect) -> Result<Entries> {
        let mut entries = Entries::default();
        dialect.for_each_row(chunk, |row| {
            if is_declaration(row) {
                self.0 = Some(Declaration::parse(row)?);
            } else if let Some(Declaration { contig, fixed, span }) = self.0.as_mut().filter(|_| !row.is_comment()) {
                let (start, column) = match fixed {
                    Some((next, step)) => (std::mem::replace(next, next.saturating_add(*step)), 0),
                    None => (row.position(0)?.checked_sub(1).context("positions start at 1")?, 1),
                };
                ensure!(row.field(column + 1).is_empty(), "expected one value, with a point as its decimal mark");
                entries.push(contig.as_bytes(), start, start.saturating_add(*span), row.number(column)?)?;
            }
            Ok(())
        })?;
        Ok(entries)
    }
}
