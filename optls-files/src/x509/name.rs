//! The names of holders and issuers.

use std::fmt;
use std::net::IpAddr;

use der::asn1::Any;
use x509_cert::ext::pkix::name::GeneralName;
use x509_cert::name::Name;

use crate::escaped;

/// One name of a certificate's holder.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HolderName {
    /// A DNS name or a wildcard, which may be an invalid one.
    Dns(String),
    /// An IP address.
    Address(IpAddr),
    /// A URI.
    Uri(String),
    /// The common name in the subject.
    Common(String),
}

impl HolderName {
    /// Whether `text` is this name, however it spells an address or a DNS name.
    pub fn is_spelt(&self, text: &str) -> bool {
        match self {
            Self::Dns(own) => own.eq_ignore_ascii_case(text.strip_suffix('.').unwrap_or(text)),
            Self::Address(own) => text.parse() == Ok(*own),
            Self::Uri(own) | Self::Common(own) => own == text,
        }
    }

    pub(super) fn alternative(name: &GeneralName) -> Option<Self> {
        match name {
            GeneralName::DnsName(name) => Some(Self::Dns(name.to_string())),
            GeneralName::UniformResourceIdentifier(uri) => Some(Self::Uri(uri.to_string())),
            GeneralName::IpAddress(octets) => {
                let v4 = <[u8; 4]>::try_from(octets.as_bytes()).map(IpAddr::from);
                let v6 = <[u8; 16]>::try_from(octets.as_bytes()).map(IpAddr::from);
                v4.or(v6).ok().map(Self::Address)
            }
            _ => None,
        }
    }

    /// The common name in `subject`.
    pub fn common(subject: &Any) -> Option<Self> {
        let name = subject.decode_as::<Name>().ok()?.common_name().ok()??;
        Some(Self::Common(name.value().into_owned()))
    }
}

/// The name as the certificate has it, with nothing escaped.
impl fmt::Display for HolderName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dns(name) | Self::Uri(name) | Self::Common(name) => name.fmt(f),
            Self::Address(address) => address.fmt(f),
        }
    }
}

/// A subject or an issuer in the form of RFC 4514, safe to put into a message.
pub fn show_name(name: &Any) -> String {
    match name.decode_as::<Name>() {
        // That form escapes ASCII's control characters, but not Unicode's.
        Ok(name) => escaped(&name.to_string()),
        Err(_) => "an unreadable name".into(),
    }
}
