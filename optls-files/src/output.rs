//! Writing a file whole or not at all.

use std::fs::{File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// Who may read a new file. One that replaces another takes that one's owner, group and mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Its owner alone. That also holds if it replaces a file that everybody could read.
    Secret,
    /// Whoever the umask allows.
    Public,
}

/// Puts `contents` at `path` in one step, so that a reader finds the old file or the new one, even after a power cut.
///
/// # Errors
///
/// The system's error, or [`ErrorKind::InvalidInput`] if `path` is a link, a device or a folder.
pub fn write(path: &Path, contents: impl AsRef<[u8]>, access: Access) -> io::Result<()> {
    let folder = folder_of(path);
    let mut draft = draft(folder, path, access)?;
    draft.as_file_mut().write_all(contents.as_ref())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    sync_folder(folder)
}

/// The folder that `path` is in, or is to be in.
pub fn folder_of(path: &Path) -> &Path {
    let folder = path.parent().filter(|parent| *parent != "");
    folder.unwrap_or(Path::new("."))
}

/// An empty file in `folder`, with the access that it is to have at `path`.
pub(crate) fn draft(folder: &Path, path: &Path, access: Access) -> io::Result<NamedTempFile> {
    let before = path.symlink_metadata().ok();
    // A rename would replace the link or the device itself, and not write through it.
    if before.as_ref().is_some_and(|before| !before.is_file()) {
        let cause = "it exists, and is not a regular file";
        return Err(io::Error::new(ErrorKind::InvalidInput, cause));
    }
    tempfile::Builder::new()
        .prefix(".optls-")
        .make_in(folder, |draft| create(draft, before.as_ref(), access))
}

/// Makes the names in `folder` survive a power cut, on the systems that can.
///
/// # Errors
///
/// The system's error.
pub fn sync_folder(folder: &Path) -> io::Result<()> {
    use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
    match File::open(folder).and_then(|folder| folder.sync_all()) {
        Err(error) if matches!(error.kind(), InvalidInput | PermissionDenied | Unsupported) => {
            Ok(())
        }
        outcome => outcome,
    }
}

#[cfg(unix)]
fn create(path: &Path, before: Option<&Metadata>, access: Access) -> io::Result<File> {
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};

    let is_private = access == Access::Secret || before.is_some();
    let file = File::options()
        .write(true)
        .create_new(true)
        .mode(if is_private { 0o600 } else { 0o666 })
        .open(path)?;
    let Some(before) = before else {
        return Ok(file);
    };
    // Only root may give a file away. Anyone else becomes its owner, and may be unable to keep its group.
    let group = Some(before.gid());
    let same_group =
        fchown(&file, Some(before.uid()), group).or_else(|_| fchown(&file, None, group));
    let allowed = match same_group {
        _ if access == Access::Secret && before.mode() & 0o004 != 0 => 0o700,
        Ok(()) => 0o777,
        Err(_) => 0o707,
    };
    // File systems without modes refuse this, and then the file is no more open than its neighbours.
    let _ = file.set_permissions(PermissionsExt::from_mode(before.mode() & allowed));
    Ok(file)
}

#[cfg(not(unix))]
fn create(path: &Path, _: Option<&Metadata>, _: Access) -> io::Result<File> {
    File::create_new(path)
}
