//! Reads lines from a file or a pipe.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memchr::{memchr, memchr2, memrchr2};

/// The maximum length of a line that is read whole, in bytes of UTF-8.
pub const MAX_LINE_BYTES: usize = 16 << 20;
/// The maximum size of a document, in bytes of UTF-8.
pub const MAX_DOCUMENT_BYTES: usize = 256 << 20;

const BLOCK_BYTES: usize = 16 << 10;

/// A line without its terminator, or a part of one.
#[derive(Clone, Copy, Debug)]
pub struct Line<'r> {
    /// Counted from 1.
    pub number: u64,
    /// The text, in NFC.
    pub text: &'r str,
    /// Whether the line continues in the next part. See [`Reader::enable_partial_lines`].
    pub is_open: bool,
}

/// Returns the same lines for UTF-8 and for UTF-16 with a byte-order mark, for any line ending, and for NFC and NFD.
///
/// It reads only when it has no whole line left, and an error is reported only after the lines before it. Text is
/// checked a block at a time, so that a line of ASCII costs one search for its end.
///
/// ```
/// let mut reader = segue_formats::text::Reader::new("example", &b"\xEF\xBB\xBFa b\r\ne\xCC\x81"[..]);
/// assert_eq!(reader.read_all()?, "a b\né\n");
/// # Ok::<(), anyhow::Error>(())
/// ```
pub struct Reader {
    name: String,
    size: Option<u64>,
    source: Box<dyn BufRead + Send>,
    has_started: bool,
    returns_partial_lines: bool,
    /// Whether a part of the current line has been returned.
    is_line_open: bool,
    /// Lines that end in `\n`, or one part of a line. Those from `offset` are unread.
    block: String,
    offset: usize,
    /// The start of a line whose terminator has not arrived.
    partial: Vec<u8>,
    /// The last block ended in `\r`, so a `\n` that comes next belongs to it.
    follows_return: bool,
    line_count: u64,
    bytes_before_block: u64,
    /// The error in the line after the block.
    error: Option<String>,
}

impl Reader {
    /// Opens a file, or standard input for `None` and `-`.
    pub fn open(path: Option<&Path>) -> Result<Self> {
        let Some(path) = path.filter(|path| *path != Path::new("-")) else {
            return Ok(Self::new("standard input", io::stdin()));
        };
        let file = File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
        let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
        Ok(Self { size, ..Self::new(&path.display().to_string(), file) })
    }

    /// Reads from any source, which has `name` in messages.
    pub fn new(name: &str, source: impl Read + Send + 'static) -> Self {
        Self {
            name: name.to_owned(),
            size: None,
            source: Box::new(BufReader::with_capacity(BLOCK_BYTES, source)),
            has_started: false,
            returns_partial_lines: false,
            is_line_open: false,
            block: String::new(),
            offset: 0,
            partial: Vec::new(),
            follows_return: false,
            line_count: 0,
            bytes_before_block: 0,
            error: None,
        }
    }

    /// Passes the bytes that are still unread through another reader.
    pub fn wrap<R: Read + Send + 'static>(&mut self, wrap: impl FnOnce(Box<dyn BufRead + Send>) -> R) {
        let source = std::mem::replace(&mut self.source, Box::new(io::empty()));
        self.source = Box::new(BufReader::with_capacity(BLOCK_BYTES, wrap(source)));
    }

    /// Makes [`next_line`](Self::next_line) return what has arrived of a line, where it would otherwise wait for the
    /// rest or hold over a block of it. Parts end at any character, so each is in NFC only by itself.
    pub fn enable_partial_lines(&mut self) {
        self.returns_partial_lines = true;
    }

    /// The source's name in messages.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The size in bytes, if the source is a regular file.
    pub fn size(&self) -> Option<u64> {
        self.size
    }

    /// The bytes of text returned so far.
    pub fn position(&self) -> u64 {
        self.bytes_before_block + self.offset as u64
    }

    /// Whether asking for a line could wait for another program. Answers should be flushed first.
    #[inline]
    pub fn may_wait(&self) -> bool {
        self.offset == self.block.len() && self.size.is_none()
    }

    /// The next line, or `None` at the end.
    #[inline]
    pub fn next_line(&mut self) -> Result<Option<Line<'_>>> {
        if self.offset == self.block.len() && !self.next_block()? {
            return Ok(None);
        }
        let rest = &self.block[self.offset..];
        let (number, end) = (self.line_count + 1, memchr(b'\n', rest.as_bytes()));
        self.offset += end.map_or(rest.len(), |end| end + 1);
        self.line_count += u64::from(end.is_some());
        self.is_line_open = end.is_none();
        Ok(Some(Line { number, text: &rest[..end.unwrap_or(rest.len())], is_open: self.is_line_open }))
    }

    /// All the remaining lines, each ended by `\n`.
    pub fn read_all(&mut self) -> Result<String> {
        let mut text = String::new();
        while self.offset < self.block.len() || self.next_block()? {
            let rest = &self.block[self.offset..];
            text.push_str(rest);
            self.line_count += memchr::memchr_iter(b'\n', rest.as_bytes()).count() as u64;
            self.offset = self.block.len();
        }
        Ok(text)
    }

    /// The first bytes, as UTF-8, without consuming them. It reads once, and again for as long as `needs_more`.
    pub(crate) fn peek_start(&mut self, needs_more: fn(&[u8]) -> bool) -> Result<Vec<u8>> {
        let mut start = Vec::new();
        let mut read_start = || -> io::Result<()> {
            while needs_more(&start) {
                let bytes = self.fill_buffer()?;
                let length = bytes.len();
                if length == 0 {
                    self.source = Box::new(io::empty());
                    break;
                }
                start.extend_from_slice(bytes);
                self.source.consume(length);
            }
            Ok(())
        };
        read_start().with_context(|| format!("cannot read {}", self.name))?;
        self.wrap(|source| Cursor::new(start.clone()).chain(source));
        Ok(start)
    }

    /// The whole source, decoded but with its own line ends and normalization. No line may have been read.
    pub(crate) fn read_document(&mut self) -> Result<String> {
        let (mut bytes, max_length) = (Vec::new(), MAX_DOCUMENT_BYTES as u64);
        if self.size.is_none_or(|size| size <= 2 * max_length) {
            let read = self
                .fill_buffer()
                .map(drop)
                .and_then(|()| (&mut self.source).take(max_length + 1).read_to_end(&mut bytes));
            read.with_context(|| format!("cannot read {}", self.name))?;
        }
        let size = self.size.filter(|_| bytes.is_empty()).unwrap_or(bytes.len() as u64);
        ensure!(size <= max_length, "{} is over the limit of {} MiB; split it", self.name, max_length >> 20);
        ensure!(
            !bytes.starts_with(b"ooBinaryFile"),
            "{} is a binary TextGrid; save it in Praat as a text file",
            self.name
        );
        let text = match String::from_utf8(bytes) {
            Ok(text) if !text.contains('\0') => text,
            result => {
                let (bytes, mut valid_lines) =
                    (result.map_or_else(|error| error.into_bytes(), Vec::from), String::new());
                let error = decode_lines(&bytes, false, &mut valid_lines).unwrap_or_default();
                bail!("{}, line {}: {error}", self.name, valid_lines.lines().count() + 1);
            }
        };
        Ok(text.strip_prefix('\u{FEFF}').map(String::from).unwrap_or(text))
    }

    /// The next bytes of the source, which is decoded from UTF-16 if it starts with that byte-order mark.
    fn fill_buffer(&mut self) -> io::Result<&[u8]> {
        // The decoder waits for three bytes, which would hold up a short first line that has no mark.
        if !std::mem::replace(&mut self.has_started, true) {
            match self.source.fill_buf()? {
                [0xFE | 0xFF, ..] => self.wrap(|source| DecodeReaderBytesBuilder::new().strip_bom(true).build(source)),
                // A terminal would go on after its end of file.
                [] => self.source = Box::new(io::empty()),
                _ => {}
            }
        }
        self.source.fill_buf()
    }

    /// Replaces the block with at least one more line, unless the source has ended.
    #[cold]
    fn next_block(&mut self) -> Result<bool> {
        self.bytes_before_block = self.position();
        self.block.clear();
        self.offset = 0;
        while self.block.is_empty() {
            if let Some(error) = &self.error {
                return Err(anyhow!("{}, line {}: {error}", self.name, self.line_count + 1));
            }
            let is_part_due = self.returns_partial_lines && (self.size.is_none() || self.partial.len() >= BLOCK_BYTES);
            if is_part_due && self.take_partial_line() {
                continue;
            }
            if !self.read_more().with_context(|| format!("cannot read {}", self.name))? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Moves the complete characters of an unfinished line to the block. Returns whether there were any.
    fn take_partial_line(&mut self) -> bool {
        let length = match str::from_utf8(&self.partial) {
            Err(error) if error.error_len().is_none() => error.valid_up_to(),
            _ => self.partial.len(),
        };
        self.error = decode_lines(&self.partial[..length], self.is_line_open, &mut self.block);
        self.partial.drain(..length);
        length > 0
    }

    /// Reads once, and moves any lines that this completes to the block. False at the end.
    fn read_more(&mut self) -> io::Result<bool> {
        if !self.has_started {
            self.fill_buffer()?;
        }
        let read = self.source.fill_buf()?;
        let length = read.len();
        let bytes =
            if std::mem::take(&mut self.follows_return) { read.strip_prefix(b"\n").unwrap_or(read) } else { read };
        if self.partial.len() + memchr2(b'\n', b'\r', bytes).unwrap_or(bytes.len()) > MAX_LINE_BYTES {
            let limit = MAX_LINE_BYTES >> 20;
            self.error = Some(format!("the line is longer than {limit} MiB; put one utterance on each line"));
        } else if length == 0 {
            // A terminal would go on after its end of file.
            self.source = Box::new(io::empty());
            if self.partial.is_empty() && !self.is_line_open {
                return Ok(false);
            }
            self.partial.push(b'\n');
            self.error = decode_lines(&std::mem::take(&mut self.partial), self.is_line_open, &mut self.block);
            // A mark with nothing after it is an empty file.
            if self.block == "\n" && !self.is_line_open {
                self.block.clear();
            }
        } else {
            let (lines, rest) = bytes.split_at(memrchr2(b'\n', b'\r', bytes).map_or(0, |end| end + 1));
            if !lines.is_empty() {
                self.partial.extend_from_slice(lines);
                self.error = decode_lines(&self.partial, self.is_line_open, &mut self.block);
                self.partial.clear();
            }
            self.partial.extend_from_slice(rest);
            self.follows_return = bytes.ends_with(b"\r");
            self.source.consume(length);
        }
        Ok(true)
    }
}

/// Appends `lines` to `block`, up to the first that is not text, and returns the error in that one. If that line
/// `is_open`, its valid part is appended too.
fn decode_lines(lines: &[u8], is_open: bool, block: &mut String) -> Option<String> {
    let (text, error) = match (str::from_utf8(lines), memchr(0, lines)) {
        (Ok(text), None) => (text, None),
        _ => {
            let valid = lines.utf8_chunks().next().map_or("", |chunk| chunk.valid());
            let valid = valid.split('\0').next().unwrap_or(valid);
            let error = match lines[valid.len()] {
                0 => "a NUL byte: the file is binary, or UTF-16 without a byte-order mark; save it as UTF-8".to_owned(),
                byte => format!(
                    "invalid UTF-8 (byte 0x{byte:02X}); save the file as UTF-8, for example with `iconv -f latin1 -t utf8`"
                ),
            };
            (
                &valid[..valid.rfind(['\n', '\r']).map_or(if is_open { valid.len() } else { 0 }, |end| end + 1)],
                Some(error),
            )
        }
    };
    let mut text = Cow::Borrowed(text);
    if memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n").into();
    }
    // Files that were joined have their byte-order marks in the middle.
    if !text.is_ascii() && text.contains('\u{FEFF}') {
        text = text.replace('\u{FEFF}', "").into();
    }
    block.push_str(&super::to_nfc(&text));
    error
}
