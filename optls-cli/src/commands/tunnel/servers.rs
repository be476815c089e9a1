//! The certificates that the server has shown, so that a reload judges each once, however many connections are open.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result, anyhow};
use rustls::ClientConnection;
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls_optls::{Connector, Negotiated};
use tokio::sync::SetOnce;

type Fallback = Option<Arc<dyn ServerCertVerifier>>;

pub struct Servers {
    connector: Connector,
    name: ServerName<'static>,
    state: Mutex<State>,
}

struct State {
    fallback: Fallback,
    accepted: Vec<Arc<Server>>,
}

pub struct Server {
    chain: Vec<CertificateDer<'static>>,
    is_optls: bool,
    /// Its chain is judged as of this time, so that an expiry closes nothing, and a revocation still does.
    met: UnixTime,
    refusal: SetOnce<String>,
}

impl Servers {
    pub fn new(connector: Connector, name: ServerName<'static>, fallback: Fallback) -> Self {
        let accepted = Vec::new();
        let state = Mutex::new(State { fallback, accepted });
        Self {
            connector,
            name,
            state,
        }
    }

    /// The server of `connection`, whose handshake may have missed a reload. It was opened after `start`.
    pub fn admit(&self, connection: &ClientConnection, start: UnixTime) -> Result<Arc<Server>> {
        let chain = connection.peer_certificates().unwrap_or_default();
        let mut state = self.state();
        if let Some(known) = state.accepted.iter().find(|known| known.chain == chain) {
            return Ok(known.clone());
        }
        let mut server = Server {
            chain: chain.to_vec(),
            is_optls: Negotiated::from(connection).suite.is_some(),
            met: UnixTime::now(),
            refusal: SetOnce::new(),
        };
        if self.check(&server, &state.fallback).is_err() {
            // Its certificate may have expired during the handshake.
            server.met = start;
            self.check(&server, &state.fallback)?;
        }
        let server = Arc::new(server);
        state.accepted.push(server.clone());
        Ok(server)
    }

    /// Tells the connections of servers that are now refused. Call it after the connector's reload.
    pub fn recheck(&self, fallback: Fallback) {
        let mut state = self.state();
        state
            .accepted
            .retain(|server| match self.check(server, &fallback) {
                Ok(()) => Arc::strong_count(server) > 1,
                Err(error) => {
                    let _ = server.refusal.set(format!("{error:#}"));
                    false
                }
            });
        state.fallback = fallback;
    }

    fn check(&self, server: &Server, fallback: &Fallback) -> Result<()> {
        let verdict = match (fallback, &server.chain[..]) {
            (Some(verifier), [leaf, issuers @ ..]) if !server.is_optls => {
                let verdict =
                    verifier.verify_server_cert(leaf, issuers, &self.name, &[], server.met);
                verdict.map(drop).map_err(Into::into)
            }
            (_, chain) => self
                .connector
                .check_server_at(&self.name, chain, server.met),
        };
        verdict.context("the server is now refused")
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Server {
    pub async fn until_refused(&self) -> anyhow::Error {
        anyhow!("{}", self.refusal.wait().await)
    }
}
