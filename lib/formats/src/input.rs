//! Opens an input file or standard input, and tells its kind from its first bytes.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::read::MultiGzDecoder;

/// The empty block that ends every BGZF file (SAM specification, section 4.1.2).
pub const BGZF_EOF: [u8; 28] = *b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0\x1b\0\x03\0\0\0\0\0\0\0\0\0";
/// The cause to report when a format's end-of-file marker is absent.
pub const NO_EOF_MARKER: &str = "the end-of-file marker is missing, so the file is truncated; copy or make it again";

const HEAD_BYTES: u64 = 1 << 16;

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Parquet,
    Bam,
    Cram,
    Sam,
    Text,
}

/// An open input whose first bytes can be looked at before it is read.
pub struct Input {
    pub path: PathBuf,
    /// The size of a regular file; `None` for a pipe, which can be read only once.
    pub size: Option<u64>,
    head: Vec<u8>,
    rest: Box<dyn Read + Send>,
}

impl Input {
    /// Opens `path`, or standard input for `-`.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || {
            if path == Path::new("-") {
                return Self::from_reader(Path::new("standard input"), io::stdin());
            }
            let file = File::open(path)?;
            let size = Some(file.metadata()?).filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
            Ok(Self { size, ..Self::from_reader(path, file)? })
        };
        open().in_file(path)
    }

    /// Wraps a stream, which messages will call `name`.
    pub fn from_reader(name: &Path, mut reader: impl Read + Send + 'static) -> Result<Self> {
        let mut head = Vec::new();
        reader.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        Ok(Self { path: name.into(), size: None, head, rest: Box::new(reader) })
    }

    pub fn kind(&self) -> Kind {
        let mut inflated = Vec::new();
        if self.is_gzip() {
            // A stream that fails here fails again, with its cause, when it is read.
            let _ = MultiGzDecoder::new(&self.head[..]).take(4096).read_to_end(&mut inflated);
        }
        match if self.is_gzip() { &inflated[..] } else { &self.head[..] } {
            [b'P', b'A', b'R', b'1', ..] => Kind::Parquet,
            [b'B', b'A', b'M', 1, ..] => Kind::Bam,
            [b'C', b'R', b'A', b'M', 1..=4, ..] => Kind::Cram,
            [b'@', b'A'..=b'Z', b'A'..=b'Z', b'\t', ..] => Kind::Sam,
            _ => Kind::Text,
        }
    }

    fn is_gzip(&self) -> bool {
        self.head.starts_with(&BGZF_EOF[..2])
    }

    /// The bytes as stored.
    pub fn into_raw(self) -> impl Read + Send {
        Cursor::new(self.head).chain(self.rest)
    }

    /// The bytes, inflated if they are gzipped.
    pub fn into_inflated(self) -> Box<dyn Read + Send> {
        if !self.is_gzip() {
            Box::new(self.into_raw())
        } else if self.head.get(10..16) == Some(&BGZF_EOF[10..16]) {
            // Cut between two blocks, BGZF is still valid gzip.
            Box::new(MultiGzDecoder::new(EndsWith::new(self.into_raw(), &BGZF_EOF)))
        } else {
            Box::new(MultiGzDecoder::new(self.into_raw()))
        }
    }
}

/// A stream that fails at its end unless its last bytes are a given marker.
pub struct EndsWith<R> {
    inner: R,
    marker: &'static [u8],
    tail: Vec<u8>,
}

impl<R> EndsWith<R> {
    pub fn new(inner: R, marker: &'static [u8]) -> Self {
        Self { inner, marker, tail: Vec::new() }
    }
}

impl<R: Read> Read for EndsWith<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.tail.extend(&buffer[count.saturating_sub(self.marker.len())..count]);
        self.tail.drain(..self.tail.len().saturating_sub(self.marker.len()));
        if count == 0 && !buffer.is_empty() && self.tail != self.marker {
            return Err(io::Error::new(io::ErrorKind::InvalidData, NO_EOF_MARKER));
        }
        Ok(count)
    }
}

/// A sample's name when nothing else gives one: the file name up to its first dot.
pub fn stem(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.split('.').find(|part| !part.is_empty()).unwrap_or("sample").to_owned()
}

/// Puts a file's name in front of an error.
pub trait InFile<T> {
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E> InFile<T> for Result<T, E>
where
    Self: Context<T, E>,
{
    fn in_file(self, path: &Path) -> Result<T> {
        self.with_context(|| path.display().to_string())
    }
}
