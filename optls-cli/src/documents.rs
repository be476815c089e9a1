//! Files of certificates, revocation lists, and keys of any algorithm.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use optls_files::{Document, Documents, FileKind, Input, MAX_DOCUMENTS_LEN, MAX_LISTS_LEN};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls_optls::{Identity, PinnedKey, Trust};
use rustls_pq::{CertificateInfo, SigningKey};
use zeroize::Zeroizing;

use crate::{files, keys, output};

/// Everything in one file, which is read once however much is taken from it.
pub struct File {
    pub path: PathBuf,
    pub documents: Documents,
    /// A warning to give if it holds a secret.
    pub exposure: Option<String>,
}

impl File {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&input(path)?)
    }

    /// Reads a file that may be as large as one of revocation lists.
    pub fn read_large(path: &Path) -> Result<Self> {
        Self::parse(&files::read(path, MAX_LISTS_LEN)?)
    }

    fn parse(input: &Input) -> Result<Self> {
        let path = input.path().to_owned();
        let documents =
            Documents::parse(input.bytes()).with_context(|| path.display().to_string())?;
        Ok(Self {
            path,
            documents,
            exposure: input.exposure(),
        })
    }

    /// Its certificates, in order. There is at least one.
    pub fn certificates(&self) -> Result<Vec<CertificateDer<'static>>> {
        let found = self.blame(self.documents.require(FileKind::Certificate))?;
        let chain = found
            .iter()
            .map(|each| each.der().to_vec().into())
            .collect();
        for warning in self
            .documents
            .unused(&[FileKind::Certificate, FileKind::SecretKey])
        {
            output::note(format_args!("warning: {}: {warning}", self.path.display()));
        }
        Ok(chain)
    }

    /// Its one secret key, which must be able to sign.
    pub fn signing_key(&self) -> Result<SigningKey> {
        let key = self.blame(self.documents.only_key(FileKind::SecretKey))?;
        self.blame(SigningKey::from_der(&secret_key(key)))
    }

    /// Names this file in an error.
    pub fn blame<T>(&self, outcome: Result<T, impl Into<anyhow::Error>>) -> Result<T> {
        outcome.map_err(|error| error.into().context(self.path.display().to_string()))
    }
}

/// A plain or hybrid key and its chain.
pub fn read_identity(chain: &Path, key: &Path) -> Result<Identity> {
    Ok(Identity::from_inputs(&input(chain)?, &input(key)?)?)
}

/// A signature key and its chain, with the key's certificate first.
pub fn read_signing_identity(
    chain: &Path,
    key: &Path,
) -> Result<(Vec<CertificateDer<'static>>, PrivateKeyDer<'static>)> {
    let mut certificates = File::read(chain)?.certificates()?;
    let key = File::read(key)?;
    let signer = key.signing_key()?;
    if let Some(warning) = key.exposure {
        tracing::warn!("{warning}");
    }
    let is_leaf =
        |der| CertificateInfo::from_der(der).map(|info| info.public_key.der == signer.public_key());
    // A certificate that only webpki can read is left for rustls to judge.
    let place = (certificates.iter().position(|der| is_leaf(der) == Ok(true)))
        .or_else(|| is_leaf(&certificates[0]).is_err().then_some(0))
        .ok_or_else(|| {
            anyhow!(
                "{}: the secret key does not belong to the certificate",
                chain.display()
            )
        })?;
    certificates[..=place].reverse();
    Ok((certificates, signer.to_der()))
}

/// Roots, with any lists in their files, and revocation lists.
pub fn read_trust(roots: &[PathBuf], lists: &[PathBuf]) -> Result<Trust> {
    let inputs = |paths: &[PathBuf], limit| -> Result<Vec<_>> {
        paths.iter().map(|path| files::read(path, limit)).collect()
    };
    let roots = inputs(roots, MAX_DOCUMENTS_LEN)?;
    Ok(Trust::from_inputs(&roots, &inputs(lists, MAX_LISTS_LEN)?)?)
}

/// A plain or hybrid public key.
pub fn read_pin(path: &Path) -> Result<PinnedKey> {
    keys::decode(&keys::input(path)?, |file| PinnedKey::decode(file, None))
}

pub fn secret_key(document: &Document) -> Zeroizing<PrivateKeyDer<'static>> {
    let der = document.der().to_vec();
    Zeroizing::new(match document.label() {
        "RSA PRIVATE KEY" => PrivateKeyDer::Pkcs1(der.into()),
        "EC PRIVATE KEY" => PrivateKeyDer::Sec1(der.into()),
        _ => PrivateKeyDer::Pkcs8(der.into()),
    })
}

pub fn input(path: &Path) -> Result<Input> {
    files::read(path, MAX_DOCUMENTS_LEN)
}
