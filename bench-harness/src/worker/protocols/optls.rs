//! OPTLS in each suite and mode.

use std::sync::Arc;
use std::time::Duration;

use bench_results::Mode;
use rustls::KeyLog;
use rustls_optls::nike::{KeyPolicy, Options, SecretKey};
use rustls_optls::{Acceptor, Connector, Exchange, Identity, Stats};
use rustls_pq::KeyExchange;

use super::{Duty, Milestones, application, provider};
use crate::recipe::{Algorithm, Optls};
use crate::worker::credentials::{self, server_name};
use crate::worker::models::nike;
use crate::worker::tap::{Recorder, Tap};
use crate::worker::{Credentials, Outcome};

/// Longer than any run. The worker has a deadline of its own.
const NO_LIMIT: Duration = Duration::from_secs(365 * 24 * 3600);

/// What both builders are told.
macro_rules! configure {
    ($builder:expr, $case:expr, $duty:expr, $recipe:expr) => {
        $builder
            .crypto_provider(provider(
                Algorithm::Real(KeyExchange::X25519MlKem768),
                &$recipe,
            ))
            .engine(Options {
                backend: $case.backend,
                ..Options::default()
            })
            .exchanges([$case.exchange])
            .key_kinds([$case.key_kind])
            .background_refill($duty == Duty::Load)
            .resumption($case.mode == Mode::Resumed)
            .handshake_timeout(NO_LIMIT)
    };
}

pub(in crate::worker) struct Client {
    connector: Connector,
    case: Optls,
    duty: Duty,
}

impl Client {
    pub fn new(
        case: Optls,
        duty: Duty,
        credentials: &Credentials,
        key_log: Arc<dyn KeyLog>,
    ) -> Outcome<Self> {
        let (policy, knows_server) = match duty {
            Duty::Timed => (key_policy(case.mode), case.mode == Mode::Known),
            Duty::Load => (key_policy(Mode::Reuse), true),
        };
        let set = nike::select(case.nike);
        let builder = Connector::builder(credentials.roots()?);
        let mut builder = configure!(builder, case, duty, credentials.recipe()?)
            .sets([set])
            .key_policy(policy)
            .known_servers(knows_server.into())
            .key_log(key_log);
        if let Some(own) = &credentials.client {
            builder = builder.identity(identity(own)?);
        }
        Ok(Self {
            connector: builder.build()?,
            case,
            duty,
        })
    }

    pub fn prepare(&self) -> Outcome<()> {
        nike::select(self.case.nike);
        Ok(self.connector.prepare(&server_name())?)
    }

    pub async fn request(
        &self,
        socket: Tap,
        reply: &[u8],
        clock: &Recorder,
    ) -> Outcome<Milestones> {
        let stream = self.connector.connect(server_name(), socket).await?;
        let milestones = application::request(stream, reply, clock).await?;
        if self.duty == Duty::Timed {
            self.check_preparation()?;
        }
        Ok(milestones)
    }

    fn check_preparation(&self) -> Outcome<()> {
        let stats = self.connector.stats();
        let mode = self.case.mode;
        let has_set = !self.case.is_classical();
        check_pool(mode, has_set, &stats)?;
        let prepared = match mode {
            // The first handshake is the one that makes the server known.
            Mode::Known if has_set => stats.full - 1,
            _ => 0,
        };
        if stats.prepared_secrets != prepared {
            return Err(
                format!("the secret with the server's key was not made when {mode} says").into(),
            );
        }
        Ok(())
    }
}

pub(in crate::worker) struct Server {
    acceptor: Acceptor,
    case: Optls,
    duty: Duty,
}

impl Server {
    pub fn new(case: Optls, duty: Duty, credentials: &Credentials) -> Outcome<Self> {
        nike::select(case.nike);
        let builder = Acceptor::builder(identity(&credentials.server)?);
        // All of a load's clients share one address.
        let mut builder =
            configure!(builder, case, duty, credentials.recipe()?).max_queue(128, 128);
        // Under load, one key in the pool would be too few.
        if duty == Duty::Timed || matches!(case.mode, Mode::Ephemeral | Mode::Resumed | Mode::Reuse)
        {
            builder = builder.key_policy(key_policy(case.mode));
        }
        if case.mode == Mode::Mutual {
            builder = builder.require_client_certificates(credentials.roots()?);
        }
        Ok(Self {
            acceptor: builder.build()?,
            case,
            duty,
        })
    }

    pub fn prepare(&self) -> Outcome<()> {
        nike::select(self.case.nike);
        Ok(self.acceptor.prepare()?)
    }

    pub async fn reply(
        &self,
        socket: Tap,
        reply: &[u8],
        clock: &Recorder,
    ) -> Outcome<Box<dyn Send>> {
        let stream = self.acceptor.accept(socket, None).await?;
        let socket = application::reply(stream, reply, clock).await?;
        if self.duty == Duty::Timed {
            let mode = self.case.mode;
            let needs_key = self.case.exchange != Exchange::MlKem || mode == Mode::Mutual;
            check_pool(
                mode,
                !self.case.is_classical() && needs_key,
                &self.acceptor.stats(),
            )?;
        }
        Ok(socket)
    }
}

fn key_policy(mode: Mode) -> KeyPolicy {
    match mode {
        Mode::Ephemeral | Mode::Resumed => KeyPolicy::fresh(),
        Mode::Pregen | Mode::Known | Mode::Mutual => KeyPolicy::pooled(1, NO_LIMIT),
        Mode::Reuse => KeyPolicy::reused(u64::MAX, NO_LIMIT),
    }
}

/// The wire does not show when a side made its ephemeral key, or that it made one for nothing.
fn check_pool(mode: Mode, has_key: bool, stats: &Stats) -> Outcome<()> {
    let keys = if has_key { stats.full } else { 0 };
    let expected = match key_policy(mode) == KeyPolicy::fresh() {
        true => (0, keys),
        false => (keys, 0),
    };
    if (stats.pool_hits, stats.pool_misses) != expected {
        return Err(format!("the ephemeral key was not made when {mode} says").into());
    }
    Ok(())
}

fn identity(own: &credentials::Identity) -> Outcome<Identity> {
    Ok(Identity::new(
        own.chain(),
        SecretKey::decode(own.key_bytes(), None)?,
    )?)
}
