//! The hooks with which a client verifies the server, and presents its own certificate.

use std::sync::{Arc, PoisonError, RwLock};

use rustls::client::ResolvesClientCert;
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::sign::CertifiedKey;
use rustls::{DigitallySignedStruct, SignatureScheme};

use crate::error::misplaced_hook;
use crate::hooks::{self, Script};
use crate::{Error, Suite};

/// The verifier of ordinary servers, which can be replaced without the loss of any ticket.
#[derive(Debug)]
pub(super) struct Fallback(RwLock<Arc<dyn ServerCertVerifier>>);

impl Fallback {
    pub fn new(verifier: Arc<dyn ServerCertVerifier>) -> Arc<Self> {
        Arc::new(Self(RwLock::new(verifier)))
    }

    pub fn replace(&self, verifier: Arc<dyn ServerCertVerifier>) {
        *self.0.write().unwrap_or_else(PoisonError::into_inner) = verifier;
    }

    fn get(&self) -> Arc<dyn ServerCertVerifier> {
        (self.0.read().unwrap_or_else(PoisonError::into_inner)).clone()
    }
}

/// Demands a MAC after an exchange of OPTLS. After any other, only the fallback can accept a server.
#[derive(Debug)]
pub(super) struct ServerVerifier {
    schemes: Vec<SignatureScheme>,
    fallback: Option<Arc<Fallback>>,
}

impl ServerVerifier {
    pub fn new(suites: &[Suite], fallback: &Option<Arc<Fallback>>) -> Self {
        let mut schemes = Vec::new();
        for scheme in suites.iter().map(|suite| suite.scheme()) {
            if !schemes.contains(&scheme) {
                schemes.push(scheme);
            }
        }
        let fallback = fallback.clone();
        schemes.extend(
            fallback
                .iter()
                .flat_map(|f| f.get().supported_verify_schemes()),
        );
        Self { schemes, fallback }
    }

    /// The fallback, if the exchange was not one of OPTLS.
    fn ordinary(&self) -> Result<Option<Arc<dyn ServerCertVerifier>>, rustls::Error> {
        Script::answer(|script| match script.notes.peer_share {
            Some(_) => Ok(None),
            None => self
                .fallback
                .as_ref()
                .map(|it| Some(it.get()))
                .ok_or(Error::NoCommonSet),
        })
    }
}

impl ServerCertVerifier for ServerVerifier {
    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.schemes.clone()
    }

    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        match self.ordinary()? {
            Some(other) => other.verify_server_cert(leaf, intermediates, name, ocsp_response, now),
            None => {
                hooks::check_chain(leaf, intermediates).map(|()| ServerCertVerified::assertion())
            }
        }
    }

    fn verify_tls13_signature(
        &self,
        signed: &[u8],
        leaf: &CertificateDer<'_>,
        claim: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        match self.ordinary()? {
            Some(other) => other.verify_tls13_signature(signed, leaf, claim),
            None => hooks::check_mac(signed, leaf, claim),
        }
    }

    fn verify_tls12_signature(
        &self,
        _: &[u8],
        _: &CertificateDer<'_>,
        _: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        Err(misplaced_hook())
    }
}

/// Presents the certificate that the handshake chose when it saw the CertificateRequest.
#[derive(Debug)]
pub(super) struct Credentials {
    pub any: bool,
}

impl ResolvesClientCert for Credentials {
    fn resolve(&self, _: &[&[u8]], _: &[SignatureScheme]) -> Option<Arc<CertifiedKey>> {
        let chosen = Script::answer(|script| Ok(script.credential.clone()));
        Some(hooks::credentials(&chosen.ok()??))
    }

    fn has_certs(&self) -> bool {
        self.any
    }
}
