//! What a client can be given anew while it runs: whom it accepts, and its certificates.

use std::cmp::Reverse;
use std::sync::Arc;

use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::{NamedGroup, Side};

use super::authentication::{Credentials, Fallback, ServerVerifier};
use super::tickets::TicketCache;
use crate::events::Event;
use crate::nike::{PublicKey, Set};
use crate::pki::identity::{Identity, certified_key};
use crate::records::messages::CertificateRequest;
use crate::settings::Settings;
use crate::suite::{Group, code_points};
use crate::{ConfigError, Error, KeyKind, Suite, Trust};

/// A handshake keeps the policy that was in force when it began.
pub(super) struct Policy {
    trust: Trust,
    chains: Option<Arc<dyn ServerCertVerifier>>,
    credentials: Vec<Identity>,
    // rustls resumes a ticket only with the very verifier and resolver that earned it.
    pub verifier: Arc<ServerVerifier>,
    pub resolver: Arc<Credentials>,
    pub tickets: Arc<TicketCache>,
}

/// What a client offers, whatever its policy.
pub(super) struct Offer {
    /// In order of preference. Never empty.
    pub suites: Vec<Suite>,
    pub fallback: Option<Arc<Fallback>>,
}

impl Offer {
    /// The group to send a share for, if the server has used the set `remembered` before.
    ///
    /// A server takes the share that it is sent. So we guess only what is as strong as all that we would rather have.
    pub fn guess(&self, remembered: Option<Set>) -> Group {
        let first = self.suites[0].group;
        let groups = self.suites.iter().map(|suite| suite.group);
        let mut no_stronger = groups.take_while(|group| {
            group.exchange == first.exchange
                && remembered.is_some_and(|set| set.is_at_least(group.set))
        });
        no_stronger
            .find(|group| Some(group.set) == remembered)
            .unwrap_or(first)
    }

    pub fn group_named(&self, name: NamedGroup) -> Option<Group> {
        let mut groups = self.suites.iter().map(|suite| suite.group);
        groups.find(|group| group.name() == name)
    }

    pub fn has(&self, set: Set) -> bool {
        self.suites.iter().any(|suite| suite.set() == set)
    }
}

impl Policy {
    pub fn new(
        trust: Trust,
        credentials: Vec<Identity>,
        offer: &Offer,
        settings: &Settings,
    ) -> Result<Self, ConfigError> {
        if offer.fallback.is_some() && trust.has_pins() {
            return Err(ConfigError::FallbackWithPins);
        }
        credentials
            .iter()
            .for_each(|own| own.warn_unless_for(Side::Client));
        let verifier = ServerVerifier::new(&trust.narrow(offer.suites.clone()), &offer.fallback);
        Ok(Self {
            chains: trust.server_chains(&settings.provider)?,
            verifier: Arc::new(verifier),
            resolver: Arc::new(Credentials {
                any: !credentials.is_empty(),
            }),
            tickets: Arc::default(),
            trust,
            credentials,
        })
    }

    /// Refuses what would be worse than `old`.
    pub fn succeed(&mut self, old: &Self, settings: &Settings) -> Result<(), ConfigError> {
        (self.credentials.iter())
            .try_for_each(|new| new.check_succeeds(Side::Client, &old.credentials))?;
        self.trust.succeed(&old.trust, &settings.provider)
    }

    /// Takes over the tickets of `old`, unless they would present us as somebody else. Each ticket's server is
    /// checked against the trust of the day when it is used.
    pub fn inherit_tickets(&mut self, old: &Self) {
        let chains = self.credentials.iter().map(Identity::chain);
        if chains.eq(old.credentials.iter().map(Identity::chain))
            && self.verifier.supported_verify_schemes() == old.verifier.supported_verify_schemes()
        {
            self.verifier = old.verifier.clone();
            self.resolver = old.resolver.clone();
            self.tickets = old.tickets.clone();
        }
    }

    pub fn report(&self, offer: &Offer, settings: &Settings) {
        for set in self
            .credentials
            .iter()
            .map(Identity::set)
            .filter(|&set| !offer.has(set))
        {
            tracing::warn!(
                "a client certificate of ours is of the set {set}, which we offer only if it is named"
            );
        }
        settings.events.report(Event::Policy {
            suites: &offer.suites[..1],
            credentials: &self.credentials,
            trust: Some(&self.trust),
        });
    }

    /// The key that a server must hold to be accepted as `name` with `chain`.
    pub fn check_server(
        &self,
        name: &ServerName<'_>,
        chain: &[CertificateDer<'_>],
    ) -> Result<PublicKey, Error> {
        self.check_server_at(name, chain, UnixTime::now())
    }

    pub fn check_server_at(
        &self,
        name: &ServerName<'_>,
        chain: &[CertificateDer<'_>],
        time: UnixTime,
    ) -> Result<PublicKey, Error> {
        let (leaf, intermediates) = chain
            .split_first()
            .ok_or(rustls::Error::NoCertificatesPresented)?;
        if let Some(chains) = &self.chains {
            chains.verify_server_cert(leaf, intermediates, name, &[], time)?;
        }
        self.trust.check_pins(leaf)?;
        certified_key(leaf)
    }

    /// The certificate to answer `request` with: if possible a client's from a CA that it names, then a valid one, then a
    /// hybrid one, and of equals the first.
    pub fn credential_for(
        &self,
        request: &CertificateRequest,
        group: Group,
        settings: &Settings,
    ) -> Option<Identity> {
        let usable = |credential: &&Identity| {
            let set = credential.set();
            let kind = credential.key_kind();
            set == group.set
                && group.with(kind).is_some_and(|suite| settings.allows(suite))
                && request.schemes.contains(&code_points::scheme(set, kind))
        };
        let hints: Vec<_> = request.authorities.iter().map(Vec::as_slice).collect();
        let rank = |credential: &&Identity| {
            Reverse((
                credential.claims().serves(Side::Client),
                credential.claims().is_issued_by_any(&hints),
                credential.claims().is_valid_at(UnixTime::now()),
                credential.key_kind() == KeyKind::Hybrid,
            ))
        };
        let chosen = self.credentials.iter().filter(usable).min_by_key(rank);
        if chosen.is_none() && !self.credentials.is_empty() {
            let Group { exchange, set } = group;
            tracing::warn!(
                "the server asks for a client certificate, but none of ours is in the negotiated set, {set}, \
                 with a kind of key that it takes under the exchange {exchange}; sending none"
            );
        }
        chosen.cloned()
    }
}
