//! Output files, and the checks that prevent data loss.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use same_file::Handle;
use tempfile::NamedTempFile;

/// The files of one run, to be checked before any work is done.
///
/// ```
/// let file = tempfile::NamedTempFile::new()?;
/// let paths = segue_cli::output::Paths::default().reads([Some(file.path())]).writes([Some(file.path())]);
/// assert!(paths.check().unwrap_err().to_string().contains("also an input"));
/// # Ok::<(), anyhow::Error>(())
/// ```
#[derive(Default)]
pub struct Paths<'p> {
    inputs: Vec<&'p Path>,
    outputs: Vec<&'p Path>,
}

impl<'p> Paths<'p> {
    /// Adds the main input, which is standard input for `None`.
    pub fn reads_or_stdin(self, path: Option<&'p Path>) -> Self {
        self.reads([path.or(Some(Path::new("-")))])
    }

    /// Adds the inputs that are given.
    pub fn reads(mut self, paths: impl IntoIterator<Item = Option<&'p Path>>) -> Self {
        self.inputs.extend(paths.into_iter().flatten());
        self
    }

    /// Adds the outputs that are given.
    pub fn writes(mut self, paths: impl IntoIterator<Item = Option<&'p Path>>) -> Self {
        self.outputs.extend(paths.into_iter().flatten());
        self
    }

    /// Refuses an output that cannot be written, or that is an input or another output under any name.
    pub fn check(&self) -> Result<()> {
        let inputs: Vec<_> = self.inputs.iter().filter_map(|path| open_regular_file(path, Handle::stdin)).collect();
        let stdout = open_regular_file(Path::new("-"), Handle::stdout);
        ensure!(
            !stdout.as_ref().is_some_and(|stdout| inputs.contains(stdout)),
            "standard output goes to a file that is also an input; write to another file"
        );
        let mut targets = Vec::new();
        for &path in self.outputs.iter().filter(|path| !is_stream(path)) {
            let (name, file) = (path.display(), open_regular_file(path, Handle::stdout));
            ensure!(
                !file.as_ref().is_some_and(|file| inputs.contains(file)),
                "{name} is also an input; write to another file"
            );
            let (target, _) = create_temporary_file(path).with_context(|| format!("cannot write {name}"))?;
            ensure!(
                !targets.contains(&target) && (file.is_none() || file != stdout),
                "{name} is named for two outputs"
            );
            targets.push(target);
        }
        Ok(())
    }
}

/// Only regular files are opened, since opening a named pipe can block, or terminate its writer.
fn open_regular_file(path: &Path, standard: fn() -> io::Result<Handle>) -> Option<Handle> {
    if path == Path::new("-") {
        standard().ok().filter(|handle| handle.as_file().metadata().is_ok_and(|metadata| metadata.is_file()))
    } else {
        path.is_file().then(|| Handle::from_path(path).ok())?
    }
}

/// Whether a path is standard output, a device or a pipe, which is written to and never replaced.
fn is_stream(path: &Path) -> bool {
    path == Path::new("-") || fs::metadata(path).is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

/// The file that a path leads to, and a temporary file beside it with the permissions that it should have.
fn create_temporary_file(path: &Path) -> Result<(PathBuf, NamedTempFile)> {
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let is_directory = path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
    let (Some(directory), Some(name), false) = (path.parent(), path.file_name(), is_directory) else {
        bail!("it is a directory")
    };
    let directory = fs::canonicalize(directory)?;
    let create = |path: &Path| File::options().write(true).create_new(true).open(path);
    let temporary = tempfile::Builder::new()
        .prefix(".segue")
        .make_in(&directory, create)
        .map_err(|error| io::Error::from(error.kind()))?;
    match fs::metadata(&path) {
        Ok(metadata) if metadata.permissions().readonly() => bail!("it is read-only"),
        Ok(metadata) => temporary.as_file().set_permissions(metadata.permissions())?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(error.into()),
    }
    Ok((directory.join(name), temporary))
}

/// Refuses to replace a file that has contents and does not start with `signature`. `kind` names such a file.
pub fn check_replaceable(path: &Path, signature: &[u8], kind: &str) -> Result<()> {
    let mut start = Vec::new();
    if !is_stream(path) && path.is_file() {
        let read = File::open(path).and_then(|file| file.take(signature.len() as u64).read_to_end(&mut start));
        read.with_context(|| format!("cannot read {}", path.display()))?;
    }
    ensure!(
        start.is_empty() || start == signature,
        "{} exists and is not a {kind}; delete it, or save to another file",
        path.display()
    );
    Ok(())
}

/// Replaces a file in one step, so that it is never seen half written. `-` is standard output.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    write_atomically_with(path, |file| file.write_all(bytes))
}

/// Like [`write_atomically`], with the contents from `write_contents`.
pub fn write_atomically_with(path: &Path, write_contents: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    if path == Path::new("-") {
        let mut stdout = io::stdout().lock();
        return write_contents(&mut stdout).and_then(|()| stdout.flush()).context("cannot write standard output");
    }
    let write = || -> Result<()> {
        if is_stream(path) {
            return Ok(write_contents(&mut File::create(path)?)?);
        }
        let (target, mut temporary) = create_temporary_file(path)?;
        write_contents(&mut temporary)?;
        temporary.as_file().sync_data()?;
        temporary.persist(target).map_err(|failure| failure.error)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

/// A stream of results, to a file or to standard output. The file is not touched until the first flush.
pub struct OutputStream {
    /// What is not written yet. Append to it.
    pub buffer: Vec<u8>,
    path: Option<PathBuf>,
    file: Option<File>,
}

impl OutputStream {
    const BLOCK_BYTES: usize = 32 << 10;

    /// Writes to standard output for `None` and `-`.
    pub fn new(path: Option<&Path>) -> Self {
        Self {
            buffer: Vec::with_capacity(2 * Self::BLOCK_BYTES),
            path: path.filter(|path| *path != Path::new("-")).map(Path::to_owned),
            file: None,
        }
    }

    /// Flushes if the buffer has a full block.
    #[inline]
    pub fn flush_if_full(&mut self) -> Result<()> {
        if self.buffer.len() >= Self::BLOCK_BYTES { self.flush() } else { Ok(()) }
    }

    /// Writes the buffer.
    pub fn flush(&mut self) -> Result<()> {
        let written = match (&self.path, &mut self.file) {
            (_, Some(file)) => file.write_all(&self.buffer),
            (Some(path), file) => File::create(path).and_then(|new| file.insert(new).write_all(&self.buffer)),
            (None, _) => io::stdout().write_all(&self.buffer).and_then(|()| io::stdout().flush()),
        };
        self.buffer.clear();
        written.with_context(|| {
            format!("cannot write {}", self.path.as_deref().unwrap_or("standard output".as_ref()).display())
        })
    }
}

/// Whether an error means only that the program reading the output has exited.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}
