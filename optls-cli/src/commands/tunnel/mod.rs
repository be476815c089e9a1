//! `optls tunnel`: accepts plain connections, and carries each over OPTLS.

mod servers;
mod stdio;

use std::io::ErrorKind;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use rustls::pki_types::{ServerName, UnixTime};
use rustls_optls::net::Port;
use rustls_optls::tokio_rustls::client::TlsStream;
use rustls_optls::{Connector, Error, Identity, Socket};
use tokio::time::sleep;

use crate::endpoint::{self, ClientArgs, Expiry, socket};
use crate::service::access::{End, Queue, Visit};
use crate::service::health::NextHop;
use crate::service::relay::{self, Client, Session};
use crate::service::{self, CONNECT_TIMEOUT, ListenAddress, Service, ServiceArgs};
use servers::{Server, Servers};

/// How long a burst waits for a slow first handshake before it starts another.
const TICKET_WAIT: Duration = Duration::from_secs(5);
/// The pauses before a handshake is tried again. Nothing of the client's has been sent by then.
const RETRY_MILLISECONDS: [u64; 7] = [10, 50, 200, 500, 1000, 2000, 4000];
/// How many of those tries a server gets that closes without a word, as in a restart.
const RETRIES_AFTER_CLOSE: usize = 3;
const ONLY_FOR_LISTENING: [&str; 10] = [
    "listen",
    "allow_anyone",
    "max_connections",
    "grace_period",
    "metrics",
    "access_log",
    "no_watch",
    "reuse_port",
    "socket_mode",
    "socket_group",
];

/// Accept plain connections, and carry each to a server over OPTLS
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  optls tunnel db.example.com:8443 --ca ca.pem --listen 127.0.0.1:6379
  ssh -o ProxyCommand='optls tunnel %h:8443 --ca ca.pem --stdio' example.com

The files are reloaded when they change, and at SIGHUP.
SIGTERM stops accepting, and lets open connections finish.
Traffic secrets are appended to the file that SSLKEYLOGFILE names, if it is set.")]
pub struct Args {
    /// Where to listen, or unix:PATH, or systemd:NAME; port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", value_parser = ListenAddress::parse, required_unless_present = "stdio")]
    listen: Option<ListenAddress>,
    /// Carry one connection, from standard input and to standard output
    #[arg(long, conflicts_with_all = ONLY_FOR_LISTENING)]
    stdio: bool,
    /// Lend --cert to whoever reaches --listen, even if that is not loopback
    #[arg(long)]
    allow_anyone: bool,
    /// The application protocol that the clients speak, such as h2
    #[arg(long, value_name = "NAME", value_parser = endpoint::parse_protocol)]
    alpn: Option<String>,
    /// Limit the wait for the connection and the handshake, each; such as 5s
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    #[command(flatten)]
    service: ServiceArgs,
    #[command(flatten)]
    client: ClientArgs,
}

struct Tunnel {
    args: Args,
    name: ServerName<'static>,
    connector: Connector,
    servers: Servers,
    next_hop: NextHop,
    expiry: Expiry,
}

pub fn run(args: Args) -> Result<()> {
    let Some(listen) = &args.listen else {
        return carry_stdio(args);
    };
    let process = args.service.start(listen, args.client.paths())?;
    let log = args.service.access_log(&args.client.paths())?;
    let tunnel = Arc::new(Tunnel::new(args)?);
    let args = &tunnel.args;
    let room = args.service.room(2, 0)?;
    let lends_certificate = args.client.has_certificate() && !args.allow_anyone;
    let risk = lends_certificate.then_some("use this tunnel's certificate");
    process.run(risk, |port, _| {
        (port.connections()).limit(|limits| limits.open = room.connections.get());
        (tunnel.clone(), tunnel.clone().accept_all(port, log.queue()))
    })
}

/// Signals keep their default, since ssh ends its proxy with SIGHUP.
fn carry_stdio(args: Args) -> Result<()> {
    stdio::check_files(&args.client.paths())?;
    let tunnel = Tunnel::new(args)?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let carry = async |plain| tunnel.carry(&plain, &mut Visit::new(&plain, None)).await;
    let outcome = runtime.block_on(stdio::run(carry));
    // A thread may still wait for input.
    runtime.shutdown_background();
    outcome
}

impl Tunnel {
    fn new(args: Args) -> Result<Self> {
        let name = args.client.name()?;
        let files = args.client.read_files()?;
        let fallback = files.fallback.clone();
        let expiry = Expiry::new(files.identity.as_ref().map(Identity::expires));
        let mut builder = (args.client.builder(files))
            .alpn_protocols(args.alpn.clone())
            .background_refill(!args.stdio)
            .wait_for_tickets(TICKET_WAIT);
        if let Some(timeout) = args.timeout {
            builder = builder.handshake_timeout(timeout);
        }
        let connector = builder.build()?;
        Ok(Self {
            servers: Servers::new(connector.clone(), name.clone(), fallback),
            next_hop: NextHop::new(args.client.server.clone(), &[]),
            expiry,
            args,
            name,
            connector,
        })
    }

    async fn accept_all(self: Arc<Self>, mut port: Port, log: Option<Queue>) {
        while let Some(plain) = port.accept().await {
            // From the start, so that a failed handshake does not look like an empty reply.
            relay::set_reset_on_close(&plain, true);
            service::count_connection();
            let tunnel = self.clone();
            let mut visit = Visit::new(&plain, log.as_ref());
            tokio::spawn(async move {
                let outcome = tunnel.carry(&plain, &mut visit).await;
                service::report_failure(plain.client_address(), outcome);
            });
        }
    }

    async fn carry(&self, plain: &Socket, visit: &mut Visit) -> Result<()> {
        // Boxed, so that an open connection does not keep a handshake's memory.
        let dialled = Box::pin(self.dial(visit)).await;
        let (secure, session, server) =
            dialled.inspect_err(|error| visit.ends(End::Unreachable, Some(error)))?;
        let idle_timeout = self.args.service.idle_timeout(None);
        let client = Client::Plain(&visit.traffic);
        tokio::select! {
            biased;
            refusal = server.until_refused() => {
                visit.ends(End::Reload, Some(&refusal));
                Err(refusal)
            }
            outcome = relay::run(&secure, &session, plain, client, idle_timeout) => visit.ends_as_relay(outcome),
        }
    }

    async fn dial(&self, visit: &mut Visit) -> Result<(Socket, Session, Arc<Server>)> {
        let start = UnixTime::now();
        let mut pauses = RETRY_MILLISECONDS.into_iter().enumerate();
        let (socket, connection) = loop {
            let error = match self.handshake().await? {
                Ok(stream) => break stream.into_inner(),
                Err(error) => error,
            };
            match pauses.next() {
                Some((retries, pause)) if may_pass(&error, retries) => {
                    sleep(Duration::from_millis(pause)).await;
                }
                _ => return Err(self.args.client.explain(error)),
            }
        };
        let server = self.servers.admit(&connection, start)?;
        let chain = connection.peer_certificates().unwrap_or_default();
        let names = || vec![self.name.to_str().into()];
        visit.met(|| (&connection).into(), chain, names);
        Ok((socket, Session::new(connection), server))
    }

    /// The outer error means that the server could not be reached.
    async fn handshake(&self) -> Result<Result<TlsStream<Socket>, Error>> {
        let limit = self.args.timeout.unwrap_or(CONNECT_TIMEOUT);
        let mut unopened = None;
        let opening = async {
            let socket = socket::connect(&self.args.client.server, limit).await;
            socket.map_err(|error| {
                unopened = Some(error);
                ErrorKind::NotConnected.into()
            })
        };
        let name = self.name.clone();
        let outcome = self.connector.connect_with(name, || opening).await;
        unopened.map_or(Ok(outcome), Err)
    }
}

fn may_pass(error: &Error, retries: usize) -> bool {
    let was_closed = matches!(error, Error::Closed | Error::Io(_));
    error.is_overloaded() || was_closed && retries < RETRIES_AFTER_CLOSE
}

impl Service for Tunnel {
    fn reload(&self) -> Result<()> {
        let files = self.args.client.read_files()?;
        let expiry = files.identity.as_ref().map(Identity::expires);
        self.connector.reload(files.trust, files.identity)?;
        self.expiry.set(expiry);
        if let Some(verifier) = &files.fallback {
            self.connector.replace_fallback(verifier.clone());
        }
        self.servers.recheck(files.fallback);
        Ok(())
    }

    fn expiry(&self) -> Option<SystemTime> {
        self.expiry.get()
    }

    fn next_hop(&self) -> Option<&NextHop> {
        Some(&self.next_hop)
    }

    fn record_metrics(&self) {
        self.connector.record_metrics();
    }
}
