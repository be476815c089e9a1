//! What `serve`, `connect` and `tunnel` share: flags, files and sockets.

mod address;
mod client;
mod server;
pub mod socket;

use std::env;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::SystemTime;

use anyhow::Result;
use rustls::KeyLogFile;
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls_optls::nike::Options;
use rustls_optls::{Exchange, KeyKind, Trust};

use crate::{arguments, documents};
pub use address::Address;
pub use client::ClientArgs;
pub use server::{ServerArgs, ServerState};

/// The heading of the flags that an operator seldom needs.
const RESEARCH: &str = "Research";

/// The flags of a handshake that either side has.
#[derive(clap::Args)]
struct Policy {
    /// Allow only these key exchanges [default: all but csidh]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = arguments::exchange_parser(), help_heading = RESEARCH)]
    exchange: Vec<Exchange>,
    /// Allow only hybrid keys in certificates
    #[arg(long)]
    hybrid_only: bool,
    /// Refuse peers whose issuer's revocation list is overdue, which is the default
    #[arg(long)]
    refuse_overdue_crl: bool,
    /// Only warn of an overdue revocation list, and so miss any later revocation
    #[arg(long, conflicts_with = "refuse_overdue_crl")]
    allow_overdue_crl: bool,
    /// Check each secret's computation for injected faults
    #[arg(long, help_heading = RESEARCH)]
    fault_checks: bool,
    /// How many threads one computation may use [default: any idle cores]
    #[arg(long, value_name = "N", help_heading = RESEARCH)]
    threads: Option<NonZeroUsize>,
}

impl Policy {
    fn key_kinds(&self) -> Vec<KeyKind> {
        match self.hybrid_only {
            true => vec![KeyKind::Hybrid],
            false => KeyKind::ALL.into(),
        }
    }

    fn read_trust(&self, roots: &PathBuf, lists: &[PathBuf]) -> Result<Trust> {
        let trust = documents::read_trust(std::slice::from_ref(roots), lists)?;
        Ok(trust.refuse_overdue_lists(self.refuse_overdue_crl || !self.allow_overdue_crl))
    }

    fn options(&self) -> Options {
        Options {
            max_threads: self.threads.unwrap_or(NonZeroUsize::MAX),
            ..Options::default()
        }
    }
}

/// When the certificate in force ends, if there is one.
pub struct Expiry(Mutex<Option<SystemTime>>);

impl Expiry {
    pub fn new(time: Option<SystemTime>) -> Self {
        Self(Mutex::new(time))
    }

    pub fn get(&self) -> Option<SystemTime> {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set(&self, time: Option<SystemTime>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = time;
    }
}

/// rustls's defaults, and every signature algorithm that `optls cert` can issue with.
pub fn provider() -> CryptoProvider {
    CryptoProvider {
        kx_groups: aws_lc_rs::default_provider().kx_groups,
        ..rustls_pq::provider(&[])
    }
}

/// Logs traffic secrets if the environment asks for that. A forgotten variable must not go unnoticed.
fn key_log() -> Arc<KeyLogFile> {
    if let Some(path) = env::var_os("SSLKEYLOGFILE").filter(|path| !path.is_empty()) {
        let path = path.display();
        tracing::warn!("SSLKEYLOGFILE is set, so whoever reads {path} can decrypt the traffic");
    }
    Arc::new(KeyLogFile::new())
}

/// Parses the name of an application protocol, whose length ALPN puts in one byte.
pub fn parse_protocol(name: &str) -> Result<String> {
    anyhow::ensure!((1..=255).contains(&name.len()), "a name has 1 to 255 bytes");
    Ok(name.into())
}
