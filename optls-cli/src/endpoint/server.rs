//! The flags that say who a server is, and whom it accepts.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use rustls::pki_types::CertificateDer;
use rustls::{KeyLogFile, ServerConfig};
use rustls_optls::{Acceptor, AcceptorBuilder, Identity, TicketKeys, Trust};
use rustls_pq::CertificateInfo;

use super::{Expiry, Policy};
use crate::exit::Usage;
use crate::{documents, endpoint};

#[derive(clap::Args)]
#[command(next_help_heading = None)]
pub struct ServerArgs {
    /// A certificate chain with a key for OPTLS; repeat it with --key for more names or sets
    #[arg(long, value_name = "FILE", required = true)]
    cert: Vec<PathBuf>,
    /// The secret key of the --cert in the same position
    #[arg(long, value_name = "FILE", required = true)]
    key: Vec<PathBuf>,
    /// An ordinary certificate chain, for clients without OPTLS
    #[arg(long, value_name = "FILE", requires = "fallback_key")]
    fallback_cert: Option<PathBuf>,
    /// The secret key of --fallback-cert
    #[arg(long, value_name = "FILE", requires = "fallback_cert")]
    fallback_key: Option<PathBuf>,
    /// Demand of every client an OPTLS certificate from this authority
    #[arg(long, value_name = "FILE", conflicts_with = "fallback_cert")]
    client_ca: Option<PathBuf>,
    /// A list of revoked client certificates
    #[arg(long, value_name = "FILE", requires = "client_ca")]
    crl: Vec<PathBuf>,
    /// Admit only clients whose certificate has this name; repeat it for more
    #[arg(long, value_name = "NAME", requires = "client_ca")]
    allow_name: Vec<String>,
    /// Keys from `optls ticket-keys`, so that clients resume on any server that has them
    #[arg(long, value_name = "FILE")]
    ticket_keys: Option<PathBuf>,
    /// How many handshakes may compute at once [default: the number of cores]
    #[arg(long, value_name = "N")]
    max_computations: Option<NonZeroUsize>,
    /// Limit a handshake's time, such as 5s [default: by the set]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    policy: Policy,
}

type Chain = Vec<CertificateDer<'static>>;

/// An acceptor, and what it takes to reload its files.
pub struct ServerState {
    pub acceptor: Acceptor,
    protocols: Vec<String>,
    key_log: Arc<KeyLogFile>,
    ticket_keys: Option<Arc<TicketKeys>>,
    fallback_chain: Mutex<Chain>,
    /// When the first of its certificates ends.
    pub expiry: Expiry,
}

/// All files are read before any takes effect.
struct Files {
    identities: Vec<Identity>,
    client_trust: Option<Trust>,
    fallback: Option<ServerConfig>,
    fallback_chain: Chain,
    ticket_keys: Option<TicketKeys>,
}

impl ServerArgs {
    pub fn load(&self, protocols: Vec<String>) -> Result<ServerState> {
        if self.cert.len() != self.key.len() {
            return Err(Usage("give one --key for each --cert".into()).into());
        }
        let key_log = endpoint::key_log();
        let files = self.read_files(&protocols, &key_log)?;
        if let Err(defect) = rustls_optls::check_fallback_chain(&files.fallback_chain, &[]) {
            tracing::warn!("--fallback-cert: {defect}");
        }
        let expiry = Expiry::new(files.expiry());
        let mut identities = files.identities.into_iter();
        let builder = Acceptor::builder(identities.next().context("give a --cert")?);
        let mut builder = (identities.fold(builder, AcceptorBuilder::identity))
            .crypto_provider(endpoint::provider())
            .key_kinds(self.policy.key_kinds())
            .fault_checks(self.policy.fault_checks)
            .engine(self.policy.options())
            .alpn_protocols(protocols.clone())
            .key_log(key_log.clone());
        if !self.policy.exchange.is_empty() {
            builder = builder.exchanges(self.policy.exchange.clone());
        }
        if let Some(config) = files.fallback {
            builder = builder.fallback(config);
        }
        if let Some(trust) = files.client_trust {
            builder = builder.require_client_certificates(trust);
        }
        if !self.allow_name.is_empty() {
            builder = builder.allow_client_names(&self.allow_name);
        }
        let ticket_keys = files.ticket_keys.map(Arc::new);
        if let Some(keys) = &ticket_keys {
            builder = builder.ticketer(keys.clone());
        }
        if let Some(timeout) = self.timeout {
            builder = builder.handshake_timeout(timeout);
        }
        if let Some(count) = self.max_computations {
            builder = builder.max_computations(count);
        }
        Ok(ServerState {
            acceptor: builder.build()?,
            protocols,
            key_log,
            ticket_keys,
            fallback_chain: files.fallback_chain.into(),
            expiry,
        })
    }

    /// Changes everything or nothing.
    pub fn reload(&self, state: &ServerState) -> Result<()> {
        let files = self.read_files(&state.protocols, &state.key_log)?;
        let mut fallback_chain =
            (state.fallback_chain.lock()).unwrap_or_else(PoisonError::into_inner);
        rustls_optls::check_fallback_chain(&files.fallback_chain, &fallback_chain)
            .context("--fallback-cert")?;
        let expiry = files.expiry();
        (state.acceptor).reload(files.identities, files.client_trust)?;
        state.expiry.set(expiry);
        *fallback_chain = files.fallback_chain;
        if let Some(config) = files.fallback {
            state.acceptor.set_fallback(config);
        }
        if let Some((old, new)) = state.ticket_keys.as_ref().zip(files.ticket_keys) {
            old.replace(new);
        }
        Ok(())
    }

    pub fn verifies_clients(&self) -> bool {
        self.client_ca.is_some()
    }

    pub fn paths(&self) -> Vec<&PathBuf> {
        let identities = self.cert.iter().chain(&self.key);
        let fallback = self.fallback_cert.iter().chain(&self.fallback_key);
        let trust = self.client_ca.iter().chain(&self.crl);
        let paths = identities.chain(fallback).chain(trust);
        paths.chain(&self.ticket_keys).collect()
    }

    fn read_files(&self, protocols: &[String], key_log: &Arc<KeyLogFile>) -> Result<Files> {
        let pairs = self.cert.iter().zip(&self.key);
        let identities = pairs.map(|(chain, key)| documents::read_identity(chain, key));
        let read_trust = |roots| self.policy.read_trust(roots, &self.crl);
        let read_fallback = |(chain, key): (&PathBuf, &PathBuf)| {
            let (mut config, chain) = fallback(chain, key)?;
            config.key_log = key_log.clone();
            config.alpn_protocols = protocols.iter().cloned().map(Vec::from).collect();
            anyhow::Ok((config, chain))
        };
        let fallback = self.fallback_cert.as_ref().zip(self.fallback_key.as_ref());
        let (fallback, fallback_chain) = fallback.map(read_fallback).transpose()?.unzip();
        let read_keys = |path| anyhow::Ok(TicketKeys::from_input(&documents::input(path)?)?);
        Ok(Files {
            identities: identities.collect::<Result<_>>()?,
            client_trust: self.client_ca.as_ref().map(read_trust).transpose()?,
            fallback,
            fallback_chain: fallback_chain.unwrap_or_default(),
            ticket_keys: self.ticket_keys.as_deref().map(read_keys).transpose()?,
        })
    }
}

impl Files {
    fn expiry(&self) -> Option<SystemTime> {
        let fallback = self.fallback_chain.first().map(CertificateInfo::from_der);
        let fallback = fallback.and_then(|leaf| Some(leaf.ok()?.validity.not_after()));
        let identities = self.identities.iter().map(Identity::expires);
        identities.chain(fallback).min()
    }
}

fn fallback(chain: &Path, key: &Path) -> Result<(ServerConfig, Chain)> {
    let unfit = || {
        let chain = chain.display();
        let key = key.display();
        format!("{chain} and {key} are not an ordinary certificate and its signing key")
    };
    let (certificates, secret) =
        documents::read_signing_identity(chain, key).with_context(unfit)?;
    let provider = rustls::crypto::aws_lc_rs::default_provider();
    let config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_single_cert(certificates.clone(), secret);
    Ok((config.with_context(unfit)?, certificates))
}
