//! An orderly exit on Ctrl-C, so that what was learned can be saved.

use std::fmt;
use std::io::{self, BufRead, Read};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, sync_channel};

use anyhow::{Context, Result};

use crate::text::Reader;

/// The exit status of a process that Ctrl-C terminated.
pub const EXIT_STATUS: u8 = 130;

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// The user asked the command to stop.
#[derive(Clone, Copy, Debug)]
pub struct Interrupted;

impl fmt::Display for Interrupted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("interrupted")
    }
}

impl std::error::Error for Interrupted {}

/// Fails once a signal has been [caught](catch_signals).
#[inline]
pub fn check_signal() -> Result<(), Interrupted> {
    if REQUESTED.load(Ordering::Relaxed) { Err(Interrupted) } else { Ok(()) }
}

/// Whether a signal has been caught. If so it is cleared, and the next one counts as the first.
pub fn take_signal() -> bool {
    REQUESTED.swap(false, Ordering::Relaxed)
}

/// From now on SIGINT, SIGTERM and SIGHUP make [`check_signal`] fail, and wake `reader` with an error if it is waiting.
/// A second signal ends the process at once. This starts threads, so it is for runs that have something to save.
pub fn catch_signals(reader: &mut Reader) -> Result<()> {
    let (sender, blocks) = sync_channel(1);
    let waker = sender.clone();
    ctrlc::set_handler(move || {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(EXIT_STATUS.into());
        }
        // If the channel is full or closed, nothing is waiting on it.
        let _ = waker.try_send(Err(io::Error::other(Interrupted)));
    })
    .context("cannot catch Ctrl-C")?;
    if reader.size().is_none() {
        // A signal does not end a read portably, so another thread does the waiting.
        reader.wrap(|mut source| {
            std::thread::spawn(move || {
                loop {
                    let block = source.fill_buf().map(<[u8]>::to_vec);
                    let length = block.as_ref().map_or(0, Vec::len);
                    source.consume(length);
                    if sender.send(block).is_err() || length == 0 {
                        return;
                    }
                }
            });
            ChannelReader { blocks, block: io::Cursor::default(), has_ended: false }
        });
    }
    Ok(())
}

/// Reads the blocks that another thread sends, up to an empty one.
struct ChannelReader {
    blocks: Receiver<io::Result<Vec<u8>>>,
    block: io::Cursor<Vec<u8>>,
    has_ended: bool,
}

impl Read for ChannelReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.has_ended && self.block.fill_buf()?.is_empty() {
            check_signal().map_err(io::Error::other)?;
            self.block = io::Cursor::new(self.blocks.recv().map_err(io::Error::other)??);
            self.has_ended = self.block.get_ref().is_empty();
        }
        self.block.read(buffer)
    }
}
