//! The answers that the hooks give rustls during one run, and their notes of what it asked.
//!
//! rustls wants groups, cipher suites and random sources to be `'static`. So the hooks reach the script through a
//! thread-local, which is set only while rustls runs.

use std::cell::RefCell;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::crypto::cipher::MessageEncrypter;
use rustls::{AlertDescription, NamedGroup};

use super::peer::Peer;
use crate::Error;
use crate::Identity;
use crate::error::misplaced_hook;
use crate::nike::Secret;
use crate::records::Opener;

scoped_tls::scoped_thread_local!(static SCRIPT: RefCell<Script>);

pub(crate) struct Script {
    pub provider: Arc<CryptoProvider>,
    pub role: Role,
    pub share: Option<(NamedGroup, Vec<u8>)>,
    pub exchanged: Option<Exchanged>,
    /// The certificate that a client answers a CertificateRequest with.
    pub credential: Option<Identity>,
    /// SS for our own MAC.
    pub mac_secret: Option<Secret>,
    /// The verdict on the peer's Certificate.
    pub peer: Option<Result<Peer, Error>>,
    pub notes: Notes,
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    Client,
    /// The one run of a server that becomes its connection.
    Server {
        random: [u8; 32],
    },
    /// A server's run that lacks some answers. It gets stand-ins for them, and no key to encrypt with.
    Rehearsal {
        random: [u8; 32],
    },
}

/// ES, or why there is none, and the share that it was computed for.
pub(crate) struct Exchanged {
    pub peer_share: Vec<u8>,
    pub secret: Result<Secret, Error>,
}

#[derive(Default)]
pub(crate) struct Notes {
    /// The peer's share, once rustls has wanted ES from a hook.
    pub peer_share: Option<Vec<u8>>,
    /// Whether it got ES, and no stand-in.
    pub has_real_secret: bool,
    pub verified_mac: bool,
    /// The cause behind the error that a hook gave rustls.
    pub failure: Option<Error>,
    /// The handshake messages that a server's run wanted to encrypt.
    pub flight: Vec<u8>,
    /// The alert that it wanted to encrypt.
    pub alert: Option<AlertDescription>,
    /// The server's handshake key, if it comes of the real ES.
    pub encrypter: Option<Box<dyn MessageEncrypter>>,
    pub has_handshake_key: bool,
    /// The peer's handshake key.
    pub opener: Option<Opener>,
}

impl Script {
    pub fn new(provider: Arc<CryptoProvider>, role: Role) -> Self {
        Self {
            provider,
            role,
            share: None,
            exchanged: None,
            credential: None,
            mac_secret: None,
            peer: None,
            notes: Notes::default(),
        }
    }

    /// Lets rustls `run` with this script. An error that a hook caused comes back as that cause.
    pub fn direct<T>(
        script: &mut RefCell<Self>,
        run: impl FnOnce() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let outcome = SCRIPT.set(script, run);
        outcome.map_err(|error| script.get_mut().notes.failure.take().unwrap_or(error))
    }

    /// What takes the place of a missing answer. Only a rehearsal may go on without one.
    pub(super) fn stand_in(&self) -> Result<&'static [u8], Error> {
        match self.role {
            Role::Rehearsal { .. } => Ok(&[0]),
            Role::Client | Role::Server { .. } => Err(misplaced_hook().into()),
        }
    }

    /// Runs a hook on the script of the current run. `None` if there is no run, as after the handshake.
    pub(super) fn current<T>(hook: impl FnOnce(&mut Self) -> T) -> Option<T> {
        SCRIPT
            .is_set()
            .then(|| SCRIPT.with(|script| hook(&mut script.borrow_mut())))
    }

    /// Runs a hook that can fail, and gives rustls the error for which it sends the right alert.
    pub fn answer<T>(hook: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, rustls::Error> {
        let answer = Self::current(|script| {
            hook(script).map_err(|cause| script.notes.failure.insert(cause).for_rustls())
        });
        answer.unwrap_or_else(|| Err(misplaced_hook()))
    }
}
