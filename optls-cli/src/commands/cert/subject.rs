//! The key that a leaf certifies: a new one, or one that the user has.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use optls_files::{Document, Documents, FileKind, FormatError, Input};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, SubjectPublicKeyInfoDer};
use rustls_optls::nike::{self, KeyError, Options, PublicKey, SecretKey, Set};
use rustls_pq::{
    Authority, CertificateInfo, KemPublicKey, KemSecretKey, KeyKind, Leaf, PublicKeyInfo, Role,
    SigningKey,
};
use zeroize::Zeroizing;

use super::algorithm::Algorithm;
use super::folder::{CERTIFICATE, Delivery, KEY};
use super::record::Record;
use crate::arguments::set_parser;
use crate::documents::{self, File};
use crate::keys;

type Spki = SubjectPublicKeyInfoDer<'static>;

#[derive(clap::Args)]
pub struct KeyArgs {
    /// The parameter set of a new key or a bare one [default: that of the folder's old key, or as for `optls key new`]
    #[arg(long, value_parser = set_parser(), ignore_case = true)]
    set: Option<Set>,
    /// Make a hybrid key, with X25519 beside the set, or demand that the given key is one [default in a new folder]
    #[arg(long)]
    hybrid: bool,
    /// Make a plain key, without X25519, or demand that the given key is one
    #[arg(long, conflicts_with = "hybrid")]
    plain: bool,
    /// Make another kind of key instead: a KEM key for KEMTLS, or a signature key for TLS 1.3
    #[arg(long, value_parser = Algorithm::parser(), ignore_case = true)]
    #[arg(conflicts_with_all = ["set", "hybrid", "plain", "key", "public_key"])]
    algorithm: Option<Algorithm>,
    /// Certify this secret key, and write no key.pem
    #[arg(long, value_name = "FILE", conflicts_with = "public_key")]
    key: Option<PathBuf>,
    /// Certify this public key, and write no key.pem. Nothing proves who holds its secret half
    #[arg(long, value_name = "FILE")]
    public_key: Option<PathBuf>,
}

pub struct Subject {
    public_key: Spki,
    new_secret_key: Option<Zeroizing<PrivateKeyDer<'static>>>,
}

impl KeyArgs {
    /// `folder` is where its files are to go.
    pub fn subject(&self, folder: &Path) -> Result<Subject> {
        let Some(file) = self.file() else {
            return Subject::generate(self.algorithm_in(folder));
        };
        let public_key = match self.key {
            Some(_) => public_half(&documents::input(file)?, self.set)?,
            None => validated(&documents::input(file)?, self.set)?,
        };
        if let Some(wanted) = self.kind() {
            let found = PublicKey::from_spki_der(&public_key).map(|key| key.key_kind());
            ensure!(
                found.is_ok_and(|found| found == wanted),
                "{}: --{wanted} was given, but this is no {wanted} key",
                file.display()
            );
        }
        Ok(Subject::existing(public_key))
    }

    pub fn file(&self) -> Option<&Path> {
        self.key.as_deref().or(self.public_key.as_deref())
    }

    /// What the flags leave open stays as it is in `folder`, as far as the set allows.
    fn algorithm_in(&self, folder: &Path) -> Algorithm {
        let old = || Algorithm::of(&old_key(folder)?);
        let (set, kind) = match self.algorithm.or_else(old) {
            Some(Algorithm::Optls(set, kind)) => (set, kind),
            Some(other) if self.set.is_none() && self.kind().is_none() => return other,
            _ => (Set::default(), nike::KeyKind::Hybrid),
        };
        let set = self.set.unwrap_or(set);
        let kind = if set.needs_x25519() {
            nike::KeyKind::Hybrid
        } else {
            kind
        };
        Algorithm::Optls(set, self.kind().unwrap_or(kind))
    }

    fn kind(&self) -> Option<nike::KeyKind> {
        let hybrid = self.hybrid.then_some(nike::KeyKind::Hybrid);
        hybrid.or(self.plain.then_some(nike::KeyKind::Plain))
    }
}

/// The key of the leaf in `folder`, by its certificate or else by its secret half.
fn old_key(folder: &Path) -> Option<PublicKeyInfo> {
    let certified = old_leaf(&folder.join(CERTIFICATE)).map(|(_, leaf)| leaf.public_key);
    certified.or_else(|| {
        let file = Some(folder.join(KEY)).filter(|path| path.is_file())?;
        let public_key = public_half(&documents::input(&file).ok()?, None).ok()?;
        PublicKeyInfo::from_der(&public_key).ok()
    })
}

/// The leaf in a file that is about to be replaced, whatever that holds.
pub fn old_leaf(path: &Path) -> Option<(CertificateDer<'static>, CertificateInfo)> {
    let file = path.is_file().then(|| File::read(path))?.ok()?;
    let mut chain = file.documents.of_kind(FileKind::Certificate);
    chain.find_map(|each| {
        let der = CertificateDer::from(each.der().to_vec());
        let info = CertificateInfo::from_der(&der).ok()?;
        (info.roles != [Role::Authority]).then_some((der, info))
    })
}

impl Subject {
    pub fn existing(public_key: Spki) -> Self {
        Self {
            public_key,
            new_secret_key: None,
        }
    }

    pub fn generate(algorithm: Algorithm) -> Result<Self> {
        let (public_key, secret_key) = match algorithm {
            Algorithm::Optls(set, kind) => {
                let key = SecretKey::generate(set, kind)?;
                let der = PrivateKeyDer::Pkcs8(key.to_pkcs8_der().to_vec().into());
                (certifiable(&key.public_key()?)?, der)
            }
            Algorithm::Kem(kem) => {
                let key = KemSecretKey::generate(kem)?;
                (key.public_key().to_der(), key.to_der())
            }
            Algorithm::Signature(algorithm) => {
                let key = SigningKey::generate(algorithm)?;
                (key.public_key(), key.to_der())
            }
        };
        Ok(Self {
            public_key,
            new_secret_key: Some(Zeroizing::new(secret_key)),
        })
    }

    /// Adds the leaf's files, whose names start with `prefix`, to `delivery`.
    pub fn certify(
        &self,
        authority: &Authority,
        record: &Record,
        leaf: &Leaf,
        prefix: &str,
        delivery: &mut Delivery,
    ) -> Result<()> {
        let chain = authority.issue(leaf, &self.public_key)?;
        delivery.add_leaf(record, prefix, self.new_secret_key.as_deref(), &chain);
        Ok(())
    }
}

/// A secret key of any algorithm.
pub enum AnySecretKey {
    Optls(SecretKey),
    Other(Spki),
}

impl AnySecretKey {
    /// Checks the key, but leaves an OPTLS key's public half uncomputed, since that is slow.
    pub fn from_document(document: &Document) -> Result<Self> {
        use rustls_pq::Error::WrongKeyType;
        let der = documents::secret_key(document);
        Ok(match SigningKey::from_der(&der) {
            Err(WrongKeyType { .. }) => match KemSecretKey::from_der(&der) {
                Err(WrongKeyType { .. }) => Self::Optls(SecretKey::decode(der.secret_der(), None)?),
                key => Self::Other(key?.public_key().to_der()),
            },
            key => Self::Other(key?.public_key()),
        })
    }
}

pub fn public_half(input: &Input, set: Option<Set>) -> Result<Spki> {
    let key = match set {
        Some(_) => AnySecretKey::Optls(keys::decode(input, |file| SecretKey::decode(file, set))?),
        None => with_only_key(input, FileKind::SecretKey, AnySecretKey::from_document)?,
    };
    keys::warn_if_exposed(input);
    Ok(match key {
        AnySecretKey::Optls(key) => {
            certifiable(&key.public_key()?).with_context(|| input.path().display().to_string())?
        }
        AnySecretKey::Other(public_key) => public_key,
    })
}

/// A peer would refuse an invalid OPTLS or KEM key, so it gets no certificate.
fn validated(input: &Input, set: Option<Set>) -> Result<Spki> {
    match set {
        Some(_) => keys::decode(input, |file| validate_optls(file, set)),
        None => with_only_key(input, FileKind::PublicKey, |key| {
            validate(key.der().to_vec().into())
        }),
    }
}

fn validate(der: Spki) -> Result<Spki> {
    let info = PublicKeyInfo::from_der(&der)?;
    match info.kind {
        KeyKind::Signature => {}
        KeyKind::Encapsulation => drop(KemPublicKey::from_der(&der)?.encapsulate()?),
        KeyKind::Agreement => return Ok(validate_optls(&der, None)?),
        _ => bail!("the key's algorithm, {}, is unknown", info.algorithm),
    }
    Ok(der)
}

fn validate_optls(file: &[u8], set: Option<Set>) -> Result<Spki, KeyError> {
    let key = PublicKey::decode(file, set)?;
    key.validate(&Options::default())?;
    certifiable(&key)
}

fn certifiable(key: &PublicKey) -> Result<Spki, KeyError> {
    key.check_certifiable()?;
    Ok(key.to_spki_der().into())
}

fn with_only_key<T>(
    input: &Input,
    kind: FileKind,
    interpret: impl FnOnce(&Document) -> Result<T>,
) -> Result<T> {
    let key = match Documents::parse(input.bytes()) {
        Ok(documents) => documents
            .only_key(kind)
            .map_err(Into::into)
            .and_then(interpret),
        Err(error @ FormatError::UnknownFormat) => Err(anyhow!("{error} (a bare key needs --set)")),
        Err(error) => Err(error.into()),
    };
    key.with_context(|| input.path().display().to_string())
}
