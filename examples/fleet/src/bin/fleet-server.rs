//! One server of a fleet: it admits `alice`, shares ticket keys, serves metrics, and reloads its files on SIGHUP.
//!
//! It reads `cert.pem`, `key.pem`, `ca.pem`, `crl.pem` and `tickets.pem` in the current folder.

use std::error::Error;
use std::sync::Arc;
use std::time::Duration;

use axum::{Router, routing::get};
use metrics_exporter_prometheus::PrometheusBuilder;
use rustls_optls::{Acceptor, ConfigError, Identity, Listener, ListenerHandle, TicketKeys, Trust};
use tokio::net::TcpListener;
use tokio::signal::unix::{Signal, SignalKind, signal};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let hangups = signal(SignalKind::hangup())?;
    let prometheus = PrometheusBuilder::new().install_recorder()?;
    let keys = Arc::new(TicketKeys::from_file("tickets.pem")?);
    let acceptor = Acceptor::builder(Identity::from_files("cert.pem", "key.pem")?)
        .require_client_certificates(Trust::from_files(["ca.pem"], ["crl.pem"])?)
        .allow_client_names(["alice"])
        .ticketer(keys.clone())
        .build()?;
    let listener = Listener::tcp(TcpListener::bind("127.0.0.1:8443").await?, acceptor.clone());
    let connections = listener.handle();
    tokio::spawn(reload_on(hangups, acceptor.clone(), keys, connections));

    // The exporter keeps each sample of a histogram until its upkeep has run.
    let exporter = prometheus.clone();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(Duration::from_secs(5));
            exporter.run_upkeep();
        }
    });
    let scrape = async move || {
        acceptor.record_metrics();
        prometheus.render()
    };
    let app = Router::new().route("/metrics", get(scrape));

    let handle = listener.handle();
    let stop = async move {
        let _ = tokio::signal::ctrl_c().await;
        handle.shut_down().await;
    };
    listener.serve(app).with_graceful_shutdown(stop).await?;
    Ok(())
}

async fn reload_on(
    mut signal: Signal,
    acceptor: Acceptor,
    keys: Arc<TicketKeys>,
    connections: ListenerHandle,
) {
    while signal.recv().await.is_some() {
        tokio::task::block_in_place(|| match reload(&acceptor, &keys) {
            Ok(()) => println!("reloaded, and closed {}", connections.close_refused().len()),
            Err(error) => println!("the old settings stay: {error}"),
        });
    }
}

fn reload(acceptor: &Acceptor, keys: &TicketKeys) -> Result<(), ConfigError> {
    let identity = Identity::from_files("cert.pem", "key.pem")?;
    let trust = Trust::from_files(["ca.pem"], ["crl.pem"])?;
    let new_keys = TicketKeys::from_file("tickets.pem")?;
    acceptor.reload([identity], Some(trust))?;
    keys.replace(new_keys);
    Ok(())
}
