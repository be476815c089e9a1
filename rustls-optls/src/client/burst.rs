//! Lets connections to one server wait for the tickets of those that are under way.
//!
//! They wait in a line, and only the first in it watches for a ticket. A client sees tickets only when somebody reads.
//! So a handshake that others wait for reads its tickets itself, whatever the application does with the stream.

use std::collections::HashMap;
use std::future::poll_fn;
use std::io::ErrorKind;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Poll;
use std::time::Duration;

use rustls::pki_types::ServerName;
use tokio::io::{AsyncBufRead, AsyncRead, AsyncWrite};
use tokio::sync::Notify;
use tokio::time::{Instant, timeout};
use tokio_rustls::client::TlsStream;

use crate::error::Error;
use crate::negotiated::Negotiated;

/// Beyond this many servers, those with no handshake under way are forgotten.
const MAX_SERVERS: usize = 256;
/// How many handshakes try their tickets before any has succeeded. After a server's restart each is a full one.
const SCOUTS: usize = 2;
/// How many resume at once after that, which stays below what a server takes.
const MAX_UNDER_WAY: usize = 128;
/// How many full handshakes run at once with a server that gives no tickets. It queues that many of one client.
const MAX_FULL: usize = 32;

pub(super) struct Bursts {
    max_wait: Duration,
    servers: Mutex<HashMap<ServerName<'static>, Arc<Burst>>>,
}

/// Whether the server already waits for our hello.
#[derive(Clone, Copy)]
pub(super) enum Socket {
    /// It does, so the whole wait is limited.
    Open,
    /// It does not, so we wait for as long as the line moves.
    Unopened,
}

/// A handshake under way, which others may wait for until this is dropped.
pub(super) struct Turn {
    burst: Arc<Burst>,
    start: Instant,
    patience: Duration,
    has_succeeded: bool,
}

/// The connections to one server.
#[derive(Default)]
struct Burst {
    state: Mutex<State>,
    /// Whoever holds this is first in line.
    line: tokio::sync::Mutex<()>,
    turn_ended: Notify,
}

#[derive(Default)]
struct State {
    under_way: usize,
    waiting: usize,
    /// How many handshakes of this burst have failed since the last success. Each lets one more start, so that one
    /// failure starts no stampede, and a server that is down is soon found out by all.
    failures: usize,
    /// The last handshake of this burst has succeeded, so the tickets are good.
    is_proven: bool,
    /// No ticket came of a full handshake when one was last awaited, and none has been seen since.
    gives_no_tickets: bool,
}

impl Bursts {
    pub fn new(max_wait: Duration) -> Self {
        let servers = Mutex::default();
        Self { max_wait, servers }
    }

    /// Waits until `take_ticket` gives a ticket, or until none is to be expected in time.
    pub async fn join<Ticket>(
        &self,
        name: &ServerName<'static>,
        socket: Socket,
        take_ticket: impl Fn() -> Option<Ticket>,
    ) -> (Turn, Option<Ticket>) {
        let burst = self.burst(name);
        let waiter = Waiter::new(&burst);
        let in_line = async {
            let _first = burst.line.lock().await;
            timeout(self.max_wait, waiter.wait(&take_ticket)).await.ok()
        };
        let started = match socket {
            Socket::Open => timeout(self.max_wait, in_line).await.ok().flatten(),
            Socket::Unopened => in_line.await,
        };
        let ticket = started.unwrap_or_else(|| {
            lock(&burst.state).under_way += 1;
            take_ticket()
        });
        let turn = Turn {
            burst: burst.clone(),
            start: Instant::now(),
            // The rest of the waiters' time is for the handshake itself.
            patience: self.max_wait / 4,
            has_succeeded: false,
        };
        (turn, ticket)
    }

    fn burst(&self, name: &ServerName<'static>) -> Arc<Burst> {
        let mut servers = lock(&self.servers);
        if servers.len() >= MAX_SERVERS && !servers.contains_key(name) {
            servers.retain(|_, burst| Arc::strong_count(burst) > 1);
        }
        servers.entry(name.clone()).or_default().clone()
    }
}

impl Turn {
    /// If anybody waits, gives the tickets of the finished handshake a moment to come.
    pub async fn serve_waiters<IO: AsyncRead + AsyncWrite + Unpin>(
        mut self,
        stream: &mut TlsStream<IO>,
    ) -> Result<(), Error> {
        if lock(&self.burst.state).awaits_tickets() {
            let negotiated = Negotiated::from(stream.get_ref().1);
            // The tickets of a fallback are not kept.
            let is_optls = negotiated.suite.is_some();
            // They take a round trip and perhaps a derivation, as the handshake did.
            let patience = self.patience + self.start.elapsed();
            if is_optls && let Ok(read) = timeout(patience, read_tickets(stream)).await {
                read?;
            }
            let gives_tickets = negotiated.resumed || (is_optls && has_tickets(stream));
            lock(&self.burst.state).gives_no_tickets = !gives_tickets;
        }
        self.has_succeeded = true;
        Ok(())
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = lock(&self.burst.state);
        state.under_way -= 1;
        let goes_on = state.under_way + state.waiting > 0;
        state.is_proven = goes_on && self.has_succeeded;
        state.failures = if goes_on && !self.has_succeeded {
            state.failures + 1
        } else {
            0
        };
        self.burst.turn_ended.notify_one();
    }
}

impl State {
    fn awaits_tickets(&self) -> bool {
        self.waiting > 0 && !self.gives_no_tickets
    }

    /// Counts a new handshake and returns its ticket, unless it should wait.
    fn try_start<Ticket>(
        &mut self,
        take_ticket: impl Fn() -> Option<Ticket>,
    ) -> Option<Option<Ticket>> {
        let max_full = if self.gives_no_tickets { MAX_FULL } else { 1 };
        let max_resumed = if self.is_proven {
            MAX_UNDER_WAY
        } else {
            SCOUTS
        };
        let may_be_full = self.under_way < max_full + self.failures;
        let may_resume = may_be_full || self.under_way < max_resumed;
        let ticket = may_resume.then(take_ticket).flatten();
        if ticket.is_some() {
            self.gives_no_tickets = false;
        } else if !may_be_full {
            return None;
        }
        self.under_way += 1;
        Some(ticket)
    }
}

/// A connection that counts as waiting until this is dropped.
struct Waiter<'a>(&'a Burst);

impl<'a> Waiter<'a> {
    fn new(burst: &'a Burst) -> Self {
        lock(&burst.state).waiting += 1;
        Self(burst)
    }

    async fn wait<Ticket>(&self, take_ticket: impl Fn() -> Option<Ticket>) -> Option<Ticket> {
        loop {
            if let Some(ticket) = lock(&self.0.state).try_start(&take_ticket) {
                return ticket;
            }
            self.0.turn_ended.notified().await;
        }
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).waiting -= 1;
    }
}

/// Reads until tickets or anything else has come. Data and the stream's end stay for the application.
async fn read_tickets<IO: AsyncRead + AsyncWrite + Unpin>(
    stream: &mut TlsStream<IO>,
) -> Result<(), Error> {
    let read = poll_fn(|context| {
        let read = Pin::new(&mut *stream).poll_fill_buf(context).map_ok(drop);
        match read {
            Poll::Pending if has_tickets(stream) => Poll::Ready(Ok(())),
            read => read,
        }
    });
    match read.await {
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => {
            Err(error.downcast().map_or_else(Error::Io, Error::Tls))
        }
        _ => Ok(()),
    }
}

fn has_tickets<IO>(stream: &TlsStream<IO>) -> bool {
    stream.get_ref().1.tls13_tickets_received() > 0
}

/// No code under these locks leaves its data half changed.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
