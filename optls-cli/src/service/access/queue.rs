//! The thread that writes the access log, so that no connection waits for a disk or a reader.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result};

use super::file::LogFile;

pub const LOST_LINES: &str = "optls_access_log_lost_lines_total";

const MAX_QUEUED_BYTES: usize = 8 << 20;
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

/// Dropping it waits a moment until every [`Queue`] is gone, and their lines are written.
pub struct AccessLog {
    queue: Option<Queue>,
    /// Disconnects when the thread ends.
    writer: mpsc::Receiver<()>,
}

#[derive(Clone)]
pub struct Queue {
    lines: mpsc::Sender<String>,
    queued_bytes: Arc<AtomicUsize>,
}

impl AccessLog {
    /// `inputs` are the files that the service reads. Without a `path`, it has no queue.
    pub fn open(path: Option<&Path>, inputs: &[&PathBuf]) -> Result<Self> {
        let (running, writer) = mpsc::channel();
        let Some(path) = path else {
            return Ok(Self {
                queue: None,
                writer,
            });
        };
        let file = LogFile::open(path, inputs);
        let mut file =
            file.with_context(|| format!("cannot open the access log {}", path.display()))?;
        let (lines, waiting) = mpsc::channel::<String>();
        let queued_bytes = Arc::new(AtomicUsize::new(0));
        let queue = Some(Queue {
            lines,
            queued_bytes: queued_bytes.clone(),
        });
        let write_all = move || {
            let _running = running;
            for line in waiting {
                if let Err(error) = file.append(line.as_bytes()) {
                    report_loss(error);
                }
                queued_bytes.fetch_sub(line.len(), Relaxed);
            }
        };
        (thread::Builder::new().name("access-log".into())).spawn(write_all)?;
        Ok(Self { queue, writer })
    }

    pub fn queue(&self) -> Option<Queue> {
        self.queue.clone()
    }
}

impl Drop for AccessLog {
    fn drop(&mut self) {
        let queued_bytes = self.queue.take().map(|queue| queue.queued_bytes);
        let _ = self.writer.recv_timeout(FLUSH_TIMEOUT);
        if queued_bytes.is_some_and(|bytes| bytes.load(Relaxed) > 0) {
            tracing::warn!("the access log loses its last lines: writing is blocked");
        }
    }
}

impl Queue {
    /// It never waits.
    pub(super) fn push(&self, line: String) {
        let len = line.len();
        let has_room = self.queued_bytes.fetch_add(len, Relaxed) < MAX_QUEUED_BYTES;
        if !has_room || self.lines.send(line).is_err() {
            self.queued_bytes.fetch_sub(len, Relaxed);
            report_loss("writing is blocked, or too slow");
        }
    }
}

fn report_loss(cause: impl Display) {
    metrics::counter!(LOST_LINES).increment(1);
    tracing::warn!("the access log lost a line: {cause}");
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_blocked_writer_leaves_the_queue_bounded() {
        let (lines, waiting) = mpsc::channel();
        let queued_bytes = Arc::default();
        let queue = Queue {
            lines,
            queued_bytes,
        };
        (0..100).for_each(|_| queue.push("x".repeat(MAX_QUEUED_BYTES / 8)));
        assert_eq!(waiting.try_iter().count(), 8);
        assert_eq!(queue.queued_bytes.load(Relaxed), MAX_QUEUED_BYTES);
    }
}
