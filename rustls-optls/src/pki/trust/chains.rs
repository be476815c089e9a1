//! Making rustls's verifiers of chains from a trust, and refusing a trust that cannot work.

use std::sync::Arc;

use der::Tag;
use der::asn1::Any;
use optls_files::x509::show_name;
use rustls::client::danger::ServerCertVerifier;
use rustls::client::{VerifierBuilderError, WebPkiServerVerifier};
use rustls::crypto::CryptoProvider;
use rustls::server::WebPkiClientVerifier;
use rustls::server::danger::ClientCertVerifier;
use rustls::{RootCertStore, Side};

use super::Trust;
use super::verifier::Verifier;
use crate::ConfigError;

impl Trust {
    /// A verifier of ordinary servers with these roots and lists, for
    /// [`allow_fallback`](crate::ConnectorBuilder::allow_fallback).
    ///
    /// # Errors
    ///
    /// - [`ConfigError::FallbackWithPins`] if there are pinned keys.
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
    /// - [`ConfigError::FallbackWithPins`] if there are pinned keys.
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
        let verifier = self.verifier(Side::Server, provider, stock)?;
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
        let verifier = self.verifier(Side::Client, provider, stock)?;
        Ok(verifier.map(|verifier| Arc::new(verifier) as _))
    }

    fn verifier<V: ?Sized>(
        &self,
        peer: Side,
        provider: &CryptoProvider,
        stock: impl FnOnce(Arc<RootCertStore>) -> Result<Arc<V>, VerifierBuilderError>,
    ) -> Result<Option<Verifier<V>>, ConfigError> {
        if self.pins.as_ref().is_some_and(Vec::is_empty) {
            return Err(ConfigError::NoPinnedKeys);
        }
        let Some(roots) = &self.roots else {
            if self.revocation.every_issuer_needs_one {
                return Err(ConfigError::ListsWithoutRoots);
            }
            return Ok(None);
        };
        let mut trusted = RootCertStore::empty();
        for (root, settings) in roots {
            let (allowed, peers) = match peer {
                Side::Server => (settings.servers, "servers"),
                Side::Client => (settings.clients, "clients"),
            };
            if allowed {
                trusted.roots.push(root.clone());
            } else if let Ok(subject) = Any::new(Tag::Sequence, &*root.subject) {
                let name = show_name(&subject);
                tracing::warn!("the trust settings of \"{name}\" reject it for TLS {peers}");
            }
        }
        if trusted.is_empty() && !roots.is_empty() {
            return Err(ConfigError::RootsRejected);
        }
        self.revocation.start_reminder();
        let trusted = Arc::new(trusted);
        Ok(Some(Verifier {
            stock: stock(trusted.clone())?,
            roots: trusted,
            revocation: self.revocation.clone(),
            algorithms: provider.signature_verification_algorithms,
        }))
    }

    fn for_fallback<V>(&self, chains: Option<V>) -> Result<V, ConfigError> {
        (chains.filter(|_| !self.has_pins())).ok_or(ConfigError::FallbackWithPins)
    }
}
