//! Sequences of postcard values, written and read without allocation.

use crate::error::{Error, Result, error};
use crate::util::{Buffer, Fallible, within_limit};
use core::convert::Infallible;
use postcard::ser_flavors::Flavor;
use serde::{Deserialize, Serialize};

/// Receives consecutive pieces of a file.
pub type Sink<'a> = &'a mut dyn FnMut(&[u8]);

pub struct Writer<'a> {
    /// The bytes that `sink` has not received yet.
    buffer: heapless::Vec<u8, 1024>,
    sink: Sink<'a>,
}

impl Flavor for &mut Writer<'_> {
    type Output = ();
    type PushError = Infallible;
    type FinalizeError = Infallible;

    fn try_push(&mut self, byte: u8) -> Result<(), Infallible> {
        while self.buffer.push(byte).is_err() {
            (self.sink)(&self.buffer);
            self.buffer.clear();
        }
        Ok(())
    }

    fn finalize(self) -> Result<(), Infallible> {
        Ok(())
    }
}

impl Writer<'_> {
    pub fn write<T: Serialize + ?Sized>(&mut self, value: &T) {
        // The flavor is infallible, and postcard supports every type that is saved.
        let _ = postcard::serialize_with_flavor(value, &mut *self);
    }
}

pub fn stream(sink: Sink<'_>, write_contents: impl FnOnce(&mut Writer<'_>)) {
    let mut writer = Writer { buffer: heapless::Vec::new(), sink };
    write_contents(&mut writer);
    (writer.sink)(&writer.buffer);
}

pub fn measure(write_contents: impl FnOnce(&mut Writer<'_>)) -> usize {
    let mut size = 0;
    stream(&mut |bytes| size += bytes.len(), write_contents);
    size
}

/// Collects the `size` bytes that `write` passes to its sink.
pub fn collect_bytes(size: usize, write: impl FnOnce(Sink<'_>)) -> Fallible<Buffer<u8>> {
    let mut buffer = Buffer::default();
    buffer.reserve_exact(size)?;
    write(&mut |bytes| _ = buffer.extend(bytes));
    Ok(buffer)
}

pub struct Reader<'a> {
    /// The bytes that have not been read yet.
    pub bytes: &'a [u8],
    pub version: u32,
}

impl<'a> Reader<'a> {
    pub fn read<T: Deserialize<'a>>(&mut self) -> Result<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).map_err(|_| make_damage_error())?;
        self.bytes = rest;
        Ok(value)
    }

    /// Reads the length of a list, each of whose items takes at least one byte.
    pub fn read_count(&mut self) -> Result<usize> {
        self.read().ok().filter(|&count| count <= self.bytes.len()).ok_or_else(make_damage_error)
    }

    /// Replaces the contents of `buffer` by a saved slice.
    pub fn read_into<T: Deserialize<'a>>(&mut self, buffer: &mut Buffer<T>) -> Result<()> {
        let count = self.read_count()?;
        buffer.clear();
        require_fit(buffer.reserve(count))?;
        (0..count).try_for_each(|_| Ok(buffer.push(self.read()?)?))
    }

    /// Reads saved records into `table`. Each must be the next one of the table, and satisfy `is_valid`.
    #[cfg(any(feature = "identity", feature = "baselines"))]
    pub fn read_table<V: Copy + Default + Deserialize<'a>>(
        &mut self,
        table: &mut crate::util::table::Table<V>,
        is_valid: impl Fn([u32; 2], V) -> bool,
    ) -> Result<()> {
        for index in 0..self.read_count()? as u32 {
            let (key, value) = self.read()?;
            require(is_valid(key, value) && require_fit(table.find_or_insert(key))? == index)?;
            table[index] = value;
        }
        Ok(())
    }

    /// Checks that every byte has been read.
    pub fn finish(&self) -> Result<()> {
        require(self.bytes.is_empty())
    }
}

/// The error for a file whose checksum is correct and whose contents are invalid.
pub fn make_damage_error() -> Error {
    error!(Snapshot, "the snapshot is damaged: its contents are inconsistent")
}

pub fn require(condition: bool) -> Result<()> {
    if condition { Ok(()) } else { Err(make_damage_error()) }
}

/// Reports `AllocError::Limit` as damage: a state that was saved under a limit fits that limit.
pub fn require_fit<T>(result: Fallible<T>) -> Result<T> {
    within_limit(result)?.ok_or_else(make_damage_error)
}
