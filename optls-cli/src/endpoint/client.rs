//! The flags with which `connect` and `tunnel` reach a server.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::ServerName;
use rustls_optls::nike::Set;
use rustls_optls::{Connector, ConnectorBuilder, Error, Identity, Trust};

use super::address::parse_name;
use super::{Address, Policy, RESEARCH};
use crate::exit::Usage;
use crate::{arguments, documents, endpoint};

/// What a client's files hold.
pub struct ClientFiles {
    pub trust: Trust,
    pub identity: Option<Identity>,
    /// Verifies ordinary servers, under `--allow-fallback`.
    pub fallback: Option<Arc<dyn ServerCertVerifier>>,
}

#[derive(clap::Args)]
#[command(next_help_heading = None)]
pub struct ClientArgs {
    /// The server, or unix:PATH
    #[arg(value_name = "HOST:PORT", value_parser = Address::remote)]
    pub server: Address,
    /// The authorities to trust
    #[arg(long, value_name = "FILE", required_unless_present = "pin")]
    ca: Option<PathBuf>,
    /// A list of revoked certificates
    #[arg(long, value_name = "FILE", requires = "ca")]
    crl: Vec<PathBuf>,
    /// Accept only this public key; without --ca, in any certificate
    #[arg(long, value_name = "FILE")]
    pin: Vec<PathBuf>,
    /// The name that the certificate must hold [default: HOST]
    #[arg(long, value_parser = parse_name)]
    name: Option<ServerName<'static>>,
    /// A set to offer; the first gets the key share [default: the CSIDH sets of --cert and of 2048 bits or more]
    #[arg(long, value_parser = arguments::set_parser(), help_heading = RESEARCH)]
    set: Vec<Set>,
    /// A client certificate chain with a key for OPTLS
    #[arg(long, value_name = "FILE", requires = "key")]
    cert: Option<PathBuf>,
    /// The secret key of --cert
    #[arg(long, value_name = "FILE", requires = "cert")]
    key: Option<PathBuf>,
    /// Also accept ordinary TLS 1.3 under --ca
    #[arg(long, requires = "ca", conflicts_with = "pin")]
    allow_fallback: bool,
    #[command(flatten)]
    policy: Policy,
}

impl ClientArgs {
    pub fn name(&self) -> Result<ServerName<'static>> {
        let name = self.name.clone().or_else(|| self.server.server_name());
        name.ok_or_else(|| Usage("give --name for a server on a Unix socket".into()).into())
    }

    pub fn has_certificate(&self) -> bool {
        self.cert.is_some()
    }

    pub fn paths(&self) -> Vec<&PathBuf> {
        let trust = self.ca.iter().chain(&self.crl).chain(&self.pin);
        trust.chain(&self.cert).chain(&self.key).collect()
    }

    pub fn read_files(&self) -> Result<ClientFiles> {
        let pins = self.pin.iter().map(|path| documents::read_pin(path));
        let pins = pins.collect::<Result<Vec<_>>>()?;
        let trust = match &self.ca {
            None => Trust::pinned_keys(pins),
            Some(roots) if pins.is_empty() => self.policy.read_trust(roots, &self.crl)?,
            Some(roots) => (self.policy.read_trust(roots, &self.crl)?).with_pinned_keys(pins),
        };
        let identity = self.cert.as_ref().zip(self.key.as_ref());
        let identity = identity
            .map(|(chain, key)| documents::read_identity(chain, key))
            .transpose()?;
        let verifier = || trust.server_verifier(&Arc::new(endpoint::provider()));
        let fallback = self.allow_fallback.then(verifier).transpose()?;
        Ok(ClientFiles {
            trust,
            identity,
            fallback,
        })
    }

    pub fn builder(&self, files: ClientFiles) -> ConnectorBuilder {
        let mut builder = Connector::builder(files.trust)
            .crypto_provider(endpoint::provider())
            .key_kinds(self.policy.key_kinds())
            .fault_checks(self.policy.fault_checks)
            .engine(self.policy.options())
            .key_log(endpoint::key_log());
        if !self.set.is_empty() {
            builder = builder.sets(self.set.clone());
        }
        if !self.policy.exchange.is_empty() {
            builder = builder.exchanges(self.policy.exchange.clone());
        }
        if let Some(identity) = files.identity {
            builder = builder.identity(identity);
        }
        if let Some(verifier) = files.fallback {
            builder = builder.allow_fallback(verifier);
        }
        builder
    }

    /// Names the server, and adds what the user might do about a failed handshake.
    pub fn explain(&self, error: Error) -> anyhow::Error {
        let hint = if error.is_no_common_set() {
            " (the server may speak no OPTLS that was offered; see --set, --exchange, --hybrid-only and --allow-fallback. \
             A set of MIKE, or of CSIDH below 2048 bits, is offered only if --set names it)"
        } else if error.is_overloaded() {
            " (the server may be overloaded)"
        } else {
            ""
        };
        anyhow!("the handshake with {} failed: {error}{hint}", self.server)
    }
}
