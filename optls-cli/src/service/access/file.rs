//! Appending whole lines to whichever file has the log's name now.

use std::fs::{self, File, Metadata};
use std::io::{self, Seek, Write};
use std::os::fd::AsFd;
use std::os::unix::fs::{FileTypeExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, ensure};
use signal_hook::consts::SIGXFSZ;

/// Who connected is not for everybody to read.
const MODE: u32 = 0o640;

pub struct LogFile {
    /// `None` for standard output.
    path: Option<PathBuf>,
    /// `None` for a named pipe until its first line, since opening one waits for a reader.
    file: Option<File>,
}

impl LogFile {
    pub fn open(path: &Path, inputs: &[&PathBuf]) -> Result<Self> {
        // At a limit on the size of files, a write then fails and does not kill the process.
        signal_hook::flag::register(SIGXFSZ, Arc::default())?;
        if path.as_os_str() == "-" {
            let file = Some(io::stdout().as_fd().try_clone_to_owned()?.into());
            return Ok(Self { path: None, file });
        }
        let existing = fs::metadata(path).ok();
        let is_input = |log| inputs.iter().any(|input| is_at(log, input));
        ensure!(
            !existing.as_ref().is_some_and(is_input),
            "it is a file that this command reads"
        );
        let is_pipe = existing.is_some_and(|log| log.file_type().is_fifo());
        Ok(Self {
            path: Some(path.into()),
            file: (!is_pipe).then(|| open(path)).transpose()?,
        })
    }

    pub fn append(&mut self, line: &[u8]) -> io::Result<()> {
        let file = self.current()?;
        let mut rest = line;
        while !rest.is_empty() {
            match file.write(rest) {
                Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                Ok(len) => rest = &rest[len..],
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => {
                    let _ = take_back(file, line.len() - rest.len());
                    return Err(error);
                }
            }
        }
        Ok(())
    }

    /// Follows a rotation. While there can be no new file, the old one serves.
    fn current(&mut self) -> io::Result<&mut File> {
        if let Some(path) = &self.path {
            let held = self.file.as_ref().map(File::metadata).transpose()?;
            if !held.as_ref().is_some_and(|held| is_at(held, path)) {
                match open(path) {
                    Ok(file) => self.file = Some(file),
                    Err(error) if held.is_some_and(|held| held.nlink() > 0) => {
                        let path = path.display();
                        tracing::warn!("the access log stays in its old file: {path}: {error}");
                    }
                    Err(error) => return Err(error),
                }
            }
        }
        self.file.as_mut().ok_or(io::ErrorKind::NotFound.into())
    }
}

fn open(path: &Path) -> io::Result<File> {
    (File::options().append(true).create(true).mode(MODE)).open(path)
}

fn is_at(file: &Metadata, path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|other| other.dev() == file.dev() && other.ino() == file.ino())
}

/// Removes the start of a line that a full disk has cut, which would spoil the next line too.
fn take_back(file: &mut File, len: usize) -> io::Result<()> {
    let end = file.stream_position()?;
    if len > 0 && end == file.metadata()?.len() {
        file.set_len(end.saturating_sub(len as u64))?;
        // Standard output may not be in append mode.
        file.seek(io::SeekFrom::End(0))?;
    }
    Ok(())
}
