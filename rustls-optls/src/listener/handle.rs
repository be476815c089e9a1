//! Control of a listener that another task runs.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

use tokio_util::sync::CancellationToken;

use super::connections::Connections;
use super::entry::Closure;
use super::peer::{Admission, Peer};
use crate::Acceptor;

/// Shuts a [`Listener`](super::Listener) down, and closes its connections.
///
/// It keeps working after the listener has been given to `axum::serve`, or dropped.
#[derive(Clone)]
pub struct ListenerHandle(pub(super) Arc<Shared>);

pub(super) struct Shared {
    pub(super) acceptor: Acceptor,
    pub(super) connections: Connections,
    pub(super) stopping: CancellationToken,
    /// Cancelled when the last handshake has been handed over.
    pub(super) stopped: CancellationToken,
    /// How often open connections have been checked against the acceptor's policy.
    pub(super) sweeps: AtomicU64,
}

impl ListenerHandle {
    /// Stops accepting, and waits until the listener has handed over the handshakes in flight.
    ///
    /// Open connections stay open. The listener has to be polled or dropped meanwhile. Under axum,
    /// await this at the end of the future that `with_graceful_shutdown` takes.
    pub async fn shut_down(&self) {
        self.0.stopping.cancel();
        self.0.stopped.cancelled().await;
    }

    /// Closes the connections of clients that the acceptor's new settings refuse, and returns them.
    ///
    /// Call it after [`Acceptor::reload`]. A certificate that has merely expired since its handshake closes nothing.
    /// The acceptor's trust also judges those clients of the fallback whose CA it knows.
    ///
    /// Handshakes in flight are checked when they finish. It verifies each distinct chain on the calling thread.
    pub fn close_refused(&self) -> Vec<Peer> {
        self.0.sweeps.fetch_add(1, SeqCst);
        let mut verdicts = HashMap::new();
        self.close(|admission| {
            let is_refused = || admission.check(&self.0.acceptor).is_err();
            let grounds = (admission.peer.certificates.clone(), admission.route);
            *verdicts.entry(grounds).or_insert_with(is_refused)
        })
    }

    /// Closes the open connections for which `is_unwanted` holds, and returns their clients.
    pub fn close_where(&self, mut is_unwanted: impl FnMut(&Peer) -> bool) -> Vec<Peer> {
        self.close(|admission| is_unwanted(&admission.peer))
    }

    /// How many connections are open, those in their handshake included.
    pub fn open_connections(&self) -> usize {
        self.0.connections.count()
    }

    fn close(&self, mut is_unwanted: impl FnMut(&Admission) -> bool) -> Vec<Peer> {
        let mut closed = Vec::new();
        for entry in self.0.connections.entries() {
            if let Some(admission) = entry.admission.get().filter(|it| is_unwanted(it)) {
                entry.close(Closure::Refused);
                self.0.connections.remove(&entry);
                closed.push(admission.peer.clone());
            }
        }
        closed
    }
}

impl fmt::Debug for ListenerHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ListenerHandle")
            .field("open_connections", &self.open_connections())
            .finish()
    }
}
