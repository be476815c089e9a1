//! A certificate chain with its secret key.

mod chain;
mod credential;

use std::path::Path;
use std::time::SystemTime;

use optls_files::x509::Certificate;
use optls_files::{FileKind, Input, Reader};
use rustls::CertificateError;
use rustls::pki_types::CertificateDer;
use rustls::server::ParsedCertificate;
use x509_cert::ext::pkix::KeyUsages;

pub use chain::check_fallback_chain;
pub(crate) use credential::Credential;

use crate::nike::{PublicKey, SecretKey, Set};
use crate::{ConfigError, Error, HybridSecretKey, KeyKind, files};

/// What a server or a client proves its name with: a certificate chain, and the secret key of its leaf.
///
/// The key is plain or [hybrid](KeyKind::Hybrid). Making an identity computes the public key, to
/// find its certificate in the chain, and so blocks for about one derivation. A certificate that is not valid now gives a
/// warning through `tracing`. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Identity(Credential);

impl Identity {
    /// Pairs `key` with `chain`: its certificate and any intermediates.
    ///
    /// # Errors
    ///
    /// - [`ConfigError::NoCertificate`] if `chain` is empty.
    /// - [`ConfigError::Leaf`] if none of its certificates holds a key for OPTLS, or the one for `key` is malformed.
    /// - [`ConfigError::KeyMismatch`] if none of them is for `key`.
    /// - [`ConfigError::ChainTooDeep`] or [`ConfigError::ChainTooLarge`] if no peer could take the chain.
    /// - [`ConfigError::Computation`] if computing the public key fails.
    pub fn new(
        chain: Vec<CertificateDer<'static>>,
        key: impl Into<SecretKey>,
    ) -> Result<Self, ConfigError> {
        Credential::new(chain, key.into()).map(Self)
    }

    /// Pairs a hybrid `key` with `chain`: its certificate and any intermediates.
    ///
    /// # Errors
    ///
    /// Those of [`new`](Self::new).
    pub fn hybrid(
        chain: Vec<CertificateDer<'static>>,
        key: HybridSecretKey,
    ) -> Result<Self, ConfigError> {
        Self::new(chain, key)
    }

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

    /// The parameter set of the key.
    pub fn set(&self) -> Set {
        self.0.set()
    }

    /// Whether the key is plain or hybrid.
    pub fn key_kind(&self) -> KeyKind {
        self.0.key_kind()
    }

    /// The leaf, then its intermediates.
    pub fn chain(&self) -> &[CertificateDer<'static>] {
        self.0.chain()
    }

    /// When the leaf ends, or an intermediate above it if that is sooner.
    pub fn expires(&self) -> SystemTime {
        self.0.expires()
    }

    pub(crate) fn credential(&self) -> &Credential {
        &self.0
    }
}

/// The key in a peer's certificate, if the certificate lets it be used for key agreement.
pub(crate) fn certified_key(leaf: &CertificateDer<'_>) -> Result<PublicKey, Error> {
    let key = key_in(leaf)?;
    let certificate =
        Certificate::parse(leaf).map_err(|_| Error::Tls(CertificateError::BadEncoding.into()))?;
    if !certificate.allows(KeyUsages::KeyAgreement) {
        return Err(Error::NoKeyAgreement);
    }
    Ok(key)
}

fn key_in(leaf: &CertificateDer<'_>) -> Result<PublicKey, Error> {
    let info = ParsedCertificate::try_from(leaf)?.subject_public_key_info();
    let key = PublicKey::from_spki_der(&info).map_err(Error::InvalidCertifiedKey)?;
    key.check_certifiable()
        .map_err(Error::InvalidCertifiedKey)?;
    Ok(key)
}
