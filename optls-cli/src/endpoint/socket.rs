//! Connecting and listening, over TCP and Unix sockets alike.

use std::fs;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use rustix::io::Errno;
use rustls_optls::Socket;
use rustls_optls::net::{self, Port};
use socket2::SockRef;
use tokio::net::{TcpListener, UnixListener, UnixStream};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::Address;

/// How many connections may wait to be accepted. The system may allow fewer.
const BACKLOG: i32 = 4096;
const FIRST_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_PAUSE: Duration = Duration::from_millis(250);

/// Where a port listens. Dropping it removes the file of a Unix socket.
pub enum Bound {
    /// With the port that the system chose for port 0.
    Tcp(SocketAddr),
    Unix(PathBuf),
}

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

/// Listens until `stopping` is cancelled.
pub async fn bind(address: &Address, stopping: CancellationToken) -> Result<(Port, Bound)> {
    let binding = async {
        io::Result::Ok(match address {
            Address::Tcp(address) => {
                let socket = TcpListener::bind(address).await?;
                SockRef::from(&socket).listen(BACKLOG)?;
                let bound = Bound::Tcp(socket.local_addr()?);
                (Port::tcp(socket, stopping), bound)
            }
            Address::Unix(path) => {
                remove_if_stale(path).await?;
                let socket = UnixListener::bind(path)?;
                (Port::unix(socket, stopping), Bound::Unix(path.clone()))
            }
        })
    };
    (binding.await).with_context(|| format!("cannot listen on {address}"))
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

impl Bound {
    pub fn address(&self) -> Address {
        match self {
            Self::Tcp(address) => Address::Tcp(address.to_string()),
            Self::Unix(path) => Address::Unix(path.clone()),
        }
    }

    /// Whether other machines may reach it.
    pub fn is_public(&self) -> bool {
        matches!(self, Self::Tcp(address) if !address.ip().to_canonical().is_loopback())
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        if let Self::Unix(path) = self {
            let _ = fs::remove_file(path);
        }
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

/// Removes a socket that a killed process left behind, and nothing else.
async fn remove_if_stale(path: &Path) -> io::Result<()> {
    let is_socket = fs::symlink_metadata(path).is_ok_and(|file| file.file_type().is_socket());
    let is_refused = |error: io::Error| error.kind() == ErrorKind::ConnectionRefused;
    if is_socket && UnixStream::connect(path).await.is_err_and(is_refused) {
        fs::remove_file(path)?;
    }
    Ok(())
}
