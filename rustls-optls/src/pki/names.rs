//! Who a certificate says that its holder is.

use std::net::IpAddr;

use rustls::pki_types::CertificateDer;
use webpki::EndEntityCert;
use x509_cert::Certificate;
use x509_cert::der::Decode;
use x509_cert::ext::pkix::SubjectAltName;
use x509_cert::ext::pkix::name::GeneralName;

/// The DNS names, addresses and URIs of `leaf`. Without alternative names, its common name.
pub(crate) fn names(leaf: &CertificateDer<'_>) -> Vec<String> {
    let Ok(certificate) = Certificate::from_der(leaf) else {
        return Vec::new();
    };
    let content = certificate.tbs_certificate();
    match content.get_extension::<SubjectAltName>() {
        Ok(Some((_, names))) => names.0.iter().filter_map(text).collect(),
        Ok(None) => {
            let common_name = content.subject().common_name().ok().flatten();
            Vec::from_iter(common_name.map(|name| name.value().into_owned()))
        }
        Err(_) => Vec::new(),
    }
}

/// Whether one of the [`names`] of `leaf` is among `allowed`, however an address or a DNS name is spelt there.
pub(crate) fn has_any(leaf: &CertificateDer<'_>, allowed: &[String]) -> bool {
    let (own, parsed) = (names(leaf), EndEntityCert::try_from(leaf));
    allowed.iter().any(|name| {
        let mut dns_names = parsed.iter().flat_map(|leaf| leaf.valid_dns_names());
        own.contains(name)
            || (name.parse::<IpAddr>()).is_ok_and(|address| own.contains(&address.to_string()))
            || dns_names.any(|own| own.eq_ignore_ascii_case(name))
    })
}

/// The subject of `leaf`, as RFC 4514 writes it.
#[cfg(feature = "listener")]
pub(crate) fn subject(leaf: &CertificateDer<'_>) -> Option<String> {
    let certificate = Certificate::from_der(leaf).ok()?;
    Some(certificate.tbs_certificate().subject().to_string())
}

fn text(name: &GeneralName) -> Option<String> {
    match name {
        GeneralName::DnsName(name) | GeneralName::UniformResourceIdentifier(name) => {
            Some(name.to_string())
        }
        GeneralName::IpAddress(octets) => {
            let octets = octets.as_bytes();
            let v4 = <[u8; 4]>::try_from(octets).map(IpAddr::from);
            let address = v4.or_else(|_| <[u8; 16]>::try_from(octets).map(IpAddr::from));
            Some(address.ok()?.to_string())
        }
        _ => None,
    }
}
