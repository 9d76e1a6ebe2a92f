//! Reads genes from BED, GFF3 or GTF.

use std::path::Path;

use anyhow::{Result, ensure};
use cnveyor_model::genome::Interval;
use percent_encoding::percent_decode;

use crate::bed;
use crate::text::{Row, Text, is_missing};

/// The attributes that can name a gene, best first.
const NAME_KEYS: [&str; 5] = ["Name", "gene_name", "gene", "gene_id", "ID"];

/// Whether a row has a feature's type where BED has an end.
fn is_feature(row: &Row) -> bool {
    !row.is_comment() && row.width() >= 8 && !row.is_position(2) && row.is_position(3) && row.is_position(4)
}

/// An attribute, written `key=value` in GFF3 and `key "value"` in GTF.
fn attribute(attributes: &[u8], key: &str) -> Option<String> {
    attributes.split(|&byte| byte == b';').find_map(|pair| {
        let (separator, value) = pair.trim_ascii().strip_prefix(key.as_bytes())?.split_first()?;
        b"= ".contains(separator).then(|| percent_decode(value).decode_utf8_lossy().trim_matches('"').to_owned())
    })
}

fn named(interval: Interval, name: Option<String>) -> (Interval, String) {
    let name = name.unwrap_or_else(|| format!("{}:{}-{}", interval.contig, interval.start + 1, interval.end));
    (interval, name)
}

fn read_features(text: Text) -> Result<Vec<(Interval, String)>> {
    let mut genes = Vec::new();
    text.for_each_row(|row| {
        // The Sequence Ontology's names for genes all end so: pseudogene, ncRNA_gene.
        if !row.is_comment() && row.field(2).to_ascii_lowercase().ends_with(b"gene") {
            let (first, end) = (row.position(3)?, row.position(4)?);
            ensure!(first <= end, "the start, {first}, is after the end, {end}");
            let interval = Interval { contig: row.text(0)?.to_owned(), start: first.saturating_sub(1), end };
            // A file that is separated by blanks or semicolons has its attributes in several fields.
            let attributes = row.fields().skip(8).collect::<Vec<_>>().join(&b';');
            genes.push(named(interval, NAME_KEYS.iter().find_map(|key| attribute(&attributes, key))));
        }
        Ok(())
    })?;
    Ok(genes)
}

/// Each gene with its name. One that has none is named by its place.
pub fn read(path: &Path) -> Result<Vec<(Interval, String)>> {
    let (text, mut has_features) = (Text::open(path)?, false);
    if let Some(chunk) = text.first_chunk() {
        text.dialect.for_each_row(chunk, |row| {
            has_features |= is_feature(row);
            Ok(())
        })?;
    }
    let genes = if has_features {
        read_features(text)?
    } else {
        let name = |row: &Row| (!is_missing(row.field(3))).then(|| row.text(3).map(str::to_owned)).transpose();
        bed::read_with(text, name)?.into_iter().map(|(interval, name)| named(interval, name)).collect()
    };
    ensure!(!genes.is_empty(), "{}: no genes; expected BED, or GFF3 or GTF with features of type gene", path.display());
    Ok(genes)
}

#[cfg(test)]
mod tests {
    fn read(content: &str) -> anyhow::Result<Vec<(u32, u32, String)>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(file.path(), content)?;
        Ok(super::read(file.path())?.into_iter().map(|(at, name)| (at.start, at.end, name)).collect())
    }

    #[test]
    fn the_three_formats_agree() {
        let expected = [(99, 200, "A;1".to_owned()), (299, 400, "B".to_owned())];
        for content in [
            "track name=genes\nchr1\t99\t200\tA;1\t0\t+\t99\t200\t0\nchr1\t299\t400\tB\n",
            "##gff-version 3\nchr1\t.\tgene\t100\t200\t.\t+\t.\tID=g1;Name=A%3B1\nchr1\t.\texon\t100\t120\t.\t+\t.\tName=e\n\
             chr1\t.\tncRNA_gene\t300\t400\t.\t-\t.\tgene_biotype=x;ID=B\n##FASTA\n>chr1\nACGT\n",
            "chr1\tx\tgene\t100\t200\t.\t+\t.\tgene_id \"g1\"; gene_name \"A%3B1\";\nchr1\tx\tgene\t300\t400\t.\t+\t.\tgene_id \"B\";\n",
        ] {
            assert_eq!(read(content).unwrap(), expected, "{content}");
        }
    }

    #[test]
    fn a_gene_without_a_name_is_named_by_its_place() {
        assert_eq!(read("chr1\t99\t200\n").unwrap()[0].2, "chr1:100-200");
    }

    #[test]
    fn features_without_a_gene_are_refused() {
        assert!(read("chr1\t.\texon\t100\t120\t.\t+\t.\tName=e\n").unwrap_err().to_string().contains("no genes"));
    }
}
