//! The connections of a listener, by address, and the choice of one to displace.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex};

use super::entry::{Closure, Entry};
use super::lock;
use super::port::Ends;
use crate::budget::network;

/// A connection's entry is locked only after this, or alone.
#[derive(Default)]
pub(super) struct Registry(Mutex<Crowds>);

#[derive(Default)]
struct Crowds {
    open: Crowd,
    /// Those of `open` that are still in their handshake.
    unfinished: Crowd,
    next_id: u64,
}

#[derive(Clone, Copy)]
pub(super) enum Among {
    Open,
    Unfinished,
}

#[derive(Default)]
struct Crowd {
    by_source: HashMap<Option<IpAddr>, HashMap<u64, Arc<Entry>>>,
    len: usize,
}

/// A connection's place in the registry, which it leaves when this is dropped.
pub(super) struct Registration {
    registry: Arc<Registry>,
    pub(super) entry: Arc<Entry>,
}

impl Registry {
    pub(super) fn register(self: &Arc<Self>, ends: Ends) -> Registration {
        let mut crowds = lock(&self.0);
        crowds.next_id += 1;
        let entry = Arc::new(Entry::new(crowds.next_id, ends));
        crowds.insert(&entry);
        let registry = self.clone();
        Registration { registry, entry }
    }

    pub(super) fn len(&self, among: Among) -> usize {
        lock(&self.0).crowd(among).len
    }

    /// Closes the connection that has been silent longest, of the address that has the most.
    pub(super) fn displace(&self, among: Among) -> Option<Arc<Entry>> {
        let victim = lock(&self.0).crowd(among).quietest_of_most()?;
        self.close(&victim, Closure::Displaced);
        Some(victim)
    }

    pub(super) fn close(&self, entry: &Entry, closure: Closure) {
        lock(&self.0).remove(entry);
        entry.close(closure);
    }

    pub(super) fn entries(&self) -> Vec<Arc<Entry>> {
        let crowds = lock(&self.0);
        let groups = crowds.open.by_source.values();
        groups.flat_map(HashMap::values).cloned().collect()
    }
}

impl Registration {
    /// Counts an unfinished connection towards the address that its proxy has named.
    pub(super) fn set_ends(&self, ends: Ends) {
        let mut crowds = lock(&self.registry.0);
        if crowds.remove(&self.entry) {
            self.entry.set_ends(ends);
            crowds.insert(&self.entry);
        }
    }

    pub(super) fn finish_handshake(&self) {
        lock(&self.registry.0).unfinished.remove(&self.entry);
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        self.registry.close(&self.entry, Closure::Dropped);
    }
}

impl Crowds {
    fn crowd(&self, among: Among) -> &Crowd {
        match among {
            Among::Open => &self.open,
            Among::Unfinished => &self.unfinished,
        }
    }

    fn insert(&mut self, entry: &Arc<Entry>) {
        self.open.insert(entry);
        self.unfinished.insert(entry);
    }

    /// Whether `entry` was there.
    fn remove(&mut self, entry: &Entry) -> bool {
        self.unfinished.remove(entry);
        self.open.remove(entry)
    }
}

impl Crowd {
    fn insert(&mut self, entry: &Arc<Entry>) {
        let group = self.by_source.entry(source(entry)).or_default();
        group.insert(entry.id, entry.clone());
        self.len += 1;
    }

    fn remove(&mut self, entry: &Entry) -> bool {
        let source = source(entry);
        let Some(group) = self.by_source.get_mut(&source) else {
            return false;
        };
        let was_there = group.remove(&entry.id).is_some();
        if group.is_empty() {
            self.by_source.remove(&source);
        }
        self.len -= usize::from(was_there);
        was_there
    }

    fn quietest_of_most(&self) -> Option<Arc<Entry>> {
        let most = self.by_source.values().map(HashMap::len).max()?;
        let groups = self.by_source.values().filter(|group| group.len() == most);
        let entries = groups.flat_map(HashMap::values);
        entries
            .min_by_key(|entry| (entry.last_active(), entry.id))
            .cloned()
    }
}

fn source(entry: &Entry) -> Option<IpAddr> {
    entry.ends().source().map(network)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ends(client: &str) -> Ends {
        let client = client.parse().unwrap();
        let server = client;
        Ends { client, server }
    }

    #[test]
    fn the_oldest_of_the_network_with_the_most_goes_first() {
        let registry = Arc::new(Registry::default());
        let clients = ["10.0.0.1:1", "[fd00::1]:2", "[fd00::2]:3", "10.0.0.2:4"];
        let held = clients.map(|client| registry.register(ends(client)));
        let displaced = |among| registry.displace(among).map(|it| it.ends().client.port());
        assert_eq!(displaced(Among::Open), Some(2));
        held[0].finish_handshake();
        assert_eq!(displaced(Among::Unfinished), Some(3));
        assert_eq!(displaced(Among::Open), Some(1));
        drop(held);
        assert_eq!(displaced(Among::Open), None);
        assert_eq!(registry.len(Among::Unfinished), 0);
    }

    #[test]
    fn a_proxied_connection_counts_towards_its_client() {
        let registry = Arc::new(Registry::default());
        let _held = ["10.0.0.1:1", "10.0.0.2:2", "10.0.0.2:3"].map(|client| {
            let registration = registry.register(ends("10.9.9.9:9"));
            registration.set_ends(ends(client));
            registration
        });
        let displaced = registry.displace(Among::Open).unwrap();
        assert_eq!(displaced.ends().client.port(), 2);
    }
}
