//! Serving HTTP on one connection, within limits of time and memory.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use axum::Router;
use hyper::service::{Service, service_fn};
use hyper_util::rt::{TokioExecutor, TokioIo};
use hyper_util::server::conn::auto::Builder;
use hyper_util::service::TowerToHyperService;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use super::access::End;

const MAX_HEADER_LEN: u32 = 16 << 10;
const MAX_STREAMS: u32 = 8;
/// The smallest that HTTP/2 allows for a connection.
const HTTP2_RECEIVE_WINDOW: u32 = 65_535;
/// For the last reply and the goodbye. A client that does not read cannot stretch it.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// Only a whole request header ends either wait, so sending one slowly gains nothing.
#[derive(Clone, Copy)]
pub struct Timeouts {
    pub first_request: Duration,
    pub next_request: Duration,
}

impl Timeouts {
    pub const DEFAULT: Self = Self {
        first_request: Duration::from_secs(10),
        next_request: Duration::from_secs(30),
    };
}

/// Once `stopping` is cancelled, it closes the connection, but not before its first request.
pub async fn serve(
    io: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    app: Router,
    timeouts: Timeouts,
    stopping: CancellationToken,
) -> Result<End> {
    let mut builder = Builder::new(TokioExecutor::new());
    (builder.http1())
        .max_buf_size(MAX_HEADER_LEN as usize)
        .half_close(true);
    (builder.http2())
        .max_header_list_size(MAX_HEADER_LEN)
        .max_concurrent_streams(MAX_STREAMS)
        .initial_connection_window_size(HTTP2_RECEIVE_WINDOW);

    let requests = Arc::new(Notify::new());
    let notifier = requests.clone();
    let app = TowerToHyperService::new(app);
    let app = service_fn(move |request| {
        notifier.notify_one();
        app.call(request)
    });
    let mut connection = pin!(builder.serve_connection(TokioIo::new(io), app));
    let mut has_asked = false;
    let end = loop {
        let wait = match has_asked {
            true => timeouts.next_request,
            false => timeouts.first_request,
        };
        tokio::select! {
            outcome = &mut connection => return outcome.map(|()| End::Closed).map_err(|error| anyhow!(error)),
            () = requests.notified() => has_asked = true,
            () = sleep(wait) => break End::Timeout,
            () = stopping.cancelled(), if has_asked => break End::Shutdown,
        }
    };
    if has_asked {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(CLOSE_TIMEOUT, connection).await;
    }
    Ok(end)
}
