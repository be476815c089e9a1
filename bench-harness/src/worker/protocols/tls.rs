//! TLS 1.3 on stock rustls.

use std::sync::Arc;

use bench_results::TlsMode;
use rustls::client::Resumption;
use rustls::crypto::aws_lc_rs::Ticketer;
use rustls::server::WebPkiClientVerifier;
use rustls::version::TLS13;
use rustls::{ClientConfig, KeyLog, ServerConfig};
use rustls_pq::KeyExchange;
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::provider;
use crate::worker::{Credentials, Outcome};

pub(super) fn connector(
    exchange: KeyExchange,
    mode: TlsMode,
    credentials: &Credentials,
    key_log: Arc<dyn KeyLog>,
) -> Outcome<TlsConnector> {
    let builder = ClientConfig::builder_with_provider(provider(exchange).into())
        .with_protocol_versions(&[&TLS13])?
        .with_root_certificates(credentials.roots()?);
    let mut config = match &credentials.client {
        Some(client) => builder.with_client_auth_cert(client.chain(), client.key())?,
        None => builder.with_no_client_auth(),
    };
    if mode != TlsMode::Resumed {
        config.resumption = Resumption::disabled();
    }
    config.key_log = key_log;
    Ok(Arc::new(config).into())
}

pub(super) fn acceptor(
    exchange: KeyExchange,
    mode: TlsMode,
    credentials: &Credentials,
) -> Outcome<TlsAcceptor> {
    let provider = Arc::new(provider(exchange));
    let clients = match mode {
        TlsMode::Mutual => WebPkiClientVerifier::builder_with_provider(
            credentials.roots()?.into(),
            provider.clone(),
        )
        .build()?,
        _ => WebPkiClientVerifier::no_client_auth(),
    };
    let mut config = ServerConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&TLS13])?
        .with_client_cert_verifier(clients)
        .with_single_cert(credentials.server.chain(), credentials.server.key())?;
    match mode {
        // The same kind of tickets as OPTLS's.
        TlsMode::Resumed => config.ticketer = Ticketer::new()?,
        _ => config.send_tls13_tickets = 0,
    }
    Ok(Arc::new(config).into())
}
