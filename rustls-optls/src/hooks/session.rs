//! A rustls connection whose incoming messages are seen before it gets them.
//!
//! A hook cannot wait, so its answer must be ready when rustls calls it. A session therefore shows each handshake
//! message first, and holds back the record that completes it until the caller has computed what rustls will need.

use std::cell::RefCell;
use std::ops::DerefMut;

use rustls::{AlertDescription, ConnectionCommon, ContentType};

use super::script::Script;
use crate::error::Error;
use crate::records::messages::{self, Message};
use crate::records::{Inbox, MAX_CIPHERTEXT_LEN, RECORD_HEADER_LEN, clear_alert};

pub(crate) struct Session<C> {
    pub connection: C,
    script: RefCell<Script>,
    /// Handshake bytes that have not been shown yet.
    unseen: Vec<u8>,
    /// The record that they came in.
    held: Option<Vec<u8>>,
}

pub(crate) enum Progress {
    NeedsBytes,
    /// rustls gets this message in the next call of [`Session::advance`].
    Shows(Message),
    Finished,
}

impl<Side, C: DerefMut<Target = ConnectionCommon<Side>>> Session<C> {
    pub fn start(
        script: Script,
        connect: impl FnOnce() -> Result<C, rustls::Error>,
    ) -> Result<Self, Error> {
        let mut script = RefCell::new(script);
        Ok(Self {
            connection: Script::direct(&mut script, || Ok(connect()?))?,
            script,
            unseen: Vec::new(),
            held: None,
        })
    }

    pub fn script(&mut self) -> &mut Script {
        self.script.get_mut()
    }

    /// Gives rustls `input` unseen, and appends its answer to `output`.
    pub fn feed(&mut self, input: &[u8], output: &mut Vec<u8>) -> Result<(), Error> {
        Script::direct(&mut self.script, || {
            feed(&mut self.connection, input, output)
        })
    }

    pub fn advance(&mut self, inbox: &mut Inbox, output: &mut Vec<u8>) -> Result<Progress, Error> {
        loop {
            if let Some(message) = self.next_message() {
                return Ok(Progress::Shows(message));
            }
            if let Some(record) = self.held.take() {
                self.feed(&record, output)?;
            }
            if !self.connection.is_handshaking() {
                return Ok(Progress::Finished);
            }
            match inbox.next_record() {
                Ok(Some(record)) => self.hold(record),
                Ok(None) => return Ok(Progress::NeedsBytes),
                Err(error) => {
                    self.refuse_record(&error, inbox, output);
                    return Err(error);
                }
            }
        }
    }

    /// The finished connection, with whatever came behind the handshake.
    pub fn finish(mut self, inbox: &mut Inbox, output: &mut Vec<u8>) -> Result<C, Error> {
        self.feed(inbox.take_rest(), output)?;
        Ok(self.connection)
    }

    fn hold(&mut self, record: &[u8]) {
        let content = match &self.script.get_mut().notes.opener {
            Some(opener) => opener.peek(record),
            None => Some((record[0].into(), record[RECORD_HEADER_LEN..].to_vec())),
        };
        if let Some((ContentType::Handshake, bytes)) = content {
            self.unseen.extend(bytes);
        }
        self.held = Some(record.to_vec());
    }

    fn next_message(&mut self) -> Option<Message> {
        loop {
            let mut rest = &self.unseen[..];
            let (kind, body) = messages::split_off(&mut rest)?;
            let message = Message::read(kind, body);
            self.unseen.drain(..self.unseen.len() - rest.len());
            if message.is_some() {
                return message;
            }
        }
    }

    /// Sends the alert for a bad record header. Once there are keys, only rustls may.
    fn refuse_record(&mut self, error: &Error, inbox: &mut Inbox, output: &mut Vec<u8>) {
        if !matches!(error, Error::Tls(rustls::Error::PeerSentOversizedRecord)) {
            let _ = self.feed(inbox.take_rest(), output);
        } else if self.script().notes.opener.is_none() {
            output.extend(clear_alert(AlertDescription::RecordOverflow));
        } else {
            // rustls answers most oversized headers with decode_error, and one of this length with record_overflow.
            let len = MAX_CIPHERTEXT_LEN + 1;
            let mut record = vec![ContentType::ApplicationData.into(), 3, 3];
            record.extend((len as u16).to_be_bytes());
            record.resize(RECORD_HEADER_LEN + len, 0);
            let _ = self.feed(&record, output);
        }
    }
}

/// Has `connection` process `input`, and appends its answer, which may be an alert, to `output`.
pub(crate) fn feed<Side>(
    connection: &mut ConnectionCommon<Side>,
    mut input: &[u8],
    output: &mut Vec<u8>,
) -> Result<(), Error> {
    let mut outcome = Ok(());
    // rustls reads nothing after close_notify.
    while outcome.is_ok() && !input.is_empty() && connection.read_tls(&mut input)? > 0 {
        outcome = connection.process_new_packets().map(drop);
    }
    while connection.wants_write() {
        connection.write_tls(output)?;
    }
    Ok(outcome?)
}
