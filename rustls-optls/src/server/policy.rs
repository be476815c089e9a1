//! What a server can be given anew while it runs: its certificates, whom it accepts, and its fallback.

use std::fmt;
use std::sync::Arc;

use rustls::pki_types::{CertificateDer, UnixTime};
use rustls::server::NoServerSessionStorage;
use rustls::server::danger::ClientCertVerifier;
use rustls::{CertificateError, ServerConfig};

use super::tickets::NoTickets;
use crate::nike::{PublicKey, Set};
use crate::pki::identity::{Identity, certified_key};
use crate::settings::Settings;
use crate::{ConfigError, Error, Suite, Trust};

type Authorize = Arc<dyn Fn(&CertificateDer<'_>) -> bool + Send + Sync>;

/// A handshake keeps the policy that was in force when its hello came.
#[derive(Clone)]
pub(super) struct Policy {
    pub credentials: Vec<Identity>,
    pub clients: Option<Arc<ClientPolicy>>,
    pub fallback: Option<Arc<ServerConfig>>,
}

pub(super) struct ClientPolicy {
    pub trust: Trust,
    pub chains: Option<Arc<dyn ClientCertVerifier>>,
    /// Whether anonymous clients are refused.
    pub mandatory: bool,
    pub rules: ClientRules,
}

/// What a server demands of clients, whatever its trust.
#[derive(Clone, Default)]
pub(super) struct ClientRules {
    pub mandatory: bool,
    pub names: Option<Vec<String>>,
    pub authorize: Option<Authorize>,
}

impl Policy {
    /// Refuses a policy under which no handshake could succeed.
    pub fn check(&self, settings: &Settings) -> Result<(), ConfigError> {
        if self.credentials.is_empty() {
            return Err(ConfigError::NoCertificate);
        }
        if self.suites(settings).next().is_none() {
            let sets = self.credentials.iter().map(Identity::set);
            return Err(ConfigError::NoUsableIdentity.or_cause_in(sets));
        }
        Ok(())
    }

    /// The config for a client without OPTLS.
    ///
    /// rustls verifies no chain when it resumes, and renews tickets without end. So where clients authenticate, the
    /// fallback resumes nobody.
    pub fn fallback_config(&self) -> Option<Arc<ServerConfig>> {
        let mut config = self.fallback.clone()?;
        if self.clients.is_some() {
            let config = Arc::make_mut(&mut config);
            config.session_storage = Arc::new(NoServerSessionStorage {});
            config.ticketer = Arc::new(NoTickets);
            config.send_tls13_tickets = 0;
        }
        Some(config)
    }

    pub fn slowest_set(&self) -> Set {
        let sets = self.credentials.iter().map(Identity::set);
        sets.max_by_key(|set| set.cost()).unwrap_or(Set::X25519)
    }

    /// The suites that a client can get.
    pub fn suites(&self, settings: &Settings) -> impl Iterator<Item = Suite> {
        let certified = |suite: &Suite| self.credentials_for(*suite).next().is_some();
        Suite::all()
            .filter(|&suite| settings.allows(suite))
            .filter(certified)
    }

    pub fn credentials_for(&self, suite: Suite) -> impl Iterator<Item = &Identity> {
        self.credentials.iter().filter(move |credential| {
            (credential.set(), credential.key_kind()) == (suite.set(), suite.key_kind())
        })
    }

    /// Whether a full handshake at `time` would admit the holder of `chain`, which is empty for an anonymous client.
    pub fn check_client(
        &self,
        chain: &[CertificateDer<'_>],
        time: UnixTime,
        settings: &Settings,
    ) -> Result<(), Error> {
        match &self.clients {
            Some(clients) if clients.mandatory || !chain.is_empty() => {
                let kind = clients.check_at(chain, time)?.key_kind();
                let allowed = settings.key_kinds.contains(&kind);
                allowed.then_some(()).ok_or(Error::SuiteMismatch)
            }
            _ => Ok(()),
        }
    }
}

impl ClientPolicy {
    pub fn new(trust: Trust, rules: ClientRules, settings: &Settings) -> Result<Self, ConfigError> {
        Ok(Self {
            chains: trust.client_chains(&settings.provider)?,
            trust,
            mandatory: rules.mandatory || rules.names.is_some(),
            rules,
        })
    }

    /// The key that a client must hold to be admitted with `chain`.
    pub fn check(&self, chain: &[CertificateDer<'_>]) -> Result<PublicKey, Error> {
        self.check_at(chain, UnixTime::now())
    }

    fn check_at(&self, chain: &[CertificateDer<'_>], time: UnixTime) -> Result<PublicKey, Error> {
        let leaf = self.verify(chain, time)?;
        self.trust.check_pins(leaf)?;
        let key = certified_key(leaf)?;
        self.authorize(chain)?;
        Ok(key)
    }

    /// The leaf of `chain`, if that leads to one of our roots and is not revoked.
    pub fn verify<'a>(
        &self,
        chain: &'a [CertificateDer<'a>],
        time: UnixTime,
    ) -> Result<&'a CertificateDer<'a>, Error> {
        let (leaf, intermediates) = chain
            .split_first()
            .ok_or(rustls::Error::NoCertificatesPresented)?;
        if let Some(chains) = &self.chains {
            chains.verify_client_cert(leaf, intermediates, time)?;
        }
        Ok(leaf)
    }

    /// Offering no OPTLS must not get a client around this policy. The fallback may have roots of its own, though.
    pub fn check_fallback(
        &self,
        chain: &[CertificateDer<'_>],
        time: UnixTime,
    ) -> Result<(), Error> {
        match chain {
            [] if self.mandatory => Err(rustls::Error::NoCertificatesPresented.into()),
            [] => Ok(()),
            _ => match self.verify(chain, time) {
                Err(Error::Tls(error)) if is_about_revocation(&error) => Err(error.into()),
                _ => self.authorize(chain),
            },
        }
    }

    /// `chain` is verified, and so not empty.
    fn authorize(&self, chain: &[CertificateDer<'_>]) -> Result<(), Error> {
        let ClientRules {
            names, authorize, ..
        } = &self.rules;
        let admitted = (names.as_ref()).is_none_or(|names| self.trust.has_name(chain, names))
            && (authorize.as_ref()).is_none_or(|admits| admits(&chain[0]));
        admitted.then_some(()).ok_or(Error::NotAuthorized)
    }
}

/// Whether a chain that leads to our roots is revoked, or might be for all that our lists tell.
fn is_about_revocation(error: &rustls::Error) -> bool {
    use CertificateError::{ExpiredRevocationListContext, Revoked, UnknownRevocationStatus};
    matches!(
        error,
        rustls::Error::InvalidCertRevocationList(_)
            | rustls::Error::InvalidCertificate(
                Revoked | UnknownRevocationStatus | ExpiredRevocationListContext { .. }
            )
    )
}

impl fmt::Debug for ClientPolicy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClientPolicy").finish_non_exhaustive()
    }
}
