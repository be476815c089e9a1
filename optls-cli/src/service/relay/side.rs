//! One of a relay's two sockets, and what the kernel knows of it.

use std::io::{self, ErrorKind};
use std::sync::OnceLock;
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustls_optls::Socket;

use crate::service::traffic::Meter;

/// By default the kernel holds megabytes for a slow reader, whose progress we then seldom see.
const FEW_UNSENT: u32 = 128 << 10;
const DEFAULT_UNSENT: u32 = 0;

pub struct Side<'a> {
    pub socket: &'a Socket,
    write_error: OnceLock<io::Error>,
    max_unsent: u32,
    read: Option<&'a Meter>,
    written: Option<&'a Meter>,
}

/// Decides whether closing a TCP socket resets it. That also holds if its task is cancelled, or the process killed.
pub fn set_reset_on_close(socket: &Socket, resets: bool) {
    socket.with_raw(|raw| raw.set_linger(resets.then_some(Duration::ZERO)));
}

impl<'a> Side<'a> {
    /// Watching a reader's progress closely costs about a tenth more CPU time for each byte.
    pub fn new(socket: &'a Socket, watches_progress: bool) -> Self {
        set_reset_on_close(socket, true);
        let max_unsent = match watches_progress {
            true => FEW_UNSENT,
            false => DEFAULT_UNSENT,
        };
        if watches_progress {
            limit_unsent(socket, max_unsent);
        }
        Self {
            socket,
            write_error: OnceLock::new(),
            max_unsent,
            read: None,
            written: None,
        }
    }

    pub fn metered(mut self, read: &'a Meter, written: &'a Meter) -> Self {
        self.read = Some(read);
        self.written = Some(written);
        self
    }

    pub fn count_read(&self, len: usize) {
        self.read.inspect(|meter| meter.add(len));
    }

    pub fn count_written(&self, len: usize) {
        self.written.inspect(|meter| meter.add(len));
    }

    pub fn record_write_error(&self, error: io::Error) {
        self.write_error.get_or_init(|| error);
    }

    pub fn take_write_error(&mut self) -> Option<io::Error> {
        self.write_error.take()
    }

    /// Refuses the end that a read has seen, if it is none. A socket reports its failure once, and if a write got
    /// that, the next read looks like an orderly end. Only a broken pipe tells that the peer had ended in good order.
    pub fn check_end(&self) -> io::Result<()> {
        match self.write_error.get().map(io::Error::kind) {
            None | Some(ErrorKind::BrokenPipe) => Ok(()),
            Some(kind) => Err(kind.into()),
        }
    }

    /// Asks without reading, and leaves the error for the next read.
    pub fn has_failed(&self) -> bool {
        self.write_error.get().is_some() || self.is_ready(PollFlags::empty(), PollFlags::ERR)
    }

    /// Whether the kernel holds bytes that the peer has had no room for. A reset would discard them.
    pub fn has_unsent(&self) -> bool {
        limit_unsent(self.socket, 1);
        let has_unsent = !self.is_ready(PollFlags::OUT, PollFlags::all());
        limit_unsent(self.socket, self.max_unsent);
        has_unsent
    }

    fn is_ready(&self, asked: PollFlags, any_of: PollFlags) -> bool {
        let is_ready = self.socket.with_raw(|raw| {
            let mut sockets = [PollFd::new(raw, asked)];
            let polled = poll(&mut sockets, Some(&Timespec::default()));
            polled.is_ok() && sockets[0].revents().intersects(any_of)
        });
        is_ready.unwrap_or(true)
    }
}

/// A TCP socket is then writable only while it holds fewer unsent bytes than `len`.
#[cfg_attr(not(target_os = "linux"), allow(unused_variables))]
fn limit_unsent(socket: &Socket, len: u32) {
    #[cfg(target_os = "linux")]
    socket.with_raw(|raw| raw.set_tcp_notsent_lowat(len));
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::{TcpListener, TcpStream};

    use super::*;

    #[tokio::test]
    async fn the_end_that_follows_a_timed_out_write_is_refused() {
        let port = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let stream = TcpStream::connect(port.local_addr().unwrap()).await;
        let socket = Socket::from(stream.unwrap());
        let side = Side::new(&socket, false);
        assert!(!side.has_unsent() && !side.has_failed() && side.check_end().is_ok());

        // Nobody reads, so TCP gives up.
        socket.with_raw(|raw| raw.set_tcp_user_timeout(Some(Duration::from_millis(100))));
        let error = loop {
            if let Err(error) = (&socket).write_all(&[0; 1 << 16]).await {
                break error;
            }
        };
        side.record_write_error(error);
        assert_eq!((&socket).read(&mut [0]).await.unwrap(), 0);
        assert_eq!(side.check_end().unwrap_err().kind(), ErrorKind::TimedOut);
    }
}
