//! Changing the certificates, the trust or the fallback of a server while it runs.

use std::sync::{Arc, PoisonError};

use rustls::{ServerConfig, Side};

use super::Acceptor;
use super::policy::{ClientPolicy, Policy};
use super::shared::Server;
use crate::{ConfigError, Identity, Trust};

impl Acceptor {
    /// Replaces all certificates. A handshake that has chosen one finishes with it.
    ///
    /// # Errors
    ///
    /// Nothing has changed after an error.
    ///
    /// - [`ConfigError::NoCertificate`] if `identities` is empty.
    /// - [`ConfigError::NoUsableIdentity`] or [`ConfigError::NeedsX25519`] if no identity goes with the exchanges and
    ///   kinds of key that are allowed.
    /// - [`ConfigError::Expired`], [`ConfigError::NotYetValid`], [`ConfigError::NotForServers`] or
    ///   [`ConfigError::NoKeyAgreement`] if clients would refuse a certificate that is not in force already.
    pub fn set_identities(
        &self,
        identities: impl IntoIterator<Item = Identity>,
    ) -> Result<(), ConfigError> {
        let credentials = Vec::from_iter(identities);
        self.server.change_policy(|policy| {
            (credentials.iter())
                .try_for_each(|new| new.check_usable(Side::Server, &policy.credentials))?;
            policy.credentials = credentials;
            policy.check(&self.server.settings)
        })
    }

    /// Replaces all certificates and, if `client_trust` is given, which clients are accepted.
    ///
    /// Handshakes under way finish with the old settings. Tickets are resumed only if the new ones would accept
    /// them. Open connections stay open: [`check_client_at`](Self::check_client_at) tells which to close.
    ///
    /// # Errors
    ///
    /// Nothing has changed after an error.
    ///
    /// - Those of [`set_identities`](Self::set_identities), and of [a trust that cannot work](Trust#errors).
    /// - [`ConfigError::NoClientCertificates`] if `client_trust` is given, but this server asks for no client certificates.
    /// - [`ConfigError::LostIntermediate`] or [`ConfigError::LostRevocationList`] if a chain or the trust lacks
    ///   something that the old one had and that is still needed. A file that is cut short looks like that.
    /// - [`ConfigError::OlderRevocationList`] if a list of the trust is older than the one in force.
    pub fn reload(
        &self,
        identities: impl IntoIterator<Item = Identity>,
        client_trust: Option<Trust>,
    ) -> Result<(), ConfigError> {
        let credentials = Vec::from_iter(identities);
        let settings = &self.server.settings;
        self.server.change_policy(|policy| {
            (credentials.iter())
                .try_for_each(|new| new.check_succeeds(Side::Server, &policy.credentials))?;
            policy.credentials = credentials;
            if let Some(mut trust) = client_trust {
                let old = policy
                    .clients
                    .as_ref()
                    .ok_or(ConfigError::NoClientCertificates)?;
                trust.succeed(&old.trust, &settings.provider)?;
                let new = ClientPolicy::new(trust, old.rules.clone(), settings)?;
                policy.clients = Some(Arc::new(new));
            }
            policy.check(settings)
        })
    }

    /// Replaces the [fallback](crate::AcceptorBuilder::fallback), or gives the server one.
    pub fn set_fallback(&self, config: impl Into<Arc<ServerConfig>>) {
        let Ok(()) = self.server.change_policy(|policy| {
            policy.fallback = Some(config.into());
            Ok::<_, std::convert::Infallible>(())
        });
    }
}

impl Server {
    fn change_policy<E>(&self, change: impl FnOnce(&mut Policy) -> Result<(), E>) -> Result<(), E> {
        let mut current = self.policy.write().unwrap_or_else(PoisonError::into_inner);
        let mut policy = Policy::clone(&current);
        change(&mut policy)?;
        self.follow(&policy);
        *current = Arc::new(policy);
        Ok(())
    }
}
