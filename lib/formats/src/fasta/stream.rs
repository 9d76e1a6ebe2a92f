//! Reads a reference from end to end, which needs no index.

use std::io::{BufRead, BufReader};

use anyhow::{Context, Result, ensure};
use cnveyor_model::genome::{Contig, Names, Span};

use crate::input::Input;

const BUFFER_BYTES: usize = 1 << 17;

/// The file's contigs, and what `work` makes of each span. See [`super::map_spans`].
pub(super) fn map_spans<T: Default>(
    input: Input,
    contigs: &[Contig],
    spans: &[Span],
    work: impl Fn(&Span, &[u8]) -> T,
) -> Result<(Vec<Contig>, Vec<T>)> {
    let mut reader = noodles_fasta::io::Reader::new(BufReader::with_capacity(BUFFER_BYTES, input.into_inflated()));
    ensure!(reader.get_mut().fill_buf()?.starts_with(b">"), "not a FASTA file");
    let (names, mut results) = (Names::new(contigs), spans.iter().map(|_| T::default()).collect::<Vec<_>>());
    let (mut found, mut line, mut bases) = (Vec::new(), Vec::new(), Vec::new());
    while reader.get_mut().read_until(b'\n', &mut line)? > 0 {
        let title = String::from_utf8_lossy(&line[1..]);
        let name = title.split_whitespace().next().context("a sequence has no name")?.to_owned();
        let first_on = |contig: usize| spans.partition_point(|span| span.contig < contig);
        let mut waiting = names.get(&name).map_or(0..0, |contig| first_on(contig)..first_on(contig + 1));
        // `bases` starts at `start`, and holds what the waiting spans still need.
        let (mut start, mut sequence) = (0, reader.sequence_reader());
        loop {
            let more = sequence.fill_buf()?;
            let count = more.len();
            bases.extend_from_slice(more);
            sequence.consume(count);
            if count > 0 && bases.len() < BUFFER_BYTES {
                continue;
            }
            let end = start + bases.len();
            let offset = |position: u32| (position as usize).min(end) - start;
            while let Some(span) = spans[waiting.clone()].first().filter(|span| count == 0 || span.end as usize <= end)
            {
                results[waiting.start] = work(span, &bases[offset(span.start)..offset(span.end)]);
                waiting.start += 1;
            }
            let done = spans[waiting.clone()].first().map_or(bases.len(), |span| offset(span.start));
            bases.drain(..done);
            start += done;
            if count == 0 {
                break;
            }
        }
        let length = start.try_into().ok().with_context(|| format!("{name} is too long"))?;
        found.push(Contig { name, length });
        line.clear();
    }
    Ok((found, results))
}
