//! Everything that a server sends during a handshake, and the one owner of its handshake key.
//!
//! No key and nonce may seal two plaintexts. Runs of rustls hand over their flights unsealed, so the only records
//! under the handshake key are those of the one [`Sealer`], alerts included. Application keys exist only in the last
//! run, which sends nothing until the sealer is gone.

use std::mem;

use rustls::crypto::cipher::{MessageEncrypter, OutboundPlainMessage};
use rustls::{AlertDescription, ContentType, ProtocolVersion};

use crate::Error;
use crate::records::{MAX_PLAINTEXT_LEN, RECORD_HEADER_LEN, clear_alert};

/// What a run would have the server send, from its first byte on.
pub(super) struct Flight {
    /// Records: any HelloRetryRequest, then ServerHello.
    pub clear: Vec<u8>,
    /// Handshake messages, to be sealed under `key`.
    pub protected: Vec<u8>,
    /// `None` unless the run had the real ES.
    pub key: Option<Box<dyn MessageEncrypter>>,
}

#[derive(Default)]
pub(super) struct Outbox {
    unsent: Vec<u8>,
    /// All that has gone out so far, which each later run must repeat.
    clear: Vec<u8>,
    protected: Vec<u8>,
    epoch: Epoch,
}

#[derive(Default)]
enum Epoch {
    #[default]
    BeforeHello,
    /// ServerHello is out and ES is not ready, so not even an alert can follow.
    WithoutKey,
    Handshake(Sealer),
    /// After our last record or an alert. Only rustls's own connection may send more.
    Over,
}

/// It cannot be cloned, and counts every record that it seals.
struct Sealer {
    key: Box<dyn MessageEncrypter>,
    next: u64,
}

impl Outbox {
    /// Sends what `records`, which hold no ServerHello, add to those sent before.
    pub fn send_retry(&mut self, records: &[u8]) -> Result<(), Error> {
        self.unsent.extend(news(&mut self.clear, records)?);
        Ok(())
    }

    /// The same for `records` that end with rustls's alert, if it has one.
    pub fn end_with(&mut self, records: &[u8]) -> Result<(), Error> {
        self.send_retry(records)?;
        if let [.., 21, _, _, 0, 2, _, _] = records {
            self.epoch = Epoch::Over;
        }
        Ok(())
    }

    /// Sends what `flight` adds to all that was sent before, which it must start with.
    pub fn send(&mut self, flight: Flight) -> Result<(), Error> {
        let after_hello = !matches!(self.epoch, Epoch::BeforeHello);
        if after_hello && flight.clear != self.clear {
            return Err(Error::Diverged);
        }
        let new_messages = news(&mut self.protected, &flight.protected)?;
        self.send_retry(&flight.clear)?;
        if let Epoch::BeforeHello | Epoch::WithoutKey = self.epoch {
            let sealer = flight.key.map(|key| Sealer { key, next: 0 });
            self.epoch = sealer.map_or(Epoch::WithoutKey, Epoch::Handshake);
        }
        for content in new_messages.chunks(MAX_PLAINTEXT_LEN) {
            let Epoch::Handshake(sealer) = &mut self.epoch else {
                return Err(Error::Diverged);
            };
            self.unsent
                .extend(sealer.seal(ContentType::Handshake, content)?);
        }
        Ok(())
    }

    /// Ends the handshake with `alert`, protected as the client expects it. Only the first call sends anything.
    pub fn alert(&mut self, alert: AlertDescription) {
        let record = clear_alert(alert);
        match mem::replace(&mut self.epoch, Epoch::Over) {
            Epoch::BeforeHello => self.unsent.extend(record),
            Epoch::Handshake(mut sealer) => {
                let sealed = sealer.seal(ContentType::Alert, &record[RECORD_HEADER_LEN..]);
                self.unsent.extend(sealed.unwrap_or_default());
            }
            Epoch::WithoutKey | Epoch::Over => {}
        }
    }

    /// Drops the handshake key, and lets a rustls connection write from here on.
    pub fn hand_over(&mut self) -> &mut Vec<u8> {
        self.epoch = Epoch::Over;
        &mut self.unsent
    }

    pub fn take(&mut self) -> Vec<u8> {
        mem::take(&mut self.unsent)
    }
}

/// Extends `sent` to `all`, and returns the difference.
fn news<'a>(sent: &mut Vec<u8>, all: &'a [u8]) -> Result<&'a [u8], Error> {
    let new = all.strip_prefix(&sent[..]).ok_or(Error::Diverged)?;
    sent.extend(new);
    Ok(new)
}

impl Sealer {
    fn seal(&mut self, typ: ContentType, content: &[u8]) -> Result<Vec<u8>, rustls::Error> {
        let message = OutboundPlainMessage {
            typ,
            version: ProtocolVersion::TLSv1_2,
            payload: content.into(),
        };
        let number = self.next;
        self.next += 1;
        Ok(self.key.encrypt(message, number)?.encode())
    }
}
