//! The one request of a connection, and its reply.

use std::sync::Arc;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::worker::Outcome;
use crate::worker::tap::Recorder;

pub(super) const REQUEST: &[u8] = b"GET / HTTP/1.1\r\nHost: server.test\r\n\r\n";
const SHORT_REPLY: &[u8] = b"HTTP/1.1 204 No Content\r\n\r\n";
/// The most data in a TLS record.
pub(super) const RECORD_LEN: usize = 1 << 14;

/// What the client knows and the wire does not show, in seconds on the recorder's clock.
pub(in crate::worker) struct Milestones {
    pub established_s: f64,
    pub first_byte_s: Option<f64>,
    pub last_byte_s: Option<f64>,
}

impl Milestones {
    pub fn without_reply(established_s: f64) -> Self {
        Self {
            established_s,
            first_byte_s: None,
            last_byte_s: None,
        }
    }
}

pub(super) fn reply_of(len: usize) -> Arc<[u8]> {
    if len == SHORT_REPLY.len() {
        return SHORT_REPLY.into();
    }
    // A prime period, so that a piece in the wrong place shows.
    (0..len).map(|index| (index % 251) as u8).collect()
}

pub(super) async fn request(
    mut stream: impl AsyncRead + AsyncWrite + Unpin,
    reply: &[u8],
    clock: &Recorder,
) -> Outcome<Milestones> {
    let established_s = clock.elapsed_s();
    if reply.is_empty() {
        // To leave before the server has closed would reset the connection under the client's Finished.
        stream.read_to_end(&mut Vec::new()).await?;
        return Ok(Milestones::without_reply(established_s));
    }
    stream.write_all(REQUEST).await?;
    stream.flush().await?;
    let mut awaited = Awaited::new(reply);
    awaited.read_some(&mut stream).await?;
    let first_byte_s = Some(clock.elapsed_s());
    awaited.read_rest(&mut stream).await?;
    Ok(Milestones {
        established_s,
        first_byte_s,
        last_byte_s: Some(clock.elapsed_s()),
    })
}

/// `stream` has just finished its handshake.
pub(super) async fn reply(
    mut stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    reply: &[u8],
    clock: &Recorder,
) -> Outcome<Box<dyn Send>> {
    clock.note_established();
    if reply.is_empty() {
        stream.shutdown().await?;
        return Ok(Box::new(stream));
    }
    Awaited::new(REQUEST).read_rest(&mut stream).await?;
    stream.write_all(reply).await?;
    stream.flush().await?;
    Ok(Box::new(stream))
}

/// Data that has yet to arrive, and is checked piece by piece.
pub(super) struct Awaited<'a> {
    rest: &'a [u8],
    pub buffer: Vec<u8>,
}

impl<'a> Awaited<'a> {
    pub fn new(data: &'a [u8]) -> Self {
        Self {
            rest: data,
            buffer: vec![0; data.len().min(RECORD_LEN)],
        }
    }

    pub fn is_complete(&self) -> bool {
        self.rest.is_empty()
    }

    /// Ticks off the `len` bytes that were read into the buffer.
    pub fn check(&mut self, len: usize) -> Outcome<()> {
        if len == 0 {
            return Err("the peer closed the connection".into());
        }
        let rest = self.rest.strip_prefix(&self.buffer[..len]);
        self.rest = rest.ok_or("the application data arrived changed")?;
        Ok(())
    }

    async fn read_some(&mut self, stream: &mut (impl AsyncRead + Unpin)) -> Outcome<()> {
        let len = stream.read(&mut self.buffer).await?;
        self.check(len)
    }

    async fn read_rest(&mut self, stream: &mut (impl AsyncRead + Unpin)) -> Outcome<()> {
        while !self.is_complete() {
            self.read_some(stream).await?;
        }
        Ok(())
    }
}
