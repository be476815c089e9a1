//! What a listener and the owner of a connection share.

use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::{Mutex, OnceLock};
use std::task::{Context, Poll, Waker};
use std::time::Instant;

use tokio::sync::Notify;

use super::port::{Ends, Io, Stream};
use super::{Peer, lock};

pub(super) struct Entry {
    pub(super) id: u64,
    /// Set when the handshake has succeeded.
    pub(super) peer: OnceLock<Peer>,
    state: Mutex<State>,
    closing: Notify,
}

struct State {
    /// It lives here so that closing frees its file at once, whatever its owner is busy with.
    stream: Option<Stream>,
    closure: Option<Closure>,
    ends: Ends,
    last_active: Instant,
    /// The tasks that wait in each [`Direction`].
    wakers: [Option<Waker>; 2],
}

/// Why a connection was closed.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub(super) enum Closure {
    #[error("the connection was closed to make room for another")]
    Displaced,
    #[error("the connection was closed because its client is no longer accepted")]
    Refused,
    #[error("the connection was dropped")]
    Dropped,
}

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Read,
    Write,
}

impl Entry {
    pub(super) fn new(id: u64, ends: Ends) -> Self {
        let state = State {
            stream: None,
            closure: None,
            ends,
            last_active: Instant::now(),
            wakers: [None, None],
        };
        Self {
            id,
            peer: OnceLock::new(),
            state: Mutex::new(state),
            closing: Notify::new(),
        }
    }

    pub(super) fn hold(&self, stream: Stream) {
        let mut state = lock(&self.state);
        state.stream = state.closure.is_none().then_some(stream);
    }

    pub(super) fn ends(&self) -> Ends {
        lock(&self.state).ends
    }

    pub(super) fn set_ends(&self, ends: Ends) {
        lock(&self.state).ends = ends;
    }

    pub(super) fn last_active(&self) -> Instant {
        lock(&self.state).last_active
    }

    /// Runs one poll of the stream, unless it has been closed.
    pub(super) fn poll<T>(
        &self,
        direction: Direction,
        context: &mut Context<'_>,
        operation: impl FnOnce(Pin<&mut dyn Io>, &mut Context<'_>) -> Poll<io::Result<T>>,
    ) -> Poll<io::Result<T>> {
        let mut state = lock(&self.state);
        let Some(stream) = &mut state.stream else {
            return Poll::Ready(Err(state.closure.unwrap_or(Closure::Dropped).into()));
        };
        let outcome = operation(Pin::new(stream.io()), context);
        if outcome.is_pending() {
            state.wakers[direction as usize] = Some(context.waker().clone());
        } else {
            state.last_active = Instant::now();
        }
        outcome
    }

    pub(super) fn close(&self, closure: Closure) {
        let wakers = {
            let mut state = lock(&self.state);
            state.stream = None;
            state.closure.get_or_insert(closure);
            std::mem::take(&mut state.wakers)
        };
        wakers.into_iter().flatten().for_each(Waker::wake);
        self.closing.notify_waiters();
    }

    pub(super) fn closure(&self) -> Option<Closure> {
        lock(&self.state).closure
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
