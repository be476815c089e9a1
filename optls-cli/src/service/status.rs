//! Prometheus metrics and a health check, over plain HTTP.

use std::io;
use std::time::Duration;

use anyhow::Result;
use axum::Router;
use axum::http::{StatusCode, header};
use axum::routing::get;
use metrics::{counter, describe_counter, describe_gauge, gauge};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use rustls_optls::Socket;
use rustls_optls::net::{Port, read_proxy_header};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::http::{self, Timeouts};
use super::{access, traffic};

pub const OPEN: &str = "optls_connections_open";
pub const CONNECTIONS: &str = "optls_connections_total";
pub const FAILURES: &str = "optls_connection_failures_total";
pub const RELOAD_FAILURES: &str = "optls_reload_failures_total";
pub const RELOADED: &str = "optls_last_reload_successful";
pub const EXPIRY: &str = "optls_certificate_expiry_timestamp_seconds";

const MAX_CLIENTS: usize = 12;
/// Samples pile up until they are put into their buckets.
const UPKEEP_PERIOD: Duration = Duration::from_secs(1);
/// Unlike the exporter's quantiles, buckets can be added up over a fleet.
const BUCKET_SECONDS: [f64; 12] = [
    0.001, 0.0025, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 10.0, 60.0,
];

/// Installs the process's recorder. Call it within the runtime, before building anything that counts.
pub fn start_recording() -> Result<PrometheusHandle> {
    let exporter = PrometheusBuilder::new().set_buckets(&BUCKET_SECONDS)?;
    let recorder = exporter.install_recorder()?;
    describe_gauge!(OPEN, "Connections that are open");
    describe_gauge!(
        RELOADED,
        "0 while the files on disk are refused, and else 1"
    );
    gauge!(RELOADED).set(1);
    for (name, help) in [
        (CONNECTIONS, "Connections that were taken up"),
        (
            FAILURES,
            "Forwarded connections that did not end in good order",
        ),
        (
            RELOAD_FAILURES,
            "Reloads that left the old settings in force",
        ),
        (
            access::LOST_LINES,
            "Lines that the access log could not write",
        ),
    ] {
        describe_counter!(name, help);
        // `increase()` would miss the first event of a counter that appears with it.
        counter!(name).increment(0);
    }
    traffic::start_recording();
    let samples = recorder.clone();
    tokio::spawn(async move {
        loop {
            sleep(UPKEEP_PERIOD).await;
            samples.run_upkeep();
        }
    });
    Ok(recorder)
}

pub async fn serve<Checking: Future<Output = Result<()>> + Send>(
    mut port: Port,
    scrape: impl Fn() -> String + Clone + Send + Sync + 'static,
    check_health: impl Fn() -> Checking + Clone + Send + Sync + 'static,
    stopping: CancellationToken,
) {
    let format = (header::CONTENT_TYPE, "text/plain; version=0.0.4");
    let metrics = async move || ([format], scrape());
    let stopped = stopping.clone();
    let health = async move || {
        let problem = match check_health().await {
            _ if stopped.is_cancelled() => "stopping\n".into(),
            Ok(()) => return (StatusCode::OK, "ok\n".into()),
            Err(problem) => format!("{problem:#}\n"),
        };
        (StatusCode::SERVICE_UNAVAILABLE, problem)
    };
    let app = Router::new()
        .route("/metrics", get(metrics))
        .route("/health", get(health));
    (port.connections()).limit(|limits| limits.unfinished = MAX_CLIENTS);
    while let Some(socket) = port.accept().await {
        tokio::spawn(answer(socket, app.clone(), stopping.clone()));
    }
}

async fn answer(socket: Socket, app: Router, stopping: CancellationToken) -> io::Result<()> {
    let timeouts = Timeouts::DEFAULT;
    let mut io = BufReader::new(socket);
    timeout(timeouts.first_request, skip_proxy_header(&mut io)).await??;
    let _ = http::serve(io, app, timeouts, stopping).await;
    Ok(())
}

/// A balancer may send its header here too. Nothing here depends on the client's address, so guessing is safe.
async fn skip_proxy_header(io: &mut BufReader<Socket>) -> io::Result<()> {
    let start = io.fill_buf().await?;
    if start.starts_with(b"PROXY ") || start.starts_with(b"\r\n\r\n\0") {
        read_proxy_header(io).await?;
    }
    Ok(())
}
