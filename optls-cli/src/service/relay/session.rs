//! An established TLS connection as two functions on bytes.
//!
//! A `TlsStream` asks its socket for 4 KiB at a time. Feeding rustls from memory instead lets one
//! system call carry many records.

use std::io::{self, BufRead, ErrorKind, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustls::Connection;

/// More than the headers and tags of the records that one read can fill.
const OVERHEAD: usize = 512;

/// Both directions run in one task, so its lock is never contended. It is boxed, since each future
/// that it passes through keeps room for it.
pub struct Session(Box<Mutex<Connection>>);

/// What to write for one read.
pub struct Output {
    pub bytes: Vec<u8>,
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
        match plaintext {
            Some(plaintext) => connection.writer().write_all(plaintext)?,
            None => connection.send_close_notify(),
        }
        let mut bytes = Vec::with_capacity(plaintext.map_or(0, <[u8]>::len) + OVERHEAD);
        while connection.wants_write() {
            connection.write_tls(&mut bytes)?;
        }
        let end = plaintext.is_none().then_some(Ok(()));
        Ok(Output { bytes, end })
    }

    /// Decrypts `records`, after whatever came with the handshake. `None` is the socket's end.
    pub fn open(&self, records: Option<&[u8]>) -> io::Result<Output> {
        let Some(mut records) = records else {
            let cause = "the peer closed the connection without close_notify";
            return Err(io::Error::new(ErrorKind::UnexpectedEof, cause));
        };
        let mut connection = self.connection();
        let mut bytes = Vec::with_capacity(records.len());
        let end = loop {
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
                Ok(_) => connection.read_tls(&mut records)?,
            };
        };
        Ok(Output { bytes, end })
    }

    fn connection(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
