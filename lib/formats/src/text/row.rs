//! One row of delimited text, and the values in its fields. Columns count from 0 here, and from 1 in messages.

use std::ops::Range;

use anyhow::{Context, Result, bail, ensure};
use cnveyor_model::limits::CONTIG_BP;

/// Whether a field is a usual way to write "no value".
pub fn is_missing(field: &[u8]) -> bool {
    ["", ".", "-", "na", "n/a", "#n/a", "nan", "-nan", "null", "none"]
        .iter()
        .any(|word| field.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether `mark` sits where a thousands separator would.
pub(super) fn could_be_thousands(text: &str, mark: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    text.trim_start_matches(['-', '+']).split_once(mark).is_some_and(|(first, rest)| {
        (1..=3).contains(&first.len())
            && !first.starts_with('0')
            && digits(first)
            && rest.split(mark).all(|group| group.len() == 3 && digits(group))
    })
}

/// The fields of one line, without their quotes and surrounding blanks.
pub struct Row<'a> {
    /// The line's number, from 1.
    pub line: usize,
    pub(super) bytes: &'a [u8],
    pub(super) fields: &'a [Range<usize>],
    pub(super) decimal_comma: bool,
}

impl Row<'_> {
    /// The number of fields.
    pub fn width(&self) -> usize {
        self.fields.len()
    }

    /// A field, which is empty beyond the row's end.
    #[inline]
    pub fn field(&self, column: usize) -> &[u8] {
        self.fields.get(column).map_or(&[], |range| self.bytes[range.clone()].trim_ascii())
    }

    pub fn fields(&self) -> impl Iterator<Item = &[u8]> {
        (0..self.width()).map(|column| self.field(column))
    }

    /// Whether this is a comment, or a `track` or `browser` line.
    pub fn is_comment(&self) -> bool {
        let first = self.field(0);
        let word = first.split(|&byte| byte == b' ').next().unwrap_or_default();
        first.starts_with(b"#") || word.eq_ignore_ascii_case(b"track") || word.eq_ignore_ascii_case(b"browser")
    }

    /// Whether this is the row of sums that a spreadsheet adds below a table.
    pub fn is_total(&self) -> bool {
        self.field(0).eq_ignore_ascii_case(b"total")
    }

    pub fn text(&self, column: usize) -> Result<&str> {
        ensure!(column < self.width(), "it has {} columns, and at least {} are needed", self.width(), column + 1);
        str::from_utf8(self.field(column))
            .with_context(|| format!("column {} is not UTF-8; save the file as UTF-8", column + 1))
    }

    /// Whether a field looks like a position, valid or not. Titles and headers do not.
    pub fn is_position(&self, column: usize) -> bool {
        let field = self.field(column);
        field.iter().any(u8::is_ascii_digit)
            && field.iter().all(|byte| byte.is_ascii_digit() || b"+-.,eE".contains(byte))
    }

    /// A whole number of bases.
    #[inline]
    pub fn position(&self, column: usize) -> Result<u32> {
        let field = self.field(column);
        if (1..=9).contains(&field.len()) && field.iter().all(u8::is_ascii_digit) {
            return Ok(field.iter().fold(0, |value, digit| value * 10 + u32::from(digit - b'0')));
        }
        self.unusual_position(column)
    }

    #[cold]
    fn unusual_position(&self, column: usize) -> Result<u32> {
        let text = self.text(column)?;
        let place = format!("\"{text}\" in column {}", column + 1);
        // R writes round numbers exactly, as 1e+05. A spreadsheet writes 1.23E+08, and drops digits.
        ensure!(!text.contains("E+"), "{place} may have lost digits in a spreadsheet; save positions as whole numbers");
        ensure!(!could_be_thousands(text, '.'), "{place} is ambiguous; write positions without a thousands separator");
        let plain = text.replace(',', if could_be_thousands(text, ',') { "" } else { "." });
        match plain.parse::<f64>() {
            Ok(value) if value > f64::from(CONTIG_BP) => bail!("{place} is over the limit of {CONTIG_BP} bases"),
            Ok(value) if value >= 0.0 && value.fract() == 0.0 => Ok(value as u32),
            _ => bail!("{place} is not a position"),
        }
    }

    /// A finite number, or `None` where the value is missing.
    #[inline]
    pub fn number(&self, column: usize) -> Result<Option<f64>> {
        self.plain_number(column).map_or_else(|| self.other_number(column), |value| Ok(Some(value)))
    }

    /// A number such as `-0.123`, which most fields of a large table are. `None` for anything else.
    #[inline(always)]
    pub fn plain_number(&self, column: usize) -> Option<f64> {
        const POWERS: [f64; 16] =
            [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
        let field = &self.bytes[self.fields.get(column)?.clone()];
        let is_negative = *field.first()? == b'-';
        let digits = &field[usize::from(is_negative)..];
        if digits.len() >= POWERS.len() || !digits.last()?.is_ascii_digit() || self.decimal_comma {
            return None;
        }
        let (mut mantissa, mut decimals) = (0, 0);
        for (at, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' => mantissa = mantissa * 10 + i64::from(byte - b'0'),
                b'.' if decimals == 0 => decimals = digits.len() - 1 - at,
                _ => return None,
            }
        }
        // Both are exact in a double, so the quotient is correctly rounded.
        Some(f64::from_bits((mantissa as f64 / POWERS[decimals]).to_bits() | u64::from(is_negative) << 63))
    }

    fn other_number(&self, column: usize) -> Result<Option<f64>> {
        match fast_float2::parse::<f64, _>(self.field(column)) {
            Ok(value) if value.is_finite() && !self.decimal_comma => Ok(Some(value)),
            _ => self.unusual_number(column),
        }
    }

    #[cold]
    fn unusual_number(&self, column: usize) -> Result<Option<f64>> {
        let text = self.text(column)?;
        if is_missing(text.as_bytes()) {
            return Ok(None);
        }
        ensure!(
            !could_be_thousands(text, if self.decimal_comma { '.' } else { ',' }),
            "\"{text}\" in column {} may have a decimal mark or a thousands separator; write it as 1234 or 1.234",
            column + 1
        );
        let value =
            text.replace(',', ".").replace('\u{2212}', "-").parse::<f64>().ok().filter(|value| value.is_finite());
        Ok(Some(value.with_context(|| format!("\"{text}\" in column {} is not a number", column + 1))?))
    }
}
