//! Connections by their source, and the choice of one to displace.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;

use super::entry::Entry;
use crate::driver::network;

/// An IPv4 address or an IPv6 /64. The clients of a Unix socket are one source.
type Source = Option<IpAddr>;

#[derive(Default)]
pub(super) struct Crowd {
    by_source: HashMap<Source, HashMap<usize, Arc<Entry>>>,
    len: usize,
}

impl Crowd {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn insert(&mut self, entry: &Arc<Entry>) {
        let group = self.by_source.entry(source(entry)).or_default();
        group.insert(id(entry), entry.clone());
        self.len += 1;
    }

    /// Whether `entry` was there.
    pub(super) fn remove(&mut self, entry: &Arc<Entry>) -> bool {
        let source = source(entry);
        let Some(group) = self.by_source.get_mut(&source) else {
            return false;
        };
        let was_there = group.remove(&id(entry)).is_some();
        if group.is_empty() {
            self.by_source.remove(&source);
        }
        self.len -= usize::from(was_there);
        was_there
    }

    /// How many are from the source of `entry`.
    pub(super) fn count_like(&self, entry: &Entry) -> usize {
        self.by_source.get(&source(entry)).map_or(0, HashMap::len)
    }

    /// The connection that has been silent longest, of the sources that have the most, if that is above `share`.
    pub(super) fn quietest_above(&self, share: usize) -> Option<Arc<Entry>> {
        let most = self.by_source.values().map(HashMap::len).max();
        let most = most.filter(|&most| most > share)?;
        let groups = self.by_source.values().filter(|group| group.len() == most);
        let entries = groups.flat_map(HashMap::values);
        entries.min_by_key(|entry| entry.last_active()).cloned()
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Arc<Entry>> {
        self.by_source.values().flat_map(HashMap::values)
    }
}

fn source(entry: &Entry) -> Source {
    entry.client_ip().map(network)
}

fn id(entry: &Arc<Entry>) -> usize {
    Arc::as_ptr(entry).addr()
}
