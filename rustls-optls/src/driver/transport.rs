//! The byte stream under a handshake.
//!
//! A handshake is written once, as a future over [`Transport`]. The blocking API polls that future on
//! the caller's thread.

use std::io::{self, ErrorKind, Read, Write};
use std::panic;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};
use std::thread::{self, Thread};
use std::time::{Duration, Instant};

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tracing::Span;

use crate::Error;

/// How long an alert may take to leave, and how long a peer may go on sending what has been refused as too large.
pub(super) const PARTING_TIME: Duration = Duration::from_millis(500);

/// How long a computation takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pace {
    /// Less than handing it to another thread would.
    Quick,
    /// Too long for a thread that serves other connections.
    Slow,
}

impl Pace {
    pub fn slow_if(is_slow: bool) -> Self {
        if is_slow { Self::Slow } else { Self::Quick }
    }
}

/// What a handshake needs of tokio or of `std::io`.
pub(crate) trait Transport {
    /// Whether a read can be left pending while something else is awaited.
    const CAN_WATCH: bool;

    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error>;

    /// Writes all of `bytes`, and flushes.
    async fn write(&mut self, bytes: &[u8]) -> Result<(), Error>;

    /// Runs `work`, on a thread that may block if it is slow.
    async fn run<R: Send + 'static>(
        pace: Pace,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, Error>;

    /// `None` if `future` is still pending after `limit`.
    async fn within<F: Future>(limit: Duration, future: F) -> Option<F::Output>;
}

pub(crate) struct Tokio<'a, IO>(pub(crate) &'a mut IO);

impl<IO: AsyncRead + AsyncWrite + Unpin> Transport for Tokio<'_, IO> {
    const CAN_WATCH: bool = true;

    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        Ok(self.0.read(buffer).await?)
    }

    async fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0.write_all(bytes).await?;
        Ok(self.0.flush().await?)
    }

    async fn run<R: Send + 'static>(
        pace: Pace,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, Error> {
        if pace == Pace::Quick {
            return Ok(work());
        }
        let span = Span::current();
        let joined = tokio::task::spawn_blocking(move || span.in_scope(work)).await;
        joined.map_err(|error| match error.try_into_panic() {
            Ok(payload) => panic::resume_unwind(payload),
            Err(shutdown) => io::Error::other(shutdown).into(),
        })
    }

    async fn within<F: Future>(limit: Duration, future: F) -> Option<F::Output> {
        tokio::time::timeout(limit, future).await.ok()
    }
}

pub(crate) struct Blocking<'a, IO>(pub(crate) &'a mut IO);

impl<IO: Read + Write> Transport for Blocking<'_, IO> {
    const CAN_WATCH: bool = false;

    async fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Error> {
        loop {
            match self.0.read(buffer) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                result => return result.map_err(socket_error),
            }
        }
    }

    async fn write(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.0
            .write_all(bytes)
            .and_then(|()| self.0.flush())
            .map_err(socket_error)
    }

    async fn run<R: Send + 'static>(
        _: Pace,
        work: impl FnOnce() -> R + Send + 'static,
    ) -> Result<R, Error> {
        Ok(work())
    }

    async fn within<F: Future>(limit: Duration, future: F) -> Option<F::Output> {
        poll_within(limit, future)
    }
}

/// Runs a handshake over [`Blocking`] to its end.
pub(crate) fn block_on<T>(handshake: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    poll_within(Duration::MAX, handshake).unwrap_or(Err(Error::TimedOut))
}

fn poll_within<F: Future>(limit: Duration, future: F) -> Option<F::Output> {
    let start = Instant::now();
    let waker = Waker::from(Arc::new(Unpark(thread::current())));
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
            return Some(output);
        }
        thread::park_timeout(limit.checked_sub(start.elapsed())?);
    }
}

struct Unpark(Thread);

impl Wake for Unpark {
    fn wake(self: Arc<Self>) {
        self.0.unpark();
    }
}

/// A socket's own timeout is `WouldBlock` on Unix and `TimedOut` on Windows.
fn socket_error(error: io::Error) -> Error {
    match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => Error::TimedOut,
        _ => Error::Io(error),
    }
}
