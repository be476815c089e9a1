//! Files that are held back, so that newcomers can show who they are after the process has run out.

use std::io;

use tokio::net::TcpSocket;

/// Each is a socket that is never bound.
#[derive(Default)]
pub(super) struct Spares(Vec<TcpSocket>);

impl Spares {
    /// Takes free files until it holds `wanted`. Returns how many it lacks because none is free.
    pub(super) fn refill(&mut self, wanted: usize) -> usize {
        while self.0.len() < wanted {
            match TcpSocket::new_v4() {
                Ok(spare) => self.0.push(spare),
                Err(error) if is_out_of_files(&error) => return wanted - self.0.len(),
                Err(_) => break,
            }
        }
        0
    }

    /// Frees a file, if it holds one.
    pub(super) fn release(&mut self) -> bool {
        self.0.pop().is_some()
    }
}

/// Whether the process or the system has no file left.
pub(super) fn is_out_of_files(error: &io::Error) -> bool {
    matches!(error.raw_os_error(), Some(libc::EMFILE | libc::ENFILE))
}
