//! What our own chain says of itself, and how well that suits a handshake.

use std::net::IpAddr;
use std::ops::RangeInclusive;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use der::Encode;
use der::oid::db::rfc5280::{ID_KP_CLIENT_AUTH, ID_KP_SERVER_AUTH};
use optls_files::escaped;
use optls_files::x509::{Certificate, HolderName, MAX_CHAIN_LEN, MAX_INTERMEDIATES, show_name};
use rustls::Side;
use rustls::client::verify_server_name;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use x509_cert::ext::pkix::KeyUsages;

use crate::ConfigError;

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

/// How well a certificate suits a client that sends no name, as one does that connects to an address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum AddressFit {
    NoAddress,
    /// The client may still have dialled it, if something on the way translates addresses.
    OtherAddress,
    Reached,
}

/// A chain that peers can take in, leaf first.
#[derive(Debug)]
pub(crate) struct Chain {
    pub(super) der: Vec<CertificateDer<'static>>,
    leaf: Certificate,
    /// One that cannot be read is passed over: whether it matters is the peer's to say.
    others: Vec<Certificate>,
    names: Vec<HolderName>,
    /// When the leaf and the intermediates above it all hold.
    pub(super) period: RangeInclusive<SystemTime>,
}

impl Chain {
    pub(crate) fn new(der: Vec<CertificateDer<'static>>) -> Result<Self, ConfigError> {
        let (leaf, others) = der.split_first().ok_or(ConfigError::NoCertificate)?;
        let leaf = Certificate::parse(leaf).map_err(|cause| ConfigError::Leaf(cause.into()))?;
        let others = Vec::from_iter(others.iter().flat_map(|der| Certificate::parse(der)));
        let path = intermediates(&leaf, &others);
        if path.len() > MAX_INTERMEDIATES {
            return Err(ConfigError::ChainTooDeep(path.len()));
        }
        let len = der.iter().map(|certificate| certificate.len()).sum();
        if len > MAX_CHAIN_LEN {
            return Err(ConfigError::ChainTooLarge(len));
        }
        let periods = path.iter().map(|intermediate| intermediate.period());
        let period = periods.fold(leaf.period(), |one, other| {
            *one.start().max(other.start())..=*one.end().min(other.end())
        });
        Ok(Self {
            names: leaf.names(),
            der,
            leaf,
            others,
            period,
        })
    }

    pub(crate) fn is_valid_at(&self, now: UnixTime) -> bool {
        (self.period).contains(&(UNIX_EPOCH + Duration::from_secs(now.as_secs())))
    }

    /// Whether its key usages let `side` authenticate with it.
    pub(crate) fn serves(&self, side: Side) -> bool {
        self.is_for(side) && self.leaf.allows(KeyUsages::KeyAgreement)
    }

    /// How well it suits a server that is asked for `name`.
    pub(crate) fn fit(&self, name: Option<&ServerName<'_>>, now: UnixTime) -> Fit {
        let covers = |name| {
            ParsedCertificate::try_from(&self.der[0])
                .is_ok_and(|leaf| verify_server_name(&leaf, name).is_ok())
        };
        let is_exact =
            |name: &ServerName<'_>| self.names.iter().any(|own| own.is_spelt(&name.to_str()));
        let covers_name = name.is_none_or(covers);
        Fit {
            covers_name,
            serves: self.serves(Side::Server),
            valid: self.is_valid_at(now),
            exact_name: covers_name && name.is_some_and(is_exact),
        }
    }

    pub(crate) fn address_fit(&self, reached: Option<IpAddr>) -> AddressFit {
        let reached = reached.map(|address| address.to_canonical());
        let fits = self.names.iter().map(|name| match *name {
            HolderName::Address(own) if reached == Some(own) => AddressFit::Reached,
            HolderName::Address(_) => AddressFit::OtherAddress,
            _ => AddressFit::NoAddress,
        });
        fits.max().unwrap_or(AddressFit::NoAddress)
    }

    /// Whether one of the CAs that a server names has issued one of its certificates.
    pub(crate) fn is_issued_by_any(&self, hints: &[&[u8]]) -> bool {
        let mut issuers = self.certificates().flat_map(|each| each.issuer.to_der());
        issuers.any(|issuer| hints.contains(&&issuer[..]))
    }

    pub(super) fn check_dates(&self) -> Result<(), ConfigError> {
        let now = SystemTime::now();
        if now > *self.period.end() {
            return Err(ConfigError::Expired(self.holder(), *self.period.end()));
        }
        if now < *self.period.start() {
            return Err(ConfigError::NotYetValid(
                self.holder(),
                *self.period.start(),
            ));
        }
        Ok(())
    }

    pub(super) fn check_key_agreement(&self) -> Result<(), ConfigError> {
        if !self.leaf.allows(KeyUsages::KeyAgreement) {
            return Err(ConfigError::NoKeyAgreement(self.holder()));
        }
        Ok(())
    }

    pub(super) fn check_role(&self, side: Side) -> Result<(), ConfigError> {
        match side {
            _ if self.is_for(side) => Ok(()),
            Side::Server => Err(ConfigError::NotForServers(self.holder())),
            Side::Client => Err(ConfigError::NotForClients(self.holder())),
        }
    }

    /// Refuses a chain that lacks an issuer which `old` shows to be an intermediate.
    pub(super) fn check_complete(&self, old: &Self) -> Result<(), ConfigError> {
        let is_lost = |ca: &&Certificate| {
            !ca.is_self_issued()
                && self.certificates().any(|own| own.issuer == ca.subject)
                && self.certificates().all(|own| own.subject != ca.subject)
        };
        match old.others.iter().find(is_lost) {
            Some(lost) => Err(ConfigError::LostIntermediate(show_name(&lost.subject))),
            None => Ok(()),
        }
    }

    fn is_for(&self, side: Side) -> bool {
        self.leaf.is_for(match side {
            Side::Server => ID_KP_SERVER_AUTH,
            Side::Client => ID_KP_CLIENT_AUTH,
        })
    }

    /// The leaf's subject for messages, or its first name if it has none.
    fn holder(&self) -> String {
        match self.names.first() {
            Some(name) if self.leaf.subject.value().is_empty() => escaped(&name.to_string()),
            _ => show_name(&self.leaf.subject),
        }
    }

    fn certificates(&self) -> impl Iterator<Item = &Certificate> {
        [&self.leaf].into_iter().chain(&self.others)
    }
}

/// Refuses a new chain of a server's [fallback](crate::AcceptorBuilder::fallback), as a reload refuses an identity's.
///
/// # Errors
///
/// Those of [`Acceptor::reload`](crate::Acceptor::reload) that concern a chain.
#[doc(hidden)]
pub fn check_fallback_chain(
    new: &[CertificateDer<'static>],
    old: &[CertificateDer<'static>],
) -> Result<(), ConfigError> {
    if new == old {
        return Ok(());
    }
    let new = Chain::new(new.to_vec())?;
    new.check_dates()?;
    new.check_role(Side::Server)?;
    Chain::new(old.to_vec()).map_or(Ok(()), |old| new.check_complete(&old))
}

/// Follows the issuers upwards. Of several certificates of one CA, a peer can use the one that lasts longest.
fn intermediates<'a>(leaf: &'a Certificate, others: &'a [Certificate]) -> Vec<&'a Certificate> {
    let mut path = Vec::<&Certificate>::new();
    loop {
        let issuer = &path.last().unwrap_or(&leaf).issuer;
        let parents = others
            .iter()
            .filter(|ca| ca.subject == *issuer && !ca.is_self_issued());
        match parents.max_by_key(|parent| *parent.period().end()) {
            Some(parent) if path.iter().all(|below| below.subject != parent.subject) => {
                path.push(parent)
            }
            _ => return path,
        }
    }
}
