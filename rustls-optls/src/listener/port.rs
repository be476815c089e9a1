//! The loop that accepts connections, within limits and until it is told to stop.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::io;
use std::net::SocketAddr;
use std::task::Poll;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::connections::Connections;
use super::proxy::Ends;
use super::socket::Socket;
use super::spares::is_out_of_files;
use super::stream::{Listening, Stream};

/// The pause after a failure to accept.
const BACKOFF: Duration = Duration::from_millis(50);
/// A whole backlog. Clients that keep coming must not keep the port open.
const MAX_LEFTOVERS: usize = 4096;

/// A listening socket, and the connections that it has accepted.
pub struct Port {
    /// `None` once it has stopped.
    listening: Option<Listening>,
    /// What the kernel had completed by then, and would otherwise have reset.
    leftovers: VecDeque<(Stream, Ends)>,
    max_leftovers: usize,
    connections: Connections,
    stopping: CancellationToken,
}

impl Port {
    /// Accepts on a TCP socket until `stopping` is cancelled.
    pub fn tcp(socket: TcpListener, stopping: CancellationToken) -> Self {
        Self::new(Listening::Tcp(socket), stopping)
    }

    /// Accepts on a Unix socket until `stopping` is cancelled.
    #[cfg(unix)]
    pub fn unix(socket: tokio::net::UnixListener, stopping: CancellationToken) -> Self {
        Self::new(Listening::Unix(socket), stopping)
    }

    fn new(listening: Listening, stopping: CancellationToken) -> Self {
        Self {
            listening: Some(listening),
            leftovers: VecDeque::new(),
            max_leftovers: MAX_LEFTOVERS,
            connections: Connections::default(),
            stopping,
        }
    }

    /// For a socket that another process holds open: when this port stops, those who wait are left to a successor.
    pub fn leave_backlog(&mut self) {
        self.max_leftovers = 0;
    }

    /// Its open connections, and their limits.
    pub fn connections(&self) -> &Connections {
        &self.connections
    }

    /// Waits for the next connection. `None` after the last. Cancelling the wait loses none.
    pub async fn accept(&mut self) -> Option<Socket> {
        if let Some(listening) = &self.listening {
            let accepting = self.stopping.run_until_cancelled(self.next(listening));
            if let Some(socket) = accepting.await {
                return Some(socket);
            }
            let waiting = (0..self.max_leftovers).map_while(|_| listening.try_accept().ok());
            self.leftovers = waiting.collect();
            self.listening = None;
            // If the process ends before their turn, they must not see an empty reply.
            for (stream, _) in &self.leftovers {
                let _ = stream.raw().set_linger(Some(Duration::ZERO));
            }
        }
        self.leftovers.front()?;
        self.connections.until_vacant().await;
        let arrival = self.leftovers.pop_front()?;
        let _ = arrival.0.raw().set_linger(None);
        Some(self.register(arrival))
    }

    pub(super) fn stopping(&self) -> &CancellationToken {
        &self.stopping
    }

    pub(super) fn local_addr(&self) -> io::Result<SocketAddr> {
        let listening = self.listening.as_ref();
        listening.ok_or(io::ErrorKind::NotConnected)?.local_addr()
    }

    async fn next(&self, listening: &Listening) -> Socket {
        self.connections.until_vacant().await;
        loop {
            // Out of files, `accept` fails whether or not anybody waits. A second try with a spare file tells which.
            let accepting = poll_fn(|context| match listening.poll_accept(context) {
                Poll::Ready(Err(error)) if is_out_of_files(&error) => {
                    let retried = (self.connections).with_spare(|| listening.poll_accept(context));
                    retried.unwrap_or(Poll::Ready(Err(error)))
                }
                polled => polled,
            });
            match accepting.await {
                Ok(arrival) => return self.register(arrival),
                Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                Err(error) => {
                    (self.connections).warn(format_args!("cannot accept: {error}"));
                    sleep(BACKOFF).await;
                }
            }
        }
    }

    fn register(&self, (stream, ends): (Stream, Ends)) -> Socket {
        Socket::accepted(stream, ends, &self.connections)
    }
}
