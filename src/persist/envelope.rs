//! The bytes around the contents of every saved file: a signature, a version, a length and a checksum.

use super::codec::{Reader, Sink, Writer, collect_bytes, measure, stream};
use crate::error::{Result, error};
use alloc::vec::Vec;

const HEADER_BYTES: usize = 20;
const CHECKSUM_BYTES: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct Format {
    pub signature: [u8; 8],
    /// The version that this release writes. It reads that one and all earlier ones.
    pub version: u32,
    /// The name of the file type in error messages.
    pub name: &'static str,
}

impl Format {
    pub fn measure_file(&self, write_contents: impl FnOnce(&mut Writer<'_>)) -> usize {
        HEADER_BYTES + measure(write_contents) + CHECKSUM_BYTES
    }

    /// Passes a file to `sink`. Its header holds `size`, which [`measure_file`](Self::measure_file) gives.
    pub fn write_file(&self, size: usize, sink: Sink<'_>, write_contents: impl FnOnce(&mut Writer<'_>)) {
        let mut hasher = crc32fast::Hasher::new();
        let mut write = |bytes: &[u8]| {
            hasher.update(bytes);
            sink(bytes);
        };
        write(&self.signature);
        write(&self.version.to_le_bytes());
        write(&(size as u64).to_le_bytes());
        stream(&mut write, write_contents);
        sink(&hasher.finalize().to_le_bytes());
    }

    pub fn encode_file(&self, write_contents: impl Fn(&mut Writer<'_>)) -> Result<Vec<u8>> {
        let size = self.measure_file(&write_contents);
        Ok(collect_bytes(size, |sink| self.write_file(size, sink, write_contents))?.into_vec())
    }

    /// Checks the envelope of `file`, and returns a reader of its contents that knows its version.
    pub fn open_file<'a>(&self, file: &'a [u8]) -> Result<Reader<'a>> {
        let (name, size) = (self.name, file.len());
        if !self.signature.starts_with(&file[..size.min(8)]) {
            return Err(error!(Snapshot, "this is not a Segue {name}"));
        }
        if size < HEADER_BYTES + CHECKSUM_BYTES {
            return Err(error!(Snapshot, "the {name} is truncated: it has only {size} bytes"));
        }
        let read_integer = |bytes: &[u8]| bytes.iter().rev().fold(0, |number, &byte| number << 8 | u64::from(byte));
        let (version, length) = (read_integer(&file[8..12]) as u32, read_integer(&file[12..HEADER_BYTES]));
        if version > self.version {
            let detail = format_args!("it has format {version}, and this one reads up to {}", self.version);
            return Err(error!(Snapshot, "the {name} is from a newer release: {detail}"));
        }
        if (size as u64) < length {
            return Err(error!(Snapshot, "the {name} is truncated: it has {size} of its {length} bytes"));
        }
        let (body, checksum) = file.split_at(size - CHECKSUM_BYTES);
        if version == 0 || size as u64 != length || read_integer(checksum) != u64::from(crc32fast::hash(body)) {
            return Err(error!(Snapshot, "the {name} is damaged: its checksum or length is wrong"));
        }
        Ok(Reader { bytes: &body[HEADER_BYTES..], version })
    }
}
