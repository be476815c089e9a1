//! The transcript, and the chain of secrets: Early, Handshake, Authenticated Handshake, Main.
//!
//! The *ephemeral secret* comes from the hellos, and the *static secret* is the one that was encapsulated to the certified
//! key. KEMTLS adds the Authenticated Handshake Secret (AHS) between TLS 1.3's Handshake Secret (HS) and Main Secret (MS).
//!
//! Extract, Expand-Label and Derive-Secret are those of RFC 8446, and derived(x) is Derive-Secret(x, `derived`, ""). CH and
//! SH are the hellos, EE is EncryptedExtensions, and CKC is ClientKemCiphertext. CF and SF are the client's and the server's
//! Finished. "Over CH..SH" means over the transcript of those messages.
//!
//! | Secret | KEMTLS | KEMTLS-PDK |
//! |---|---|---|
//! | Early | Extract(0, 0) | Extract(0, static secret) |
//! | HS | Extract(derived(Early), ephemeral secret) | the same |
//! | `c hs traffic`, `s hs traffic` | from HS, over CH..SH | the same |
//! | AHS | Extract(derived(HS), static secret) | none |
//! | `c ahs traffic`, `s ahs traffic` | from AHS, over CH..CKC | none |
//! | MS | Extract(derived(AHS), 0) | Extract(derived(HS), 0) |
//! | CF, keyed with Expand-Label(MS, `c finished`) | over CH..CKC | over CH..SF |
//! | SF, keyed with Expand-Label(MS, `s finished`) | over CH..CF | over CH..EE |
//! | `c ap traffic` | from MS, over CH..CF | the same |
//! | `s ap traffic` | from MS, over CH..SF | the same |
//!
//! Messages are encrypted under these traffic secrets, where `c` is for the client's and `s` for the server's:
//!
//! | Messages | KEMTLS | KEMTLS-PDK |
//! |---|---|---|
//! | EncryptedExtensions, and Certificate and ClientKemCiphertext where they are sent | `hs` | `hs` |
//! | Finished | `ahs` | `hs` |
//! | The request and the reply | `ap` | `ap` |

use std::sync::Arc;

use rustls::crypto::cipher::{AeadKey, Iv, NONCE_LEN};
use rustls::crypto::tls13::{HkdfExpander, OkmBlock, expand};
use rustls::crypto::{SharedSecret, hash, hmac};
use rustls::{KeyLog, Side, Tls13CipherSuite};

use crate::wire::prefixed;

/// Outside rustls, an [`AeadKey`] can have no other size. That rules out AES-128.
pub(crate) const KEY_LEN: usize = 32;

/// The three generations of traffic secrets.
#[derive(Clone, Copy)]
pub(crate) enum Epoch {
    Handshake,
    Authenticated,
    Application,
}

pub(crate) struct KeySchedule {
    suite: &'static Tls13CipherSuite,
    secret: Box<dyn HkdfExpander>,
    transcript: Box<dyn hash::Context>,
    client_random: [u8; 32],
    key_log: Arc<dyn KeyLog>,
}

impl KeySchedule {
    /// Starts at the Early Secret, whose input is the static secret in KEMTLS-PDK.
    pub(crate) fn new(
        suite: &'static Tls13CipherSuite,
        input: Option<&SharedSecret>,
        client_random: [u8; 32],
        key_log: Arc<dyn KeyLog>,
    ) -> Self {
        Self {
            suite,
            secret: extract(suite, None, input),
            transcript: suite.common.hash_provider.start(),
            client_random,
            key_log,
        }
    }

    pub(crate) fn suite(&self) -> &'static Tls13CipherSuite {
        self.suite
    }

    pub(crate) fn add_message(&mut self, message: &[u8]) {
        self.transcript.update(message);
    }

    /// Moves to the next secret of the chain. No input stands for zeros.
    pub(crate) fn advance(&mut self, input: Option<&SharedSecret>) {
        let empty = self.suite.common.hash_provider.hash(b"");
        let salt = expand_secret(&*self.secret, "derived", empty.as_ref());
        self.secret = extract(self.suite, Some(salt.as_ref()), input);
    }

    /// The secret under which `sender` writes, from the current secret and transcript.
    pub(crate) fn traffic_secret(&self, epoch: Epoch, sender: Side) -> TrafficSecret {
        use {Epoch::*, Side::*};
        let (label, log_label) = match (epoch, sender) {
            (Handshake, Client) => ("c hs traffic", "CLIENT_HANDSHAKE_TRAFFIC_SECRET"),
            (Handshake, Server) => ("s hs traffic", "SERVER_HANDSHAKE_TRAFFIC_SECRET"),
            (Authenticated, Client) => ("c ahs traffic", "CLIENT_AUTH_HANDSHAKE_TRAFFIC_SECRET"),
            (Authenticated, Server) => ("s ahs traffic", "SERVER_AUTH_HANDSHAKE_TRAFFIC_SECRET"),
            (Application, Client) => ("c ap traffic", "CLIENT_TRAFFIC_SECRET_0"),
            (Application, Server) => ("s ap traffic", "SERVER_TRAFFIC_SECRET_0"),
        };
        let secret = expand_secret(&*self.secret, label, self.transcript.fork_finish().as_ref());
        if self.key_log.will_log(log_label) {
            (self.key_log).log(log_label, &self.client_random, secret.as_ref());
        }
        TrafficSecret::new(self.suite, &secret)
    }

    /// The Finished of `sender` over the current transcript. The current secret must be Main.
    pub(crate) fn finished(&self, sender: Side) -> hmac::Tag {
        let label = match sender {
            Side::Client => "c finished",
            Side::Server => "s finished",
        };
        let key = expand_secret(&*self.secret, label, b"");
        (self.suite.hkdf_provider).hmac_sign(&key, self.transcript.fork_finish().as_ref())
    }
}

/// The secret behind the records of one direction.
pub(crate) struct TrafficSecret {
    pub(crate) suite: &'static Tls13CipherSuite,
    secret: Box<dyn HkdfExpander>,
}

impl TrafficSecret {
    fn new(suite: &'static Tls13CipherSuite, secret: &OkmBlock) -> Self {
        let secret = suite.hkdf_provider.expander_for_okm(secret);
        Self { suite, secret }
    }

    pub(crate) fn key(&self) -> AeadKey {
        expand::<_, KEY_LEN>(&*self.secret, &[&info(KEY_LEN, "key", b"")])
    }

    pub(crate) fn iv(&self) -> Iv {
        expand::<_, NONCE_LEN>(&*self.secret, &[&info(NONCE_LEN, "iv", b"")])
    }

    /// The secret after a KeyUpdate.
    pub(crate) fn next(&self) -> Self {
        Self::new(
            self.suite,
            &expand_secret(&*self.secret, "traffic upd", b""),
        )
    }
}

fn extract(
    suite: &Tls13CipherSuite,
    salt: Option<&[u8]>,
    input: Option<&SharedSecret>,
) -> Box<dyn HkdfExpander> {
    match input {
        Some(input) => (suite.hkdf_provider).extract_from_secret(salt, input.secret_bytes()),
        None => suite.hkdf_provider.extract_from_zero_ikm(salt),
    }
}

/// HKDF-Expand-Label, to the length of the hash.
fn expand_secret(secret: &dyn HkdfExpander, label: &str, context: &[u8]) -> OkmBlock {
    secret.expand_block(&[&info(secret.hash_len(), label, context)])
}

/// RFC 8446's HkdfLabel.
fn info(len: usize, label: &str, context: &[u8]) -> Vec<u8> {
    let label = prefixed::<1>(&[b"tls13 ", label.as_bytes()].concat());
    [
        &(len as u16).to_be_bytes(),
        &*label,
        &prefixed::<1>(context),
    ]
    .concat()
}
