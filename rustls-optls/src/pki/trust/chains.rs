//! Making rustls's verifiers of chains from a trust, and refusing a trust that cannot work.

use std::sync::Arc;
use std::time::SystemTime;

use rustls::RootCertStore;
use rustls::client::danger::ServerCertVerifier;
use rustls::client::{VerifierBuilderError, WebPkiServerVerifier};
use rustls::crypto::CryptoProvider;
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;

use super::list::List;
use super::verifier::Verifier;
use super::{Roots, Store, Trust};
use crate::ConfigError;

impl Trust {
    /// A verifier of ordinary servers with these roots and lists, for
    /// [`allow_fallback`](crate::ConnectorBuilder::allow_fallback).
    ///
    /// # Errors
    ///
    /// - [`ConfigError::Settings`] if there are pinned keys, which no ordinary certificate could match.
    /// - Those of [a trust that cannot work](Trust#errors).
    pub fn server_verifier(
        &self,
        provider: &Arc<CryptoProvider>,
    ) -> Result<Arc<dyn ServerCertVerifier>, ConfigError> {
        self.for_fallback(self.server_chains(provider)?)
    }

    /// A verifier of ordinary clients with these roots and lists, for the config of a
    /// [`fallback`](crate::AcceptorBuilder::fallback). Unless `mandatory`, it admits clients without a certificate.
    ///
    /// # Errors
    ///
    /// - [`ConfigError::Settings`] if there are pinned keys, which no ordinary certificate could match.
    /// - Those of [a trust that cannot work](Trust#errors).
    pub fn client_verifier(
        &self,
        provider: &Arc<CryptoProvider>,
        mandatory: bool,
    ) -> Result<Arc<dyn ClientCertVerifier>, ConfigError> {
        self.for_fallback(self.client_chains_if(provider, mandatory)?)
    }

    /// The verifier of a server's chain. `None` if the pins alone decide.
    pub(crate) fn server_chains(
        &self,
        provider: &Arc<CryptoProvider>,
    ) -> Result<Option<Arc<dyn ServerCertVerifier>>, ConfigError> {
        let stock =
            |roots| WebPkiServerVerifier::builder_with_provider(roots, provider.clone()).build();
        let verifier = self.verifier(|roots| &roots.of_servers, provider, stock)?;
        Ok(verifier.map(|verifier| Arc::new(verifier) as _))
    }

    /// The verifier of a client's chain. `None` if the pins alone decide.
    pub(crate) fn client_chains(
        &self,
        provider: &Arc<CryptoProvider>,
    ) -> Result<Option<Arc<dyn ClientCertVerifier>>, ConfigError> {
        self.client_chains_if(provider, true)
    }

    fn client_chains_if(
        &self,
        provider: &Arc<CryptoProvider>,
        mandatory: bool,
    ) -> Result<Option<Arc<dyn ClientCertVerifier>>, ConfigError> {
        let stock =
            |roots| match WebPkiClientVerifier::builder_with_provider(roots, provider.clone()) {
                builder if mandatory => builder.build(),
                builder => builder.allow_unauthenticated().build(),
            };
        let verifier = self.verifier(|roots| &roots.of_clients, provider, stock)?;
        Ok(verifier.map(|verifier| Arc::new(verifier) as _))
    }

    fn verifier<V: ?Sized>(
        &self,
        purpose: fn(&Roots) -> &Store,
        provider: &CryptoProvider,
        stock: impl FnOnce(Arc<RootCertStore>) -> Result<Arc<V>, VerifierBuilderError>,
    ) -> Result<Option<Verifier<V>>, ConfigError> {
        if self.pins.as_ref().is_some_and(Vec::is_empty) {
            return Err(ConfigError::Settings("the list of pinned keys is empty"));
        }
        let Some(roots) = &self.roots else {
            if self.revocation.every_issuer_needs_one {
                return Err(ConfigError::Settings(
                    "revocation lists need roots to be checked against",
                ));
            }
            return Ok(None);
        };
        let Store {
            trusted,
            rejections,
        } = purpose(roots);
        for rejection in rejections {
            tracing::warn!("{rejection}");
        }
        if trusted.is_empty() && !rejections.is_empty() {
            return Err(ConfigError::Settings(
                "the trust settings of every root reject it for this side of TLS",
            ));
        }
        if let Some(error) = &self.unusable_list {
            return Err(VerifierBuilderError::InvalidCrl(error.clone()).into());
        }
        let now = SystemTime::now();
        let overdue = self
            .revocation
            .latest()
            .filter(|list| list.next_update <= now);
        overdue.for_each(List::warn_overdue);
        Ok(Some(Verifier {
            stock: stock(trusted.clone())?,
            roots: trusted.clone(),
            revocation: self.revocation.clone(),
            algorithms: provider.signature_verification_algorithms,
        }))
    }

    fn for_fallback<V>(&self, chains: Option<V>) -> Result<V, ConfigError> {
        (chains.filter(|_| !self.has_pins())).ok_or(ConfigError::Settings(
            "a fallback would get round the pinned keys",
        ))
    }
}
