//! Reading what a certificate or a public key says. Nothing here verifies anything.

use der::Encode;
use der::oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH};
use der::oid::db::rfc5912::{SECP_256_R_1, SECP_384_R_1, SECP_521_R_1};
use optls_files::escaped;
use optls_files::x509::{Certificate, HolderName, Signed, show_name};
use rustls::pki_types::{CertificateDer, SubjectPublicKeyInfoDer};
use x509_cert::spki::{AlgorithmIdentifierOwned, SubjectPublicKeyInfoOwned};

use super::template::encoding_failed;
use super::validity::Validity;
use crate::algorithms::{algorithm_name, key_kind};
use crate::key_format::decode;
use crate::{Error, KeyKind};

/// What a certificate claims.
///
/// ```
/// use rustls_pq::{Authority, CertificateInfo, Role, SignatureAlgorithm};
///
/// let ca = Authority::generate(SignatureAlgorithm::MlDsa44, "Example CA")?;
/// let info = CertificateInfo::from_der(ca.certificate())?;
/// assert_eq!(info.subject, "CN=Example CA");
/// assert_eq!(info.roles, [Role::Authority]);
/// assert_eq!((info.public_key.len, info.signature_len), (1312, 2420));
/// # Ok::<(), rustls_pq::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct CertificateInfo {
    /// The holder, in RFC 4514 form, with every unprintable character escaped.
    pub subject: String,
    /// The authority that signed, in the same form.
    pub issuer: String,
    /// The serial number, big-endian.
    pub serial_number: Vec<u8>,
    /// The DNS names, IP addresses and URIs.
    pub names: Vec<String>,
    /// What the holder may act as.
    pub roles: Vec<Role>,
    /// When the certificate holds.
    pub validity: Validity,
    /// The certified key.
    pub public_key: PublicKeyInfo,
    /// The algorithm of the issuer's signature, by name or as a dotted identifier.
    pub signature_algorithm: String,
    /// The size of the issuer's signature, in bytes.
    pub signature_len: usize,
}

/// What the holder of a certificate may act as.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Role {
    /// A certificate authority.
    #[strum(to_string = "CA")]
    Authority,
    /// A TLS server.
    Server,
    /// A TLS client.
    Client,
}

impl CertificateInfo {
    /// Parses a certificate of at most [`MAX_DER_LEN`](crate::MAX_DER_LEN) bytes.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if it is larger, and [`Error::Malformed`] if it cannot be parsed.
    pub fn from_der(der: &CertificateDer<'_>) -> Result<Self, Error> {
        let (signed, content) = parse_certificate(der)?;
        let algorithm: AlgorithmIdentifierOwned =
            signed.algorithm.decode_as().map_err(malformed)?;
        let mut names = content.names();
        names.retain(|name| !matches!(name, HolderName::Common(_)));
        Ok(Self {
            subject: show_name(&content.subject),
            issuer: show_name(&content.issuer),
            serial_number: content.serial_number.value().to_vec(),
            names: names
                .iter()
                .map(|name| escaped(&name.to_string()))
                .collect(),
            roles: roles(&content),
            validity: Validity(content.validity),
            public_key: PublicKeyInfo::new(&content.public_key)?,
            signature_algorithm: algorithm_name(algorithm.oid),
            signature_len: signed.signature.raw_bytes().len(),
        })
    }
}

/// What a SubjectPublicKeyInfo holds.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct PublicKeyInfo {
    /// The algorithm, by name or as a dotted identifier. Every set of CSIDH or MIKE is `nike`, or
    /// `x25519-nike` in a hybrid key.
    pub algorithm: String,
    /// What the key can do.
    pub kind: KeyKind,
    /// The size of the bare key, in bytes.
    pub len: usize,
    /// The whole SubjectPublicKeyInfo.
    pub der: SubjectPublicKeyInfoDer<'static>,
}

impl PublicKeyInfo {
    /// Parses a SubjectPublicKeyInfo of at most [`MAX_DER_LEN`](crate::MAX_DER_LEN) bytes.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if it is larger, and [`Error::Malformed`] if it cannot be parsed.
    pub fn from_der(der: &SubjectPublicKeyInfoDer<'_>) -> Result<Self, Error> {
        Self::new(&decode("public key", der)?)
    }

    fn new(key: &SubjectPublicKeyInfoOwned) -> Result<Self, Error> {
        let curve = key.algorithm.parameters.as_ref();
        let algorithm = match curve.and_then(|curve| curve.decode_as().ok()) {
            Some(SECP_256_R_1) => "p256".to_owned(),
            Some(SECP_384_R_1) => "p384".to_owned(),
            Some(SECP_521_R_1) => "p521".to_owned(),
            _ => algorithm_name(key.algorithm.oid),
        };
        Ok(Self {
            algorithm,
            kind: key_kind(key.algorithm.oid),
            len: key.subject_public_key.raw_bytes().len(),
            der: key.to_der().map_err(encoding_failed)?.into(),
        })
    }
}

pub(super) fn parse_certificate(der: &[u8]) -> Result<(Signed, Certificate), Error> {
    let signed: Signed = decode("certificate", der)?;
    let content = signed.content.decode_as().map_err(malformed)?;
    Ok((signed, content))
}

fn malformed(cause: der::Error) -> Error {
    Error::malformed("certificate", cause)
}

fn roles(content: &Certificate) -> Vec<Role> {
    if content.is_authority() {
        return vec![Role::Authority];
    }
    let server = content.is_for(ID_KP_SERVER_AUTH).then_some(Role::Server);
    let client = content.is_for(ID_KP_CLIENT_AUTH).then_some(Role::Client);
    server.into_iter().chain(client).collect()
}
