//! What our own chain says of itself, and how well that suits a handshake.

use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use der::Encode;
use der::oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH};
use rustls::client::verify_server_name;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use x509_cert::ext::pkix::{ExtendedKeyUsage, KeyUsages};

use crate::pki::x509::{Certificate, show_name};

/// How well a certificate suits a server's handshake. The better is the greater: the fields stand in order of weight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fit {
    covers_name: bool,
    serves: bool,
    valid: bool,
    exact_name: bool,
}

impl Fit {
    /// Whether the certificate is for the name asked for. Every one is, if none was.
    pub(crate) fn covers_name(self) -> bool {
        self.covers_name
    }
}

#[derive(Debug)]
pub(super) struct Claims {
    /// The leaf's subject, for messages.
    pub(super) subject: String,
    /// When the leaf and the intermediates above it all hold.
    pub(super) period: RangeInclusive<SystemTime>,
    pub(super) for_servers: bool,
    pub(super) for_clients: bool,
    pub(super) agrees_keys: bool,
    /// The issuer of each certificate, in DER.
    pub(super) issuers: Vec<Vec<u8>>,
}

impl Claims {
    /// An intermediate that cannot be read is passed over: whether it matters is the peer's to say.
    pub(super) fn of(
        leaf: &CertificateDer<'_>,
        others: &[CertificateDer<'_>],
    ) -> der::Result<Self> {
        let leaf = Certificate::parse(leaf)?;
        let others = Vec::from_iter(others.iter().filter_map(|der| Certificate::parse(der).ok()));
        let purposes = leaf.extension::<ExtendedKeyUsage>()?;
        let is_for = |purpose| (purposes.as_ref()).is_none_or(|all| all.0.contains(&purpose));
        let issuers = [&leaf].into_iter().chain(&others);
        Ok(Self {
            subject: show_name(leaf.subject),
            period: common_period(&leaf, &others)?,
            for_servers: is_for(ID_KP_SERVER_AUTH),
            for_clients: is_for(ID_KP_CLIENT_AUTH),
            agrees_keys: leaf.allows(KeyUsages::KeyAgreement),
            issuers: issuers
                .map(|each| each.issuer.to_der())
                .collect::<Result<_, _>>()?,
        })
    }

    pub(super) fn is_valid_at(&self, now: UnixTime) -> bool {
        (self.period).contains(&(UNIX_EPOCH + Duration::from_secs(now.as_secs())))
    }

    pub(super) fn fit(
        &self,
        leaf: &CertificateDer<'_>,
        name: Option<&ServerName<'_>>,
        now: UnixTime,
    ) -> Fit {
        let covers = |name| {
            ParsedCertificate::try_from(leaf)
                .is_ok_and(|leaf| verify_server_name(&leaf, name).is_ok())
        };
        let covers_name = name.is_none_or(covers);
        Fit {
            covers_name,
            serves: self.for_servers && self.agrees_keys,
            valid: self.is_valid_at(now),
            exact_name: covers_name && name.is_some_and(|name| !needs_wildcard(leaf, name)),
        }
    }
}

/// Whether `leaf`, which covers `name`, does so only by a wildcard.
fn needs_wildcard(leaf: &CertificateDer<'_>, name: &ServerName<'_>) -> bool {
    let (ServerName::DnsName(name), Ok(leaf)) = (name, webpki::EndEntityCert::try_from(leaf))
    else {
        return false;
    };
    let name = name.as_ref().trim_end_matches('.');
    !leaf
        .valid_dns_names()
        .any(|own| own.eq_ignore_ascii_case(name))
}

/// Follows the issuers upwards. Of several certificates of one CA, a peer can use the one that lasts longest.
fn common_period(
    leaf: &Certificate<'_>,
    others: &[Certificate<'_>],
) -> der::Result<RangeInclusive<SystemTime>> {
    let [mut start, mut end] = leaf.period()?;
    let mut issuer = leaf.issuer;
    for _ in others {
        let parents = others
            .iter()
            .filter(|other| other.subject == issuer && !other.is_self_issued());
        let dated = parents.filter_map(|parent| Some((parent.period().ok()?, parent.issuer)));
        let Some(([from, until], above)) = dated.max_by_key(|([_, until], _)| *until) else {
            break;
        };
        (start, end, issuer) = (start.max(from), end.min(until), above);
    }
    Ok(start..=end)
}
