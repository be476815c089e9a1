//! What the connections of a client or a server have in common.

use std::sync::Arc;

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::ServerCertVerifier;
use rustls::compress::{CertCompressor, CertDecompressor};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::CertificateDer;
use rustls::{KeyLog, NoKeyLog, RootCertStore, Tls13CipherSuite};
use rustls_pq::{Kem, KemSecretKey};

use crate::Error;
use crate::identity::Identity;
use crate::key::{Key, StandIn};
use crate::key_schedule::KEY_LEN;
use crate::wire::Message;

/// A client's algorithms, and whom it trusts. Clones are cheap.
#[derive(Debug, Clone)]
pub struct ClientConfig {
    pub(crate) crypto: Crypto,
    pub(crate) verifier: Arc<dyn ServerCertVerifier>,
    pub(crate) certified_kems: Arc<[Kem]>,
    pub(crate) known_server: Option<Arc<Identity>>,
    pub(crate) decompressor: Option<&'static dyn CertDecompressor>,
    pub(crate) stand_in: Option<Arc<dyn StandIn>>,
}

impl ClientConfig {
    /// A client that trusts `roots`.
    ///
    /// It offers the provider's first key exchange, its TLS 1.3 cipher suites with 256-bit keys,
    /// and every [`Kem`] for the server's certificate.
    ///
    /// # Errors
    ///
    /// [`Error::NoRoots`] if `roots` is empty, and [`Error::UnfitProvider`].
    pub fn new(
        provider: impl Into<Arc<CryptoProvider>>,
        roots: impl Into<Arc<RootCertStore>>,
    ) -> Result<Self, Error> {
        let provider = provider.into();
        let verifier = WebPkiServerVerifier::builder_with_provider(roots.into(), provider.clone())
            .build()
            .map_err(|_| Error::NoRoots)?;
        Self::with_verifier(provider, verifier)
    }

    /// As [`new`](Self::new), but with the caller's own verifier, such as one with revocation lists.
    ///
    /// # Errors
    ///
    /// [`Error::UnfitProvider`] if the provider has no key exchange, or no TLS 1.3 cipher suite with 256-bit keys.
    pub fn with_verifier(
        provider: impl Into<Arc<CryptoProvider>>,
        verifier: Arc<dyn ServerCertVerifier>,
    ) -> Result<Self, Error> {
        Ok(Self {
            crypto: Crypto::new(provider.into())?,
            verifier,
            certified_kems: Kem::ALL.into(),
            known_server: None,
            decompressor: None,
            stand_in: None,
        })
    }

    /// Accepts only these KEMs for the key in the server's certificate.
    ///
    /// # Errors
    ///
    /// [`Error::NoCertifiedKem`] if `kems` is empty.
    pub fn with_certified_kems(mut self, kems: &[Kem]) -> Result<Self, Error> {
        if kems.is_empty() {
            return Err(Error::NoCertifiedKem);
        }
        self.certified_kems = kems.into();
        Ok(self)
    }

    /// Offers KEMTLS-PDK to the holder of `chain`, such as an earlier [`Summary::server_chain`].
    ///
    /// The chain is verified for each connection. If it no longer passes, or the server has
    /// another certificate by now, the handshake is plain KEMTLS.
    ///
    /// [`Summary::server_chain`]: crate::Summary::server_chain
    ///
    /// # Errors
    ///
    /// - [`Error::EmptyChain`] if `chain` is empty.
    /// - [`Error::CertificateUnfit`] if a certificate is malformed, or the first holds no KEM key.
    /// - [`Error::MessageTooLarge`] if the chain does not fit into [`MAX_MESSAGE_LEN`](crate::MAX_MESSAGE_LEN) bytes.
    pub fn with_known_server(mut self, chain: Vec<CertificateDer<'static>>) -> Result<Self, Error> {
        self.known_server = Some(Arc::new(Identity::new(chain, self.stand_in.clone())?));
        Ok(self)
    }

    /// Lets the server compress its certificates, as in RFC 8879.
    #[must_use]
    pub fn with_decompressor(mut self, decompressor: &'static dyn CertDecompressor) -> Self {
        self.decompressor = Some(decompressor);
        self
    }

    /// Takes every certified key from now on for one of `kem`.
    #[cfg(feature = "unstable-lab")]
    #[must_use]
    pub fn with_stand_in(mut self, kem: Arc<dyn StandIn>) -> Self {
        self.stand_in = Some(kem);
        self
    }

    /// Hands every traffic secret to `key_log`, for debugging.
    #[must_use]
    pub fn with_key_log(mut self, key_log: Arc<dyn KeyLog>) -> Self {
        self.crypto.key_log = key_log;
        self
    }
}

/// A server's algorithms, certificate and key. Clones are cheap.
#[derive(Debug, Clone)]
pub struct ServerConfig {
    pub(crate) crypto: Crypto,
    pub(crate) identity: Arc<Identity>,
    pub(crate) key: Arc<Key<KemSecretKey>>,
    /// The code point of an algorithm, and the chain as it compresses it.
    pub(crate) compressed: Option<(u16, Arc<Message>)>,
}

impl ServerConfig {
    /// A server for KEMTLS and KEMTLS-PDK. `chain` starts with the certificate of `key`.
    ///
    /// It accepts all of the provider's key exchanges, and its TLS 1.3 cipher suites with 256-bit
    /// keys, in the provider's order of preference.
    ///
    /// # Errors
    ///
    /// - [`Error::EmptyChain`] and [`Error::UnfitProvider`].
    /// - [`Error::CertificateUnfit`] if a certificate is malformed, or the first is not for `key`.
    /// - [`Error::MessageTooLarge`] if the chain does not fit into [`MAX_MESSAGE_LEN`](crate::MAX_MESSAGE_LEN) bytes.
    pub fn new(
        provider: impl Into<Arc<CryptoProvider>>,
        chain: Vec<CertificateDer<'static>>,
        key: KemSecretKey,
    ) -> Result<Self, Error> {
        let identity = Identity::new(chain, None)?;
        if !matches!(&identity.key, Key::Real(certified) if certified == key.public_key()) {
            return Err(Error::CertificateUnfit(rustls_pq::Error::KeyMismatch));
        }
        Ok(Self {
            crypto: Crypto::new(provider.into())?,
            identity: Arc::new(identity),
            key: Arc::new(Key::Real(key)),
            compressed: None,
        })
    }

    /// As [`new`](Self::new), with `kem` in the place of whatever key the certificate holds.
    ///
    /// # Errors
    ///
    /// Those of [`new`](Self::new).
    #[cfg(feature = "unstable-lab")]
    pub fn with_stand_in(
        provider: impl Into<Arc<CryptoProvider>>,
        chain: Vec<CertificateDer<'static>>,
        kem: Arc<dyn StandIn>,
    ) -> Result<Self, Error> {
        Ok(Self {
            crypto: Crypto::new(provider.into())?,
            identity: Arc::new(Identity::new(chain, Some(kem.clone()))?),
            key: Arc::new(Key::StandIn(kem)),
            compressed: None,
        })
    }

    /// Compresses the chain once, for the clients that can expand it. If that fails, all get it as it is.
    #[must_use]
    pub fn with_compressor(mut self, compressor: &dyn CertCompressor) -> Self {
        let message = self.identity.message.compress(compressor);
        self.compressed = message.map(|message| (compressor.algorithm().into(), message.into()));
        self
    }

    /// Hands every traffic secret to `key_log`, for debugging.
    #[must_use]
    pub fn with_key_log(mut self, key_log: Arc<dyn KeyLog>) -> Self {
        self.crypto.key_log = key_log;
        self
    }
}

/// A provider with at least one key exchange and one usable cipher suite.
#[derive(Debug, Clone)]
pub(crate) struct Crypto {
    pub(crate) provider: Arc<CryptoProvider>,
    pub(crate) key_log: Arc<dyn KeyLog>,
}

impl Crypto {
    fn new(provider: Arc<CryptoProvider>) -> Result<Self, Error> {
        let key_log = Arc::new(NoKeyLog);
        let crypto = Self { provider, key_log };
        if crypto.provider.kx_groups.is_empty() || crypto.suites().next().is_none() {
            return Err(Error::UnfitProvider);
        }
        Ok(crypto)
    }

    pub(crate) fn suites(&self) -> impl Iterator<Item = &'static Tls13CipherSuite> {
        (self.provider.cipher_suites.iter())
            .filter_map(|suite| suite.tls13())
            .filter(|suite| suite.aead_alg.key_len() == KEY_LEN)
    }

    pub(crate) fn random(&self) -> Result<[u8; 32], Error> {
        let mut random = [0; 32];
        (self.provider.secure_random.fill(&mut random))
            .map_err(|failure| Error::Provider(failure.into()))?;
        Ok(random)
    }
}
