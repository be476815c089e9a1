//! The life of a long-running command: its start, its signals and its end.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Result, bail};
use metrics_exporter_prometheus::PrometheusHandle;
use rustls_optls::net::{Connections, Port};
use tokio::runtime::Runtime;
use tokio::signal::unix::{Signal, SignalKind, signal};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::health::{self, NextHop};
use super::listen::{ListenAddress, Listening, SocketArgs};
use super::reload::Reloader;
use super::status;
use super::systemd::{self, PassedSockets};
use crate::exit::Usage;
use crate::output;

/// What `serve` and `tunnel` each do in their own way.
pub trait Service: Send + Sync + 'static {
    /// Reads the files again, and closes the connections that they now refuse. It may block.
    ///
    /// After an error nothing has changed.
    fn reload(&self) -> Result<()>;

    /// When the first of its own certificates ends.
    fn expiry(&self) -> Option<SystemTime>;

    fn next_hop(&self) -> Option<&NextHop>;

    /// Brings the library's gauges up to date.
    fn record_metrics(&self);
}

pub(super) struct Settings {
    pub listen: ListenAddress,
    pub metrics: Option<ListenAddress>,
    pub sockets: SocketArgs,
    pub grace_period: Duration,
    pub watches_files: bool,
    /// Whether standard output holds the access log, and so must hold nothing else.
    pub is_output_taken: bool,
}

pub struct Process {
    settings: Settings,
    passed: PassedSockets,
    runtime: Runtime,
    reloader: Reloader,
    recorder: Option<PrometheusHandle>,
}

impl Process {
    pub(super) fn start(settings: Settings, paths: Vec<&PathBuf>) -> Result<Self> {
        let passed = PassedSockets::adopt()?;
        let addresses = Vec::from_iter([&settings.listen].into_iter().chain(&settings.metrics));
        settings.sockets.check(&addresses)?;
        let runtime = Runtime::new()?;
        let _within = runtime.enter();
        let reloader = Reloader::new(paths, settings.watches_files)?;
        output::log::detach();
        let recorder = settings.metrics.is_some().then(status::start_recording);
        Ok(Self {
            settings,
            passed,
            runtime,
            reloader,
            recorder: recorder.transpose()?,
        })
    }

    /// Listens, and runs what `start` makes of the port until a signal ends it.
    ///
    /// `risk` says what any client could do, if that is a reason to refuse an address that other machines can reach.
    /// The future of `start` has to end when its port does. The token tells connections that the end is near.
    pub fn run<S: Service, Accepting: Future<Output = ()> + Send + 'static>(
        mut self,
        risk: Option<&str>,
        start: impl FnOnce(Port, CancellationToken) -> (Arc<S>, Accepting),
    ) -> Result<()> {
        let settings = self.settings;
        let outcome = self.runtime.block_on(async {
            let mut stop_signals = StopSignals::new()?;
            let mut bind = |address| settings.sockets.bind(address, &mut self.passed);
            let bound = bind(&settings.listen)?;
            if let Some((risk, address)) = risk.zip(bound.public_address()) {
                let advice = "listen on loopback, or pass --allow-anyone";
                bail!(Usage(format!(
                    "anyone who reaches {address} could {risk}; {advice}"
                )));
            }
            let for_metrics = settings.metrics.as_ref().map(bind).transpose()?;
            if (for_metrics.iter()).any(|other| other.collides_with(&bound)) {
                bail!(Usage("--metrics needs another port than --listen".into()));
            }
            self.passed.warn_of_unused();

            let stopping = CancellationToken::new();
            let (port, listening) = bound.listen(stopping.clone())?;
            let connections = port.connections().clone();
            let (service, accepting) = start(port, stopping.clone());
            let mut addresses = vec![("listening on", listening)];
            if let Some((bound, recorder)) = for_metrics.zip(self.recorder) {
                let (port, listening) = bound.listen(stopping.clone())?;
                let scrape = scraper(recorder, service.clone(), connections.clone());
                let service = service.clone();
                let check = move || check_health(service.clone());
                tokio::spawn(status::serve(port, scrape, check, stopping.clone()));
                addresses.push(("metrics on", listening));
            }
            announce(&addresses, settings.is_output_taken);
            systemd::notify_ready();
            let reload = move || service.reload();
            tokio::spawn(self.reloader.run(reload, stopping.clone()));

            let mut work = tokio::spawn(async move {
                accepting.await;
                connections.until_none().await;
            });
            tokio::select! {
                ended = &mut work => return Ok(ended?),
                () = stop_signals.next() => {}
            }
            for (_, listening) in addresses {
                listening.leave().await;
            }
            stopping.cancel();
            systemd::notify_stopping();
            let grace = humantime::format_duration(settings.grace_period);
            tracing::info!("stopping; open connections have {grace} to finish");
            tokio::select! {
                biased;
                ended = work => ended?,
                () = stop_signals.next() => {}
                () = tokio::time::sleep(settings.grace_period) => {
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

async fn check_health(service: Arc<impl Service>) -> Result<()> {
    health::check(service.expiry(), service.next_hop()).await
}

/// A service goes on if its output is closed, or full.
fn announce(addresses: &[(&str, Listening)], is_output_taken: bool) {
    let line = |(what, it): &(&str, Listening)| format!("{what} {}", it.address);
    let lines = Vec::from_iter(addresses.iter().map(line));
    spawn_blocking(move || {
        for line in lines {
            if is_output_taken {
                tracing::info!("{line}");
            } else if let Err(error) = output::print_line(&line) {
                tracing::warn!("{error:#}; {line}");
            }
        }
    });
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
