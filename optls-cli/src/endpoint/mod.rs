//! What `serve`, `connect` and `tunnel` share: flags, files and sockets.

mod address;
mod client;
mod server;
pub mod socket;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::Result;
use csidh_nike::Engine;
use rustls::crypto::{CryptoProvider, aws_lc_rs};
use rustls_optls::{Exchange, KeyKind, Trust};

use crate::{arguments, documents};
pub use address::Address;
pub use client::{ClientArgs, FallbackVerifier};
pub use server::{ServerArgs, ServerState};

/// The flags of a handshake that either side has.
#[derive(clap::Args)]
struct Policy {
    /// Allow only these key exchanges [default: all]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', value_parser = arguments::exchange_parser())]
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
    #[arg(long)]
    fault_checks: bool,
    /// How many threads one computation may use [default: any idle cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

impl Policy {
    fn exchanges(&self) -> Vec<Exchange> {
        match self.exchange.as_slice() {
            [] => Exchange::ALL.into(),
            chosen => chosen.into(),
        }
    }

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

    fn engine(&self) -> Engine {
        (self.threads.into_iter()).fold(Engine::default(), Engine::with_max_threads)
    }
}

/// rustls's defaults, and every signature algorithm that `optls cert` can issue with.
pub fn provider() -> CryptoProvider {
    CryptoProvider {
        kx_groups: aws_lc_rs::default_provider().kx_groups,
        ..rustls_pq::provider(&[])
    }
}

/// Parses the name of an application protocol, whose length ALPN puts in one byte.
pub fn parse_protocol(name: &str) -> Result<String> {
    anyhow::ensure!((1..=255).contains(&name.len()), "a name has 1 to 255 bytes");
    Ok(name.into())
}
