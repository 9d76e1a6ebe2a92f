//! Reference genomes in FASTA, plain or gzipped. They are read from end to end, so no index is needed or trusted.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use cnveyor_model::genome::{Contig, Names, listed};
use cnveyor_model::karyotype::{Role, role_by_name};
use cnveyor_model::layout::Layout;

use crate::input::{InFile, Input};
use crate::output::{Outputs, with_suffix};

const BUFFER_BYTES: usize = 1 << 17;

/// The names and lengths in the file's `.fai`, if it has one.
fn indexed_contigs(path: &Path) -> Result<Option<Vec<Contig>>> {
    let index = with_suffix(path, ".fai");
    let contig = |record: &noodles_fasta::fai::Record| Contig {
        name: record.name().to_string(),
        length: record.length() as u32,
    };
    let read = || {
        noodles_fasta::fai::fs::read(&index)
            .in_file(&index)
            .map(|records| records.as_ref().iter().map(contig).collect())
    };
    index.exists().then(read).transpose()
}

/// Checks that the reference is the sample's. It may lack minor contigs, such as decoys.
fn check(reference: &[Contig], sample: &[Contig], exact_lengths: bool, slack_bp: u32) -> Result<()> {
    let names = Names::new(reference);
    let is_missing = |contig: &&Contig| names.get(&contig.name).is_none() && role_by_name(&contig.name) != Role::Minor;
    let missing: Vec<_> = sample.iter().filter(is_missing).map(|contig| &contig.name).collect();
    ensure!(
        missing.is_empty(),
        "the sample has {}, which the reference lacks; it has {}",
        listed(missing),
        names.listed()
    );
    for Contig { name, length } in sample {
        let own = names.get(name).map_or(*length, |index| reference[index].length);
        let fits = if exact_lengths { own == *length } else { own.saturating_add(slack_bp) >= *length };
        ensure!(fits, "{name} has {own} bases in the reference and {length} in the sample; is it another assembly?");
    }
    Ok(())
}

/// Visits the bases of the sample's contigs, in pieces, each with its contig and start.
fn scan(
    path: &Path,
    contigs: &[Contig],
    exact_lengths: bool,
    slack_bp: u32,
    mut visit: impl FnMut(usize, u32, &[u8]),
) -> Result<()> {
    let (names, indexed) = (Names::new(contigs), indexed_contigs(path)?);
    let mut reader =
        noodles_fasta::io::Reader::new(BufReader::with_capacity(BUFFER_BYTES, Input::open(path)?.into_inflated()));
    let mut read = || {
        ensure!(reader.get_mut().fill_buf()?.starts_with(b">"), "not a FASTA file");
        let (mut found, mut line, mut bases) = (Vec::new(), Vec::new(), Vec::new());
        while reader.get_mut().read_until(b'\n', &mut line)? > 0 {
            let name = String::from_utf8_lossy(&line[1..])
                .split_whitespace()
                .next()
                .context("a sequence has no name")?
                .to_owned();
            let (index, mut length, mut sequence) = (names.get(&name), 0u32, reader.sequence_reader());
            loop {
                let more = sequence.fill_buf()?;
                let count = more.len();
                bases.extend_from_slice(more);
                sequence.consume(count);
                if count == 0 || bases.len() >= BUFFER_BYTES {
                    let end = length.checked_add(bases.len() as u32).with_context(|| format!("{name} is too long"))?;
                    index.into_iter().for_each(|index| visit(index, length, &bases));
                    length = end;
                    bases.clear();
                }
                if count == 0 {
                    break;
                }
            }
            found.push(Contig { name, length });
            line.clear();
        }
        if let Some(indexed) = indexed.as_ref().filter(|indexed| **indexed != found) {
            let same = indexed.iter().zip(&found).take_while(|(a, b)| a == b).count();
            let show = |list: &[Contig]| {
                list.get(same).map_or("nothing".into(), |c| format!("{} of {} bases", c.name, c.length))
            };
            anyhow::bail!("it has {} where its .fai has {}; run `samtools faidx` again", show(&found), show(indexed));
        }
        check(&found, contigs, exact_lengths, slack_bp)
    };
    read().in_file(path)
}

/// The counts of G or C, and of any of A, C, G or T. Sums of bytes let the compiler use vector instructions.
fn count_bases(bases: &[u8]) -> (u32, u32) {
    bases.chunks(240).fold((0, 0), |(gc, known), chunk| {
        let (more_gc, more_at) = chunk.iter().map(|base| base | 0x20).fold((0u8, 0u8), |(gc, at), base| {
            (
                gc.wrapping_add(u8::from(base | 4 == b'g')),
                at.wrapping_add(u8::from(base == b'a') | u8::from(base == b't')),
            )
        });
        (gc + u32::from(more_gc), known + u32::from(more_gc) + u32::from(more_at))
    })
}

/// The percentages of GC among each window's known bases, and of its bases that are not known.
pub fn composition(path: &Path, layout: &Layout) -> Result<(Vec<u8>, Vec<u8>)> {
    let (mut gc_percent, mut n_percent) = (vec![0; layout.rows()], vec![100; layout.rows()]);
    let percent = |part: u32, whole: u32| (100.0 * part as f32 / whole.max(1) as f32 + 0.5) as u8;
    let (mut gc, mut known) = (0, 0);
    scan(path, &layout.contigs, layout.exact_lengths, layout.window_bp, |contig, start, bases| {
        let piece = cnveyor_model::genome::Span { contig, start, end: start + bases.len() as u32 };
        let rows = layout.overlapping(&piece);
        for (row, window) in rows.clone().zip(layout.windows(rows)) {
            if window.start >= start {
                (gc, known) = (0, 0);
            }
            let more = count_bases(
                &bases[window.start.saturating_sub(start) as usize..(window.end.min(piece.end) - start) as usize],
            );
            (gc, known) = (gc + more.0, known + more.1);
            (gc_percent[row], n_percent[row]) = (percent(gc, known), 100 - percent(known, window.length_bp()));
        }
    })?;
    Ok((gc_percent, n_percent))
}

/// Gives each record, of which there may be none, the base at its position. They are in order.
pub fn set_bases(
    path: &Path,
    contigs: &[Contig],
    exact_lengths: bool,
    records: &mut [crate::vcf::Record],
) -> Result<()> {
    let place = |record: &crate::vcf::Record| (record.span.contig, record.position() - 1);
    scan(path, contigs, exact_lengths, u32::MAX, |contig, start, bases| {
        let first = records.partition_point(|record| place(record) < (contig, start));
        for record in
            records[first..].iter_mut().take_while(|record| place(record) < (contig, start + bases.len() as u32))
        {
            let base = bases[(place(record).1 - start) as usize].to_ascii_uppercase();
            record.base = if b"ACGT".contains(&base) { base } else { b'N' };
        }
    })
}

/// Writes `path` and its `.fai`.
pub fn write(
    outputs: &mut Outputs,
    path: &Path,
    contigs: &[Contig],
    sequence: impl Fn(&Contig) -> Vec<u8>,
) -> Result<()> {
    const LINE_BASES: usize = 60;
    let (mut index, mut offset) = (String::new(), 0);
    outputs.write(path, |sink| {
        for contig @ Contig { name, length } in contigs {
            writeln!(sink, ">{name}")?;
            offset += name.len() + 2;
            index += &format!("{name}\t{length}\t{offset}\t{LINE_BASES}\t{}\n", LINE_BASES + 1);
            for line in sequence(contig).chunks(LINE_BASES) {
                sink.write_all(line)?;
                sink.write_all(b"\n")?;
                offset += line.len() + 1;
            }
        }
        Ok(())
    })?;
    outputs.write(&with_suffix(path, ".fai"), |sink| Ok(sink.write_all(index.as_bytes())?))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_four_bases_are_known_in_either_case() {
        let bytes: Vec<u8> = (b'A'..=b'Z').chain(b'a'..=b'z').cycle().take(520).collect();
        assert_eq!(super::count_bases(&bytes), (40, 80));
    }
}
