//! `optls connect`: an HTTP request over OPTLS, with what it took.

mod reply;

use std::fmt::Write;
use std::num::NonZeroU32;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rustls::pki_types::ServerName;
use rustls::{ClientConnection, HandshakeKind};
use rustls_optls::nike::KeyPolicy;
use rustls_optls::{Connector, Negotiated, Phase};

use crate::endpoint::{Address, ClientArgs, socket};
use crate::output;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
/// With a client certificate, the server has a group action to do before it reads the request.
const REPLY_TIMEOUT: Duration = Duration::from_mins(5);

/// Make an HTTP request over OPTLS; print the reply, what was negotiated, and the times
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  optls connect localhost:8443 --ca pki/ca.pem --count 2

Traffic secrets are appended to the file that SSLKEYLOGFILE names, if it is set.")]
pub struct Args {
    #[command(flatten)]
    client: ClientArgs,
    /// The path to request
    #[arg(long, default_value = "/", value_parser = parse_path)]
    path: String,
    /// How many connections to make, one after another; later ones resume
    #[arg(long, value_name = "N", default_value = "1")]
    count: NonZeroU32,
    /// Make later connections full handshakes with a known server, prepared beforehand
    #[arg(long)]
    no_resumption: bool,
    /// Limit the wait for the connection, the handshake and the reply, each; such as 5s
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
}

fn parse_path(path: &str) -> Result<String> {
    let valid = path.starts_with('/') && path.bytes().all(|byte| byte.is_ascii_graphic());
    ensure!(
        valid,
        "a path starts with / and holds no spaces; percent-encode other characters"
    );
    Ok(path.into())
}

pub fn run(args: Args) -> Result<()> {
    let name = args.client.name()?;
    let (record, phases) = mpsc::channel();
    let builder = args.client.builder(args.client.read_files()?);
    let mut builder = builder
        .alpn_protocols(["http/1.1"])
        .key_policy(KeyPolicy::pooled(1, REPLY_TIMEOUT))
        .background_refill(false)
        .resumption(!args.no_resumption)
        .on_phase(move |phase, time| _ = record.send((phase, time.end - time.start)));
    if let Some(timeout) = args.timeout {
        builder = builder.handshake_timeout(timeout);
    }
    let connector = builder.build()?;
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    for index in 0..args.count.get() {
        if index > 0 && args.no_resumption {
            connector.prepare(&name)?;
        }
        let exchange = runtime.block_on(exchange(&connector, &name, &args))?;
        output::print_quoted(String::from_utf8_lossy(&exchange.reply).trim_end())?;
        output::print(format_args!("\n{}\n", exchange.report(phases.try_iter())?))?;
    }
    Ok(())
}

struct Exchange {
    reply: Vec<u8>,
    connection: ClientConnection,
    /// The times of the TCP connection, the handshake and the request.
    times: [Duration; 3],
}

async fn exchange(
    connector: &Connector,
    name: &ServerName<'static>,
    args: &Args,
) -> Result<Exchange> {
    let address = &args.client.server;
    let start = Instant::now();
    let socket = socket::connect(address, args.timeout.unwrap_or(CONNECT_TIMEOUT)).await?;
    let connected = Instant::now();

    let stream = connector.connect(name.clone(), socket).await;
    let mut stream = stream.map_err(|error| args.client.explain(error))?;
    let secured = Instant::now();

    let host = match address {
        Address::Tcp(address) => address.into(),
        Address::Unix(_) => name.to_str(),
    };
    let request = format!("GET {} HTTP/1.0\r\nHost: {host}\r\n\r\n", args.path);
    let reply = reply::fetch(&mut stream, &request, args.timeout.unwrap_or(REPLY_TIMEOUT)).await;
    Ok(Exchange {
        reply: reply.with_context(|| format!("the request to {address} failed"))?,
        times: [connected - start, secured - connected, secured.elapsed()],
        connection: stream.into_inner().1,
    })
}

impl Exchange {
    fn report(&self, phases: impl Iterator<Item = (Phase, Duration)>) -> Result<String> {
        let connection = &self.connection;
        let negotiated = Negotiated::from(connection);
        let suite = connection
            .negotiated_cipher_suite()
            .context("no cipher suite")?;
        let mut text = String::new();
        writeln!(text, "negotiated: {negotiated}, {:?}", suite.suite())?;
        if let Some(optls) = negotiated.suite {
            writeln!(text, "exchange: {}", optls.exchange())?;
            writeln!(text, "key: {}", optls.key_kind())?;
        }
        writeln!(text, "server: {}", negotiated.peer)?;
        if connection.handshake_kind() == Some(HandshakeKind::FullWithHelloRetryRequest) {
            writeln!(
                text,
                "retry: the server asked for another key share; --set and --exchange save that"
            )?;
        }

        let [tcp, handshake, request] = self.times;
        let mut rows = vec![("TCP".to_owned(), tcp), ("handshake".to_owned(), handshake)];
        rows.extend(phases.map(|(phase, time)| (format!("  {phase}"), time)));
        rows.push(("request".to_owned(), request));
        for (name, time) in rows {
            writeln!(text, "{name:<17}{:>10.1} ms", time.as_secs_f64() * 1e3)?;
        }
        Ok(text)
    }
}
