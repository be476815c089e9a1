//! Copying between a TLS connection and a plain one, in both directions.
//!
//! The end of one direction is passed on while the other goes on. A failure is never passed on as
//! an end: the TLS side gets no close_notify, and a TCP socket is reset.

mod activity;
mod buffers;
mod session;
mod side;

use std::future::{pending, poll_fn};
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::{Poll, ready};
use std::time::Duration;

use humantime::format_duration;
use rustls_optls::Socket;
use tokio::io::{AsyncRead, AsyncWrite, AsyncWriteExt, ReadBuf};
use tokio::time::sleep;

use super::traffic::Traffic;
use crate::endpoint::socket::Pauses;
use activity::Activity;
use buffers::Unwritten;
use session::Output;
pub use session::Session;
use side::Side;
pub use side::set_reset_on_close;

/// How long a connection may be silent once one of its sides has failed.
const LAST_BYTES_TIMEOUT: Duration = Duration::from_secs(5);
/// The shortest idle timeout while bytes wait for their reader. TCP shows a slow reader's progress in large steps.
const MIN_STALL_TIMEOUT: Duration = Duration::from_mins(1);
/// How often a socket that nobody reads is asked whether it has failed.
const FAILURE_CHECK_PERIOD: Duration = Duration::from_secs(1);

/// Why a connection did not end in good order.
#[derive(Debug, thiserror::Error)]
pub enum Cut {
    #[error(transparent)]
    Broken(#[from] io::Error),
    #[error("one side has failed, and the other does not take its last bytes")]
    Stuck,
    #[error("it was idle for {}", format_duration(*.0))]
    Idle(Duration),
    #[error("its bytes were not read for {}", format_duration(*.0))]
    Stalled(Duration),
}

struct Relay<'a> {
    secure: Side<'a>,
    plain: Side<'a>,
    session: &'a Session,
    activity: Activity,
    is_half_ended: AtomicBool,
}

/// The side on which the client is, and where its bytes are counted.
pub enum Client<'a> {
    Secure(&'a Traffic),
    Plain(&'a Traffic),
}

pub async fn run(
    secure: &Socket,
    session: &Session,
    plain: &Socket,
    client: Client<'_>,
    idle_timeout: Option<Duration>,
) -> Result<(), Cut> {
    let (read, written) = match client {
        Client::Secure(traffic) => (&traffic.to_client, &traffic.from_client),
        Client::Plain(traffic) => (&traffic.from_client, &traffic.to_client),
    };
    let mut relay = Relay {
        secure: Side::new(secure, idle_timeout.is_some()),
        plain: Side::new(plain, idle_timeout.is_some()).metered(read, written),
        session,
        activity: Activity::new(),
        is_half_ended: AtomicBool::new(false),
    };
    let mut records = Unwritten::default();
    let outcome = tokio::select! {
        outcome = relay.inbound() => outcome,
        outcome = relay.outbound(&mut records) => outcome,
        cut = relay.until_idle(idle_timeout) => Err(cut),
    };
    let write_error = (relay.secure.take_write_error()).or(relay.plain.take_write_error());
    let outcome = outcome.and(write_error.map_or(Ok(()), |error| Err(error.into())));
    match outcome {
        // An idle peer may still be delivering our last bytes, which a reset would make it hurry.
        Ok(()) | Err(Cut::Idle(_)) => set_reset_on_close(secure, false),
        Err(Cut::Broken(_)) => Box::pin(relay.send_last_bytes(records)).await,
        Err(Cut::Stuck | Cut::Stalled(_)) => {}
    }
    outcome
}

impl Relay<'_> {
    async fn inbound(&self) -> Result<(), Cut> {
        let open = |records: Option<&[u8]>| self.session.open(records);
        let mut plaintext = Unwritten::default();
        self.copy(&self.secure, &self.plain, &mut plaintext, open)
            .await?;
        let mut plain = self.plain.socket;
        if !self.plain.has_failed() && plain.shutdown().await.is_ok() {
            // This stream is whole, so whatever happens to the other must not discard its tail.
            set_reset_on_close(plain, false);
        }
        self.await_other_direction().await
    }

    /// close_notify ends this direction. A FIN too would make a proxy on the way impatient.
    async fn outbound(&self, records: &mut Unwritten) -> Result<(), Cut> {
        let seal = |plaintext: Option<&[u8]>| self.session.seal(plaintext);
        self.copy(&self.plain, &self.secure, records, seal).await?;
        self.await_other_direction().await
    }

    /// Copies a direction to its end. A failed write ends only this direction, since the sink's peer may have left a
    /// last reply for the other.
    async fn copy(
        &self,
        source: &Side<'_>,
        sink: &Side<'_>,
        unwritten: &mut Unwritten,
        convert: impl Fn(Option<&[u8]>) -> io::Result<Output>,
    ) -> Result<(), Cut> {
        let mut output = convert(Some(&[]))?;
        loop {
            *unwritten = output.bytes;
            let written = tokio::select! {
                biased;
                written = self.write(sink, unwritten) => written,
                cut = self.until_stuck() => return Err(cut),
            };
            match (output.end, written) {
                (Some(Err(error)), _) => return Err(error.into()),
                (_, Err(error)) => {
                    sink.record_write_error(error);
                    return Ok(());
                }
                (Some(Ok(())), Ok(())) => return Ok(()),
                (None, Ok(())) => {}
            }
            let convert = |input: &[u8]| match input {
                [] => source.check_end().and_then(|()| convert(None)),
                input => convert(Some(input)),
            };
            let read = read(source, convert).await;
            self.activity.touch();
            output = read?;
        }
    }

    async fn write(&self, sink: &Side<'_>, unwritten: &mut Unwritten) -> io::Result<()> {
        let mut socket = sink.socket;
        let writing = poll_fn(|context| {
            while let rest @ [_, ..] = unwritten.rest() {
                let Poll::Ready(len) = Pin::new(&mut socket).poll_write(context, rest)? else {
                    unwritten.keep();
                    return Poll::Pending;
                };
                if len == 0 {
                    return Poll::Ready(Err(ErrorKind::WriteZero.into()));
                }
                unwritten.advance(len);
                sink.count_written(len);
                self.activity.touch();
            }
            Poll::Ready(Ok(()))
        });
        let outcome = writing.await;
        *unwritten = Unwritten::default();
        outcome
    }

    /// The direction that ends second ends the relay.
    async fn await_other_direction(&self) -> Result<(), Cut> {
        match self.is_half_ended.swap(true, Relaxed) {
            true => Ok(()),
            false => Err(self.until_stuck().await),
        }
    }

    /// For a direction that does not read, and so would not notice that its source has failed.
    async fn until_stuck(&self) -> Cut {
        loop {
            sleep(FAILURE_CHECK_PERIOD).await;
            if self.secure.has_failed() || self.plain.has_failed() {
                self.activity.silence(LAST_BYTES_TIMEOUT).await;
                return Cut::Stuck;
            }
        }
    }

    async fn until_idle(&self, limit: Option<Duration>) -> Cut {
        let Some(limit) = limit else {
            return pending().await;
        };
        let stall_limit = limit.max(MIN_STALL_TIMEOUT);
        loop {
            self.activity.silence(limit).await;
            if !self.has_unsent() {
                return Cut::Idle(limit);
            }
            tokio::select! {
                () = self.until_sent() => self.activity.touch(),
                () = self.activity.silence(stall_limit) => return Cut::Stalled(stall_limit),
            }
        }
    }

    /// Gives what is under way, and any alert that rustls has queued, a moment to leave before the reset.
    async fn send_last_bytes(&self, mut records: Unwritten) {
        let sending = async {
            if self.write(&self.secure, &mut records).await.is_ok()
                && let Ok(mut alert) = self.session.seal(Some(&[]))
            {
                let _ = self.write(&self.secure, &mut alert.bytes).await;
            }
            self.until_sent().await;
        };
        tokio::select! {
            biased;
            () = sending => {}
            () = self.activity.silence(LAST_BYTES_TIMEOUT) => {}
        }
    }

    async fn until_sent(&self) {
        let mut pauses = Pauses::new();
        while self.has_unsent() {
            pauses.wait().await;
        }
    }

    fn has_unsent(&self) -> bool {
        self.secure.has_unsent() || self.plain.has_unsent()
    }
}

async fn read(
    source: &Side<'_>,
    convert: impl Fn(&[u8]) -> io::Result<Output>,
) -> io::Result<Output> {
    let mut socket = source.socket;
    poll_fn(|context| {
        buffers::with_input(|input| {
            let mut input = ReadBuf::new(input);
            ready!(Pin::new(&mut socket).poll_read(context, &mut input))?;
            source.count_read(input.filled().len());
            Poll::Ready(convert(input.filled()))
        })
    })
    .await
}
