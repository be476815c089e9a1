//! A client's tickets, each with the full handshake that it goes back to.

use std::collections::VecDeque;
use std::fmt;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Duration;

use lru::LruCache;
use nike_runtime::Timestamp;
use rustls::NamedGroup;
use rustls::client::{ClientSessionStore, Tls12ClientSessionValue, Tls13ClientSessionValue};
use rustls::pki_types::{CertificateDer, ServerName};

use crate::Suite;

const MAX_SERVERS: NonZeroUsize = NonZeroUsize::new(256).unwrap();
const MAX_TICKETS_PER_SERVER: usize = 32;

/// The full handshake in which a server authenticated. Tickets from resumptions inherit it.
pub(super) struct Origin {
    pub suite: Suite,
    pub chain: Vec<CertificateDer<'static>>,
    time: Timestamp,
}

pub(crate) struct Ticket {
    pub(super) value: Tls13ClientSessionValue,
    pub(super) origin: Arc<Origin>,
}

pub(super) struct TicketCache(Mutex<LruCache<ServerName<'static>, VecDeque<Ticket>>>);

/// One connection's view of the cache. Its ticket was taken out before the ClientHello, whose key share depends on
/// there being one.
pub(super) struct Tickets {
    cache: Arc<TicketCache>,
    offered: Mutex<Option<Tls13ClientSessionValue>>,
    origin: OnceLock<Arc<Origin>>,
}

impl Origin {
    pub fn now(suite: Suite, chain: Vec<CertificateDer<'static>>) -> Arc<Self> {
        let time = Timestamp::now();
        Arc::new(Self { suite, chain, time })
    }

    pub fn age(&self) -> Duration {
        self.time.age()
    }
}

impl TicketCache {
    /// Takes out the newest ticket for `name`.
    pub fn take(&self, name: &ServerName<'static>) -> Option<Ticket> {
        self.lock().get_mut(name)?.pop_back()
    }

    /// Drops the tickets that go back to `origin`.
    pub fn forget(&self, name: &ServerName<'static>, origin: &Arc<Origin>) {
        if let Some(tickets) = self.lock().peek_mut(name) {
            tickets.retain(|ticket| !Arc::ptr_eq(&ticket.origin, origin));
        }
    }

    pub fn clear(&self, name: &ServerName<'static>) {
        self.lock().pop(name);
    }

    fn insert(&self, name: ServerName<'static>, ticket: Ticket) {
        let mut servers = self.lock();
        let tickets = servers.get_or_insert_mut(name, VecDeque::new);
        if tickets.len() == MAX_TICKETS_PER_SERVER {
            tickets.pop_front();
        }
        tickets.push_back(ticket);
    }

    fn lock(&self) -> MutexGuard<'_, LruCache<ServerName<'static>, VecDeque<Ticket>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Default for TicketCache {
    fn default() -> Self {
        Self(Mutex::new(LruCache::new(MAX_SERVERS)))
    }
}

impl Tickets {
    pub fn new(cache: Arc<TicketCache>, offered: Option<Tls13ClientSessionValue>) -> Arc<Self> {
        Arc::new(Self {
            cache,
            offered: Mutex::new(offered),
            origin: OnceLock::new(),
        })
    }

    /// Keeps the tickets that this connection will get. Without this call, as after a fallback, they are dropped.
    pub fn keep(&self, origin: Arc<Origin>) {
        self.origin.get_or_init(|| origin);
    }
}

impl ClientSessionStore for Tickets {
    fn take_tls13_ticket(&self, _: &ServerName<'static>) -> Option<Tls13ClientSessionValue> {
        let offered = self.offered.lock();
        offered.unwrap_or_else(PoisonError::into_inner).take()
    }

    fn insert_tls13_ticket(&self, name: ServerName<'static>, value: Tls13ClientSessionValue) {
        if let Some(origin) = self.origin.get().cloned() {
            self.cache.insert(name, Ticket { value, origin });
        }
    }

    fn set_kx_hint(&self, _: ServerName<'static>, _: NamedGroup) {}

    fn kx_hint(&self, _: &ServerName<'_>) -> Option<NamedGroup> {
        None
    }

    fn set_tls12_session(&self, _: ServerName<'static>, _: Tls12ClientSessionValue) {}

    fn tls12_session(&self, _: &ServerName<'_>) -> Option<Tls12ClientSessionValue> {
        None
    }

    fn remove_tls12_session(&self, _: &ServerName<'static>) {}
}

impl fmt::Debug for Tickets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tickets").finish_non_exhaustive()
    }
}
