//! A certificate authority: a root or an intermediate, with its key.

use optls_files::x509::{MAX_CHAIN_LEN, MAX_INTERMEDIATES};
use rustls::RootCertStore;
use rustls::pki_types::{CertificateDer, SubjectPublicKeyInfoDer};
use x509_cert::ext::pkix::{BasicConstraints, KeyUsage, KeyUsages};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::ancestor::Ancestor;
use super::info::parse_certificate;
use super::lineage;
use super::template::{Issuer, Template, common_name, encoding_failed, extension, key_id};
use crate::algorithms::key_kind;
use crate::key_format::decode;
use crate::{Error, Leaf, SignatureAlgorithm, SigningKey, Validity};

/// A certificate authority, which can certify a public key of any algorithm.
///
/// ```
/// use rustls_pq::{Authority, Kem, KemSecretKey, Leaf, SignatureAlgorithm, SigningKey, Validity};
///
/// let root = Authority::generate(SignatureAlgorithm::MlDsa65, "Example root")?;
/// let key = SigningKey::generate(SignatureAlgorithm::MlDsa44)?;
/// let issuing = root.intermediate(key, "Example issuing CA", Validity::days(730)?)?;
///
/// let server = KemSecretKey::generate(Kem::MlKem768)?;
/// let leaf = Leaf::server(["example.com"])?.with_validity(Validity::days(30)?);
/// let chain = issuing.issue(&leaf, &server.public_key().to_der())?;
/// assert_eq!(chain[1], *issuing.certificate());
/// # Ok::<(), rustls_pq::Error>(())
/// ```
#[derive(Debug)]
pub struct Authority {
    pub(super) issuer: Issuer,
    /// Its own certificate, then those above it, as far as they are known. Never empty.
    pub(super) lineage: Vec<Ancestor>,
}

const DEFAULT_DAYS: u32 = 3650;

impl Authority {
    /// A root with a new key, valid for ten years.
    ///
    /// Verifiers find an issuer by its `name`, so give each authority another one.
    ///
    /// # Errors
    ///
    /// - [`Error::InvalidCommonName`] if `name` is blank, is longer than 64 characters, or holds a control character.
    /// - [`Error::Crypto`] if making the key or signing fails.
    pub fn generate(algorithm: SignatureAlgorithm, name: &str) -> Result<Self, Error> {
        let key = SigningKey::generate(algorithm)?;
        Self::root(key, name, Validity::days(DEFAULT_DAYS)?)
    }

    /// A root that certifies its own `key`.
    ///
    /// # Errors
    ///
    /// - [`Error::InvalidCommonName`] if `name` is blank, is longer than 64 characters, or holds a control character.
    /// - [`Error::Crypto`] if signing fails.
    pub fn root(key: SigningKey, name: &str, validity: Validity) -> Result<Self, Error> {
        let (issuer, template) = apply(key, name, validity)?;
        let lineage = vec![Ancestor::new(issuer.certify(template)?)?];
        Ok(Self { issuer, lineage })
    }

    /// An existing authority, from its key and its certificate.
    ///
    /// `certificates` may also hold the authorities above it, in any order, and unrelated ones. Where several share a
    /// name or a key, it takes those that make a chain which verifies now.
    ///
    /// # Errors
    ///
    /// - [`Error::TooLarge`] or [`Error::Malformed`] if one of the certificates cannot be parsed.
    /// - [`Error::KeyMismatch`] if none is for `key`, or [`Error::UnsupportedKeyForm`] if one is, but writes the key in
    ///   a form that verifiers refuse.
    /// - [`Error::NotAnAuthority`], [`Error::Version1`] or [`Error::PathTooLong`] if that certificate, or an
    ///   intermediate above it, may not sign in its place in the chain.
    /// - [`Error::NotValidNow`] if one of those has expired or is not yet valid.
    pub fn load(certificates: &[CertificateDer<'_>], key: SigningKey) -> Result<Self, Error> {
        let bundle = (certificates.iter())
            .map(|der| Ancestor::new(der.clone().into_owned()))
            .collect::<Result<Vec<_>, _>>()?;
        let public_key: SubjectPublicKeyInfoOwned = decode("public key", &key.public_key())?;
        let lineage = lineage::find(&bundle, &public_key)?;
        let own = &lineage[0];
        let issuer = Issuer {
            name: own.content.subject.clone(),
            key_id: own.key_id().unwrap_or_else(|| key_id(&public_key)),
            key,
        };
        Ok(Self { issuer, lineage })
    }

    /// Certifies `key` as an authority below this one.
    ///
    /// # Errors
    ///
    /// - [`Error::NotValidNow`] if this authority, or an intermediate above it, has expired or is not yet valid.
    /// - [`Error::PathTooLong`] if a path length constraint allows no further authority, or
    ///   [`Error::ChainTooDeep`] if no verifier would follow a chain through it.
    /// - [`Error::InvalidCommonName`] if `name` cannot be a common name, or [`Error::NameOfIssuer`] if it is that of
    ///   this authority.
    /// - [`Error::Crypto`] if signing fails.
    pub fn intermediate(
        &self,
        key: SigningKey,
        name: &str,
        validity: Validity,
    ) -> Result<Self, Error> {
        lineage::check(&self.lineage)?;
        for (below, ancestor) in self.lineage.iter().enumerate() {
            ancestor.check_room_for(below + 1)?;
        }
        let (issuer, template) = apply(key, name, validity)?;
        if issuer.name == self.issuer.name {
            return Err(Error::NameOfIssuer(name.to_owned()));
        }
        let mut lineage = vec![Ancestor::new(self.issuer.certify(template)?)?];
        lineage.extend_from_slice(&self.lineage);
        let authority = Self { issuer, lineage };
        check_depth(&authority.intermediates())?;
        Ok(authority)
    }

    /// Certifies `public_key`, and returns the chain to present: the leaf, then [`intermediates`].
    ///
    /// The key usage follows from the key's [kind](crate::KeyKind). The key itself is taken as it
    /// is: validating it, and knowing who holds its secret half, are the caller's jobs.
    ///
    /// [`intermediates`]: Self::intermediates
    ///
    /// # Errors
    ///
    /// - [`Error::NotValidNow`] if this authority, or an intermediate above it, has expired or is not yet valid.
    /// - [`Error::Malformed`] if `public_key` is no SubjectPublicKeyInfo.
    /// - [`Error::TooLarge`] if it is longer than [`MAX_DER_LEN`](crate::MAX_DER_LEN), or the chain than 60 KiB.
    /// - [`Error::ChainTooDeep`] if the chain has more intermediates than verifiers follow.
    /// - [`Error::Crypto`] if signing fails.
    pub fn issue(
        &self,
        leaf: &Leaf,
        public_key: &SubjectPublicKeyInfoDer<'_>,
    ) -> Result<Vec<CertificateDer<'static>>, Error> {
        lineage::check(&self.lineage)?;
        let public_key: SubjectPublicKeyInfoOwned = decode("public key", public_key)?;
        let extensions = leaf.extensions(key_kind(public_key.algorithm.oid));
        let certificate = self.issuer.certify(Template {
            subject: leaf.subject.clone(),
            public_key,
            validity: leaf.validity,
            extensions: extensions.map_err(encoding_failed)?,
        })?;
        let mut chain = self.intermediates();
        check_depth(&chain)?;
        chain.insert(0, certificate);
        let len = chain.iter().map(|der| der.len()).sum();
        Error::check_size("certificate chain", len, MAX_CHAIN_LEN)?;
        Ok(chain)
    }

    /// Whether `certificate` bears this authority's name and signature.
    pub fn has_issued(&self, certificate: &CertificateDer<'_>) -> bool {
        parse_certificate(certificate).is_ok_and(|(signed, content)| {
            content.issuer == self.issuer.name && self.lineage[0].has_signed(&signed) == Some(true)
        })
    }

    /// Its own certificate.
    pub fn certificate(&self) -> &CertificateDer<'static> {
        &self.lineage[0].der
    }

    /// Its own certificate and all known ones above it, as [`load`](Self::load) takes them.
    pub fn chain(&self) -> Vec<CertificateDer<'static>> {
        self.lineage.iter().map(|each| each.der.clone()).collect()
    }

    /// The certificates that lead from its leaves to the root, its own first. Empty for a root.
    pub fn intermediates(&self) -> Vec<CertificateDer<'static>> {
        let below_root = self.lineage.iter().filter(|ancestor| !ancestor.is_root());
        below_root.map(|ancestor| ancestor.der.clone()).collect()
    }

    /// Its secret key.
    pub fn key(&self) -> &SigningKey {
        &self.issuer.key
    }

    /// A trust store with the topmost known certificate: the root, unless it was not loaded.
    ///
    /// # Errors
    ///
    /// [`Error::Malformed`] if webpki cannot read that certificate.
    pub fn root_store(&self) -> Result<RootCertStore, Error> {
        let top = &self.lineage[self.lineage.len() - 1];
        let mut roots = RootCertStore::empty();
        (roots.add(top.der.clone())).map_err(|cause| Error::malformed("certificate", cause))?;
        Ok(roots)
    }
}

fn check_depth(intermediates: &[CertificateDer<'_>]) -> Result<(), Error> {
    if intermediates.len() > MAX_INTERMEDIATES {
        return Err(Error::ChainTooDeep);
    }
    Ok(())
}

/// What a new authority signs with, and the certificate that it asks for.
fn apply(key: SigningKey, name: &str, validity: Validity) -> Result<(Issuer, Template), Error> {
    let name = common_name(name)?;
    let public_key = decode("public key", &key.public_key())?;
    let constraints = BasicConstraints {
        ca: true,
        path_len_constraint: None,
    };
    let usage = KeyUsage(KeyUsages::KeyCertSign | KeyUsages::CRLSign);
    let issuer = Issuer {
        name: name.clone(),
        key_id: key_id(&public_key),
        key,
    };
    let template = Template {
        subject: name,
        public_key,
        validity,
        extensions: vec![
            extension(true, &constraints).map_err(encoding_failed)?,
            extension(true, &usage).map_err(encoding_failed)?,
        ],
    };
    Ok((issuer, template))
}
