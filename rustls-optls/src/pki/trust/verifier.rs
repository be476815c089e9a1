//! rustls's verifiers, followed by our check of the revocation lists.

use std::sync::Arc;

use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::danger::{ClientCertVerified, ClientCertVerifier};
use rustls::{DigitallySignedStruct, DistinguishedName, Error, RootCertStore, SignatureScheme};
use webpki::KeyUsage;

use super::revocation::{Check, Revocation};

#[derive(Debug)]
pub(super) struct Verifier<V: ?Sized> {
    /// Knows the same roots, and no list.
    pub(super) stock: Arc<V>,
    pub(super) roots: Arc<RootCertStore>,
    pub(super) revocation: Revocation,
    pub(super) algorithms: WebPkiSupportedAlgorithms,
}

impl<V: ?Sized> Verifier<V> {
    fn check_at(&self, now: UnixTime) -> Check<'_> {
        Check {
            revocation: &self.revocation,
            roots: &self.roots.roots,
            algorithms: self.algorithms.all,
            now,
        }
    }
}

/// The methods that both of rustls's traits have, and that lists do not touch.
macro_rules! forward_signatures {
    ($($verify:ident),+) => {
        $(fn $verify(
            &self,
            message: &[u8],
            leaf: &CertificateDer<'_>,
            signature: &DigitallySignedStruct,
        ) -> Result<HandshakeSignatureValid, Error> {
            self.stock.$verify(message, leaf, signature)
        })+

        fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
            self.stock.supported_verify_schemes()
        }
    };
}

impl<V: ServerCertVerifier> ServerCertVerifier for Verifier<V> {
    fn verify_server_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        name: &ServerName<'_>,
        ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let verified =
            (self.stock).verify_server_cert(leaf, intermediates, name, ocsp_response, now)?;
        (self.check_at(now)).chain(leaf, intermediates, KeyUsage::server_auth())?;
        Ok(verified)
    }

    forward_signatures!(verify_tls12_signature, verify_tls13_signature);
}

impl ClientCertVerifier for Verifier<dyn ClientCertVerifier> {
    fn client_auth_mandatory(&self) -> bool {
        self.stock.client_auth_mandatory()
    }

    fn root_hint_subjects(&self) -> &[DistinguishedName] {
        self.stock.root_hint_subjects()
    }

    fn verify_client_cert(
        &self,
        leaf: &CertificateDer<'_>,
        intermediates: &[CertificateDer<'_>],
        now: UnixTime,
    ) -> Result<ClientCertVerified, Error> {
        let verified = self.stock.verify_client_cert(leaf, intermediates, now)?;
        (self.check_at(now)).chain(leaf, intermediates, KeyUsage::client_auth())?;
        Ok(verified)
    }

    forward_signatures!(verify_tls12_signature, verify_tls13_signature);
}
