//! Changing the files of a folder, which one command does at a time.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result};
use optls_files::{Access, FolderLock, folder_of};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use zeroize::Zeroizing;

use crate::output;

/// A lock on a folder. Hold it from reading a file until its successor is written.
pub struct Lock {
    folder: PathBuf,
    held: FolderLock,
}

/// A file to write.
pub struct Output {
    pub name: PathBuf,
    contents: Zeroizing<Vec<u8>>,
    access: Access,
}

impl Output {
    /// Only the last part of `path` counts, since the lock knows the folder.
    pub fn new(path: impl AsRef<Path>, contents: impl AsRef<[u8]>, access: Access) -> Self {
        Self {
            name: path.as_ref().file_name().unwrap_or_default().into(),
            contents: contents.as_ref().to_vec().into(),
            access,
        }
    }
}

impl Lock {
    /// Waits for other commands, and clears up after one that was killed.
    pub fn for_folder(folder: &Path) -> Result<Self> {
        let shown = folder.display();
        let on_wait = || {
            output::note(format_args!(
                "note: waiting for another command to finish with {shown}"
            ))
        };
        let held = FolderLock::new(folder, on_wait);
        Ok(Self {
            held: held.with_context(|| format!("cannot write to the folder {shown}"))?,
            folder: folder.to_owned(),
        })
    }

    /// Locks the folder that `path` is in, or is to be in.
    pub fn for_file(path: &Path) -> Result<Self> {
        Self::for_folder(folder_of(path)).with_context(|| cannot_write(path))
    }

    /// Writes files of the folder, all or none.
    pub fn write_all(&mut self, outputs: &[Output]) -> Result<()> {
        let _held = HeldSignals::new();
        let in_folder = || format!("cannot write to the folder {}", self.folder.display());
        let mut update = self.held.update().with_context(in_folder)?;
        for output in outputs {
            (update.add(&output.name, output.access, |file| {
                file.write_all(&output.contents)
            }))
            .with_context(|| cannot_write(&self.folder.join(&output.name)))?;
        }
        update.commit().with_context(in_folder)
    }
}

/// While it lives, the signals that would end the command are dropped. The command is about to end anyway.
///
/// Afterwards they have their default effect, so a server, which handles them itself, must not write through this.
struct HeldSignals;

static SIGNALS_END_US: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| {
    let flag = Arc::new(AtomicBool::new(true));
    for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
        let handled = signal_hook::flag::register_conditional_default(signal, flag.clone());
        handled.expect("these signals can be handled");
    }
    flag
});

impl HeldSignals {
    fn new() -> Self {
        SIGNALS_END_US.store(false, Ordering::SeqCst);
        Self
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        SIGNALS_END_US.store(true, Ordering::SeqCst);
    }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
