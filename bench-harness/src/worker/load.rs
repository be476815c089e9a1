//! Many clients at once, and the server that they meet.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use serde::{Deserialize, Serialize};
use serde_json::{Value, to_value};
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::{Builder, Runtime};

use super::protocols::{Client, Duty, Server};
use super::tap::Recorder;
use super::{Credentials, NOT_ADDED, Outcome, within};

/// A worker that gets these gets no other work.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Order {
    /// Serve every client from now on. Answer: `()`.
    Serve(Credentials),
    /// Replace the server's used keys. Answer: the process's CPU time so far, in seconds.
    Restock,
    /// Meet the server, so that later clients have the least to compute. Answer: `()`.
    Meet(Credentials, SocketAddr, Duration),
    /// Start a client at each of these times. Answer: a [`Service`].
    Offer {
        arrivals_s: Vec<f64>,
        timeout: Duration,
    },
}

/// How the clients of one load level were served.
#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Service {
    pub latencies_s: Vec<Option<f64>>,
    pub first_error: Option<String>,
    pub client_cpu_s: f64,
}

#[derive(Default)]
pub(super) struct Loaded {
    /// With a thread for each core. It is made after the worker has been given its cores.
    runtime: Option<Runtime>,
    server: Option<Arc<Server>>,
    client: Option<(Arc<Client>, SocketAddr)>,
}

impl Loaded {
    pub async fn obey(
        &mut self,
        order: Order,
        listener: &mut Option<TcpListener>,
    ) -> Outcome<Value> {
        let runtime = match &self.runtime {
            Some(runtime) => runtime,
            None => self
                .runtime
                .insert(Builder::new_multi_thread().enable_all().build()?),
        };
        match order {
            Order::Serve(credentials) => {
                let server = Arc::new(Server::new(Duty::Load, &credentials)?);
                let listener = listener.take().ok_or(NOT_ADDED)?.into_std()?;
                let _context = runtime.enter();
                runtime.spawn(serve(TcpListener::from_std(listener)?, server.clone()));
                self.server = Some(server);
                Ok(Value::Null)
            }
            Order::Restock => {
                self.server.as_ref().ok_or(NOT_ADDED)?.prepare()?;
                Ok(ProcessTime::now().as_duration().as_secs_f64().into())
            }
            Order::Meet(credentials, server, timeout) => {
                let client = Client::new(Duty::Load, &credentials, Arc::new(rustls::NoKeyLog))?;
                let client = Arc::new(client);
                runtime
                    .spawn(visit(client.clone(), server, Instant::now(), timeout))
                    .await??;
                client.prepare()?;
                self.client = Some((client, server));
                Ok(Value::Null)
            }
            Order::Offer {
                arrivals_s,
                timeout,
            } => {
                let (client, server) = self.client.as_ref().ok_or(NOT_ADDED)?;
                let launch = |due| runtime.spawn(visit(client.clone(), *server, due, timeout));
                Ok(to_value(offer(&arrivals_s, launch).await?)?)
            }
        }
    }
}

/// No client waits for another, and each one's time runs from when it was due. So neither a slow server nor a late
/// start can hide a delay.
async fn offer(
    arrivals_s: &[f64],
    launch: impl Fn(Instant) -> tokio::task::JoinHandle<Outcome<f64>>,
) -> Outcome<Service> {
    let start = Instant::now();
    let cpu_start = ProcessTime::now();
    let mut visits = Vec::with_capacity(arrivals_s.len());
    for &arrival_s in arrivals_s {
        let due = start + Duration::try_from_secs_f64(arrival_s)?;
        // Tokio's timers tick in whole milliseconds.
        std::thread::sleep(due.saturating_duration_since(Instant::now()));
        visits.push(launch(due));
    }
    let mut service = Service::default();
    for visit in visits {
        let outcome = visit.await?;
        if let (Err(error), None) = (&outcome, &service.first_error) {
            service.first_error = Some(error.to_string());
        }
        service.latencies_s.push(outcome.ok());
    }
    service.client_cpu_s = cpu_start.elapsed().as_secs_f64();
    Ok(service)
}

/// The seconds from `due` until the whole reply, or without one the end of the handshake, rounded to microseconds.
async fn visit(
    client: Arc<Client>,
    server: SocketAddr,
    due: Instant,
    timeout: Duration,
) -> Outcome<f64> {
    let recorder = Recorder::start();
    let lateness_s = due.elapsed().as_secs_f64();
    let job = async {
        let socket = recorder.tap(TcpStream::connect(server).await?)?;
        client.request(socket, &recorder).await
    };
    let milestones = within(timeout, job).await?;
    let end_s = milestones.last_byte_s.unwrap_or(milestones.established_s);
    Ok(((lateness_s + end_s) * 1e6).round() / 1e6)
}

async fn serve(listener: TcpListener, server: Arc<Server>) {
    loop {
        match listener.accept().await {
            // The client reports what goes wrong with its connection.
            Ok((socket, _)) => drop(tokio::spawn(attend(socket, server.clone()))),
            // Out of files, until a connection ends.
            Err(_) => tokio::time::sleep(Duration::from_millis(10)).await,
        }
    }
}

async fn attend(socket: TcpStream, server: Arc<Server>) -> Outcome<()> {
    // Closing would reset the connection under the reply, so a second handle waits for the client to leave.
    let socket = socket.into_std()?;
    let keeper = socket.try_clone()?;
    server
        .reply(Recorder::start().tap(TcpStream::from_std(socket)?)?)
        .await?;
    TcpStream::from_std(keeper)?.read_u8().await?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_that_starts_late_is_still_due_on_time() {
        let runtime = Builder::new_current_thread().build().unwrap();
        let stall = Duration::from_millis(30);
        let launch = |due: Instant| {
            std::thread::sleep(stall);
            runtime.spawn(std::future::ready(Ok(due.elapsed().as_secs_f64())))
        };
        let service = runtime.block_on(offer(&[0.0, 0.01, 0.02], launch)).unwrap();
        assert!(service.latencies_s[2] >= Some(0.07), "{service:?}");
    }
}
