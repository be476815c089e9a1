//! An OPTLS peer that shares no code with the crate, and can be told to misbehave.
//!
//! It uses the vectors' keys: `alice` as its ephemeral key and `bob` as its certified one.

mod exchange;

use std::io;
use std::sync::{Arc, Mutex};

use aws_lc_rs::{hkdf, hmac};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::CryptoProvider;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::sign::{CertifiedKey, Signer, SigningKey, SingleCertAndKey};
use rustls::{ClientConfig, DigitallySignedStruct, Error, ServerConfig, SignatureScheme};
use rustls_optls::nike::Set;
use rustls_optls::{Exchange, KeyKind};
use rustls_pq::Leaf;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use exchange::{EPHEMERAL_X25519, csidh, mike, x25519, x25519_public};

use super::link::Link;
use super::pki::{Chain, Vectors, certify_bytes, certify_hybrid};
use super::{ClientStream, ServerStream, localhost};

const ECDSA: SignatureScheme = SignatureScheme::ECDSA_NISTP256_SHA256;

#[derive(Debug)]
pub struct Foreign {
    set: Set,
    ephemeral: Vec<u8>,
    exchange: Exchange,
    hybrid: bool,
    /// The CSIDH part of its share.
    pub share: Vec<u8>,
    /// Changes its whole share before it is sent.
    pub edit_share: fn(&mut Vec<u8>),
    /// Overrides whether a server's share under ML-KEM has a CSIDH part.
    pub sends_csidh_key: Option<bool>,
    pub certified: Vec<u8>,
    pub certified_x25519: [u8; 32],
    pub chain: Chain,
    pub scheme: SignatureScheme,
    /// Changes its MAC before it is sent.
    pub tamper: fn(&mut Vec<u8>),
    /// Skips its computations, when the handshake is to end before they matter.
    pub idle: bool,
    pub demands_certificate: bool,
    /// Also offers ECDSA, and believes any such signature.
    pub takes_signatures: bool,
    /// The X25519 and the CSIDH part of the peer's share.
    peer_keys: Mutex<[Vec<u8>; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub struct Hooks(&'static Foreign);

impl Foreign {
    pub fn new(set: impl Into<Set>, leaf: &Leaf) -> Self {
        Self::in_suite(set, leaf, Exchange::Csidh, KeyKind::Plain)
    }

    /// It expects its peer's key to be of the same `kind` as its own.
    pub fn in_suite(set: impl Into<Set>, leaf: &Leaf, exchange: Exchange, kind: KeyKind) -> Self {
        let set = set.into();
        let (hybrid, certified_x25519) = (kind == KeyKind::Hybrid, [0x42; 32]);
        let vectors = Vectors::of(set);
        let [ephemeral, share] = vectors.bare_keys("alice");
        let [certified, public] = vectors.bare_keys("bob");
        Self {
            set,
            ephemeral,
            share,
            certified,
            certified_x25519,
            exchange,
            hybrid,
            edit_share: |_| {},
            sends_csidh_key: None,
            chain: match hybrid {
                true => certify_hybrid(leaf, set, &x25519_public(&certified_x25519), &public),
                false => certify_bytes(leaf, set, &public),
            },
            scheme: scheme(set, hybrid),
            tamper: |_| {},
            idle: false,
            demands_certificate: false,
            takes_signatures: false,
            peer_keys: Mutex::default(),
        }
    }

    pub fn hooks(self) -> &'static Hooks {
        Box::leak(Box::new(Hooks(Box::leak(Box::new(self)))))
    }

    pub async fn connect(self, link: Link) -> io::Result<ClientStream> {
        let config = self.hooks().client_config();
        TlsConnector::from(Arc::new(config))
            .connect(localhost(), link)
            .await
    }

    pub async fn accept(self, link: Link) -> io::Result<ServerStream> {
        let hooks = self.hooks();
        let config = ServerConfig::builder_with_provider(hooks.provider())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .unwrap()
            .with_client_cert_verifier(Arc::new(*hooks))
            .with_cert_resolver(hooks.credentials());
        TlsAcceptor::from(Arc::new(config)).accept(link).await
    }

    fn secret(&self, own: &[u8], peer: &[u8]) -> Vec<u8> {
        if self.idle {
            return vec![0];
        }
        match self.set.to_csidh() {
            Some(set) => csidh(set, own, peer),
            None => mike(self.set.name().parse().unwrap(), own, peer),
        }
    }

    fn semi_static(&self, own: (&[u8; 32], &Vec<u8>), peer_x25519: &[u8], csidh: &[u8]) -> Vec<u8> {
        let first = self.hybrid.then(|| x25519(own.0, peer_x25519));
        [first.unwrap_or_default(), self.secret(own.1, csidh)].concat()
    }

    fn check(
        &self,
        signed: &[u8],
        leaf: &CertificateDer<'_>,
        claim: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        if self.takes_signatures && claim.scheme == ECDSA {
            return Ok(HandshakeSignatureValid::assertion());
        }
        let info = ParsedCertificate::try_from(leaf)?.subject_public_key_info();
        let (before, csidh) = info.split_at(info.len() - self.set.public_key_len());
        let own = (&EPHEMERAL_X25519, &self.ephemeral);
        let secret = self.semi_static(own, &before[before.len().saturating_sub(32)..], csidh);
        assert_eq!(claim.scheme, scheme(self.set, self.hybrid));
        assert_eq!(claim.signature(), mac(&secret, signed));
        Ok(HandshakeSignatureValid::assertion())
    }
}

fn scheme(set: Set, hybrid: bool) -> SignatureScheme {
    (if hybrid { 0xffa0 } else { 0xffc0 } + set.id()).into()
}

fn mac(secret: &[u8], signed: &[u8]) -> Vec<u8> {
    let hash = &signed[98..];
    let algorithm = if hash.len() == 32 {
        hkdf::HKDF_SHA256
    } else {
        hkdf::HKDF_SHA384
    };
    let extracted = hkdf::Salt::new(algorithm, &vec![0; hash.len()]).extract(secret);
    let info = [&[0, hash.len() as u8][..], b"\x0etls13 finished\x00"];
    let key = hmac::Key::from(extracted.expand(&info, algorithm.hmac_algorithm()).unwrap());
    hmac::sign(&key, hash).as_ref().to_vec()
}

impl Hooks {
    pub fn client_config(&'static self) -> ClientConfig {
        ClientConfig::builder_with_provider(self.provider())
            .with_protocol_versions(&[&rustls::version::TLS13])
            .unwrap()
            .dangerous()
            .with_custom_certificate_verifier(Arc::new(*self))
            .with_client_cert_resolver(self.credentials())
    }

    fn provider(&'static self) -> Arc<CryptoProvider> {
        let stock = rustls::crypto::aws_lc_rs::default_provider();
        Arc::new(CryptoProvider {
            kx_groups: vec![self],
            ..stock
        })
    }

    fn credentials(self) -> Arc<SingleCertAndKey> {
        Arc::new(CertifiedKey::new(self.0.chain.clone(), Arc::new(self)).into())
    }

    fn schemes(self) -> Vec<SignatureScheme> {
        let ecdsa = self.0.takes_signatures.then_some(ECDSA);
        ecdsa
            .into_iter()
            .chain([scheme(self.0.set, self.0.hybrid)])
            .collect()
    }
}

impl SigningKey for Hooks {
    fn choose_scheme(&self, _: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        Some(Box::new(*self))
    }

    fn algorithm(&self) -> rustls::SignatureAlgorithm {
        rustls::SignatureAlgorithm::Unknown(0xff)
    }
}

impl Signer for Hooks {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, Error> {
        let [x25519, csidh] = &*self.0.peer_keys.lock().unwrap();
        let own = (&self.0.certified_x25519, &self.0.certified);
        let secret = self.0.semi_static(own, x25519, csidh);
        let mut tag = mac(&secret, message);
        (self.0.tamper)(&mut tag);
        Ok(tag)
    }

    fn scheme(&self) -> SignatureScheme {
        self.0.scheme
    }
}

/// The methods that rustls's two verifier traits have in common.
macro_rules! mac_checks {
    () => {
        fn verify_tls13_signature(
            &self,
            signed: &[u8],
            leaf: &CertificateDer<'_>,
            claim: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            self.0.check(signed, leaf, claim)
        }

        fn verify_tls12_signature(
            &self,
            _: &[u8],
            _: &CertificateDer<'_>,
            _: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            unreachable!("only TLS 1.3 is offered")
        }

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.schemes()
        }
    };
}

impl ServerCertVerifier for Hooks {
    fn verify_server_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: &ServerName<'_>,
        _: &[u8],
        _: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        Ok(ServerCertVerified::assertion())
    }

    mac_checks!();
}

impl ClientCertVerifier for Hooks {
    fn offer_client_auth(&self) -> bool {
        self.0.demands_certificate
    }

    fn root_hint_subjects(&self) -> &[rustls::DistinguishedName] {
        &[]
    }

    fn verify_client_cert(
        &self,
        _: &CertificateDer<'_>,
        _: &[CertificateDer<'_>],
        _: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        Ok(ClientCertVerified::assertion())
    }

    mac_checks!();
}
