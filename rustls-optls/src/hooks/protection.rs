//! Cipher suites whose handshake keys we can reach.
//!
//! rustls seals a server's whole flight at once, and tells a client nothing of Certificate before
//! CertificateVerify. So on a server rustls never holds the handshake key: it hands its flight to a recorder, and the
//! key goes to the one object that numbers those records. And both sides can open a record before rustls does.
//! Application keys pass through untouched, except that a rehearsal gets none.

use std::ptr;
use std::sync::{Mutex, PoisonError};

use rustls::crypto::CipherSuiteCommon;
use rustls::crypto::cipher::{
    AeadKey, Iv, MessageDecrypter, MessageEncrypter, OutboundOpaqueMessage, OutboundPlainMessage,
    PrefixedPayload, Tls13AeadAlgorithm, UnsupportedOperationError,
};
use rustls::{
    ConnectionTrafficSecrets, ContentType, ProtocolVersion, SupportedCipherSuite, Tls13CipherSuite,
};

use super::mac;
use super::script::{Role, Script};
use crate::records::Opener;

/// Those of `suites` that OPTLS can use, with the hooks in place.
pub(crate) fn cipher_suites(suites: &[SupportedCipherSuite]) -> Vec<SupportedCipherSuite> {
    let usable = suites.iter().filter_map(SupportedCipherSuite::tls13);
    let usable = usable.filter(|suite| mac::supports(suite));
    usable.map(|suite| hooked(suite).into()).collect()
}

/// rustls takes only `'static` cipher suites, so each is wrapped once and kept.
fn hooked(suite: &'static Tls13CipherSuite) -> &'static Tls13CipherSuite {
    static KNOWN: Mutex<Vec<[&Tls13CipherSuite; 2]>> = Mutex::new(Vec::new());

    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let is_this = |pair: &&[&_; 2]| pair.iter().any(|&known| ptr::eq(known, suite));
    if let Some([_, hooked]) = known.iter().find(is_this) {
        return hooked;
    }
    let hooked = Box::leak(Box::new(Tls13CipherSuite {
        common: CipherSuiteCommon { ..suite.common },
        aead_alg: Box::leak(Box::new(HookedAead(suite.aead_alg))),
        ..*suite
    }));
    known.push([suite, hooked]);
    hooked
}

/// rustls makes each direction's handshake key first, and its application key second.
struct HookedAead(&'static dyn Tls13AeadAlgorithm);

impl Tls13AeadAlgorithm for HookedAead {
    fn encrypter(&self, key: AeadKey, iv: Iv) -> Box<dyn MessageEncrypter> {
        let real = self.0.encrypter(key, iv);
        let withheld = Script::current(|script| match script.role {
            Role::Client => false,
            Role::Server { .. } => !script.notes.has_handshake_key,
            Role::Rehearsal { .. } => true,
        });
        if withheld != Some(true) {
            return real;
        }
        Script::current(|Script { notes, .. }| {
            if !notes.has_handshake_key && notes.has_real_secret {
                notes.encrypter = Some(real);
            }
            notes.has_handshake_key = true;
        });
        Box::new(Recorder)
    }

    fn decrypter(&self, key: AeadKey, iv: Iv) -> Box<dyn MessageDecrypter> {
        let real = self.0.decrypter(key, iv);
        if Script::current(|script| script.notes.opener.is_none()) != Some(true) {
            return real;
        }
        let opener = Opener::new(real);
        Script::current(|script| script.notes.opener = Some(opener.clone()));
        Box::new(opener)
    }

    fn key_len(&self) -> usize {
        self.0.key_len()
    }

    fn extract_keys(
        &self,
        key: AeadKey,
        iv: Iv,
    ) -> Result<ConnectionTrafficSecrets, UnsupportedOperationError> {
        self.0.extract_keys(key, iv)
    }

    fn fips(&self) -> bool {
        self.0.fips()
    }
}

/// Notes what rustls wants sealed, and gives it an empty record in return.
struct Recorder;

impl MessageEncrypter for Recorder {
    fn encrypt(
        &mut self,
        message: OutboundPlainMessage<'_>,
        _: u64,
    ) -> Result<OutboundOpaqueMessage, rustls::Error> {
        Script::current(
            |script| match (message.typ, &message.payload.to_vec()[..]) {
                (ContentType::Handshake, bytes) => script.notes.flight.extend(bytes),
                (ContentType::Alert, &[_level, alert]) => script.notes.alert = Some(alert.into()),
                _ => {}
            },
        );
        Ok(OutboundOpaqueMessage::new(
            ContentType::ApplicationData,
            ProtocolVersion::TLSv1_2,
            PrefixedPayload::with_capacity(0),
        ))
    }

    fn encrypted_payload_len(&self, _: usize) -> usize {
        0
    }
}
