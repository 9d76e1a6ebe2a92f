//! Reference genomes in FASTA, plain or gzipped. An index makes them quicker to read, and is not needed.

mod composition;
mod indexed;
mod stream;
mod write;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use cnveyor_model::genome::{Contig, Names, Span, first_difference, listed};
use cnveyor_model::karyotype::{Role, role_by_name};
use noodles_fasta::fai;

pub use composition::composition;
pub use write::write;

use crate::input::{InFile, Input};
use crate::output::with_suffix;
use crate::vcf::Record;

/// The contigs that a reference must have.
#[derive(Clone, Copy)]
struct Sample<'a> {
    contigs: &'a [Contig],
    exact_lengths: bool,
    /// How far a length that is not exact may reach beyond the reference's.
    slack_bp: u32,
}

/// Checks that the reference is the sample's. It may lack minor contigs, such as decoys.
fn check(reference: &[Contig], Sample { contigs: sample, exact_lengths, slack_bp }: Sample) -> Result<()> {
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

/// What `work` makes of the bases of each of the sample's `spans`, which are sorted. They stop at their contig's end,
/// and `work` must make the default of no bases. If an index proves stale, `work` gets each span again.
fn map_spans<T: Default + Send>(
    path: &Path,
    sample: Sample,
    spans: &[Span],
    work: impl Fn(&Span, &[u8]) -> T + Sync,
) -> Result<Vec<T>> {
    let (input, index) = (Input::open(path)?, with_suffix(path, ".fai"));
    let records = index.exists().then(|| fai::fs::read(&index)).transpose().in_file(&index)?;
    let contig = |record: &fai::Record| Contig { name: record.name().to_string(), length: record.length() as u32 };
    let listed = records.as_ref().map(|records| records.as_ref().iter().map(contig).collect::<Vec<_>>());
    if let Some((records, listed)) = records.as_ref().zip(listed.as_deref())
        && let Some(results) = indexed::map_spans(path, (records.as_ref(), listed), sample.contigs, spans, &work)
    {
        return check(listed, sample).map(|()| results).in_file(path);
    }
    let (found, results) = stream::map_spans(input, sample.contigs, spans, work).in_file(path)?;
    if let Some([own, indexed]) = listed.and_then(|listed| first_difference([&found, &listed])) {
        bail!("{}: it has {own} where its .fai has {indexed}; run `samtools faidx` again", path.display());
    }
    check(&found, sample).map(|()| results).in_file(path)
}

/// Gives each record, of which there may be none, the base at its position. They are in order.
pub fn set_bases(path: &Path, contigs: &[Contig], exact_lengths: bool, records: &mut [Record]) -> Result<()> {
    let place = |record: &Record| Span { start: record.position() - 1, end: record.position(), ..record.span };
    let spans: Vec<_> = records.iter().map(place).collect();
    let known =
        |_: &Span, bases: &[u8]| bases.first().map(u8::to_ascii_uppercase).filter(|base| b"ACGT".contains(base));
    let bases = map_spans(path, Sample { contigs, exact_lengths, slack_bp: u32::MAX }, &spans, known)?;
    records.iter_mut().zip(bases).for_each(|(record, base)| record.base = base.unwrap_or(b'N'));
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// The text of a FASTA file, and its index.
    fn saved(sequences: &[(usize, &String)], width: usize, ending: &str) -> (String, Vec<fai::Record>) {
        let (mut text, mut records) = (String::new(), Vec::new());
        for (name, bases) in sequences {
            text += &format!(">{name} a note{ending}");
            let [line_bases, line_width] = [width, width + ending.len()].map(|n| (n as u64).try_into().unwrap());
            let (length, position) = (bases.len() as u64, text.len() as u64);
            records.push(fai::Record::new(name.to_string(), length, position, line_bases, line_width));
            text.extend(
                bases.as_bytes().chunks(width).map(|line| format!("{}{ending}", str::from_utf8(line).unwrap())),
            );
        }
        (text, records)
    }

    fn check_readers(sequences: &[String], width: usize, ending: &str, step: u32) {
        let named: Vec<_> = sequences.iter().enumerate().collect();
        let contig = |(name, bases): &(usize, &String)| Contig { name: name.to_string(), length: bases.len() as u32 };
        let contigs: Vec<_> = named.iter().map(contig).collect();
        let tile = |contig| (0..320).step_by(step as usize).map(move |start| Span { contig, start, end: start + step });
        let spans: Vec<_> = (0..contigs.len()).flat_map(tile).collect();
        let cut =
            |span: &Span| sequences[span.contig].bytes().take(span.end as usize).skip(span.start as usize).collect();
        let expected: Vec<Vec<u8>> = spans.iter().map(cut).collect();

        let (file, (text, records)) = (tempfile::NamedTempFile::new().unwrap(), saved(&named, width, ending));
        let copy = |_: &Span, bases: &[u8]| bases.to_vec();
        let by_index = |text: &str| {
            fs::write(file.path(), text).unwrap();
            indexed::map_spans(file.path(), (&records, &contigs), &contigs, &spans, copy)
        };
        assert_eq!(by_index(text.trim_end()), Some(expected.clone()));
        assert_eq!(by_index(&text), Some(expected.clone()));
        let streamed = stream::map_spans(Input::open(file.path()).unwrap(), &contigs, &spans, copy).unwrap();
        assert_eq!(streamed, (contigs.clone(), expected));

        let (renamed, rewrapped) = (text.replacen(">0", ">9", 1), saved(&named, width + 1, ending).0);
        for stale in [&renamed, &rewrapped, &format!("{text}>more\nACGT\n"), &text[..text.len() - 3]] {
            assert_eq!(by_index(stale), None, "{stale}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 200, ..Default::default() })]

        #[test]
        fn both_readers_give_the_bases_and_a_stale_index_gives_none(
            sequences in prop::collection::vec("[ACGTNacgt]{30,300}", 1..5),
            width in 1..29usize,
            ending in prop::sample::select(vec!["\n", "\r\n"]),
            step in 1..350u32,
        ) {
            check_readers(&sequences, width, ending, step);
        }
    }
}
