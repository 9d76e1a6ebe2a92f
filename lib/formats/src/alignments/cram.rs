//! CRAM on all threads. The stream is cut into containers here, and each thread has htslib decode its own.

use std::io::{BufRead, BufReader, Read};

use anyhow::{Context, Result, ensure};
use cnveyor_model::depth::Tally;
use cnveyor_model::limits::RECORD_BYTES;

use super::htslib::File;
use super::{Header, Job, Progress, check_ending, read_more};
use crate::input::Input;
use crate::pipeline::in_order;

const DEFINITION_BYTES: usize = 26;
const BATCH_BYTES: usize = 1 << 18;
/// The start position that marks the container at the end of a file: "EOF" in ASCII.
const EOF_START: u64 = 0x45_4f46;
/// The content types of a compression header and a slice header.
const HEADER_TYPES: [u8; 2] = [1, 2];
const DAMAGED: &str = "a container is malformed, so the file is damaged";

/// What a container's header says (CRAM specification, section 7).
struct Container {
    records: u64,
    is_eof: bool,
}

/// Copies one ITF-8 integer (`longest` 5) or LTF-8 integer (9) from `reader` to `bytes`, and returns its value.
fn integer(reader: &mut impl Read, bytes: &mut Vec<u8>, longest: u32) -> Result<u64> {
    let start = bytes.len();
    read_more(reader, bytes, 1)?;
    let more = bytes[start].leading_ones().min(longest - 1);
    read_more(reader, bytes, more as usize)?;
    let first = u64::from(bytes[start]) & (0xff >> more);
    let value = bytes[start + 1..].iter().fold(first, |value, &byte| value << 8 | u64::from(byte));
    // The fifth byte of an ITF-8 gives only its low four bits.
    Ok(if longest == 5 && more == 4 { value >> 8 << 4 | value & 0xf } else { value })
}

/// htslib checks a block only when it decompresses it, which it never does to a header that is stored raw.
fn check_header_blocks(mut blocks: &[u8]) -> Result<()> {
    while let [_method, content_type, rest @ ..] = blocks {
        let (mut rest, mut fields) = (rest, Vec::new());
        let [_id, size, _raw_size] = [(); 3].map(|()| integer(&mut rest, &mut fields, 5).context(DAMAGED));
        let (block, rest) = blocks.split_at_checked(2 + fields.len() + size? as usize).context(DAMAGED)?;
        let checksum;
        (checksum, blocks) = rest.split_first_chunk().context(DAMAGED)?;
        ensure!(!HEADER_TYPES.contains(content_type) || *checksum == libdeflater::crc32(block).to_le_bytes(), DAMAGED);
    }
    Ok(())
}

/// Copies one container from `reader` to `bytes`.
fn copy_container(reader: &mut impl Read, bytes: &mut Vec<u8>) -> Result<Container> {
    let first = bytes.len();
    read_more(reader, bytes, 4)?;
    let length = u32::from_le_bytes(bytes[first..].try_into()?) as usize;
    let mut fields = [0; 8];
    for (field, longest) in fields.iter_mut().zip([5, 5, 5, 5, 9, 9, 5, 5]) {
        *field = integer(reader, bytes, longest)?;
    }
    let [_, start, _, records, _, _, _, landmarks] = fields;
    ensure!(length <= RECORD_BYTES && landmarks as usize <= length, DAMAGED);
    (0..landmarks).try_for_each(|_| integer(reader, bytes, 5).map(drop))?;
    let checksum = libdeflater::crc32(&bytes[first..]);
    read_more(reader, bytes, 4)?;
    ensure!(bytes.ends_with(&checksum.to_le_bytes()), DAMAGED);
    bytes.reserve(length);
    read_more(reader, bytes, length)?;
    if records > 0 {
        check_header_blocks(&bytes[bytes.len() - length..])?;
    }
    Ok(Container { records, is_eof: records == 0 && start == EOF_START })
}

/// The containers that follow the header.
pub(super) struct Body {
    reader: BufReader<Box<dyn Read + Send>>,
    /// The file's definition and its header container.
    start: Vec<u8>,
}

pub(super) fn open(input: Input) -> Result<(Header, Body)> {
    let (path, size) = (input.path.clone(), input.size);
    let (mut reader, mut start) = (BufReader::new(Box::new(input.into_raw()) as Box<dyn Read + Send>), Vec::new());
    read_more(&mut reader, &mut start, DEFINITION_BYTES)?;
    ensure!(
        start[4] == 3,
        "CRAM {}.{} is not read; convert it to 3.0 or 3.1 with `samtools view -C`",
        start[4],
        start[5]
    );
    check_ending(&path, size, |tail| {
        copy_container(&mut &tail[tail.len().saturating_sub(38)..], &mut Vec::new()).is_ok_and(|c| c.is_eof)
    })?;
    copy_container(&mut reader, &mut start)?;
    Ok((Header::new(File::from_memory(&start, false)?.header_text(), None)?, Body { reader, start }))
}

impl Body {
    pub fn count(mut self, job: Job, tally: &mut Tally, progress: Progress) -> Result<()> {
        let mut ended = false;
        let read = || {
            let (mut bytes, mut records) = (Vec::new(), 0);
            while bytes.len() < BATCH_BYTES && !(ended && self.reader.fill_buf()?.is_empty()) {
                let container = copy_container(&mut self.reader, &mut bytes)?;
                (records, ended) = (records + container.records, container.is_eof);
            }
            Ok((!bytes.is_empty()).then_some((bytes, records)))
        };
        let decode = |file: &mut Option<File>, (bytes, records): (Vec<u8>, u64)| {
            let mut decoder = file.take().map_or_else(|| File::from_memory(&self.start, job.groups.matter()), Ok)?;
            let mut batch = job.batch();
            decoder.continue_with(&bytes)?;
            for _ in 0..records {
                let (read, tags) = decoder.next()?.context(DAMAGED)?;
                batch.add(read, || super::bam_record::read_group(tags))?;
            }
            *file = Some(decoder);
            progress(bytes.len() as u64);
            Ok(batch.finish())
        };
        let commit = |counted| {
            tally.add(counted);
            Ok(())
        };
        in_order(read, || None, decode, commit)
    }
}
