//! A certificate chain with its secret key.

mod chain;
mod credential;

use std::path::Path;
use std::time::SystemTime;

use csidh_nike::{ParameterSet, SecretKey};
use optls_files::x509::Certificate;
use optls_files::{FileKind, Input, Reader};
use rustls::CertificateError;
use rustls::pki_types::CertificateDer;
use rustls::server::ParsedCertificate;
use x509_cert::ext::pkix::KeyUsages;

pub use chain::check_fallback_chain;
pub(crate) use credential::Credential;

use crate::keys::{CertifiedKey, CertifiedSecret};
use crate::{ClassicalSecretKey, ConfigError, Error, HybridSecretKey, KeyKind, files};

/// What a server or a client proves its name with: a certificate chain, and the secret key of its leaf.
///
/// The key is a CSIDH key, either plain or [hybrid](KeyKind::Hybrid). Making an identity computes the public key, to
/// find its certificate in the chain, and so blocks for one group action. A certificate that is not valid now gives a
/// warning through `tracing`. Clones are cheap.
#[derive(Clone, Debug)]
pub struct Identity {
    credential: Credential,
    set: ParameterSet,
}

/// An identity for the classical OPTLS of Krawczyk and Wee, with X25519 and no CSIDH.
///
/// It is not post-quantum. It serves as a baseline in measurements, and makes tests quick.
#[derive(Clone, Debug)]
pub struct ClassicalIdentity(Credential);

impl Identity {
    /// Pairs a plain `key` with `chain`: its certificate and any intermediates.
    ///
    /// # Errors
    ///
    /// - [`ConfigError::NoCertificate`] if `chain` is empty.
    /// - [`ConfigError::Leaf`] if none of its certificates holds a key for OPTLS, or the one for `key` is malformed.
    /// - [`ConfigError::KeyMismatch`] if none of them is for `key`.
    /// - [`ConfigError::ChainTooDeep`] or [`ConfigError::ChainTooLarge`] if no peer could take the chain.
    /// - [`ConfigError::Computation`] if computing the public key fails.
    pub fn new(chain: Vec<CertificateDer<'static>>, key: SecretKey) -> Result<Self, ConfigError> {
        Self::of_set(key.set(), chain, key.into())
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
        Self::of_set(key.set(), chain, key.into())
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
        let secret = CertifiedSecret::decode(key.bytes())
            .map_err(|cause| files::blame(key.path(), cause))?;
        let set =
            (secret.set()).ok_or_else(|| files::blame(key.path(), "the key has no CSIDH part"))?;
        Self::of_set(set, certificates, secret).map_err(|cause| files::blame(chain.path(), cause))
    }

    /// The parameter set of the key.
    pub fn set(&self) -> ParameterSet {
        self.set
    }

    /// Whether the key is plain or hybrid.
    pub fn key_kind(&self) -> KeyKind {
        self.credential.key_kind()
    }

    /// The leaf, then its intermediates.
    pub fn chain(&self) -> &[CertificateDer<'static>] {
        self.credential.chain()
    }

    /// When the leaf ends, or an intermediate above it if that is sooner.
    pub fn expires(&self) -> SystemTime {
        self.credential.expires()
    }

    pub(crate) fn credential(&self) -> &Credential {
        &self.credential
    }

    fn of_set(
        set: ParameterSet,
        chain: Vec<CertificateDer<'static>>,
        secret: CertifiedSecret,
    ) -> Result<Self, ConfigError> {
        let credential = Credential::new(chain, secret)?;
        Ok(Self { credential, set })
    }
}

impl ClassicalIdentity {
    /// Pairs `key` with `chain`: its certificate and any intermediates.
    ///
    /// # Errors
    ///
    /// - [`ConfigError::NoCertificate`] if `chain` is empty.
    /// - [`ConfigError::Leaf`] if none of its certificates holds a key for OPTLS, or the one for `key` is malformed.
    /// - [`ConfigError::KeyMismatch`] if none of them is for `key`.
    pub fn new(
        chain: Vec<CertificateDer<'static>>,
        key: ClassicalSecretKey,
    ) -> Result<Self, ConfigError> {
        Credential::new(chain, key.into()).map(Self)
    }

    /// The leaf, then its intermediates.
    pub fn chain(&self) -> &[CertificateDer<'static>] {
        self.0.chain()
    }

    pub(crate) fn credential(&self) -> &Credential {
        &self.0
    }
}

/// The key in a peer's certificate, if the certificate lets it be used for key agreement.
pub(crate) fn certified_key(leaf: &CertificateDer<'_>) -> Result<CertifiedKey, Error> {
    let key = key_in(leaf)?;
    let certificate =
        Certificate::parse(leaf).map_err(|_| Error::Tls(CertificateError::BadEncoding.into()))?;
    if !certificate.allows(KeyUsages::KeyAgreement) {
        return Err(Error::NoKeyAgreement);
    }
    Ok(key)
}

fn key_in(leaf: &CertificateDer<'_>) -> Result<CertifiedKey, Error> {
    let info = ParsedCertificate::try_from(leaf)?.subject_public_key_info();
    CertifiedKey::from_spki_der(&info).map_err(Error::InvalidCertifiedKey)
}
