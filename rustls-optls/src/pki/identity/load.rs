//! An identity from files.

use std::path::Path;

use optls_files::{FileKind, Input, Reader};

use super::Identity;
use crate::nike::{SecretKey, Set};
use crate::{ConfigError, files};

impl Identity {
    /// Reads a chain and its plain or hybrid key from PEM or DER files. One file or pipe may hold both.
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`], which names the file. Its cause is that the file cannot be read, is too large or damaged,
    /// or lacks the certificate or key. It may also be one of the errors of [`new`](Self::new).
    pub fn from_files(chain: impl AsRef<Path>, key: impl AsRef<Path>) -> Result<Self, ConfigError> {
        let mut reader = Reader::default();
        let chain = files::read(&mut reader, chain.as_ref())?;
        if key.as_ref() == chain.path() {
            return Self::from_inputs(&chain, &chain);
        }
        Self::from_inputs(&chain, &files::read(&mut reader, key.as_ref())?)
    }

    /// Does what [`from_files`](Self::from_files) does, with contents that are in memory.
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`], with the path `<chain>` or `<key>`, for the causes that [`from_files`](Self::from_files)
    /// lists.
    pub fn from_pem(chain: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Result<Self, ConfigError> {
        Self::from_inputs(
            &Input::new("<chain>", chain.as_ref()),
            &Input::new("<key>", key.as_ref()),
        )
    }

    /// [`from_files`](Self::from_files) for the `optls` command, which also reads standard input.
    ///
    /// # Errors
    ///
    /// Those of [`from_files`](Self::from_files).
    #[doc(hidden)]
    pub fn from_inputs(chain: &Input, key: &Input) -> Result<Self, ConfigError> {
        let expected = [FileKind::Certificate, FileKind::SecretKey];
        let certificates = files::load(chain, &expected, |documents| {
            let found = documents.require(FileKind::Certificate)?.into_iter();
            Ok(found.map(|each| each.der().to_vec().into()).collect())
        })?;
        files::warn_if_exposed(key);
        let secret = SecretKey::decode(key.bytes(), None)
            .map_err(|cause| files::blame(key.path(), cause))?;
        if secret.set() == Set::X25519 {
            return Err(files::blame(key.path(), "the key has no post-quantum part"));
        }
        Self::new(certificates, secret).map_err(|cause| files::blame(chain.path(), cause))
    }
}
