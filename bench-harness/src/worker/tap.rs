//! A socket that remembers what crossed it, and when.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, ready};
use std::time::{Instant, SystemTime};

use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;

use super::slowdown::Slowdown;

/// The state of one side just before a write or just after a read.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) struct Mark {
    pub at_s: f64,
    /// Of all the process's threads, since the recording began.
    pub cpu_s: f64,
    /// Bytes so far, with those of this write or read.
    pub sent: usize,
    pub received: usize,
}

#[derive(Debug, Default)]
pub(super) struct Recording {
    pub sent: Vec<u8>,
    pub received: Vec<u8>,
    pub marks: Vec<Mark>,
    /// When a server had verified the client's Finished.
    pub established_s: Option<f64>,
}

/// A stopwatch, and a handle on what its taps record.
#[derive(Clone)]
pub(super) struct Recorder {
    pub origin: SystemTime,
    start: Instant,
    cpu_start: ProcessTime,
    recording: Arc<Mutex<Recording>>,
    factor: f64,
    slowdown: Option<Arc<Mutex<Slowdown>>>,
}

impl Recorder {
    pub fn start() -> Self {
        Self {
            recording: Arc::default(),
            factor: 1.0,
            slowdown: None,
            cpu_start: ProcessTime::now(),
            origin: SystemTime::now(),
            start: Instant::now(),
        }
    }

    /// Makes the process's work take `factor` times as long.
    pub fn slowed_by(self, factor: f64) -> Self {
        let slowdown = (factor > 1.0).then(|| Arc::new(Slowdown::new(factor).into()));
        Self {
            factor,
            slowdown,
            ..self
        }
    }

    /// Every read, write and milestone asks for the time, so this is where a slow client is held back.
    pub fn elapsed_s(&self) -> f64 {
        if let Some(slowdown) = &self.slowdown {
            slowdown
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .catch_up();
        }
        self.start.elapsed().as_secs_f64()
    }

    pub fn tap(&self, socket: TcpStream) -> io::Result<Tap> {
        socket.set_nodelay(true)?;
        // Closing with a reset leaves no port in TIME-WAIT, and no packets that the next handshake would meet.
        socket.set_zero_linger()?;
        self.note(self.elapsed_s(), &[], &[]);
        Ok(Tap {
            socket,
            recorder: self.clone(),
        })
    }

    pub fn note_established(&self) {
        self.recording().established_s = Some(self.elapsed_s());
    }

    pub fn finish(&self) -> Recording {
        std::mem::take(&mut self.recording())
    }

    fn note(&self, at_s: f64, sent: &[u8], received: &[u8]) {
        let cpu_s = self.cpu_start.elapsed().as_secs_f64() * self.factor;
        let mut recording = self.recording();
        recording.sent.extend(sent);
        recording.received.extend(received);
        let mark = Mark {
            at_s,
            cpu_s,
            sent: recording.sent.len(),
            received: recording.received.len(),
        };
        recording.marks.push(mark);
    }

    fn recording(&self) -> MutexGuard<'_, Recording> {
        self.recording
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Tap {
    socket: TcpStream,
    recorder: Recorder,
}

impl Tap {
    pub fn recorder(&self) -> Recorder {
        self.recorder.clone()
    }
}

impl AsyncRead for Tap {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        buffer: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let before = buffer.filled().len();
        ready!(Pin::new(&mut self.socket).poll_read(context, buffer))?;
        self.recorder
            .note(self.recorder.elapsed_s(), &[], &buffer.filled()[before..]);
        Poll::Ready(Ok(()))
    }
}

impl AsyncWrite for Tap {
    fn poll_write(
        mut self: Pin<&mut Self>,
        context: &mut Context<'_>,
        bytes: &[u8],
    ) -> Poll<io::Result<usize>> {
        let at_s = self.recorder.elapsed_s();
        let written = ready!(Pin::new(&mut self.socket).poll_write(context, bytes))?;
        self.recorder.note(at_s, &bytes[..written], &[]);
        Poll::Ready(Ok(written))
    }

    /// Without this, each of rustls's records would leave in a packet of its own.
    fn poll_write_vectored(
        self: Pin<&mut Self>,
        context: &mut Context<'_>,
        slices: &[io::IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        let slices = Vec::from_iter(slices.iter().map(|slice| &**slice));
        self.poll_write(context, &slices.concat())
    }

    fn is_write_vectored(&self) -> bool {
        true
    }

    fn poll_flush(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_flush(context)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.socket).poll_shutdown(context)
    }
}
