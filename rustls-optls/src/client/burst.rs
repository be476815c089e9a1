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
use tokio::time::timeout;
use tokio_rustls::client::TlsStream;

use crate::error::Error;
use crate::negotiated::Negotiated;

/// Beyond this many servers, those with no handshake under way are forgotten.
const MAX_SERVERS: usize = 256;
/// How many handshakes try their tickets before any has succeeded. After a server's restart each is a full one.
const SCOUTS: usize = 2;
/// How many resume at once after that, which stays below what a server takes.
const MAX_UNDER_WAY: usize = 128;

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
    generation: u64,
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
    /// Rises when waiting has failed. All who wait then start at once, and not one after another.
    generation: u64,
    /// The unfinished handshakes of this generation. Nobody waits for older ones.
    under_way: usize,
    waiting: usize,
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
        let (generation, ticket) =
            started.unwrap_or_else(|| (lock(&burst.state).start(), take_ticket()));
        let turn = Turn {
            burst: burst.clone(),
            generation,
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
        if lock(&self.burst.state).waiting > 0 {
            let negotiated = Negotiated::from(stream.get_ref().1);
            // The tickets of a fallback are not kept.
            let is_optls = negotiated.suite.is_some();
            if is_optls && let Ok(read) = timeout(self.patience, read_tickets(stream)).await {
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
        if state.generation != self.generation {
            return;
        }
        state.under_way -= 1;
        if !self.has_succeeded && !state.is_proven {
            state.generation += 1;
            state.under_way = 0;
        }
        let goes_on = state.under_way + state.waiting > 0;
        state.is_proven = self.has_succeeded && goes_on;
        self.burst.turn_ended.notify_one();
    }
}

impl State {
    /// Counts a new handshake, and returns its generation.
    fn start(&mut self) -> u64 {
        self.under_way += 1;
        self.generation
    }
}

struct Waiter<'a> {
    burst: &'a Burst,
    generation: u64,
}

impl<'a> Waiter<'a> {
    fn new(burst: &'a Burst) -> Self {
        let mut state = lock(&burst.state);
        state.waiting += 1;
        let generation = state.generation;
        Self { burst, generation }
    }

    async fn wait<Ticket>(
        &self,
        take_ticket: impl Fn() -> Option<Ticket>,
    ) -> (u64, Option<Ticket>) {
        loop {
            if let Some(started) = self.try_start(&take_ticket) {
                return started;
            }
            self.burst.turn_ended.notified().await;
        }
    }

    fn try_start<Ticket>(
        &self,
        take_ticket: impl Fn() -> Option<Ticket>,
    ) -> Option<(u64, Option<Ticket>)> {
        let mut state = lock(&self.burst.state);
        let is_futile =
            state.under_way == 0 || state.gives_no_tickets || state.generation != self.generation;
        let room = if state.is_proven {
            MAX_UNDER_WAY
        } else {
            SCOUTS
        };
        let ticket = (is_futile || state.under_way < room)
            .then(take_ticket)
            .flatten();
        state.gives_no_tickets &= ticket.is_none();
        (is_futile || ticket.is_some()).then(|| (state.start(), ticket))
    }
}

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        lock(&self.burst.state).waiting -= 1;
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
