//! Waiting for the first ClientHello.

use rustls::server::Accepted;
use rustls::{AlertDescription, ContentType, HandshakeType};

use super::outbox::Outbox;
use crate::Error;
use crate::records::messages::{self, ClientHello, MESSAGE_HEADER_LEN};
use crate::records::{Inbox, RECORD_HEADER_LEN, contents, fatal_alert};

/// The most that an unknown client can make the server hold, record headers included.
const MAX_HELLO_LEN: usize = 32 * 1024;

/// Counts a hello's bytes as they come. It copies none, so an unfinished hello is held only once.
#[derive(Default)]
pub(crate) struct ExpectHello {
    header: Vec<u8>,
    len: usize,
}

pub(super) struct Hello {
    /// As rustls reads it.
    pub parsed: Accepted,
    /// What rustls does not tell.
    pub extras: ClientHello,
}

impl ExpectHello {
    /// Whether the records taken from `inbox` now hold a whole hello, or show that none will come.
    pub(super) fn is_complete(&mut self, inbox: &mut Inbox) -> Result<bool, Error> {
        while let Some(record) = inbox.next_record()? {
            let content = &record[RECORD_HEADER_LEN..];
            if ContentType::from(record[0]) != ContentType::Handshake || content.is_empty() {
                return Ok(true);
            }
            let missing = MESSAGE_HEADER_LEN - self.header.len();
            self.header.extend(content.iter().take(missing));
            self.len += content.len();
            if HandshakeType::from(self.header[0]) != HandshakeType::ClientHello {
                return Ok(true);
            }
            let declared = messages::declared_len(&self.header).unwrap_or(MESSAGE_HEADER_LEN);
            if inbox.taken().len() + declared.saturating_sub(self.len) > MAX_HELLO_LEN {
                return Err(Error::TooLarge {
                    limit: MAX_HELLO_LEN,
                });
            }
            if self.len >= declared {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

impl Hello {
    /// Parses the `records` for which [`ExpectHello::is_complete`] held, or leaves the alert that refuses them.
    pub fn parse(records: &[u8], has_fallback: bool, outbox: &mut Outbox) -> Result<Self, Error> {
        if let Some(alert) = fatal_alert(records) {
            return Err(rustls::Error::AlertReceived(alert).into());
        }
        let extras = ClientHello::read(&contents(records)?);
        if !has_fallback && extras.as_ref().is_some_and(|hello| !hello.offers_tls13) {
            outbox.alert(AlertDescription::ProtocolVersion);
            return Err(Error::NoCommonSet);
        }
        let mut parser = rustls::server::Acceptor::default();
        let mut input = records;
        while !input.is_empty() && parser.read_tls(&mut input)? > 0 {
            match parser.accept() {
                Ok(None) => {}
                Ok(Some(parsed)) => {
                    let extras = extras.unwrap_or_default();
                    return Ok(Self { parsed, extras });
                }
                Err((error, mut alert)) => {
                    alert.write_all(outbox.hand_over())?;
                    return Err(error.into());
                }
            }
        }
        Err(rustls::Error::from(rustls::InvalidMessage::UnexpectedMessage("no ClientHello")).into())
    }
}
