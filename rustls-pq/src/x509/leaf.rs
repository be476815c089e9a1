//! What the certificate of a server or a client says about its holder.

use std::net::IpAddr;

use der::Tag;
use der::asn1::{Any, Ia5String, ObjectIdentifier};
use der::oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH};
use rustls::pki_types::{CertificateDer, DnsName};
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName,
};

use super::info::parse_certificate;
use super::template::{common_name, encoding_failed, extension};
use crate::{Error, KeyKind, Validity};

/// The names, the purpose and the validity of a leaf certificate, for [`Authority::issue`].
///
/// [`Authority::issue`]: crate::Authority::issue
#[derive(Debug, Clone)]
pub struct Leaf {
    pub(super) subject: Any,
    pub(super) validity: Validity,
    alternative_names: Vec<GeneralName>,
    purposes: Vec<ObjectIdentifier>,
}

const DEFAULT_DAYS: u32 = 365;

impl Leaf {
    /// A server with these DNS names, wildcards (`*.example.com`), IP addresses or URIs (`spiffe://example.com/web`), for a year.
    ///
    /// # Errors
    ///
    /// - [`Error::NoName`] if `names` is empty.
    /// - [`Error::InvalidHostName`] if one is none of these, or is the address of a web page.
    pub fn server(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let names: Vec<_> = names.into_iter().collect();
        let first = names.first().ok_or(Error::NoName)?;
        let alternative_names = names.iter().map(|name| server_name(name.as_ref()));
        Ok(Self {
            subject: common_name(first.as_ref()).or_else(|_| no_subject())?,
            validity: Validity::days(DEFAULT_DAYS)?,
            alternative_names: alternative_names.collect::<Result<_, _>>()?,
            purposes: vec![ID_KP_SERVER_AUTH],
        })
    }

    /// A client, for a year. `name` is its common name, and its DNS name, address or URI if it is one.
    ///
    /// A common name has at most 64 characters, so a longer name must be a DNS name or a URI.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidCommonName`] if `name` is blank, is too long, or holds a control character.
    pub fn client(name: &str) -> Result<Self, Error> {
        let alternative_name = host_name(name).ok().or_else(|| uri(name));
        let subject = match common_name(name) {
            Err(_) if alternative_name.is_some() => no_subject()?,
            subject => subject?,
        };
        Ok(Self {
            subject,
            validity: Validity::days(DEFAULT_DAYS)?,
            alternative_names: Vec::from_iter(alternative_name),
            purposes: vec![ID_KP_CLIENT_AUTH],
        })
    }

    /// The subject, the alternative names and the purposes of `certificate`, for a year. It verifies nothing.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] or [`Error::Malformed`] if it cannot be parsed.
    pub fn like(certificate: &CertificateDer<'_>) -> Result<Self, Error> {
        let (_, content) = parse_certificate(certificate)?;
        let malformed = |cause| Error::malformed("certificate", cause);
        let names = content.extension::<SubjectAltName>().map_err(malformed)?;
        let purposes = content.extension::<ExtendedKeyUsage>().map_err(malformed)?;
        Ok(Self {
            subject: content.subject,
            validity: Validity::days(DEFAULT_DAYS)?,
            alternative_names: names.map(|names| names.0).unwrap_or_default(),
            purposes: purposes.map(|purposes| purposes.0).unwrap_or_default(),
        })
    }

    /// Replaces the default validity.
    #[must_use]
    pub fn with_validity(self, validity: Validity) -> Self {
        Self { validity, ..self }
    }

    pub(super) fn extensions(&self, key: KeyKind) -> der::Result<Vec<Extension>> {
        let constraints = BasicConstraints {
            ca: false,
            path_len_constraint: None,
        };
        let mut extensions = vec![extension(true, &constraints)?];
        if !self.purposes.is_empty() {
            extensions.push(extension(false, &ExtendedKeyUsage(self.purposes.clone()))?);
        }
        let usage = match key {
            KeyKind::Signature => Some(KeyUsages::DigitalSignature),
            KeyKind::Encapsulation => Some(KeyUsages::KeyEncipherment),
            KeyKind::Agreement => Some(KeyUsages::KeyAgreement),
            KeyKind::Unknown => None,
        };
        if let Some(usage) = usage {
            extensions.push(extension(true, &KeyUsage(usage.into()))?);
        }
        if !self.alternative_names.is_empty() {
            // RFC 5280, 4.2.1.6: critical when there is no subject.
            let names = SubjectAltName(self.alternative_names.clone());
            extensions.push(extension(self.subject.value().is_empty(), &names)?);
        }
        Ok(extensions)
    }
}

/// For a name that is too long for a common name. Verifiers do not need the subject.
fn no_subject() -> Result<Any, Error> {
    Any::new(Tag::Sequence, []).map_err(encoding_failed)
}

fn server_name(name: &str) -> Result<GeneralName, Error> {
    // Whoever gives a page's address means its host.
    let is_page = |scheme| name.to_ascii_lowercase().starts_with(scheme);
    match uri(name) {
        Some(uri) if !is_page("http:") && !is_page("https:") => Ok(uri),
        _ => host_name(name),
    }
}

fn uri(name: &str) -> Option<GeneralName> {
    let (scheme, rest) = name.split_once("://")?;
    let is_uri = scheme.starts_with(|c: char| c.is_ascii_alphabetic())
        && (scheme.chars()).all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
        && !rest.is_empty()
        && rest.bytes().all(|byte| byte.is_ascii_graphic());
    let uri = Ia5String::new(name).ok().filter(|_| is_uri);
    uri.map(GeneralName::UniformResourceIdentifier)
}

fn host_name(name: &str) -> Result<GeneralName, Error> {
    let bracketed = name.strip_prefix('[').and_then(|ip| ip.strip_suffix(']'));
    if let Ok(address) = bracketed.unwrap_or(name).parse::<IpAddr>() {
        return Ok(address.into());
    }
    // Certificates hold no final dot, and webpki wants two labels after a wildcard.
    let relative = name.strip_suffix('.').unwrap_or(name).to_ascii_lowercase();
    let below_wildcard = relative
        .strip_prefix("*.")
        .filter(|rest| rest.contains('.'));
    let valid = DnsName::try_from(below_wildcard.unwrap_or(&relative)).is_ok();
    match Ia5String::new(&relative) {
        Ok(dns_name) if valid && !relative.ends_with('.') => Ok(GeneralName::DnsName(dns_name)),
        _ => Err(Error::InvalidHostName(name.to_owned())),
    }
}
