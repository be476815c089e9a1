//! Control of a listener that another task runs.

use std::collections::HashMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;

use super::entry::Closure;
use super::registry::Among;
use super::{Peer, Shared};

/// Shuts a [`Listener`](super::Listener) down, and closes its connections.
///
/// It keeps working after the listener has been given to `axum::serve`, or dropped.
#[derive(Clone)]
pub struct ListenerHandle(pub(super) Arc<Shared>);

impl ListenerHandle {
    /// Stops accepting, and waits until the listener has handed over the handshakes in flight.
    ///
    /// Open connections stay open. The listener has to be polled or dropped meanwhile. Under axum,
    /// await this at the end of the future that `with_graceful_shutdown` takes.
    pub async fn shut_down(&self) {
        self.0.stopping.send_replace(true);
        self.0.stopping.closed().await;
    }

    /// Closes the OPTLS connections of clients that the acceptor would now refuse, and returns them.
    ///
    /// Call it after [`Acceptor::reload`](crate::Acceptor::reload). Handshakes in flight are checked
    /// when they finish. It verifies each distinct chain on the calling thread.
    pub fn close_refused(&self) -> Vec<Peer> {
        self.0.sweeps.fetch_add(1, SeqCst);
        let mut verdicts = HashMap::new();
        self.close_where(|peer| {
            let is_refused = || self.0.acceptor.check_client(&peer.certificates).is_err();
            peer.is_optls()
                && *verdicts
                    .entry(peer.certificates.clone())
                    .or_insert_with(is_refused)
        })
    }

    /// Closes the open connections for which `is_unwanted` holds, and returns their clients.
    pub fn close_where(&self, mut is_unwanted: impl FnMut(&Peer) -> bool) -> Vec<Peer> {
        let registry = &self.0.registry;
        let mut closed = Vec::new();
        for entry in registry.entries() {
            if let Some(peer) = entry.peer.get().filter(|peer| is_unwanted(peer)) {
                registry.close(&entry, Closure::Refused);
                closed.push(peer.clone());
            }
        }
        closed
    }

    /// How many connections are open, those in their handshake included.
    pub fn open_connections(&self) -> usize {
        self.0.registry.len(Among::Open)
    }
}

impl fmt::Debug for ListenerHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ListenerHandle")
            .field("open_connections", &self.open_connections())
            .finish()
    }
}
