//! A file that is read with little waste. The Parquet crate's own reader takes 8 kB for each page's header, which is
//! more than most pages of a block hold.

use std::fs::File;
use std::io::{BufReader, Seek, SeekFrom};

use bytes::Bytes;
use parquet::errors::Result;
use parquet::file::reader::{ChunkReader, Length};

const HEADER_BYTES: usize = 64;

pub(super) struct Frugal(pub File);

impl Length for Frugal {
    fn len(&self) -> u64 {
        self.0.len()
    }
}

impl ChunkReader for Frugal {
    type T = BufReader<File>;

    fn get_read(&self, start: u64) -> Result<Self::T> {
        let mut file = self.0.try_clone()?;
        file.seek(SeekFrom::Start(start))?;
        Ok(BufReader::with_capacity(HEADER_BYTES, file))
    }

    fn get_bytes(&self, start: u64, length: usize) -> Result<Bytes> {
        self.0.get_bytes(start, length)
    }
}
