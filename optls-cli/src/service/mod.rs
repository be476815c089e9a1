//! What `serve` and `tunnel` share as long-running commands.

pub mod access;
pub mod health;
pub mod http;
mod listen;
mod process;
pub mod relay;
mod reload;
mod status;
mod systemd;
mod traffic;

use std::fs;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};

use access::AccessLog;
pub use listen::ListenAddress;
use listen::SocketArgs;
pub use process::{Process, Service};

/// Files for all but connections: the listener's own, a reload, name lookups, the metrics' clients.
const SPARE_FILES: usize = 36;
pub const HEADING: &str = "Running as a service";
pub const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[command(next_help_heading = HEADING)]
pub struct ServiceArgs {
    /// Beyond this many connections, a new one waits, or displaces one of a source that holds more
    #[arg(long, value_name = "N", default_value = "4096")]
    max_connections: NonZeroUsize,
    /// Close a connection that is silent this long, or never with 0 [default: never; 30s for the page]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    idle_timeout: Option<Duration>,
    /// How long open connections may go on after SIGTERM
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
    grace_period: Duration,
    /// Serve /metrics for Prometheus and /health here, over plain HTTP
    #[arg(long, value_name = "HOST:PORT", value_parser = ListenAddress::parse)]
    metrics: Option<ListenAddress>,
    /// Append a line of JSON for each connection to this file, or with - to standard output
    #[arg(long, value_name = "FILE")]
    access_log: Option<PathBuf>,
    /// Reload the files only at SIGHUP, and not when they change
    #[arg(long)]
    no_watch: bool,
    #[command(flatten)]
    sockets: SocketArgs,
}

/// How many connections and unfinished handshakes may be open.
pub struct Room {
    pub connections: NonZeroUsize,
    pub handshakes: NonZeroUsize,
}

impl ServiceArgs {
    /// Call it before opening any file. The service will read those at `paths`.
    pub fn start(&self, listen: &ListenAddress, paths: Vec<&PathBuf>) -> Result<Process> {
        let settings = process::Settings {
            listen: listen.clone(),
            metrics: self.metrics.clone(),
            sockets: self.sockets.clone(),
            grace_period: self.grace_period,
            watches_files: !self.no_watch,
            is_output_taken: self.access_log.as_deref() == Some(Path::new("-")),
        };
        Process::start(settings, paths)
    }

    /// Open it before whatever holds its queue, so that it is dropped last.
    pub fn access_log(&self, inputs: &[&PathBuf]) -> Result<AccessLog> {
        AccessLog::open(self.access_log.as_deref(), inputs)
    }

    /// Raises the limit on open files, and shares those out. Handshakes get at most a quarter.
    pub fn room(&self, files_each: usize, max_handshakes: usize) -> Result<Room> {
        let limit = rlimit::increase_nofile_limit(u64::MAX);
        let limit = limit.context("cannot raise the limit on open files")?;
        let taken = fs::read_dir("/dev/fd").map_or(0, Iterator::count) + SPARE_FILES;
        let free = usize::try_from(limit)?.saturating_sub(taken);
        let handshakes = max_handshakes.min(free / 4);
        let at_least_one = |count| NonZeroUsize::new(count).unwrap_or(NonZeroUsize::MIN);
        let fitting = at_least_one((free - handshakes) / files_each);
        if fitting < self.max_connections {
            tracing::warn!("the limit of {limit} open files allows only {fitting} connections");
        }
        Ok(Room {
            connections: fitting.min(self.max_connections),
            handshakes: at_least_one(handshakes),
        })
    }

    /// `None` means never.
    pub fn idle_timeout(&self, default: Option<Duration>) -> Option<Duration> {
        (self.idle_timeout.or(default)).filter(|timeout| !timeout.is_zero())
    }
}

/// Replaces the library's figure, which leaves out a fallback's certificate.
pub fn record_server_expiry(expiry: SystemTime) {
    let since_epoch = expiry.duration_since(SystemTime::UNIX_EPOCH);
    metrics::gauge!(status::EXPIRY, "side" => "server").set(since_epoch.unwrap_or_default());
}

pub fn count_connection() {
    metrics::counter!(status::CONNECTIONS).increment(1);
}

/// Logs and counts a forwarded connection that did not end in good order.
pub fn report_failure(client: SocketAddr, outcome: Result<()>) {
    let Err(error) = outcome else {
        return;
    };
    metrics::counter!(status::FAILURES).increment(1);
    let client = match client.ip().is_unspecified() {
        true => "a local client".into(),
        false => client.to_string(),
    };
    tracing::warn!("closed the connection of {client}: {error:#}");
}
