//! Connections that end before the application gets them.

use std::fmt;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use optls_files::x509::Certificate;

use super::entry::{Closure, Entry};
use super::peer::Peer;
use crate::Error;
use crate::server::ShownCertificate;

/// Anybody can send a certificate, so only this much of it is repeated.
const MAX_NAMES: usize = 8;
const MAX_NAME_CHARS: usize = 255;
const MAX_SERIAL_LEN: usize = 64;

pub(super) type Observer = Arc<dyn Fn(&Unserved<'_>) + Send + Sync>;

/// A connection that a [`Listener`](super::Listener) accepted, and will never hand over.
#[derive(Debug)]
#[non_exhaustive]
pub struct Unserved<'a> {
    /// The client's address, as in [`Peer::address`].
    pub address: SocketAddr,
    /// How long it was open.
    pub duration: Duration,
    /// Why it ended.
    pub cause: UnservedCause<'a>,
    /// The client, if it had finished its handshake.
    pub peer: Option<&'a Peer>,
    /// Otherwise, what its certificate says, if it had sent one.
    pub unverified: Option<UnverifiedClient>,
}

/// Why a connection was [`Unserved`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum UnservedCause<'a> {
    /// Its handshake failed.
    Handshake(&'a Error),
    /// It was closed to make room for another.
    Displaced,
    /// It got no place among the open connections in time.
    NoPlace,
    /// A [`ListenerHandle`](super::ListenerHandle) closed it.
    Unwanted,
    /// The listener or its runtime was dropped.
    Stopped,
}

/// Who a client claimed to be. Anybody can claim anything, so use it for logs, and never for a decision.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct UnverifiedClient {
    /// The first 8 names in its certificate, each cut to 255 characters. They may hold any character.
    pub names: Vec<String>,
    /// The certificate's serial number, big-endian, cut to 64 bytes.
    pub serial_number: Vec<u8>,
}

impl UnverifiedClient {
    fn of(certificate: &[u8]) -> Option<Self> {
        let certificate = Certificate::parse(certificate).ok()?;
        let names = certificate.names().into_iter().take(MAX_NAMES);
        let names = names.map(|name| name.to_string().chars().take(MAX_NAME_CHARS).collect());
        let serial_number = certificate.serial_number.value().iter();
        Some(Self {
            names: names.collect(),
            serial_number: serial_number.take(MAX_SERIAL_LEN).copied().collect(),
        })
    }
}

/// Such as `unverified names ["alice"], serial 4f1c`, with the names escaped.
impl fmt::Display for UnverifiedClient {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unverified names {:?}, serial ", self.names)?;
        (self.serial_number.iter()).try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

/// Follows a connection until it is handed over. If it is dropped before, even with its task, it tells the observer.
pub(super) struct Witness {
    pub(super) entry: Arc<Entry>,
    pub(super) shown: ShownCertificate,
    pub(super) error: Option<Error>,
    pub(super) found_no_place: bool,
    observer: Option<Observer>,
}

impl Witness {
    pub(super) fn new(entry: Arc<Entry>, observer: Option<Observer>) -> Self {
        Self {
            entry,
            shown: ShownCertificate::default(),
            error: None,
            found_no_place: false,
            observer,
        }
    }

    pub(super) fn unverified(&self) -> Option<UnverifiedClient> {
        UnverifiedClient::of(self.shown.get()?)
    }

    /// There is nothing to tell.
    pub(super) fn dismiss(mut self) {
        self.observer = None;
    }
}

impl Drop for Witness {
    fn drop(&mut self) {
        let Some(observer) = &self.observer else {
            return;
        };
        let cause = match (&self.error, self.entry.closure()) {
            (Some(error), _) => UnservedCause::Handshake(error),
            (_, Some(Closure::Displaced)) => UnservedCause::Displaced,
            (_, Some(Closure::Refused)) => UnservedCause::Unwanted,
            _ if self.found_no_place => UnservedCause::NoPlace,
            _ => UnservedCause::Stopped,
        };
        let peer = self.entry.admission.get().map(|admission| &admission.peer);
        observer(&Unserved {
            address: self.entry.ends().client,
            duration: self.entry.opened.elapsed(),
            cause,
            peer,
            unverified: self.unverified().filter(|_| peer.is_none()),
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_claim_cannot_forge_a_line() {
        let claim = UnverifiedClient {
            names: vec!["a\"]\n\x1b\u{202e}".into()],
            serial_number: vec![1, 0xab],
        };
        let expected = r#"unverified names ["a\"]\n\u{1b}\u{202e}"], serial 01ab"#;
        assert_eq!(claim.to_string(), expected);
    }
}
