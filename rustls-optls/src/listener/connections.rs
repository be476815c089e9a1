//! The open connections of a port, and the rules by which a newcomer gets a place.
//!
//! A connection is *unfinished* until its owner calls it *established*. An unfinished one displaces only its like, so
//! strangers cannot harm those who have finished a handshake.

use std::fmt::Arguments;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use tokio::sync::Notify;
use tokio::time::timeout;

use super::crowd::Crowd;
use super::entry::{Closure, Entry, lock};
use super::proxy::Ends;
use super::spares::Spares;
use super::throttle::Throttle;

/// How long a finished handshake waits for a place.
const PLACE_WAIT: Duration = Duration::from_secs(10);
/// Nothing announces that the rest of the process has freed a file.
const FILES_RECHECK: Duration = Duration::from_secs(1);

/// How many connections a port may have.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// At this many in all, newcomers wait in the kernel's backlog.
    pub open: usize,
    /// Beyond this many unfinished ones, each newcomer displaces one of them.
    pub unfinished: usize,
    /// At this many established ones, a newcomer waits or displaces one of them when it has finished.
    pub established: usize,
    /// How many files only unfinished connections may use.
    pub spare_files: usize,
}

impl Default for Limits {
    /// No limit.
    fn default() -> Self {
        Self {
            open: usize::MAX,
            unfinished: usize::MAX,
            established: usize::MAX,
            spare_files: 0,
        }
    }
}

/// The open connections of a [`Port`](super::Port). Clones share them.
#[derive(Clone, Default)]
pub struct Connections(Arc<Shared>);

#[derive(Default)]
struct Shared {
    /// An entry is locked only after this, or alone.
    state: Mutex<State>,
    log: Mutex<Throttle>,
    any_left: Notify,
    established_left: Notify,
}

#[derive(Default)]
struct State {
    limits: Limits,
    unfinished: Crowd,
    established: Crowd,
    spares: Spares,
    arrivals: u64,
}

impl Connections {
    /// Changes the limits for newcomers.
    pub fn limit(&self, change: impl FnOnce(&mut Limits)) {
        let mut state = self.state();
        change(&mut state.limits);
        state.refill_spares();
    }

    /// How many are open, unfinished ones included.
    pub fn count(&self) -> usize {
        self.state().count()
    }

    /// How many have been accepted so far.
    pub fn arrivals(&self) -> u64 {
        self.state().arrivals
    }

    /// Waits until none is open.
    pub async fn until_none(&self) {
        self.until(|| self.count() == 0).await;
    }

    pub(super) async fn until_vacant(&self) {
        self.until(|| self.state().has_vacancy()).await;
    }

    /// Runs `open` while a spare file is free. `None` if there is no spare.
    pub(super) fn with_spare<T>(&self, open: impl FnOnce() -> T) -> Option<T> {
        let mut state = self.state();
        let opened = state.spares.release().then(open);
        state.refill_spares();
        opened
    }

    pub(super) fn add(&self, newcomer: &Arc<Entry>) {
        let mut state = self.state();
        state.arrivals += 1;
        let lacking = state.refill_spares();
        let why = if state.unfinished.len() >= state.limits.unfinished {
            Some("too many handshakes are unfinished")
        } else if lacking > 0 && lacking == state.limits.spare_files {
            Some("no file is left")
        } else {
            None
        };
        let victim = why.and_then(|_| state.unfinished.quietest_above(0));
        state.unfinished.insert(newcomer);
        if let Some((victim, why)) = victim.zip(why) {
            self.displace(state, &victim, why);
        }
    }

    /// Counts an unfinished connection towards the client that its proxy has named.
    pub(super) fn set_ends(&self, entry: &Arc<Entry>, ends: Ends) {
        let mut state = self.state();
        if state.unfinished.remove(entry) {
            entry.set_ends(ends);
            state.unfinished.insert(entry);
        }
    }

    /// Waits for a place among the established connections, and tells whether `newcomer` got one.
    pub(super) async fn establish(&self, newcomer: &Arc<Entry>) -> bool {
        let waiting = async {
            while !self.try_establish(newcomer) {
                let _ = timeout(FILES_RECHECK, self.0.established_left.notified()).await;
            }
        };
        let has_place = timeout(PLACE_WAIT, waiting).await.is_ok();
        if !has_place {
            let client = newcomer.ends().client;
            self.warn(format_args!(
                "refused {client}: too many connections are open"
            ));
        }
        has_place
    }

    pub(super) fn remove(&self, entry: &Arc<Entry>) {
        let mut state = self.state();
        if !state.unfinished.remove(entry) && state.established.remove(entry) {
            self.0.established_left.notify_one();
        }
        self.0.any_left.notify_waiters();
    }

    pub(super) fn entries(&self) -> Vec<Arc<Entry>> {
        let state = self.state();
        let entries = (state.unfinished.entries()).chain(state.established.entries());
        entries.cloned().collect()
    }

    /// Logs what load has caused, at a limited rate.
    pub(super) fn warn(&self, message: Arguments<'_>) {
        lock(&self.0.log).warn(message);
    }

    fn try_establish(&self, newcomer: &Arc<Entry>) -> bool {
        let mut state = self.state();
        let why = if state.established.len() >= state.limits.established {
            Some("too many connections are open")
        } else if state.refill_spares() >= state.unfinished.len().max(1) {
            // The other unfinished connections cannot account for all the spares that are gone.
            Some("no file is left")
        } else {
            None
        };
        // Displacing must leave the victim's source at least as many as the newcomer's.
        let share = state.established.count_like(newcomer) + 1;
        let victim = why.and_then(|_| state.established.quietest_above(share));
        if why.is_some() && victim.is_none() || !state.unfinished.remove(newcomer) {
            return false;
        }
        state.established.insert(newcomer);
        if let Some((victim, why)) = victim.zip(why) {
            self.displace(state, &victim, why);
        }
        true
    }

    fn displace(&self, mut state: MutexGuard<'_, State>, victim: &Arc<Entry>, why: &str) {
        state.unfinished.remove(victim);
        state.established.remove(victim);
        victim.close(Closure::Displaced);
        state.refill_spares();
        drop(state);
        let client = victim.ends().client;
        self.warn(format_args!("displaced the connection of {client}: {why}"));
    }

    async fn until(&self, is_met: impl Fn() -> bool) {
        loop {
            let left = self.0.any_left.notified();
            if is_met() {
                return;
            }
            left.await;
        }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0.state)
    }
}

impl State {
    fn count(&self) -> usize {
        self.unfinished.len() + self.established.len()
    }

    fn has_vacancy(&self) -> bool {
        self.count() < self.limits.open
    }

    /// Returns how many spares are lacking.
    fn refill_spares(&mut self) -> usize {
        self.spares.refill(self.limits.spare_files)
    }
}
