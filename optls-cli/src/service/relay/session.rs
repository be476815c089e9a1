//! An established TLS connection as two functions on bytes.
//!
//! A `TlsStream` asks its socket for 4 KiB at a time. Feeding rustls from memory instead lets one
//! system call carry many records.

use std::io::{self, BufRead, ErrorKind, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustls::Connection;

use super::buffers::{RECORD_LEN, Unwritten};

/// Both directions run in one task, so its lock is never contended. It is boxed, since each future
/// that it passes through keeps room for it.
pub struct Session(Box<Mutex<Connection>>);

/// What to write for one read.
pub struct Output {
    pub bytes: Unwritten,
    /// How the sender has ended its direction, if it has.
    pub end: Option<io::Result<()>>,
}

impl Session {
    pub fn new(connection: impl Into<Connection>) -> Self {
        let mut connection = connection.into();
        // The relay reads no more until it has written all that `seal` returned.
        connection.set_buffer_limit(None);
        Self(Box::new(Mutex::new(connection)))
    }

    /// Encrypts `plaintext`, after any alert that is queued. `None` is the end of this direction.
    pub fn seal(&self, plaintext: Option<&[u8]>) -> io::Result<Output> {
        let mut connection = self.connection();
        if plaintext.is_none() {
            connection.send_close_notify();
        }
        let (bytes, sealed) = Unwritten::filled_by(|bytes| {
            // Record by record, rustls's copy of each stays in the cache, and its memory is used again.
            let mut chunks = plaintext.unwrap_or_default().chunks(RECORD_LEN);
            loop {
                while connection.wants_write() {
                    connection.write_tls(bytes)?;
                }
                match chunks.next() {
                    Some(chunk) => connection.writer().write_all(chunk)?,
                    None => return io::Result::Ok(()),
                }
            }
        });
        let end = plaintext.is_none().then_some(Ok(()));
        sealed.map(|()| Output { bytes, end })
    }

    /// Decrypts `records`, after whatever came with the handshake. `None` is the socket's end.
    pub fn open(&self, records: Option<&[u8]>) -> io::Result<Output> {
        let Some(mut records) = records else {
            let cause = "the peer closed the connection without close_notify";
            return Err(io::Error::new(ErrorKind::UnexpectedEof, cause));
        };
        let mut connection = self.connection();
        let (bytes, end) = Unwritten::filled_by(|bytes| {
            loop {
                let state = connection.process_new_packets();
                // What came before a bad record or an alert is still delivered.
                let mut reader = connection.reader();
                while let Ok(chunk @ [_, ..]) = reader.fill_buf() {
                    let len = chunk.len();
                    bytes.extend_from_slice(chunk);
                    reader.consume(len);
                }
                match state {
                    Err(error) => break Some(Err(io::Error::new(ErrorKind::InvalidData, error))),
                    Ok(state) if state.peer_has_closed() => break Some(Ok(())),
                    Ok(_) if records.is_empty() => break None,
                    Ok(_) => {}
                }
                if let Err(error) = connection.read_tls(&mut records) {
                    break Some(Err(error));
                }
            }
        });
        Ok(Output { bytes, end })
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
