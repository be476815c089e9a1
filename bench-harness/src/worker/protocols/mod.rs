//! A client and a server for each protocol, behind one interface.

mod application;
mod expectation;
mod kemtls;
mod optls;
mod tls;

use std::sync::Arc;

use rustls::KeyLog;
use rustls::crypto::CryptoProvider;
use rustls::crypto::aws_lc_rs::cipher_suite::TLS13_AES_256_GCM_SHA384 as CIPHER_SUITE;

pub(super) use application::Milestones;
pub(super) use expectation::expectation;

use super::credentials::server_name;
use super::models::{kem, signature};
use super::tap::{Recorder, Tap};
use super::{Credentials, Outcome};
use crate::recipe::{Algorithm, Kex, Protocol, Recipe};

/// What a client or a server is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Duty {
    /// One handshake at a time, with nothing computing in between.
    Timed,
    /// Many at once. The server works as in production, and the client as little as it can.
    Load,
}

pub(super) struct Client {
    protocol: ClientProtocol,
    reply: Arc<[u8]>,
}

enum ClientProtocol {
    Optls(optls::Client),
    Tls(tokio_rustls::TlsConnector),
    Kemtls(::kemtls::ClientConfig),
}

impl Client {
    pub fn new(duty: Duty, credentials: &Credentials, key_log: Arc<dyn KeyLog>) -> Outcome<Self> {
        use ClientProtocol::{Kemtls, Optls, Tls};
        let recipe = credentials.recipe()?;
        let protocol = match recipe.protocol {
            Protocol::Optls(case) => Optls(optls::Client::new(case, duty, credentials, key_log)?),
            Protocol::Tls(exchange, signature, mode) => Tls(tls::connector(
                exchange,
                signature,
                mode,
                credentials,
                key_log,
            )?),
            Protocol::Kemtls(exchange, kem) => {
                Kemtls(kemtls::client(exchange, kem, credentials, key_log)?)
            }
            Protocol::KemtlsPdk(exchange, kem) => Kemtls(
                kemtls::client(exchange, kem, credentials, key_log)?
                    .with_known_server(credentials.server.chain())?,
            ),
        };
        let reply = application::reply_of(recipe.reply_len);
        Ok(Self { protocol, reply })
    }

    pub fn prepare(&self) -> Outcome<()> {
        match &self.protocol {
            ClientProtocol::Optls(client) => client.prepare(),
            _ => Ok(()),
        }
    }

    pub async fn request(&self, socket: Tap, clock: &Recorder) -> Outcome<Milestones> {
        let reply = &self.reply;
        match &self.protocol {
            ClientProtocol::Optls(client) => client.request(socket, reply, clock).await,
            ClientProtocol::Tls(connector) => {
                let stream = connector.connect(server_name(), socket).await?;
                application::request(stream, reply, clock).await
            }
            ClientProtocol::Kemtls(config) => kemtls::request(config, socket, reply, clock).await,
        }
    }
}

pub(super) struct Server {
    protocol: ServerProtocol,
    reply: Arc<[u8]>,
}

enum ServerProtocol {
    Optls(optls::Server),
    Tls(tokio_rustls::TlsAcceptor),
    Kemtls(::kemtls::ServerConfig),
}

impl Server {
    pub fn new(duty: Duty, credentials: &Credentials) -> Outcome<Self> {
        use ServerProtocol::{Kemtls, Optls, Tls};
        let recipe = credentials.recipe()?;
        let protocol = match recipe.protocol {
            Protocol::Optls(case) => Optls(optls::Server::new(case, duty, credentials)?),
            Protocol::Tls(exchange, signature, mode) => {
                Tls(tls::acceptor(exchange, signature, mode, credentials)?)
            }
            Protocol::Kemtls(exchange, kem) | Protocol::KemtlsPdk(exchange, kem) => {
                Kemtls(kemtls::server(exchange, kem, credentials)?)
            }
        };
        let reply = application::reply_of(recipe.reply_len);
        Ok(Self { protocol, reply })
    }

    pub fn prepare(&self) -> Outcome<()> {
        match &self.protocol {
            ServerProtocol::Optls(server) => server.prepare(),
            _ => Ok(()),
        }
    }

    /// Returns the socket, which must stay open until the reply has arrived.
    pub async fn reply(&self, socket: Tap) -> Outcome<Box<dyn Send>> {
        let reply = &self.reply;
        let clock = &socket.recorder();
        match &self.protocol {
            ServerProtocol::Optls(server) => server.reply(socket, reply, clock).await,
            ServerProtocol::Tls(acceptor) => {
                application::reply(acceptor.accept(socket).await?, reply, clock).await
            }
            ServerProtocol::Kemtls(config) => kemtls::reply(config, socket, reply, clock).await,
        }
    }
}

fn provider(exchange: Kex, recipe: &Recipe) -> CryptoProvider {
    let group = match exchange {
        Algorithm::Real(exchange) => exchange.group(),
        // rustls wants it static.
        Algorithm::Modelled(model) => Box::leak(Box::new(kem::Kem(model))),
    };
    let stock = rustls_pq::provider(&[]);
    CryptoProvider {
        cipher_suites: vec![CIPHER_SUITE],
        kx_groups: vec![group],
        signature_verification_algorithms: signature::added_to(
            stock.signature_verification_algorithms,
            recipe.modelled_signatures(),
        ),
        ..stock
    }
}
