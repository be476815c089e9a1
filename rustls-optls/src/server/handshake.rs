//! The course of a server's handshake, up to its admission. [`flight`](super::flight) has the rest.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::UnixTime;
use rustls::{NamedGroup, ServerConnection};

use super::Server;
use super::flight::{Admitted, Authenticated, Exchanged, ExpectFinished};
use super::hello::{ExpectHello, Hello};
use super::outbox::Outbox;
use super::policy::Policy;
use super::replay::{Findings, Probe};
use super::route::{Route, route};
use super::stage::Stage;
use super::tickets::Note;
use crate::Error;
use crate::handshake::{Inbox, Machine, Next, feed, hooks};
use crate::nike::{CancelOnDrop, Context};
use crate::settings::Settings;

pub(crate) struct Handshake {
    pub(super) server: Arc<Server>,
    pub(super) source: Option<IpAddr>,
    /// Our address that the client connected to.
    pub(super) reached: Option<IpAddr>,
    pub(super) inbox: Inbox,
    pub(super) outbox: Outbox,
    pub(super) context: Context,
    pub(super) timeout: Duration,
    /// Whether the client can only be waiting for our flight.
    pub(super) answering: bool,
    _cancel: CancelOnDrop,
}

pub(crate) enum State {
    ExpectHello(ExpectHello),
    Fallback(Box<Fallback>),
    ExpectSecondHello(Box<Probing>),
    Admitted(Box<Admitted>),
    Exchanged(Box<Exchanged>),
    Authenticated(Box<Authenticated>),
    ExpectFinished(Box<ExpectFinished>),
}

/// Ordinary TLS, which needs no hook.
pub(crate) struct Fallback {
    connection: ServerConnection,
    policy: Arc<Policy>,
}

pub(crate) struct Probing {
    stage: Stage,
    probe: Probe,
}

impl Default for State {
    fn default() -> Self {
        Self::ExpectHello(ExpectHello::default())
    }
}

impl Machine for Handshake {
    type State = State;
    type Connection = ServerConnection;

    fn advance(&mut self, state: State) -> Result<Next<Self>, Error> {
        match state {
            State::ExpectHello(state) => self.read_hello(state),
            State::Fallback(state) => self.fall_back(state),
            State::ExpectSecondHello(state) => self.probe(state),
            State::Admitted(state) => self.send_hello(*state),
            State::Exchanged(state) => self.send_certificate(*state),
            State::Authenticated(state) => self.send_finished(*state),
            State::ExpectFinished(state) => self.read_finished(state),
        }
    }

    fn receive(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.inbox.push(bytes)?;
        match self.inbox.waiting_alert().filter(|_| self.answering) {
            Some(alert) => Err(rustls::Error::AlertReceived(alert).into()),
            None => Ok(()),
        }
    }

    fn abort(&mut self, error: &Error) {
        if let Some(alert) = error.alert() {
            self.outbox.alert(alert);
        }
    }

    fn take_output(&mut self) -> Vec<u8> {
        self.outbox.take()
    }

    fn timeout(&self) -> Duration {
        self.timeout
    }

    fn settings(&self) -> &Arc<Settings> {
        &self.server.settings
    }
}

impl Handshake {
    pub(super) fn new(server: Arc<Server>, source: Option<IpAddr>) -> Self {
        let (context, _cancel) = Context::new(server.settings.clone());
        Self {
            timeout: server.settings.timeout(None),
            inbox: Inbox::default(),
            outbox: Outbox::default(),
            answering: false,
            reached: None,
            server,
            source,
            context,
            _cancel,
        }
    }

    fn read_hello(&mut self, mut state: ExpectHello) -> Result<Next<Self>, Error> {
        if !state.is_complete(&mut self.inbox)? {
            return Ok(Next::Receive(State::ExpectHello(state)));
        }
        let policy = self.server.policy();
        let has_fallback = policy.fallback.is_some();
        let hello = Hello::parse(self.inbox.taken(), has_fallback, &mut self.outbox)?;
        let mut stage = match route(&hello, self.reached, &policy, &self.server.settings)? {
            Route::Optls(choice) => Stage::new(&self.server, policy, choice)?,
            Route::Fallback(config) => {
                self.inbox.rewind();
                let connection = ServerConnection::new(config)?;
                return self.fall_back(Box::new(Fallback { connection, policy }));
            }
        };

        // rustls picks the group before it opens a ticket, so only a probe can tell which group to offer it.
        let share_groups = &hello.extras.share_groups;
        if hello.extras.offers_ticket && share_groups.contains(&NamedGroup::X25519MLKEM768) {
            stage.group = hooks::resumption_group(stage.choice.suite);
            let mut probe = Probe::start(&stage, &mut self.inbox)?;
            if let Some(findings) = probe.advance(&mut self.inbox, &mut self.outbox)?
                && let Some(note) = acceptable_ticket(&findings, &stage)
            {
                return self.resume(stage, findings, note);
            }
            stage.group = hooks::group(stage.choice.suite);
        }
        self.timeout = self.server.settings.timeout(stage.choice.suite.set());
        let probe = Probe::start(&stage, &mut self.inbox)?;
        self.probe(Box::new(Probing { stage, probe }))
    }

    /// Reads, through a HelloRetryRequest if need be, until rustls wants a key exchange.
    fn probe(&mut self, mut state: Box<Probing>) -> Result<Next<Self>, Error> {
        let Some(findings) = state.probe.advance(&mut self.inbox, &mut self.outbox)? else {
            return Ok(Next::Receive(State::ExpectSecondHello(state)));
        };
        let note = acceptable_ticket(&findings, &state.stage);
        if findings.ticket.is_some() && note.is_none() {
            state.probe = Probe::start(&state.stage, &mut self.inbox)?;
            return self.probe(state);
        }
        self.seek_admission(state.stage, findings, note)
    }

    fn fall_back(&mut self, mut state: Box<Fallback>) -> Result<Next<Self>, Error> {
        let output = self.outbox.hand_over();
        let start = output.len();
        feed(&mut state.connection, self.inbox.take_rest(), output)?;
        if state.connection.is_handshaking() {
            return Ok(Next::Receive(State::Fallback(state)));
        }
        if let Some(clients) = &state.policy.clients {
            // A client that is refused gets neither our Finished nor a ticket.
            let chain = state.connection.peer_certificates().unwrap_or_default();
            let verdict = clients.check_fallback(chain, UnixTime::now());
            verdict.inspect_err(|_| output.truncate(start))?;
        }
        Ok(Next::Done(state.connection))
    }
}

/// The note of the ticket that rustls would resume. If the policy refuses that, later runs open no ticket.
fn acceptable_ticket(findings: &Findings, stage: &Stage) -> Option<Note> {
    let note = Note::if_acceptable(findings.ticket.as_ref()?, stage);
    if note.is_none() {
        stage.tickets.as_ref()?.decline();
    }
    note
}
