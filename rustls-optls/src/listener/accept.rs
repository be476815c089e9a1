//! The loop that accepts connections, displaces them, and collects their handshakes.

use std::io;
use std::sync::Arc;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Instant, sleep_until};
use tokio_rustls::server::TlsStream;

use super::arrival::{Arrival, Outcome};
use super::entry::Entry;
use super::port::{self, Ends, Port, Stream};
use super::registry::Among;
use super::{Listener, Peer};

/// The pause after a failure to accept.
const BACKOFF: Duration = Duration::from_millis(50);

impl<S: AsyncRead + AsyncWrite + Unpin + Send + 'static> Listener<S> {
    pub(super) async fn next_connection(&mut self) -> Option<(TlsStream<S>, Peer)> {
        loop {
            let joined = match (&self.port, &mut self.stopping) {
                (Some(port), Some(stopping)) => tokio::select! {
                    arrived = accept_after(self.paused_until, port) => {
                        self.on_accept(arrived);
                        continue;
                    }
                    () = async { _ = stopping.wait_for(|&stop| stop).await } => {
                        self.close_port();
                        continue;
                    }
                    Some(joined) = self.handshakes.join_next() => joined,
                },
                _ => self.handshakes.join_next().await?,
            };
            match joined {
                Ok(Outcome::Established(stream, peer)) => {
                    self.last_handed_over = Some(Instant::now());
                    return Some((*stream, peer));
                }
                Ok(Outcome::Failed(client, error)) => {
                    let log = &mut self.failure_log;
                    log.warn(format_args!("the handshake with {client} failed: {error}"));
                    (self.on_error)(client, &error);
                }
                Ok(Outcome::Gone) => {}
                Err(error) => tracing::error!(%error, "a handshake's task died"),
            }
            // That handshake's file is free now.
            self.paused_until = None;
        }
    }

    fn on_accept(&mut self, arrived: io::Result<(Stream, Ends)>) {
        self.paused_until = None;
        match arrived {
            Ok(connection) => self.start(connection),
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
            Err(error) => {
                let is_out_of_files = port::is_out_of_files(&error);
                match is_out_of_files.then(|| self.displace(Among::Open, "no file is left")) {
                    Some(Some(victim)) if victim.peer.get().is_some() => return,
                    // Its task may hold the file, and ends the pause when it is joined.
                    Some(Some(_unfinished)) => {}
                    _ => (self.overload_log).warn(format_args!("cannot accept: {error}")),
                }
                self.paused_until = Some(Instant::now() + BACKOFF);
            }
        }
    }

    fn start(&mut self, (stream, ends): (Stream, Ends)) {
        let registration = Arc::new(self.shared.registry.register(ends));
        let io = (self.wrap)(stream, &registration);
        let arrival = Arrival {
            shared: self.shared.clone(),
            registration,
            is_proxied: self.is_proxied,
        };
        self.handshakes.spawn(arrival.run(io));
        if self.shared.registry.len(Among::Unfinished) > self.max_handshakes {
            self.displace(Among::Unfinished, "too many handshakes are unfinished");
        }
        if self.shared.registry.len(Among::Open) > self.max_connections {
            self.displace(Among::Open, "too many connections are open");
        }
    }

    fn displace(&mut self, among: Among, why: &str) -> Option<Arc<Entry>> {
        let victim = self.shared.registry.displace(among)?;
        let client = victim.ends().client;
        (self.overload_log).warn(format_args!("displaced the connection of {client}: {why}"));
        Some(victim)
    }

    fn close_port(&mut self) {
        let waiting = self.port.take().map(|port| port.close(self.max_handshakes));
        for connection in waiting.and_then(Result::ok).unwrap_or_default() {
            self.start(connection);
        }
    }
}

async fn accept_after(pause: Option<Instant>, port: &Port) -> io::Result<(Stream, Ends)> {
    if let Some(end) = pause {
        sleep_until(end).await;
    }
    port.accept().await
}
