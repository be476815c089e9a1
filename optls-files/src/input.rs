//! Reading a file or a pipe within a size limit.

use std::fmt;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::Bytes;

/// The first buffer for a pipe, whose length is not known.
const MIN_CAPACITY: usize = 8 << 10;

/// Why a file could not be read.
#[derive(Debug, thiserror::Error)]
#[error("cannot read {}: {cause}", path.display())]
#[non_exhaustive]
pub struct ReadError {
    /// The file.
    pub path: PathBuf,
    /// The cause. Its kind is [`ErrorKind::FileTooLarge`] for a file above the limit.
    pub cause: io::Error,
}

/// Opens `path` once and reads all of it. The result is the only copy left in memory.
///
/// # Errors
///
/// [`ReadError`] with the system's error if the file cannot be opened or read, or with [`ErrorKind::FileTooLarge`] if
/// it has more than `limit` bytes.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>, ReadError> {
    let contents = File::open(path).and_then(|file| read_to_limit(file, limit));
    Ok(std::mem::take(&mut *contents.map_err(blame(path))?))
}

/// The contents of a file, with the name that messages give it. Clones share the bytes, and the last wipes them.
#[derive(Clone)]
pub struct Input {
    path: PathBuf,
    bytes: Arc<Bytes>,
    is_world_readable: bool,
}

impl Input {
    /// Contents that came from elsewhere. Messages call them `name`.
    pub fn new(name: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        Self {
            path: name.into(),
            bytes: Arc::new(bytes.to_vec().into()),
            is_world_readable: false,
        }
    }

    /// The file's name.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's contents.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A warning to give if the file holds a secret, and its mode lets every user read it.
    pub fn exposure(&self) -> Option<String> {
        let path = self.path.display();
        (self.is_world_readable)
            .then(|| format!("{path} holds a secret that others can read; `chmod o-r` ends that"))
    }
}

impl fmt::Debug for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Input({:?}, ..)", self.path)
    }
}

/// Reads files that may name one pipe several times. It keeps what a pipe gave, since that cannot be read again.
#[derive(Default)]
pub struct Reader {
    dash_is_standard_input: bool,
    streams: Vec<(StreamId, Arc<Bytes>)>,
}

impl Reader {
    /// A reader for a command line, where `-` is standard input.
    pub const fn with_standard_input() -> Self {
        Self {
            dash_is_standard_input: true,
            streams: Vec::new(),
        }
    }

    /// Reads a regular file as it is now, or gives what a pipe held when it was first read.
    ///
    /// # Errors
    ///
    /// [`ReadError`] with the system's error if the file cannot be opened or read, or with [`ErrorKind::FileTooLarge`]
    /// if it has more than `limit` bytes.
    pub fn read(&mut self, path: &Path, limit: usize) -> Result<Input, ReadError> {
        let bytes = self.contents(path, limit).map_err(blame(path))?;
        Ok(Input {
            path: path.to_owned(),
            bytes,
            is_world_readable: path.metadata().is_ok_and(|file| is_world_readable(&file)),
        })
    }

    fn contents(&mut self, path: &Path, limit: usize) -> io::Result<Arc<Bytes>> {
        let is_dash = self.dash_is_standard_input && path == "-";
        let standard_input = is_dash.then(standard_input).transpose()?;
        // Opening a named pipe waits for a writer, so it is recognised before it is opened.
        let metadata = (standard_input.as_ref()).map_or_else(|| path.metadata(), File::metadata)?;
        let id = stream_id(path, &metadata);
        if let Some((_, bytes)) = self.streams.iter().find(|(known, _)| *known == id) {
            check_size(bytes.len() as u64, limit)?;
            return Ok(bytes.clone());
        }
        let file = standard_input.map_or_else(|| File::open(path), Ok)?;
        let bytes = Arc::new(read_to_limit(file, limit)?);
        if is_dash || !metadata.is_file() {
            self.streams.push((id, bytes.clone()));
        }
        Ok(bytes)
    }
}

fn read_to_limit(mut file: File, limit: usize) -> io::Result<Bytes> {
    let expected = file.metadata()?.len();
    check_size(expected, limit)?;
    let mut capacity = MIN_CAPACITY.max(expected as usize);
    let mut contents = Bytes::default();
    loop {
        // Grown here, because a reallocation would leave an unwiped copy behind.
        let full = capacity.min(limit) + 1;
        let mut larger = Bytes::new(Vec::with_capacity(full));
        larger.extend_from_slice(&contents);
        contents = larger;
        let room = (full - contents.len()) as u64;
        (&mut file).take(room).read_to_end(&mut contents)?;
        check_size(contents.len() as u64, limit)?;
        if contents.len() < full {
            return Ok(contents);
        }
        capacity *= 4;
    }
}

fn check_size(len: u64, limit: usize) -> io::Result<()> {
    if len > limit as u64 {
        let cause = format!("the file is too large: the limit is {limit} bytes");
        return Err(io::Error::new(ErrorKind::FileTooLarge, cause));
    }
    Ok(())
}

fn blame(path: &Path) -> impl FnOnce(io::Error) -> ReadError {
    let path = path.to_owned();
    |cause| ReadError { path, cause }
}

cfg_select! {
    unix => {
        use std::os::unix::fs::MetadataExt;

        type StreamId = (u64, u64);

        fn stream_id(_: &Path, metadata: &Metadata) -> StreamId {
            (metadata.dev(), metadata.ino())
        }

        fn is_world_readable(metadata: &Metadata) -> bool {
            metadata.is_file() && metadata.mode() & 0o004 != 0
        }

        /// Bypasses the buffer of `Stdin`, which nobody wipes.
        fn standard_input() -> io::Result<File> {
            use std::os::fd::AsFd;
            Ok(io::stdin().as_fd().try_clone_to_owned()?.into())
        }
    }
    _ => {
        type StreamId = PathBuf;

        fn stream_id(path: &Path, _: &Metadata) -> StreamId {
            path.to_owned()
        }

        fn is_world_readable(_: &Metadata) -> bool {
            false
        }

        fn standard_input() -> io::Result<File> {
            use std::os::windows::io::AsHandle;
            Ok(io::stdin().as_handle().try_clone_to_owned()?.into())
        }
    }
}
