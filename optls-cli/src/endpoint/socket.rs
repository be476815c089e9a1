//! Connecting, over TCP and Unix sockets alike.

use std::io::{self, ErrorKind};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::io::Errno;
use rustls_optls::{Socket, net};
use tokio::net::UnixStream;
use tokio::time::{sleep, timeout};

use super::Address;

const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Waits for up to `limit` while the other side or this process is too busy.
pub async fn connect(address: &Address, limit: Duration) -> Result<Socket> {
    let connecting = async {
        let mut pauses = Pauses::new();
        loop {
            match connect_once(address).await {
                Err(error) if is_busy(&error) => pauses.wait().await,
                outcome => return outcome,
            }
        }
    };
    let socket = timeout(limit, connecting).await;
    let socket = socket.unwrap_or_else(|_| Err(ErrorKind::TimedOut.into()));
    socket.with_context(|| format!("cannot connect to {address}"))
}

/// Growing pauses, for awaiting what the system does not announce.
pub struct Pauses(Duration);

impl Pauses {
    pub fn new() -> Self {
        Self(FIRST_PAUSE)
    }

    pub async fn wait(&mut self) {
        sleep(self.0).await;
        self.0 = LONGEST_PAUSE.min(2 * self.0);
    }
}

async fn connect_once(address: &Address) -> io::Result<Socket> {
    match address {
        Address::Tcp(address) => net::connect(address).await.map(Socket::from),
        Address::Unix(path) => UnixStream::connect(path).await.map(Socket::from),
    }
}

/// A Unix socket's backlog is full, or we have no file just now.
fn is_busy(error: &io::Error) -> bool {
    let errno = Errno::from_io_error(error);
    matches!(errno, Some(Errno::AGAIN | Errno::MFILE | Errno::NFILE))
}
