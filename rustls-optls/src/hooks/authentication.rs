//! Signing and verifying, with a MAC in place of the signature.

use std::sync::Arc;

use rustls::client::danger::HandshakeSignatureValid;
use rustls::pki_types::CertificateDer;
use rustls::sign::{CertifiedKey, Signer, SigningKey};
use rustls::{DigitallySignedStruct, SignatureAlgorithm, SignatureScheme};

use super::mac;
use super::script::Script;
use crate::Identity;
use crate::error::{Error, misplaced_hook};
use crate::suite::code_points;

/// `credential` as rustls presents it.
pub(crate) fn credentials(credential: &Identity) -> Arc<CertifiedKey> {
    let key = MacKey(code_points::scheme(credential.set(), credential.key_kind()));
    Arc::new(CertifiedKey::new(
        credential.chain().to_vec(),
        Arc::new(key),
    ))
}

/// Gives the verdict on the peer's chain, if that is the one that was judged.
pub(crate) fn check_chain(
    leaf: &CertificateDer<'_>,
    intermediates: &[CertificateDer<'_>],
) -> Result<(), rustls::Error> {
    Script::answer(|script| {
        let peer = script.peer.take().ok_or_else(misplaced_hook)??;
        if peer.claimant.chain.split_first() != Some((leaf, intermediates)) {
            return Err(misplaced_hook().into());
        }
        script.peer = Some(Ok(peer));
        Ok(())
    })
}

pub(crate) fn check_mac(
    signed: &[u8],
    leaf: &CertificateDer<'_>,
    claim: &DigitallySignedStruct,
) -> Result<HandshakeSignatureValid, rustls::Error> {
    Script::answer(|script| {
        let peer = match &script.peer {
            Some(Ok(peer)) if peer.claimant.chain.first() == Some(leaf) => peer,
            _ => return Err(misplaced_hook().into()),
        };
        let suite = peer.claimant.suite;
        if claim.scheme != suite.scheme() {
            let in_set = suite.group.suites().any(|s| s.scheme() == claim.scheme);
            return Err(if in_set {
                Error::SuiteMismatch
            } else {
                Error::SetMismatch(suite.set())
            });
        }
        let provider = &script.provider;
        mac::verify(provider, &peer.secret, signed, claim.signature())?;
        script.notes.verified_mac = true;
        Ok(HandshakeSignatureValid::assertion())
    })
}

#[derive(Clone, Copy, Debug)]
struct MacKey(SignatureScheme);

impl SigningKey for MacKey {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        offered.contains(&self.0).then(|| Box::new(*self) as _)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        // Only TLS 1.2 looks at this.
        SignatureAlgorithm::Unknown(self.0.to_array()[1])
    }
}

impl Signer for MacKey {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rustls::Error> {
        Script::answer(|script| {
            let Some(secret) = script.mac_secret.take() else {
                return Ok(script.stand_in()?.to_vec());
            };
            let tag = mac::compute(&script.provider, &secret, message)?;
            Ok(tag.as_ref().to_vec())
        })
    }

    fn scheme(&self) -> SignatureScheme {
        self.0
    }
}
