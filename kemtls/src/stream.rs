//! A connection over a blocking transport.

use std::io::{self, ErrorKind, Read, Write};

use crate::{Connection, Summary};

/// The most that one call reads from the transport, or accepts for it.
const CHUNK_LEN: usize = 32 * 1024;

/// A [`Connection`] over a blocking transport, such as a `TcpStream`.
///
/// Reading and writing run the handshake as far as they need it. So a client that starts by
/// writing sends its request and its Finished in one write to the transport.
///
/// A stream waits as long as its transport does: set timeouts there. A call that timed out can be
/// repeated. An error of the protocol is an [`io::Error`] around an [`Error`](crate::Error).
#[derive(Debug)]
pub struct Stream<T> {
    connection: Connection,
    transport: T,
    /// Output that the transport has yet to take.
    unsent: Vec<u8>,
}

impl<T: Read + Write> Stream<T> {
    /// Joins the two, without sending anything yet.
    pub fn new(connection: Connection, transport: T) -> Self {
        Self {
            connection,
            transport,
            unsent: Vec::new(),
        }
    }

    /// Runs the handshake until our Finished is sent and the peer's is verified.
    ///
    /// A KEMTLS client that calls this before it writes delays its request by a round trip.
    ///
    /// # Errors
    ///
    /// - The transport's error, such as a timeout.
    /// - An [`io::Error`] around one of the errors of [`Connection::receive`], or around
    ///   [`Truncated`](crate::Error::Truncated) if the transport ends during the handshake.
    pub fn complete_handshake(&mut self) -> io::Result<Summary> {
        loop {
            self.send()?;
            if let Some(summary) = self.connection.summary() {
                return Ok(summary.clone());
            }
            self.receive()?;
        }
    }

    /// Sends `close_notify`. Without it, the peer cannot tell the end of the data from a broken connection.
    ///
    /// If our Finished has not been sent yet, it first runs the handshake that far.
    ///
    /// # Errors
    ///
    /// Those of [`complete_handshake`](Self::complete_handshake), and an [`io::Error`] around those of
    /// [`Connection::close`].
    pub fn close(&mut self) -> io::Result<()> {
        self.reach_finished()?;
        self.connection.close()?;
        self.send()
    }

    /// The connection, for its [`summary`](Connection::summary).
    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// The transport.
    pub fn get_ref(&self) -> &T {
        &self.transport
    }

    /// Leaves our Finished in the connection's output, so that what follows can join it.
    fn reach_finished(&mut self) -> io::Result<()> {
        while !self.connection.has_finished() {
            self.send()?;
            self.receive()?;
        }
        Ok(())
    }

    fn send(&mut self) -> io::Result<()> {
        self.unsent.extend(self.connection.take_output());
        while !self.unsent.is_empty() {
            match uninterrupted(|| self.transport.write(&self.unsent))? {
                0 => return Err(ErrorKind::WriteZero.into()),
                len => drop(self.unsent.drain(..len)),
            }
        }
        self.transport.flush()
    }

    /// Reads once. The connection keeps any error of the protocol, and the next call reports it:
    /// what arrived before the error counts, however the transport has cut the bytes.
    fn receive(&mut self) -> io::Result<()> {
        self.connection.check()?;
        let mut buffer = [0; CHUNK_LEN];
        let outcome = match uninterrupted(|| self.transport.read(&mut buffer))? {
            0 => self.connection.receive_end(),
            len => self.connection.receive(&buffer[..len]),
        };
        if outcome.is_err() && self.send().is_err() {
            // The alert is a courtesy. Its loss must not hide the cause.
            self.unsent.clear();
        }
        Ok(())
    }
}

impl<T: Read + Write> Read for Stream<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            self.send()?;
            if let Some(len) = self.connection.read(buffer)? {
                return Ok(len);
            }
            self.receive()?;
        }
    }
}

impl<T: Read + Write> Write for Stream<T> {
    fn write(&mut self, data: &[u8]) -> io::Result<usize> {
        if !self.unsent.is_empty() {
            self.send()?;
        }
        self.reach_finished()?;
        let data = &data[..data.len().min(CHUNK_LEN)];
        self.connection.write(data)?;
        match self.send() {
            Err(error) if !matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                Err(error)
            }
            // After a timeout the data is ours all the same, and the next call sends it.
            _ => Ok(data.len()),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.send()
    }
}

fn uninterrupted(mut call: impl FnMut() -> io::Result<usize>) -> io::Result<usize> {
    loop {
        match call() {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            outcome => return outcome,
        }
    }
}
