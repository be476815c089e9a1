//! Reading a service's files again, at SIGHUP and when they change.
//!
//! It polls, since that follows every kind of link and works on every file system.

use std::collections::BTreeSet;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::spawn_blocking;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::{status, systemd};

/// Changed files are read once they have rested this long, since their writer may not have finished.
const POLL_PERIOD: Duration = Duration::from_secs(1);
/// Files that keep changing must not hold up a revocation.
const MAX_POLLS_WITHOUT_REST: usize = 2;
/// A refusal can pass by itself, as when a certificate was not valid yet.
const RETRY_PERIOD: Duration = Duration::from_secs(10);

pub struct Reloader {
    hangups: Signal,
    watches: bool,
    files: Arc<[PathBuf]>,
    /// The names of those that cannot be read again.
    pipes: Vec<String>,
    /// What the files were like just before they were last read.
    stamps: Vec<Option<Stamp>>,
    failure: Option<Failure>,
}

/// What changes when a file is written or replaced.
#[derive(PartialEq)]
struct Stamp {
    device: u64,
    inode: u64,
    len: u64,
    changed: (i64, i64),
}

struct Failure {
    cause: String,
    retry: Instant,
}

impl Reloader {
    /// Call it within the runtime, before the files are first read.
    pub fn new(paths: Vec<&PathBuf>, watches: bool) -> Result<Self> {
        let is_file = |path: &PathBuf| path.as_os_str() != "-" && path.is_file();
        let paths = BTreeSet::from_iter(paths).into_iter().cloned();
        let (files, pipes): (Vec<_>, Vec<_>) = paths.partition(is_file);
        Ok(Self {
            hangups: signal(SignalKind::hangup())?,
            watches,
            stamps: files.iter().map(|path| Stamp::of(path)).collect(),
            files: files.into(),
            pipes: pipes.iter().map(|it| it.display().to_string()).collect(),
            failure: None,
        })
    }

    /// Calls `reload` whenever that is due. It goes on while connections drain, since those can still be revoked.
    pub async fn run(
        mut self,
        reload: impl Fn() -> Result<()> + Clone + Send + 'static,
        stopping: CancellationToken,
    ) {
        let notify = |notice: fn()| {
            if !stopping.is_cancelled() {
                notice();
            }
        };
        loop {
            let retry = self.failure.as_ref().map(|failure| failure.retry);
            let was_asked = tokio::select! {
                _ = self.hangups.recv() => true,
                () = until_due(&self.files, &self.stamps, retry), if self.watches => false,
            };
            notify(systemd::notify_reloading);
            self.stamps = stamps(&self.files).await;
            let outcome = spawn_blocking(reload.clone()).await;
            self.report(outcome.unwrap_or_else(|died| Err(died.into())), was_asked);
            notify(systemd::notify_ready);
        }
    }

    fn report(&mut self, outcome: Result<()>, was_asked: bool) {
        metrics::gauge!(status::RELOADED).set(u8::from(outcome.is_ok()));
        let earlier = self.failure.take();
        match outcome {
            Ok(()) if self.pipes.is_empty() => tracing::info!("reloaded the files"),
            Ok(()) => tracing::warn!(
                "reloaded the files except {}: a pipe is read only once, so its old contents stay",
                self.pipes.join(", ")
            ),
            Err(error) => {
                let cause = format!("{error:#}");
                if was_asked || earlier.is_none_or(|earlier| earlier.cause != cause) {
                    metrics::counter!(status::RELOAD_FAILURES).increment(1);
                    tracing::error!("cannot reload, so the old settings stay: {cause}");
                }
                let retry = Instant::now() + RETRY_PERIOD;
                self.failure = Some(Failure { cause, retry });
            }
        }
    }
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = path.metadata().ok()?;
        Some(Self {
            device: file.dev(),
            inode: file.ino(),
            len: file.len(),
            // Unlike the time of modification, no copy preserves this one.
            changed: (file.ctime(), file.ctime_nsec()),
        })
    }
}

async fn until_due(files: &Arc<[PathBuf]>, last_read: &[Option<Stamp>], retry: Option<Instant>) {
    let mut seen = loop {
        sleep(POLL_PERIOD).await;
        let seen = stamps(files).await;
        if seen != last_read {
            break seen;
        }
        if retry.is_some_and(|retry| retry <= Instant::now()) {
            return;
        }
    };
    for _ in 0..MAX_POLLS_WITHOUT_REST {
        sleep(POLL_PERIOD).await;
        let earlier = std::mem::replace(&mut seen, stamps(files).await);
        if seen == earlier {
            return;
        }
    }
}

/// A network's file system may block.
async fn stamps(files: &Arc<[PathBuf]>) -> Vec<Option<Stamp>> {
    let files = files.clone();
    let stamping = spawn_blocking(move || files.iter().map(|path| Stamp::of(path)).collect());
    stamping.await.unwrap_or_default()
}
