//! TLS 1.3 on stock rustls.

use std::sync::Arc;

use bench_results::TlsMode;
use rustls::client::Resumption;
use rustls::crypto::aws_lc_rs::Ticketer;
use rustls::server::WebPkiClientVerifier;
use rustls::version::TLS13;
use rustls::{ClientConfig, KeyLog, ServerConfig};
use tokio_rustls::{TlsAcceptor, TlsConnector};

use super::provider;
use crate::recipe::{Kex, Signature};
use crate::worker::zlib::Zlib;
use crate::worker::{Credentials, Outcome};

pub(super) fn connector(
    exchange: Kex,
    signature: Signature,
    mode: TlsMode,
    credentials: &Credentials,
    key_log: Arc<dyn KeyLog>,
) -> Outcome<TlsConnector> {
    let recipe = credentials.recipe()?;
    let builder = ClientConfig::builder_with_provider(provider(exchange, &recipe).into())
        .with_protocol_versions(&[&TLS13])?
        .with_root_certificates(credentials.roots()?);
    let mut config = match &credentials.client {
        Some(client) => builder.with_client_cert_resolver(client.signing(signature)?),
        None => builder.with_no_client_auth(),
    };
    if mode != TlsMode::Resumed {
        config.resumption = Resumption::disabled();
    }
    if recipe.compresses {
        config.cert_compressors = vec![&Zlib];
        config.cert_decompressors = vec![&Zlib];
    }
    config.key_log = key_log;
    Ok(Arc::new(config).into())
}

pub(super) fn acceptor(
    exchange: Kex,
    signature: Signature,
    mode: TlsMode,
    credentials: &Credentials,
) -> Outcome<TlsAcceptor> {
    let recipe = credentials.recipe()?;
    let provider = Arc::new(provider(exchange, &recipe));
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
        .with_cert_resolver(credentials.server.signing(signature)?);
    if recipe.compresses {
        config.cert_compressors = vec![&Zlib];
        config.cert_decompressors = vec![&Zlib];
    }
    match mode {
        // The same kind of tickets as OPTLS's.
        TlsMode::Resumed => config.ticketer = Ticketer::new()?,
        _ => config.send_tls13_tickets = 0,
    }
    Ok(Arc::new(config).into())
}
