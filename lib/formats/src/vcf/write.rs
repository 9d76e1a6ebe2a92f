//! The parts that every VCF of ours shares: the header, the fixed columns, compression and the index.

use std::borrow::Cow;
use std::io::Write;
use std::path::Path;

use anyhow::Result;
use cnveyor_model::genome::{Contig, Span};
use noodles_core::Position;
use noodles_csi::binning_index::Indexer;
use noodles_csi::binning_index::index::reference_sequence::bin::Chunk;
use noodles_csi::binning_index::index::reference_sequence::{Index, index::LinearIndex};

use crate::csi;
use crate::output::{Outputs, with_suffix};

/// The longest contig that a tabix index can hold.
const TABIX_BP: u32 = (1 << 29) - 1;

const COMMON_LINES: &str = r#"##ALT=<ID=DEL,Description="Fewer copies than expected">
##ALT=<ID=DUP,Description="More copies than expected">
##FILTER=<ID=PASS,Description="All filters passed">
##INFO=<ID=SVTYPE,Number=1,Type=String,Description="DEL or DUP">
##INFO=<ID=END,Number=1,Type=Integer,Description="Last base of the variant">
##INFO=<ID=SVLEN,Number=.,Type=Integer,Description="Length of the variant, negative for a deletion">
##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">
##FORMAT=<ID=CN,Number=1,Type=Integer,Description="Copy number">
"#;

/// What a VCF declares.
pub struct Header<'a> {
    pub contigs: &'a [Contig],
    /// Whether the contigs' lengths are known, and so declared.
    pub exact_lengths: bool,
    /// Whole `##` lines, besides those for the alleles, PASS, SVTYPE, END, SVLEN, GT and CN.
    pub lines: &'a str,
    pub samples: &'a [String],
}

/// One variant.
pub struct Record {
    pub span: Span,
    pub id: String,
    /// The reference base at [`Record::position`].
    pub base: u8,
    pub is_gain: bool,
    pub quality: Option<f64>,
    pub filter: String,
    /// The entries after SVTYPE, END and SVLEN, each starting with a semicolon.
    pub info: String,
    /// The FORMAT column and the samples' columns, with tabs between.
    pub genotypes: String,
}

impl Record {
    /// POS: the base before the variant, from 1, or the first base at the start of a contig.
    pub fn position(&self) -> u32 {
        self.span.start.max(1)
    }
}

/// The GT of a sample that has `copies` where `ploidy` are expected, in a record of a gain or of a loss.
pub fn genotype(copies: u32, ploidy: u32, is_gain: bool) -> String {
    let ploidy = ploidy.max(1);
    // Depth cannot tell which haplotypes carry a gain.
    let (carrying, other) = if is_gain && copies > ploidy { (1, ".") } else { (0, "0") };
    let carrying = if is_gain { carrying } else { ploidy.saturating_sub(copies) };
    (0..ploidy).map(|allele| if allele + carrying < ploidy { other } else { "1" }).collect::<Vec<_>>().join("/")
}

/// A contig's name, with the characters that would end a header entry percent-encoded.
fn contig_name(name: &str) -> Cow<'_, str> {
    let reserved = |c: char| c.is_ascii() && (!c.is_ascii_graphic() || ",<>\"[]".contains(c));
    if !name.contains(reserved) {
        return name.into();
    }
    name.chars().map(|c| if reserved(c) { format!("%{:02X}", c as u8) } else { c.to_string() }).collect()
}

fn write_header(sink: &mut impl Write, header: &Header) -> Result<()> {
    writeln!(sink, "##fileformat=VCFv4.2\n##source=cnveyor {}", env!("CARGO_PKG_VERSION"))?;
    for contig in header.contigs {
        let length = if header.exact_lengths { format!(",length={}", contig.length) } else { String::new() };
        writeln!(sink, "##contig=<ID={}{length}>", contig_name(&contig.name))?;
    }
    write!(sink, "{COMMON_LINES}{}#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT", header.lines)?;
    header.samples.iter().try_for_each(|sample| write!(sink, "\t{}", sample.replace(char::is_control, " ")))?;
    Ok(writeln!(sink)?)
}

fn write_record(sink: &mut impl Write, header: &Header, record: &Record) -> Result<()> {
    let Record { span, id, filter, info, genotypes, .. } = record;
    let (kind, sign) = if record.is_gain { ("DUP", "") } else { ("DEL", "-") };
    let quality = record.quality.map_or(".".into(), |quality| format!("{quality:.0}"));
    let contig = contig_name(&header.contigs[span.contig].name);
    write!(sink, "{contig}\t{}\t{id}\t{}\t<{kind}>\t{quality}\t{filter}", record.position(), char::from(record.base))?;
    Ok(writeln!(sink, "\tSVTYPE={kind};END={};SVLEN={sign}{}{info}\t{genotypes}", span.end, span.length_bp())?)
}

fn index<I: Index + Default>(
    mut indexer: Indexer<I>,
    header: &Header,
    entries: &[(Span, Chunk)],
) -> Result<noodles_csi::binning_index::Index<I>> {
    let mut names = Vec::new();
    for contig in entries.chunk_by(|a, b| a.0.contig == b.0.contig) {
        for (span, chunk) in contig {
            let position = |base: u32| Position::try_from(base.max(1) as usize);
            indexer.add_record(Some((names.len(), position(span.start)?, position(span.end)?, true)), *chunk)?;
        }
        names.push(contig_name(&header.contigs[contig[0].0.contig].name).as_bytes().into());
    }
    let count = names.len();
    let layout = noodles_csi::binning_index::index::header::Builder::vcf();
    Ok(indexer.set_header(layout.set_reference_sequence_names(names.into_iter().collect()).build()).build(count))
}

/// Writes records that are sorted by position. A path that ends in `.gz` is bgzipped and indexed.
pub fn write(
    outputs: &mut Outputs,
    path: &Path,
    header: &Header,
    records: impl IntoIterator<Item = Record>,
) -> Result<()> {
    if path.extension().is_none_or(|extension| extension != "gz") {
        return outputs.write(path, |sink| {
            write_header(sink, header)?;
            records.into_iter().try_for_each(|record| write_record(sink, header, &record))
        });
    }
    let entries = outputs.write(path, |sink| {
        let mut bgzf = noodles_bgzf::io::Writer::new(sink);
        write_header(&mut bgzf, header)?;
        let mut entries = Vec::new();
        for record in records {
            let start = bgzf.virtual_position();
            write_record(&mut bgzf, header, &record)?;
            entries.push((record.span, Chunk::new(start, bgzf.virtual_position())));
        }
        bgzf.finish()?;
        Ok(entries)
    })?;
    if header.contigs.iter().all(|contig| contig.length <= TABIX_BP) {
        outputs.write(&with_suffix(path, ".tbi"), |sink| {
            let mut writer = noodles_tabix::io::Writer::new(sink);
            writer.write_index(&index(Indexer::<LinearIndex>::default(), header, &entries)?)?;
            writer.into_inner().finish()?;
            Ok(())
        })
    } else {
        csi::write(outputs, path, &index(csi::indexer(), header, &entries)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn genotypes_follow_the_ploidy() {
        let cases =
            [(1, 2, false), (0, 2, false), (3, 2, true), (0, 1, false), (2, 1, true), (2, 2, true), (3, 2, false)];
        let written = cases.map(|(copies, ploidy, is_gain)| genotype(copies, ploidy, is_gain));
        assert_eq!(written, ["0/1", "1/1", "./1", "1", "1", "0/0", "0/0"]);
    }
}
