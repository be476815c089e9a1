//! `optls serve`: accepts OPTLS, and serves a page or forwards to a plain service.

mod proxy;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use axum::Router;
use rustls_optls::tokio_rustls::server::TlsStream;
use rustls_optls::{Listener, ListenerHandle, Peer, Socket};
use tokio::io::AsyncWriteExt;
use tokio_util::io::{InspectReader, InspectWriter};
use tokio_util::sync::CancellationToken;

use crate::endpoint::{self, Address, ServerArgs, ServerState, socket};
use crate::service::access::{self, End, Queue, Visit};
use crate::service::health::NextHop;
use crate::service::relay::{self, Client, Session};
use crate::service::{self, CONNECT_TIMEOUT, ListenAddress, Service, ServiceArgs, http};
use proxy::ProxyVersion;

const PAGE_PROTOCOLS: [&str; 2] = ["h2", "http/1.1"];

/// Accept OPTLS, and forward it to a plain service or serve a page that says what was negotiated
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  optls cert new --name localhost --out pki
  optls serve --cert pki/cert.pem --key pki/key.pem --listen 127.0.0.1:8443
  optls serve --cert pki/cert.pem --key pki/key.pem --forward 127.0.0.1:6379

The files are reloaded when they change, and at SIGHUP.
SIGTERM stops accepting, and lets open connections finish.
Traffic secrets are appended to the file that SSLKEYLOGFILE names, if it is set.")]
pub struct Args {
    /// Where to listen, or unix:PATH, or systemd:NAME; port 0 picks a free one
    #[arg(long, value_name = "HOST:PORT", default_value = "127.0.0.1:8443", value_parser = ListenAddress::parse)]
    listen: ListenAddress,
    /// Pass each connection on to this plain service, or to unix:PATH
    #[arg(long, value_name = "HOST:PORT", value_parser = Address::remote)]
    forward: Option<Address>,
    /// Forward every client, without --client-ca, even if --listen is not loopback
    #[arg(long, requires = "forward", conflicts_with = "client_ca")]
    allow_anyone: bool,
    /// The application protocols of that service, such as h2,http/1.1
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', requires = "forward", value_parser = endpoint::parse_protocol)]
    alpn: Vec<String>,
    /// Demand a PROXY protocol header, version 1 or 2, from the load balancer in front
    #[arg(long)]
    accept_proxy: bool,
    /// Tell that service who the client is, in a PROXY protocol header
    #[arg(long, value_name = "VERSION", num_args = 0..=1, default_missing_value = "v2", requires = "forward")]
    send_proxy: Option<ProxyVersion>,
    /// How long a client of the page may take for its first request [default: 10s]
    #[arg(long, value_name = "TIME", conflicts_with = "forward", value_parser = humantime::parse_duration, help_heading = service::HEADING)]
    header_timeout: Option<Duration>,
    /// Beyond this many unfinished handshakes, each new connection displaces one of them
    #[arg(long, value_name = "N", default_value = "1024", help_heading = service::HEADING)]
    max_handshakes: NonZeroUsize,
    #[command(flatten)]
    service: ServiceArgs,
    #[command(flatten)]
    server: ServerArgs,
}

struct Server {
    args: Arc<Args>,
    state: ServerState,
    connections: ListenerHandle,
    backend: Option<NextHop>,
    log: Option<Queue>,
}

pub fn run(args: Args) -> Result<()> {
    let args = Arc::new(args);
    let (protocols, files_each) = match args.forward {
        Some(_) => (args.alpn.clone(), 2),
        None => (PAGE_PROTOCOLS.map(String::from).into(), 1),
    };
    let process = args.service.start(&args.listen, args.server.paths())?;
    let state = args.server.load(protocols)?;
    let log = args.service.access_log(&args.server.paths())?;
    let room = args.service.room(files_each, args.max_handshakes.get())?;
    let is_open = args.forward.is_some() && !args.server.verifies_clients() && !args.allow_anyone;
    let risk = is_open.then_some("use the service, since there is no --client-ca");
    let header = args.send_proxy.map_or(&[][..], ProxyVersion::local_header);
    process.run(risk, |port, stopping| {
        let mut listener = Listener::on(port, state.acceptor.clone())
            .proxy_protocol(args.accept_proxy)
            .max_handshakes(room.handshakes)
            .max_connections(room.connections);
        if let Some(log) = log.queue() {
            listener = listener.on_unserved(move |unserved| access::log_unserved(&log, unserved));
        }
        let server = Arc::new(Server {
            args: args.clone(),
            state,
            connections: listener.handle(),
            backend: (args.forward.clone()).map(|address| NextHop::new(address, header)),
            log: log.queue(),
        });
        (server.clone(), server.accept_all(listener, stopping))
    })
}

impl Server {
    async fn accept_all(
        self: Arc<Self>,
        mut listener: Listener<Socket>,
        stopping: CancellationToken,
    ) {
        while let Some((stream, peer)) = listener.next().await {
            service::count_connection();
            let mut visit = Visit::new(stream.get_ref().0, self.log.as_ref());
            visit.met(|| peer.negotiated, &peer.certificates, || peer.names());
            match self.args.forward.clone() {
                Some(address) => tokio::spawn(self.forward(stream, peer, visit, address)),
                None => tokio::spawn(self.page(stream, &peer, visit, stopping.clone())),
            };
        }
    }

    fn forward(
        &self,
        stream: TlsStream<Socket>,
        peer: Peer,
        mut visit: Visit,
        address: Address,
    ) -> impl Future<Output = ()> + use<> {
        let (secure, connection) = stream.into_inner();
        let tls = connection.protocol_version();
        let header =
            (self.args.send_proxy).map(|it| it.header(&peer, secure.server_address(), tls));
        let session = Session::new(connection);
        let idle_timeout = self.args.service.idle_timeout(None);
        async move {
            let reaching = async {
                let header = header.transpose()?.unwrap_or_default();
                let mut plain = Box::pin(socket::connect(&address, CONNECT_TIMEOUT)).await?;
                relay::set_reset_on_close(&plain, true);
                plain.write_all(&header).await?;
                anyhow::Ok(plain)
            };
            let forwarding = async {
                let plain = reaching.await;
                let plain = plain.inspect_err(|error| visit.ends(End::Unreachable, Some(error)))?;
                let client = Client::Secure(&visit.traffic);
                let outcome = relay::run(&secure, &session, &plain, client, idle_timeout).await;
                visit.ends_as_relay(outcome)
            };
            tokio::select! {
                biased;
                // Whoever closed it has logged why.
                _ = secure.closed() => {}
                outcome = forwarding => service::report_failure(peer.address, outcome),
            }
        }
    }

    fn page(
        &self,
        stream: TlsStream<Socket>,
        Peer { negotiated, .. }: &Peer,
        mut visit: Visit,
        stopping: CancellationToken,
    ) -> impl Future<Output = ()> + use<> {
        let greeting = format!("Hello over {negotiated}. You are {}.\n", negotiated.peer);
        let default = http::Timeouts::DEFAULT;
        let next_request = self.args.service.idle_timeout(Some(default.next_request));
        let next_request = next_request.unwrap_or(Duration::MAX);
        let timeouts = http::Timeouts {
            first_request: (self.args.header_timeout)
                .unwrap_or(default.first_request.min(next_request)),
            next_request,
        };
        let app = Router::new().fallback(async move || greeting);
        let traffic = visit.traffic.clone();
        let stream = InspectReader::new(stream, move |bytes| traffic.from_client.add(bytes.len()));
        let traffic = visit.traffic.clone();
        let stream = InspectWriter::new(stream, move |bytes| traffic.to_client.add(bytes.len()));
        async move {
            match http::serve(stream, app, timeouts, stopping).await {
                Ok(end) => visit.ends(end, None),
                Err(error) => visit.ends(End::Broken, Some(&error)),
            }
        }
    }
}

impl Service for Server {
    fn reload(&self) -> Result<()> {
        self.args.server.reload(&self.state)?;
        for peer in self.connections.close_refused() {
            let address = peer.address;
            let subject = peer.subject().unwrap_or_default();
            tracing::warn!("closed the connection of {address}: {subject} is now refused");
        }
        Ok(())
    }

    fn expiry(&self) -> Option<SystemTime> {
        self.state.expiry.get()
    }

    fn next_hop(&self) -> Option<&NextHop> {
        self.backend.as_ref()
    }

    fn record_metrics(&self) {
        self.state.acceptor.record_metrics();
        if let Some(expiry) = self.expiry() {
            service::record_server_expiry(expiry);
        }
    }
}
