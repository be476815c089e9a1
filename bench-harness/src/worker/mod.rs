//! The client's and the server's process.

mod authorities;
mod client;
mod credentials;
pub(crate) mod load;
pub(crate) mod messages;
mod models;
pub(crate) mod observed;
pub(crate) mod path;
mod protocols;
mod session;
mod slowdown;
mod tap;
#[cfg(test)]
mod tests;
mod usage;
mod wire;
mod zlib;

use std::collections::HashMap;
use std::io;
use std::time::Duration;

use bench_results::Case;
use cpu_time::ProcessTime;
use serde_json::{Value, to_value};
use tokio::net::TcpListener;

pub(crate) use credentials::Credentials;
pub(crate) use tap::Mark;
pub(crate) use wire::Message;

use crate::host::Host;
use client::Client;
use credentials::Issuer;
use messages::{Activity, Request};
use protocols::{Duty, Server};
use tap::Recorder;
use usage::Usage;

/// A worker's errors end up as text in a failed sample.
type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Acts as a client or a server for the [`Run`](crate::Run) at the other end of standard input and output.
///
/// The command that a run starts must call this, and print nothing to standard output itself. If the run goes
/// away, the process exits, even in the middle of a handshake.
///
/// # Errors
///
/// If the pipes to the run fail, or carry something other than its requests.
pub fn work() -> io::Result<()> {
    session::exit_on_hangup();
    // The usual limit of 1024 open files is too low for a server under load.
    let _ = rlimit::increase_nofile_limit(u64::MAX);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let mut worker = Worker {
        issuer: Issuer::default(),
        clients: HashMap::new(),
        servers: HashMap::new(),
        listener: None,
        loaded: load::Loaded::default(),
        last_socket: None,
        cpu_start: ProcessTime::now(),
    };
    while let Some(request) = messages::receive(&mut io::stdin().lock())? {
        let answer = runtime
            .block_on(worker.handle(request))
            .map_err(|error| error.to_string());
        messages::send(&mut io::stdout(), &answer)?;
    }
    Ok(())
}

struct Worker {
    issuer: Issuer,
    clients: HashMap<Case, Client>,
    servers: HashMap<Case, Server>,
    listener: Option<TcpListener>,
    loaded: load::Loaded,
    last_socket: Option<Box<dyn Send>>,
    /// When preparing for the current sample began.
    cpu_start: ProcessTime,
}

const NOT_ADDED: &str = "the worker does not have this case";

impl Worker {
    async fn handle(&mut self, request: Request) -> Outcome<Value> {
        Ok(match request {
            Request::Pin(cores) => to_value(crate::cores::pin(&cores)?)?,
            Request::Describe(cases) => to_value(Host::describe(&cases, None))?,
            Request::Listen { address, port } => {
                let listener = self.listener.insert(session::listen(address, port).await?);
                to_value(listener.local_addr()?)?
            }
            Request::AnswerProbes => {
                to_value(path::answer(self.listener.as_ref().ok_or(NOT_ADDED)?).await?)?
            }
            Request::Load(order) => self.loaded.obey(order, &mut self.listener).await?,
            Request::Issue(case, models) => to_value(self.issuer.issue(&case, models)?)?,
            Request::AddClient(credentials) => {
                self.clients
                    .insert(credentials.case.clone(), Client::new(&credentials)?);
                Value::Null
            }
            Request::AddServer(credentials) => {
                let server = Server::new(Duty::Timed, &credentials)?;
                self.servers.insert(credentials.case, server);
                Value::Null
            }
            Request::Prepare(case) => to_value(self.prepare(case)?)?,
            Request::Connect {
                case,
                server,
                delay,
                timeout,
            } => {
                let client = self.clients.get_mut(&case).ok_or(NOT_ADDED)?;
                std::thread::sleep(delay);
                to_value(within(timeout, client.measure(server, self.cpu_start)).await?)?
            }
            Request::Accept { case, timeout } => {
                to_value(within(timeout, self.accept(case)).await?)?
            }
        })
    }

    fn prepare(&mut self, case: Case) -> Outcome<()> {
        self.last_socket = None;
        self.cpu_start = ProcessTime::now();
        match self.clients.get(&case) {
            Some(client) => client.protocol.prepare(),
            None => self.servers.get(&case).ok_or(NOT_ADDED)?.prepare(),
        }
    }

    async fn accept(&mut self, case: Case) -> Outcome<Activity> {
        let server = self.servers.get(&case).ok_or(NOT_ADDED)?;
        let listener = self.listener.as_ref().ok_or(NOT_ADDED)?;
        let (activity, socket) = serve(server, listener, self.cpu_start).await?;
        self.last_socket = Some(socket);
        Ok(activity)
    }
}

/// Also returns the socket, which must stay open until the reply has arrived.
async fn serve(
    server: &Server,
    listener: &TcpListener,
    cpu_start: ProcessTime,
) -> Outcome<(Activity, Box<dyn Send>)> {
    let usage = Usage::start(cpu_start);
    let recorder = Recorder::start();
    let socket = recorder.tap(listener.accept().await?.0)?;
    let socket = server.reply(socket).await?;
    let (cpu_s, waited_s) = usage.finish();
    let recording = recorder.finish();
    let activity = Activity {
        origin: recorder.origin,
        marks: recording.marks,
        cpu_s,
        waited_s,
        established_s: recording.established_s,
    };
    Ok((activity, socket))
}

async fn within<T>(timeout: Duration, job: impl Future<Output = Outcome<T>>) -> Outcome<T> {
    tokio::time::timeout(timeout, job)
        .await
        .map_err(|_| format!("timed out after {timeout:?}"))?
}
