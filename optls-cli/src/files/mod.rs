//! Reading input files within a size limit, and writing output files without losing what was there.

mod lock;

use std::path::Path;
use std::sync::{Mutex, MutexGuard, PoisonError};

use anyhow::{Result, ensure};
use optls_files::{Documents, FileKind, Input, MAX_DOCUMENTS_LEN, Reader};
use rustls_pq::{CertificateInfo, Role};
use zeroize::Zeroizing;

pub use lock::{Lock, Output};
pub use optls_files::Access;

pub const CA_KEY: &str = "ca-key.pem";

/// One for the whole command, so that any two flags may name the same pipe.
static READER: Mutex<Reader> = Mutex::new(Reader::with_standard_input());

/// Reads a file of at most `limit` bytes into memory that is wiped on drop. `-` is standard input.
pub fn read(path: &Path, limit: usize) -> Result<Input> {
    Ok(reader().read(path, limit)?)
}

/// Wipes what was kept of pipes.
pub fn forget_pipes() {
    // A thread that still waits for a pipe must not keep the command from ending.
    if let Ok(mut reader) = READER.try_lock() {
        *reader = Reader::with_standard_input();
    }
}

/// Fails if [`write`] would refuse `path`, so that a command can stop before its work or its first file.
pub fn refuse_existing(path: &Path, force: bool) -> Result<()> {
    let Ok(existing) = path.symlink_metadata() else {
        return Ok(());
    };
    let shown = path.display();
    // Reading a pipe would wait for a writer.
    ensure!(
        existing.is_file(),
        "{shown} exists, and is not a regular file"
    );
    ensure!(
        !is_of_a_ca(path),
        "{shown} is a CA's, and only `optls cert ca --replace-ca` replaces a CA"
    );
    ensure!(force, "{shown} exists; pass --force to replace it");
    Ok(())
}

/// Writes a file whole or not at all. It replaces an existing one only with `force`.
pub fn write(path: &Path, contents: impl AsRef<[u8]>, access: Access, force: bool) -> Result<()> {
    let mut lock = Lock::for_file(path)?;
    refuse_existing(path, force)?;
    lock.write_all(&[Output::new(path, contents, access)])
}

/// Whether the file has the name of a CA's key, or holds certificates of CAs alone.
fn is_of_a_ca(path: &Path) -> bool {
    let contents = Zeroizing::new(optls_files::read(path, MAX_DOCUMENTS_LEN).unwrap_or_default());
    let is_ca = |der: &[u8]| {
        CertificateInfo::from_der(&der.into()).is_ok_and(|info| info.roles == [Role::Authority])
    };
    let holds_cas = |documents: Documents| {
        (documents.require(FileKind::Certificate))
            .is_ok_and(|all| all.iter().all(|each| is_ca(each.der())))
    };
    path.to_string_lossy().ends_with(CA_KEY) || Documents::parse(&contents).is_ok_and(holds_cas)
}

fn reader() -> MutexGuard<'static, Reader> {
    READER.lock().unwrap_or_else(PoisonError::into_inner)
}
