//! Reads sites, calls or a truth set from a VCF or a BED file.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use cnveyor_model::genome::Interval;

use crate::bed;
use crate::text::{Row, Text};

#[derive(Clone, Debug, PartialEq)]
pub struct Variant {
    pub interval: Interval,
    pub id: Option<String>,
    /// `None` where the file gives no direction, or a normal copy number.
    pub is_gain: Option<bool>,
    /// False if it is filtered, or if the first sample does not carry it.
    pub is_called: bool,
}

fn direction(kind: &str) -> Option<bool> {
    match kind.trim_start_matches('<').split([':', '>']).next()?.to_ascii_uppercase().as_str() {
        "DEL" | "LOSS" | "DELETION" => Some(false),
        "DUP" | "GAIN" | "DUPLICATION" => Some(true),
        _ => None,
    }
}

/// `None` for a record that is not a CNV.
fn from_vcf(row: &Row) -> Result<Option<Variant>> {
    let (start, alleles, info) = (row.position(1)?, row.text(4)?, row.text(7)?);
    let value = |key: &str| info.split(';').find_map(|entry| entry.strip_prefix(key));
    let kind = value("SVTYPE=").unwrap_or(alleles);
    let is_gain = direction(kind);
    if is_gain.is_none() && !kind.contains("CN") {
        return Ok(None);
    }
    let by_length = || start.checked_add(value("SVLEN=")?.split(',').next()?.trim_start_matches('-').parse().ok()?);
    let end: u32 =
        value("END=").and_then(|end| end.parse().ok()).or_else(by_length).context("a CNV has neither END nor SVLEN")?;
    ensure!(start <= end, "END is before POS");
    let genotype = row.field(9).split(|&byte| byte == b':').next().filter(|_| row.field(8).starts_with(b"GT"));
    let is_absent = genotype.is_some_and(|alleles| alleles.iter().all(|byte| b"0/|".contains(byte)));
    Ok(Some(Variant {
        interval: Interval { contig: row.text(0)?.into(), start, end },
        id: Some(row.text(2)?.to_owned()).filter(|id| id != "."),
        is_gain,
        is_called: matches!(row.field(6), b"PASS" | b".") && !is_absent,
    }))
}

/// In a BED file, a type such as DEL in column 4 or 5 gives the direction, or else a copy number in column 4.
pub fn read_variants(path: &Path) -> Result<Vec<Variant>> {
    let text = Text::open(path)?;
    if text.first_chunk().is_some_and(|chunk| chunk.bytes.starts_with(b"##fileformat=VCF")) {
        let mut variants = Vec::new();
        text.for_each_row(|row| {
            variants.extend(if row.is_comment() { None } else { from_vcf(row)? });
            Ok(())
        })?;
        return Ok(variants);
    }
    let rest = |row: &Row| {
        let word = |column| row.text(column).ok().filter(|word| !word.is_empty());
        let copies = if row.is_position(3) { row.number(3)? } else { None };
        let is_gain = [3, 4].into_iter().find_map(|column| direction(word(column)?));
        Ok((
            word(3).filter(|_| copies.is_none()).map(String::from),
            is_gain.or(copies.filter(|&n| n != 2.0).map(|n| n > 2.0)),
        ))
    };
    let variant = |(interval, (id, is_gain))| Variant { interval, id, is_gain, is_called: true };
    Ok(bed::read_with(text, rest)?.into_iter().map(variant).collect())
}
