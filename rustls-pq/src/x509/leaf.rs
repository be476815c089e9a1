//! What the certificate of a server or a client says about its holder.

use std::net::IpAddr;

use der::Tag;
use der::asn1::{Any, Ia5String, ObjectIdentifier};
use der::oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH};
use rustls::pki_types::DnsName;
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::ext::pkix::{
    BasicConstraints, ExtendedKeyUsage, KeyUsage, KeyUsages, SubjectAltName,
};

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
    purpose: ObjectIdentifier,
}

const DEFAULT_DAYS: u32 = 365;

impl Leaf {
    /// A server with these DNS names, wildcards (`*.example.com`) or IP addresses, for a year.
    ///
    /// # Errors
    ///
    /// - [`Error::NoName`] if `names` is empty.
    /// - [`Error::InvalidHostName`] if one is no DNS name, wildcard or IP address that a client could match.
    pub fn server(names: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let names: Vec<_> = names.into_iter().collect();
        let first = names.first().ok_or(Error::NoName)?;
        let hosts = names.iter().map(|name| host_name(name.as_ref()));
        Ok(Self {
            subject: common_name(first.as_ref()).or_else(|_| no_subject())?,
            validity: Validity::days(DEFAULT_DAYS)?,
            alternative_names: hosts.collect::<Result<_, _>>()?,
            purpose: ID_KP_SERVER_AUTH,
        })
    }

    /// A client, for a year. `name` is its common name, and its DNS name or address if it is one.
    ///
    /// A common name has at most 64 characters, so a longer name must be a DNS name or a URI.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidCommonName`] if `name` is blank, is too long, or holds a control character.
    pub fn client(name: &str) -> Result<Self, Error> {
        let host = host_name(name).ok();
        let (subject, alternative_name) = match common_name(name) {
            Ok(subject) => (subject, host),
            Err(error) => (
                no_subject()?,
                Some(host.or_else(|| uri(name)).ok_or(error)?),
            ),
        };
        Ok(Self {
            subject,
            validity: Validity::days(DEFAULT_DAYS)?,
            alternative_names: Vec::from_iter(alternative_name),
            purpose: ID_KP_CLIENT_AUTH,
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
        let mut extensions = vec![
            extension(true, &constraints)?,
            extension(false, &ExtendedKeyUsage(vec![self.purpose]))?,
        ];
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

fn uri(name: &str) -> Option<GeneralName> {
    let is_uri = name.contains("://") && name.bytes().all(|byte| byte.is_ascii_graphic());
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
