//! SAM text, plain or gzipped, on all threads.

use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use cnveyor_model::depth::{Alignment, Tally};
use cnveyor_model::genome::Names;
use cnveyor_model::limits::RECORD_BYTES;

use super::{Batch, Header, Job, Progress};
use crate::input::{InFile, Input};
use crate::pipeline::in_order;
use crate::text::{Chunk, Text};

/// The records that follow the header.
pub(super) struct Body {
    text: Text,
    /// The rest of the chunk where the header ended.
    first: Option<Chunk>,
}

pub(super) fn open(input: Input) -> Result<(Header, Body)> {
    let (mut text, mut header, mut first) = (Text::new(input)?, Vec::new(), None);
    while first.is_none() && header.len() < RECORD_BYTES {
        let Some(mut chunk) = text.next_chunk()? else { break };
        let lines = chunk.bytes.split_inclusive(|&byte| byte == b'\n').take_while(|line| line.starts_with(b"@"));
        let (count, bytes) = lines.fold((0, 0), |(count, bytes), line| (count + 1, bytes + line.len()));
        header.extend(chunk.bytes.drain(..bytes));
        first = (!chunk.bytes.is_empty()).then_some(Chunk { first_line: chunk.first_line + count, ..chunk });
    }
    Ok((Header::new(&header, None).in_file(&text.path)?, Body { text, first }))
}

fn number<T: FromStr>(field: &[u8], name: &str) -> Result<T> {
    str::from_utf8(field)
        .ok()
        .and_then(|text| text.parse().ok())
        .with_context(|| format!("{name} is not a valid number"))
}

/// Packs a CIGAR as BAM does.
fn pack(text: &[u8], cigar: &mut Vec<[u8; 4]>) -> Option<()> {
    cigar.clear();
    let mut length = 0u32;
    for &byte in if text == b"*" { &[] } else { text } {
        if byte.is_ascii_digit() {
            length = Some(length * 10 + u32::from(byte - b'0')).filter(|&length| length < 1 << 28)?;
        } else {
            let code = b"MIDNSHP=X".iter().position(|&letter| letter == byte)?;
            cigar.push((std::mem::take(&mut length) << 4 | code as u32).to_le_bytes());
        }
    }
    (length == 0).then_some(())
}

fn add_line(line: &[u8], names: &Names, cigar: &mut Vec<[u8; 4]>, batch: &mut Batch) -> Result<()> {
    let (mut fields, mut start) = ([&line[..0]; 10], 0);
    let mut tabs = memchr::memchr_iter(b'\t', line);
    for field in &mut fields {
        let end = tabs.next().context("a record has fewer than 11 fields")?;
        (*field, start) = (&line[start..end], end + 1);
    }
    let [_, flags, contig, position, mapq, operations, mate_contig, mate_position, ..] = fields;
    let index = |name: &[u8]| match str::from_utf8(name)? {
        "*" => Ok(-1),
        name => names.get(name).map(|index| index as i32).with_context(|| format!("the header does not list {name}")),
    };
    pack(operations, cigar).context("the CIGAR is not valid")?;
    let contig = index(contig)?;
    let read = Alignment {
        contig,
        start: number::<i32>(position, "POS")?.saturating_sub(1),
        flags: number(flags, "FLAG")?,
        mapq: number(mapq, "MAPQ")?,
        mate_contig: if mate_contig == b"=" { contig } else { index(mate_contig).unwrap_or(-1) },
        mate_start: number::<i32>(mate_position, "PNEXT")?.saturating_sub(1),
        library: 0,
        cigar,
    };
    batch.add(read, || line[start..].split(|&byte| byte == b'\t').skip(1).find_map(|tag| tag.strip_prefix(b"RG:Z:")))
}

impl Body {
    pub fn count(mut self, job: Job, tally: &mut Tally, progress: Progress) -> Result<()> {
        let (names, path) = (Names::new(&job.rules.layout.contigs), self.text.path.clone());
        let read = || self.first.take().map_or_else(|| self.text.next_chunk(), |chunk| Ok(Some(chunk)));
        let parse = |cigar: &mut Vec<[u8; 4]>, chunk: Chunk| {
            ensure!(chunk.bytes.ends_with(b"\n"), "the last line has no end, so the file is truncated");
            let (mut batch, mut start) = (job.batch(), 0);
            for (number, end) in (chunk.first_line..).zip(memchr::memchr_iter(b'\n', &chunk.bytes)) {
                let line = chunk.bytes[start..end].trim_ascii_end();
                if !line.is_empty() {
                    add_line(line, &names, cigar, &mut batch).with_context(|| format!("line {number}"))?;
                }
                start = end + 1;
            }
            progress(chunk.bytes.len() as u64);
            Ok(batch.finish())
        };
        let commit = |counted| {
            tally.add(counted);
            Ok(())
        };
        in_order(read, Vec::new, |cigar, chunk| parse(cigar, chunk).in_file(&path), commit)
    }
}
