//! Running a client's hello through rustls several times.
//!
//! rustls answers a ClientHello with its whole flight in one call, and its hooks cannot wait. To send each message
//! as soon as its secrets exist, a server first *rehearses*: it runs rustls with stand-ins for what is still missing,
//! and keeps only the messages that do not rest on them. A rehearsal never leaves this module and has no key to
//! encrypt with. Only the last run, which has every secret, becomes the connection.

use rustls::pki_types::CertificateDer;
use rustls::{ContentType, HandshakeType, ServerConnection};

use super::outbox::{Flight, Outbox};
use super::stage::{Logged, Stage};
use crate::Error;
use crate::hooks::{Exchanged, Role, Script, Session};
use crate::nike::Secret;
use crate::records::{Inbox, RECORD_HEADER_LEN, messages};

/// The first rehearsal, without any share or secret of ours. It shows what rustls makes of the hello.
pub(super) struct Probe {
    session: Session<ServerConnection>,
    output: Vec<u8>,
}

/// What a hello that rustls would answer calls for.
pub(super) struct Findings {
    /// The client's records, up to the end of its last hello or a little beyond.
    hello: Vec<u8>,
    pub client_share: Vec<u8>,
    /// `None` if a full handshake is due.
    pub ticket: Option<OpenedTicket>,
}

pub(super) struct OpenedTicket {
    pub note: Vec<u8>,
    pub client_chain: Vec<CertificateDer<'static>>,
}

/// The answers that the later runs get.
pub(super) struct Replay {
    pub stage: Stage,
    pub findings: Findings,
    pub share: Vec<u8>,
}

impl Probe {
    pub fn start(stage: &Stage, inbox: &mut Inbox) -> Result<Self, Error> {
        inbox.rewind();
        let random = stage.random;
        let script = Script::new(stage.settings.provider.clone(), Role::Rehearsal { random });
        Ok(Self {
            session: stage.start(script, Logged::Nothing)?,
            output: Vec::new(),
        })
    }

    /// Reads on. A HelloRetryRequest, or the alert with which rustls refuses, is left in `outbox`.
    ///
    /// Records that came behind the hello are read too. No client has keys yet, so they can be judged for free.
    pub fn advance(
        &mut self,
        inbox: &mut Inbox,
        outbox: &mut Outbox,
    ) -> Result<Option<Findings>, Error> {
        let mut outcome = Ok(());
        while outcome.is_ok()
            && let Some(record) = inbox.next_record()?
        {
            outcome = self.session.feed(record, &mut self.output);
        }
        let notes = &mut self.session.script().notes;
        let Some(client_share) = notes.peer_share.take() else {
            // No stand-in has been used yet, so all of the output is true.
            match outcome {
                Ok(()) => outbox.send_retry(&self.output)?,
                Err(_) => outbox.end_with(&self.output)?,
            }
            return outcome.map(|()| None);
        };
        if let Some(alert) = notes.alert {
            outbox.alert(alert);
        }
        outcome?;
        let connection = &self.session.connection;
        let ticket = connection
            .received_resumption_data()
            .map(|note| OpenedTicket {
                note: note.to_vec(),
                client_chain: connection.peer_certificates().unwrap_or_default().to_vec(),
            });
        Ok(Some(Findings {
            hello: inbox.taken().to_vec(),
            client_share,
            ticket,
        }))
    }
}

impl Replay {
    /// ServerHello, which needs only our share.
    pub fn rehearse_hello(&self) -> Result<Flight, Error> {
        let (_, mut flight) = self.run(self.rehearsal(), Logged::Nothing)?;
        flight.protected.clear();
        Ok(flight)
    }

    /// All that needs only ES: the messages before CertificateVerify.
    pub fn rehearse_certificate(&self, exchange_secret: &Secret) -> Result<Flight, Error> {
        let mut script = self.rehearsal();
        script.exchanged = Some(self.exchanged(exchange_secret.clone()));
        let (_, mut flight) = self.run(script, Logged::HandshakeSecrets)?;
        let mut rest = &flight.protected[..];
        let mut len = 0;
        while let Some((kind, _)) = messages::split_off(&mut rest)
            && !matches!(
                kind,
                HandshakeType::CertificateVerify | HandshakeType::Finished
            )
        {
            len = flight.protected.len() - rest.len();
        }
        flight.protected.truncate(len);
        Ok(flight)
    }

    /// The run that becomes the connection, and its whole flight. Only a resumption has no `mac_secret`.
    pub fn perform(
        &self,
        exchange_secret: Secret,
        mac_secret: Option<Secret>,
    ) -> Result<(Session<ServerConnection>, Flight), Error> {
        let logged = match mac_secret {
            Some(_) => Logged::OtherSecrets,
            None => Logged::Everything,
        };
        let random = self.stage.random;
        let mut script = self.script(Role::Server { random });
        script.exchanged = Some(self.exchanged(exchange_secret));
        script.mac_secret = mac_secret;
        self.run(script, logged)
    }

    fn rehearsal(&self) -> Script {
        let random = self.stage.random;
        self.script(Role::Rehearsal { random })
    }

    fn script(&self, role: Role) -> Script {
        let mut script = Script::new(self.stage.settings.provider.clone(), role);
        script.share = Some((self.stage.group.name(), self.share.clone()));
        script
    }

    fn exchanged(&self, secret: Secret) -> Exchanged {
        Exchanged {
            peer_share: self.findings.client_share.clone(),
            secret: Ok(secret),
        }
    }

    /// The probe took these bytes without an error, so a run that fails has diverged from it.
    fn run(
        &self,
        script: Script,
        logged: Logged,
    ) -> Result<(Session<ServerConnection>, Flight), Error> {
        let mut session = self.stage.start(script, logged)?;
        let mut output = Vec::new();
        let outcome = session.feed(&self.findings.hello, &mut output);
        outcome.map_err(|_| Error::Diverged)?;
        output.truncate(clear_len(&output));
        let notes = &mut session.script().notes;
        let flight = Flight {
            clear: output,
            protected: std::mem::take(&mut notes.flight),
            key: notes.encrypter.take(),
        };
        Ok((session, flight))
    }
}

/// The length of a run's output before the empty records that stand for its protected ones.
fn clear_len(output: &[u8]) -> usize {
    let mut len = 0;
    while let Some(&[kind, _, _, high, low, ..]) = output.get(len..)
        && ContentType::from(kind) != ContentType::ApplicationData
    {
        len += RECORD_HEADER_LEN + usize::from(u16::from_be_bytes([high, low]));
    }
    len
}
