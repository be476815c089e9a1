//! The access log: one line of JSON for each connection, when it ends.

mod file;
mod line;
mod queue;

use std::sync::Arc;

use rustls::pki_types::CertificateDer;
use rustls_optls::net::{Closure, History};
use rustls_optls::{Error, Negotiated, Socket, Unserved, UnservedCause};

use super::relay::Cut;
use super::traffic::Traffic;
pub use line::End;
use line::Line;
pub use queue::{AccessLog, LOST_LINES, Queue};

/// Follows one connection, and logs it when dropped. So a task that is cancelled at the process's end leaves a line too.
pub struct Visit {
    pub traffic: Arc<Traffic>,
    history: History,
    /// `None` without an access log.
    pending: Option<(Queue, Box<Line>)>,
}

impl Visit {
    pub fn new(client: &Socket, log: Option<&Queue>) -> Self {
        let line = || Box::new(Line::new(client.client_address(), End::Shutdown));
        Self {
            traffic: Arc::new(Traffic::new()),
            history: client.history(),
            pending: log.map(|log| (log.clone(), line())),
        }
    }

    /// Notes a finished handshake. The two functions run only if there is a log.
    pub fn met(
        &mut self,
        negotiated: impl FnOnce() -> Negotiated,
        chain: &[CertificateDer<'_>],
        names: impl FnOnce() -> Vec<String>,
    ) {
        if let Some((_, line)) = &mut self.pending {
            line.set_peer(negotiated(), chain, names());
        }
    }

    /// Notes why it ends. That the listener has closed the connection counts before this.
    pub fn ends(&mut self, end: End, error: Option<&anyhow::Error>) {
        if let Some((_, line)) = &mut self.pending {
            line.end = end;
            line.error = error.map(|error| format!("{error:#}"));
        }
    }

    /// Notes how its relay ended, and passes that on.
    pub fn ends_as_relay(&mut self, outcome: Result<(), Cut>) -> anyhow::Result<()> {
        let end = match outcome {
            Ok(()) => End::Closed,
            Err(Cut::Idle(_) | Cut::Stalled(_)) => End::Timeout,
            Err(Cut::Broken(_) | Cut::Stuck) => End::Broken,
        };
        let outcome = outcome.map_err(anyhow::Error::from);
        self.ends(end, outcome.as_ref().err());
        outcome
    }
}

impl Drop for Visit {
    fn drop(&mut self) {
        match self.history.closure() {
            Some(Closure::Displaced) => self.ends(End::Displaced, None),
            Some(Closure::Refused) => self.ends(End::Reload, None),
            Some(Closure::Dropped) | None => {}
        }
        if let Some((log, mut line)) = self.pending.take() {
            line.bytes_from_client = self.traffic.from_client.total();
            line.bytes_to_client = self.traffic.to_client.total();
            log.push(line.finish(self.history.age()));
        }
    }
}

/// Logs a connection that `serve` never got from its listener.
pub fn log_unserved(log: &Queue, unserved: &Unserved<'_>) {
    let end = match unserved.cause {
        UnservedCause::Handshake(error) => end_of_handshake(error),
        UnservedCause::Displaced => End::Displaced,
        UnservedCause::NoPlace => End::Overloaded,
        UnservedCause::Unwanted => End::Reload,
        _ => End::Shutdown,
    };
    let mut line = Line::new(unserved.address, end);
    if let UnservedCause::Handshake(error) = unserved.cause {
        line.error = Some(error.to_string());
    }
    if let Some(peer) = unserved.peer {
        line.set_peer(peer.negotiated, &peer.certificates, peer.names());
    }
    line.unverified = unserved.unverified.as_ref().map(Into::into);
    log.push(line.finish(unserved.duration));
}

fn end_of_handshake(error: &Error) -> End {
    match error {
        Error::Overloaded => End::Overloaded,
        Error::TimedOut => End::Timeout,
        Error::Io(_)
        | Error::Closed
        | Error::Tls(rustls::Error::AlertReceived(_))
        | Error::Computation(_)
        | Error::Diverged => End::Broken,
        _ => End::Refused,
    }
}
