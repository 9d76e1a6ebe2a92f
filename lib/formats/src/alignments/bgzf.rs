//! Cuts a BGZF stream into batches of whole blocks, which any thread can then inflate.

use std::io::Read;

use anyhow::{Context, Result, ensure};
use libdeflater::{Decompressor, crc32};

use crate::input::{BGZF_EOF, EndsWith, NO_EOF_MARKER};

const BATCH_BYTES: usize = 1 << 19;
const HEADER_BYTES: usize = 18;
const FOOTER_BYTES: usize = 8;
pub(super) const MAX_BLOCK_BYTES: usize = 1 << 16;

/// The size of the block that `bytes` start with, or `None` if they do not hold all of it.
fn block_size(bytes: &[u8]) -> Result<Option<usize>> {
    let Some(header) = bytes.first_chunk::<HEADER_BYTES>() else { return Ok(None) };
    let size = usize::from(u16::from_le_bytes([header[16], header[17]])) + 1;
    let is_block =
        header[..4] == BGZF_EOF[..4] && header[10..16] == BGZF_EOF[10..16] && size >= HEADER_BYTES + FOOTER_BYTES;
    ensure!(is_block, "a block's header is not BGZF, so the file is damaged");
    Ok((size <= bytes.len()).then_some(size))
}

pub(super) struct Batches {
    reader: EndsWith<Box<dyn Read + Send>>,
    partial_block: Vec<u8>,
}

impl Batches {
    pub fn new(reader: impl Read + Send + 'static) -> Self {
        Self { reader: EndsWith::new(Box::new(reader), &BGZF_EOF), partial_block: Vec::new() }
    }

    /// The next batch, in `buffer`, whose old content is dropped.
    pub fn next(&mut self, mut buffer: Vec<u8>) -> Result<Option<Vec<u8>>> {
        buffer.resize(BATCH_BYTES, 0);
        let mut filled = self.partial_block.len();
        buffer[..filled].copy_from_slice(&self.partial_block);
        while let count @ 1.. = self.reader.read(&mut buffer[filled..])? {
            filled += count;
        }
        let mut whole = 0;
        while let Some(size) = block_size(&buffer[whole..filled])? {
            whole += size;
        }
        ensure!(whole > 0 || filled == 0, NO_EOF_MARKER);
        self.partial_block = buffer[whole..filled].to_vec();
        buffer.truncate(whole);
        Ok((whole > 0).then_some(buffer))
    }
}

/// Inflates the first block of `blocks` into the start of `target`, and takes it off. Returns the inflated size.
pub(super) fn inflate(decompressor: &mut Decompressor, blocks: &mut &[u8], target: &mut [u8]) -> Result<usize> {
    let block;
    (block, *blocks) = blocks.split_at(block_size(blocks)?.context(NO_EOF_MARKER)?);
    let (deflated, footer) = block[HEADER_BYTES..].split_last_chunk::<FOOTER_BYTES>().context(NO_EOF_MARKER)?;
    let size = decompressor.deflate_decompress(deflated, target).ok();
    let is_intact = |&size: &usize| {
        footer[..4] == crc32(&target[..size]).to_le_bytes() && footer[4..] == (size as u32).to_le_bytes()
    };
    size.filter(is_intact).context("a block fails its checksum, so the file is damaged")
}
