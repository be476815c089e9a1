//! The life of a long-running command: its start, its signals and its end.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, bail};
use metrics_exporter_prometheus::PrometheusHandle;
use rustls_optls::net::{Connections, Port};
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::status;
use crate::endpoint::Address;
use crate::endpoint::socket::{self, Bound};
use crate::exit::Usage;
use crate::output;

/// What `serve` and `tunnel` each do in their own way.
pub trait Service: Send + Sync + 'static {
    /// Reads the files again, and closes the connections that they now refuse. It may block.
    ///
    /// After an error nothing has changed.
    fn reload(&self) -> Result<()>;

    /// The files that it reads.
    fn paths(&self) -> Vec<&PathBuf>;

    /// Brings the library's gauges up to date.
    fn record_metrics(&self);
}

pub struct Process {
    runtime: Runtime,
    hangups: Signal,
    metrics: Option<(Address, PrometheusHandle)>,
    grace_period: Duration,
}

impl Process {
    pub(super) fn start(metrics: Option<Address>, grace_period: Duration) -> Result<Self> {
        let runtime = Runtime::new()?;
        let _within = runtime.enter();
        let hangups = signal(SignalKind::hangup())?;
        output::log::detach();
        let metrics = match metrics {
            Some(address) => Some((address, status::start_recording()?)),
            None => None,
        };
        Ok(Self {
            runtime,
            hangups,
            metrics,
            grace_period,
        })
    }

    /// Listens on `address`, and runs what `start` makes of the port until a signal ends it.
    ///
    /// `risk` says what any client could do, if that is a reason to refuse an address that other machines can reach.
    /// The future of `start` has to end when its port does. The token tells connections that the end is near.
    pub fn run<S: Service, Accepting: Future<Output = ()> + Send + 'static>(
        self,
        address: &Address,
        risk: Option<&str>,
        start: impl FnOnce(Port, CancellationToken) -> (Arc<S>, Accepting),
    ) -> Result<()> {
        let outcome = self.runtime.block_on(async {
            let mut stop_signals = StopSignals::new()?;
            let stopping = CancellationToken::new();
            let (port, bound) = socket::bind(address, stopping.clone()).await?;
            if let Some(risk) = risk.filter(|_| bound.is_public()) {
                let advice = "listen on loopback, or pass --allow-anyone";
                bail!(Usage(format!(
                    "anyone who reaches {address} could {risk}; {advice}"
                )));
            }
            let connections = port.connections().clone();
            let (service, accepting) = start(port, stopping.clone());
            let mut addresses = vec![("listening on", bound)];
            if let Some((address, recorder)) = self.metrics {
                let (port, bound) = socket::bind(&address, stopping.clone()).await?;
                let scrape = scraper(recorder, service.clone(), connections.clone());
                tokio::spawn(status::serve(port, scrape, stopping.clone()));
                addresses.push(("metrics on", bound));
            }
            announce(&addresses);
            tokio::spawn(reload_at_each(self.hangups, service));

            let mut work = tokio::spawn(async move {
                accepting.await;
                connections.until_none().await;
            });
            tokio::select! {
                ended = &mut work => return Ok(ended?),
                () = stop_signals.next() => {}
            }
            // Before the ports close, or their files might by then be a successor's.
            drop(addresses);
            stopping.cancel();
            let grace = humantime::format_duration(self.grace_period);
            tracing::info!("stopping; open connections have {grace} to finish");
            tokio::select! {
                biased;
                ended = work => ended?,
                () = stop_signals.next() => {}
                () = tokio::time::sleep(self.grace_period) => {
                    tracing::warn!("the grace period is over; closing the open connections");
                }
            }
            Ok(())
        });
        // A name lookup or a computation may still be running, for nobody.
        self.runtime.shutdown_timeout(Duration::from_millis(100));
        outcome
    }
}

fn scraper(
    recorder: PrometheusHandle,
    service: Arc<impl Service>,
    connections: Connections,
) -> impl Fn() -> String + Clone {
    move || {
        service.record_metrics();
        metrics::gauge!(status::OPEN).set(connections.count() as f64);
        recorder.render()
    }
}

/// A service goes on if its output is closed, or full.
fn announce(addresses: &[(&str, Bound)]) {
    let line = |(what, bound): &(&str, Bound)| format!("{what} {}", bound.address());
    let lines = Vec::from_iter(addresses.iter().map(line));
    spawn_blocking(move || {
        for line in lines {
            if let Err(error) = output::print_line(&line) {
                tracing::warn!("{error:#}; {line}");
            }
        }
    });
}

async fn reload_at_each(mut hangups: Signal, service: Arc<impl Service>) {
    while hangups.recv().await.is_some() {
        let service = service.clone();
        let outcome = spawn_blocking(move || service.reload().map(|()| pipes(&*service))).await;
        match outcome.unwrap_or_else(|died| Err(died.into())) {
            Ok(pipes) if pipes.is_empty() => tracing::info!("reloaded the files"),
            Ok(pipes) => tracing::warn!(
                "reloaded the files except {pipes}: a pipe is read only once, so its old contents stay"
            ),
            Err(error) => {
                metrics::counter!(status::RELOAD_FAILURES).increment(1);
                tracing::error!("cannot reload, so the old settings stay: {error:#}");
            }
        }
    }
}

/// The names of those files that cannot be read again.
fn pipes(service: &impl Service) -> String {
    let paths = BTreeSet::from_iter(service.paths()).into_iter();
    let pipes = paths.filter(|path| path.as_os_str() == "-" || !path.is_file());
    Vec::from_iter(pipes.map(|path| path.display().to_string())).join(", ")
}

struct StopSignals {
    terminate: Signal,
    interrupt: Signal,
}

impl StopSignals {
    fn new() -> Result<Self> {
        Ok(Self {
            terminate: signal(SignalKind::terminate())?,
            interrupt: signal(SignalKind::interrupt())?,
        })
    }

    async fn next(&mut self) {
        tokio::select! {
            _ = self.terminate.recv() => {}
            _ = self.interrupt.recv() => {}
        }
    }
}
