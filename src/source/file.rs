//! Source files: reading them, and their lines.

use std::fs::{self, File, Metadata};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fmt, iter};

pub const MAX_FILE_SIZE: u64 = 64 << 20;

#[derive(Debug)]
pub struct SourceFile {
    pub path: PathBuf,
    /// Byte for byte as long as the file, so that offsets and columns are Clang's: a byte order mark
    /// stays, and each byte that is not UTF-8 is a `?`.
    pub text: String,
    line_starts: OnceLock<Box<[u32]>>,
}

/// Why a file cannot serve as source text.
#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    NotRegular,
    Utf16,
    Binary,
    /// With the limit, in bytes.
    TooLarge(u64),
}

impl fmt::Display for ReadError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Io(error) => error.fmt(out),
            Self::NotRegular => out.write_str("it is a folder, a device or a pipe, not a regular file"),
            Self::Utf16 => out.write_str("it is encoded as UTF-16 or UTF-32; save it as UTF-8"),
            Self::Binary => out.write_str("it is a binary file, not source text"),
            Self::TooLarge(limit) => write!(out, "it is past the file size limit of {} MiB", limit >> 20),
        }
    }
}

impl std::error::Error for ReadError {}

impl SourceFile {
    pub fn new(path: PathBuf, text: String) -> Self {
        Self { path, text, line_starts: OnceLock::new() }
    }

    pub fn read(path: &Path) -> Result<Self, ReadError> {
        Self::read_up_to(path, MAX_FILE_SIZE)
    }

    /// For text that is no source code, and may be longer. Offsets in it must still fit 32 bits.
    pub fn read_up_to(path: &Path, limit: u64) -> Result<Self, ReadError> {
        Self::read_with(path, &fs::metadata(path).map_err(ReadError::Io)?, limit)
    }

    /// The metadata comes first because opening a pipe would block.
    pub(crate) fn read_with(path: &Path, metadata: &Metadata, limit: u64) -> Result<Self, ReadError> {
        if !metadata.is_file() {
            return Err(ReadError::NotRegular);
        }
        if metadata.len() > limit {
            return Err(ReadError::TooLarge(limit));
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize);
        let read = File::open(path).and_then(|file| file.take(metadata.len()).read_to_end(&mut bytes));
        read.map_err(ReadError::Io)?;
        Self::from_bytes(path.to_owned(), bytes)
    }

    pub fn decode(path: PathBuf, bytes: Vec<u8>) -> Result<Self, ReadError> {
        if bytes.len() as u64 > MAX_FILE_SIZE {
            return Err(ReadError::TooLarge(MAX_FILE_SIZE));
        }
        Self::from_bytes(path, bytes)
    }

    fn from_bytes(path: PathBuf, bytes: Vec<u8>) -> Result<Self, ReadError> {
        if bytes.starts_with(b"\xff\xfe") || bytes.starts_with(b"\xfe\xff") {
            return Err(ReadError::Utf16);
        }
        if memchr::memchr(0, &bytes).is_some() {
            let is_wide = matches!(bytes[..], [1..=255, 0, 1..=255, 0, ..] | [0, 1..=255, 0, 1..=255, ..]);
            return Err(if is_wide { ReadError::Utf16 } else { ReadError::Binary });
        }
        let text = String::from_utf8(bytes).unwrap_or_else(|error| {
            let chunks = error.as_bytes().utf8_chunks();
            chunks.flat_map(|it| iter::once(it.valid()).chain(it.invalid().iter().map(|_| "?"))).collect()
        });
        Ok(Self::new(path, text))
    }

    /// The offset of each line. A line ends with LF, CRLF or a lone CR.
    pub fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let bytes = self.text.as_bytes();
            let ends =
                memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|&at| !bytes[at..].starts_with(b"\r\n"));
            iter::once(0).chain(ends.map(|at| at as u32 + 1)).collect()
        })
    }

    /// Both from 1, the column in bytes.
    pub fn line_and_column(&self, offset: u32) -> (u32, u32) {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= offset);
        (line as u32, offset - starts[line - 1] + 1)
    }
}
