//! Changing several files of a folder together.
//!
//! No system call renames several files at once. So they are written into a hidden folder, and renaming that decides
//! the update. Whoever locks the folder next drops an update that was not decided, and finishes one that was.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

use crate::Access;
use crate::output::{draft, sync_folder};

const DRAFTS: &str = ".optls-drafts";
const DECIDED: &str = ".optls-decided";

/// The right to change the files of a folder, which one holder has at a time.
///
/// Hold it from reading a file until its successor is written.
#[derive(Debug)]
pub struct FolderLock {
    path: PathBuf,
    _handle: File,
}

/// Files that are written, and not yet in place. Dropping it changes nothing.
#[derive(Debug)]
pub struct Update<'a> {
    folder: &'a FolderLock,
    drafts: PathBuf,
}

impl FolderLock {
    /// Locks the folder `path`, and clears up after a holder that was killed. It calls `on_wait` before it waits.
    ///
    /// # Errors
    ///
    /// The system's error, or [`ErrorKind::AlreadyExists`] if clearing up would overwrite somebody's newer file.
    pub fn new(path: &Path, on_wait: impl FnOnce()) -> io::Result<Self> {
        // Opening a named pipe by mistake would block. With the final dot, only a folder opens.
        let handle = File::open(path.join("."))?;
        // A file system without locks is no reason to stop.
        if let Err(TryLockError::WouldBlock) = handle.try_lock() {
            on_wait();
            handle.lock()?;
        }
        let lock = Self {
            path: path.to_owned(),
            _handle: handle,
        };
        if lock.has_own(DRAFTS) {
            fs::remove_dir_all(path.join(DRAFTS))?;
        }
        if lock.has_own(DECIDED) {
            lock.check_untouched()?;
            lock.finish()?;
        }
        Ok(lock)
    }

    /// Begins an update.
    ///
    /// # Errors
    ///
    /// The system's error if the folder cannot be written to.
    pub fn update(&mut self) -> io::Result<Update<'_>> {
        let drafts = self.path.join(DRAFTS);
        DirBuilder::new().mode(0o700).create(&drafts)?;
        Ok(Update {
            folder: self,
            drafts,
        })
    }

    /// Whether the hidden folder `name` exists, and is not one that a stranger has planted in a shared folder.
    fn has_own(&self, name: &str) -> bool {
        let user = rustix::process::geteuid().as_raw();
        let owner = self.path.metadata().map_or(user, |folder| folder.uid());
        let hidden = self.path.join(name).symlink_metadata();
        hidden.is_ok_and(|hidden| hidden.is_dir() && [user, owner].contains(&hidden.uid()))
    }

    fn check_untouched(&self) -> io::Result<()> {
        let changed = |file: fs::Metadata| (file.ctime(), file.ctime_nsec());
        for waiting in fs::read_dir(self.path.join(DECIDED))? {
            let waiting = waiting?;
            let place = self.path.join(waiting.file_name());
            if place.symlink_metadata().map(changed).ok() > Some(changed(waiting.metadata()?)) {
                let cause = format!(
                    "an interrupted command left {}, but {} has been written since; remove one of them",
                    waiting.path().display(),
                    place.display()
                );
                return Err(io::Error::new(ErrorKind::AlreadyExists, cause));
            }
        }
        Ok(())
    }

    fn finish(&self) -> io::Result<()> {
        let decided = self.path.join(DECIDED);
        // The decision must survive a power cut if any of its effects does.
        sync_folder(&self.path)?;
        for waiting in fs::read_dir(&decided)?.collect::<io::Result<Vec<_>>>()? {
            fs::rename(waiting.path(), self.path.join(waiting.file_name()))?;
        }
        sync_folder(&self.path)?;
        fs::remove_dir(decided)
    }
}

impl Update<'_> {
    /// Adds the file `name`, whose contents `fill` writes.
    ///
    /// # Errors
    ///
    /// Those of `fill` and of [`write`](crate::write).
    pub fn add(
        &mut self,
        name: impl AsRef<Path>,
        access: Access,
        fill: impl FnOnce(&mut File) -> io::Result<()>,
    ) -> io::Result<()> {
        let mut draft = draft(&self.drafts, &self.folder.path.join(&name), access)?;
        fill(draft.as_file_mut())?;
        draft.as_file().sync_all()?;
        draft.persist(self.drafts.join(name))?;
        Ok(())
    }

    /// Puts all files in place.
    ///
    /// # Errors
    ///
    /// The system's error. Either nothing has changed then, or the next holder of the lock moves the remaining files.
    pub fn commit(self) -> io::Result<()> {
        sync_folder(&self.drafts)?;
        fs::rename(&self.drafts, self.folder.path.join(DECIDED))?;
        self.folder.finish()
    }
}

impl Drop for Update<'_> {
    fn drop(&mut self) {
        // What stays is removed by the next holder of the lock.
        let _ = fs::remove_dir_all(&self.drafts);
    }
}
