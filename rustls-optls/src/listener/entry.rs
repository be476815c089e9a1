//! What a listener and the owner of a connection share.

use std::io::{self, ErrorKind};
use std::net::IpAddr;
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use tokio::sync::Notify;

use super::peer::Admission;
use super::proxy::Ends;
use super::stream::{Io, NO_ADDRESS, Stream};

pub(super) struct Entry {
    /// Set when the handshake has succeeded.
    pub(super) admission: OnceLock<Admission>,
    pub(super) opened: Instant,
    state: Mutex<State>,
    closing: Notify,
}

struct State {
    /// It lives here so that closing frees its file at once, whatever its owner is busy with.
    stream: Result<Stream, Closure>,
    ends: Ends,
    last_active: Instant,
    /// The tasks that wait in each [`Direction`].
    wakers: [Option<Waker>; 2],
}

/// Why a connection was closed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum Closure {
    /// By a limit.
    #[error("the connection was closed to make room for another")]
    Displaced,
    /// By a listener's handle.
    #[error("the connection was closed because its client is no longer accepted")]
    Refused,
    /// By its owner.
    #[error("the connection was dropped")]
    Dropped,
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Read,
    Write,
}

impl Entry {
    pub(super) fn new(stream: Stream, ends: Ends) -> Self {
        let state = State {
            stream: Ok(stream),
            ends,
            last_active: Instant::now(),
            wakers: [None, None],
        };
        Self {
            admission: OnceLock::new(),
            opened: Instant::now(),
            state: Mutex::new(state),
            closing: Notify::new(),
        }
    }

    pub(super) fn ends(&self) -> Ends {
        lock(&self.state).ends
    }

    pub(super) fn set_ends(&self, ends: Ends) {
        lock(&self.state).ends = ends;
    }

    /// The address by which load is shared out.
    pub(super) fn client_ip(&self) -> Option<IpAddr> {
        let client = self.ends().client;
        (client != NO_ADDRESS).then(|| client.ip())
    }

    pub(super) fn last_active(&self) -> Instant {
        lock(&self.state).last_active
    }

    /// Looks at the stream, unless it has been closed.
    pub(super) fn inspect<T>(&self, look: impl FnOnce(&Stream) -> T) -> Result<T, Closure> {
        match &lock(&self.state).stream {
            Ok(stream) => Ok(look(stream)),
            Err(closure) => Err(*closure),
        }
    }

    /// Runs one poll of the stream, unless it has been closed.
    pub(super) fn poll<T>(
        &self,
        direction: Direction,
        context: &mut Context<'_>,
        operation: impl FnOnce(Pin<&mut dyn Io>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let mut state = lock(&self.state);
        let stream = state.stream.as_mut().map_err(|closure| *closure)?;
        let outcome = operation(Pin::new(stream.io()), context);
        if outcome.is_pending() {
            state.wakers[direction as usize] = Some(context.waker().clone());
        } else {
            state.last_active = Instant::now();
        }
        outcome
    }

    /// Takes the stream out, unless it has been closed before.
    pub(super) fn close(&self, closure: Closure) -> Option<Stream> {
        let mut state = lock(&self.state);
        state.stream.as_ref().ok()?;
        let stream = std::mem::replace(&mut state.stream, Err(closure));
        let wakers = std::mem::take(&mut state.wakers);
        drop(state);
        wakers.into_iter().flatten().for_each(Waker::wake);
        self.closing.notify_waiters();
        stream.ok()
    }

    pub(super) fn closure(&self) -> Option<Closure> {
        self.inspect(|_| ()).err()
    }

    pub(super) async fn closed(&self) -> Closure {
        loop {
            let closing = self.closing.notified();
            match self.closure() {
                Some(closure) => return closure,
                None => closing.await,
            }
        }
    }
}

impl From<Closure> for io::Error {
    fn from(closure: Closure) -> Self {
        Self::new(ErrorKind::ConnectionAborted, closure)
    }
}

/// No code under these locks leaves its data half changed.
pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
