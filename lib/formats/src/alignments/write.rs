//! Writes simulated reads as a sorted, indexed BAM file.

use std::io::Write;
use std::path::Path;

use anyhow::Result;
use cnveyor_model::depth::Operation;
use cnveyor_model::simulate::{self, Design, Read};
use noodles_bgzf::io::writer::{Builder, CompressionLevel};
use noodles_core::Position;
use noodles_csi::binning_index::index::reference_sequence::bin::Chunk;

use crate::csi;
use crate::output::Outputs;

/// The smallest bin of a BAI index that holds the bases (SAM specification, section 5.3).
fn bin(start: u32, end: u32) -> u16 {
    let levels = [(14, 4681), (17, 585), (20, 73), (23, 9), (26, 1)].into_iter();
    levels
        .filter(|(shift, _)| start >> shift == (end - 1) >> shift)
        .map(|(shift, first)| (first + (start >> shift)) as u16)
        .next()
        .unwrap_or(0)
}

/// One record, after its size. Aligned bases are the reference's, clipped ones are N, and there are no qualities.
fn encode(read: &Read, reference: &[u8], bytes: &mut Vec<u8>) {
    let (alignment, name) = (read.alignment(), format!("{}.{}\0", read.contig, read.fragment));
    let (mut bases, mut position) = (Vec::new(), read.bases.start as usize);
    for (operation, length) in alignment.operations().map(|(operation, length)| (operation, length as usize)) {
        match operation {
            Operation::Clipped => bases.resize(bases.len() + length, b'N'),
            Operation::Aligned => bases.extend(&reference[position..position + length]),
            _ => {}
        }
        position += if operation == Operation::Clipped { 0 } else { length };
    }
    bytes.clear();
    bytes.extend([alignment.contig, alignment.start].map(i32::to_le_bytes).as_flattened());
    bytes.extend([name.len() as u8, alignment.mapq]);
    bytes.extend(
        [bin(read.bases.start, read.bases.end), alignment.cigar.len() as u16, alignment.flags]
            .map(u16::to_le_bytes)
            .as_flattened(),
    );
    bytes.extend(
        [bases.len() as i32, alignment.mate_contig, alignment.mate_start, read.template_length]
            .map(i32::to_le_bytes)
            .as_flattened(),
    );
    bytes.extend(name.as_bytes());
    bytes.extend(alignment.cigar.as_flattened());
    let code = |base: Option<&u8>| [1, 2, 8, 4, 0, 0, 0, 15][base.map_or(4, |base| usize::from(base >> 1 & 7))];
    bytes.extend(bases.chunks(2).map(|pair| code(pair.first()) << 4 | code(pair.get(1))));
    bytes.resize(bytes.len() + bases.len(), 0xff);
    bytes.extend(b"RGZ1\0");
}

fn write_sized(sink: &mut impl Write, bytes: &[u8]) -> std::io::Result<()> {
    sink.write_all(&(bytes.len() as u32).to_le_bytes())?;
    sink.write_all(bytes)
}

/// Writes `path`, and a CSI index beside it.
pub fn write_bam(outputs: &mut Outputs, path: &Path, design: &Design, sample: &str) -> Result<()> {
    let mut indexer = csi::indexer();
    outputs.write(path, |sink| {
        let mut bgzf = Builder::default().set_compression_level(CompressionLevel::FAST).build_from_writer(sink);
        let lines: String =
            design.contigs.iter().map(|contig| format!("@SQ\tSN:{}\tLN:{}\n", contig.name, contig.length)).collect();
        bgzf.write_all(b"BAM\x01")?;
        write_sized(&mut bgzf, format!("@HD\tVN:1.6\tSO:coordinate\n{lines}@RG\tID:1\tSM:{sample}\n").as_bytes())?;
        bgzf.write_all(&(design.contigs.len() as u32).to_le_bytes())?;
        for contig in &design.contigs {
            write_sized(&mut bgzf, format!("{}\0", contig.name).as_bytes())?;
            bgzf.write_all(&contig.length.to_le_bytes())?;
        }
        let mut bytes = Vec::new();
        for (index, contig) in design.contigs.iter().enumerate() {
            let (reference, mut reads) = (simulate::sequence(contig), Vec::new());
            design.reads(index, |read| reads.push(read));
            reads.sort_by_key(|read| read.bases.start);
            for read in &reads {
                encode(read, &reference, &mut bytes);
                let start = bgzf.virtual_position();
                write_sized(&mut bgzf, &bytes)?;
                let [first, last] =
                    [read.bases.start + 1, read.bases.end].map(|base| Position::try_from(base as usize));
                indexer.add_record(Some((index, first?, last?, true)), Chunk::new(start, bgzf.virtual_position()))?;
            }
        }
        Ok(bgzf.finish().map(drop)?)
    })?;
    csi::write(outputs, path, &indexer.build(design.contigs.len()))
}
