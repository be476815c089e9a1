//! The queue for permits. It is bounded, and the sources of connections take turns in it.
//!
//! The queue is served in passes. A source has at most one waiter in each pass, so one that sends many hellos delays
//! mostly itself.

use std::collections::VecDeque;
use std::net::{IpAddr, Ipv6Addr};

use tokio::sync::oneshot;

use crate::Error;

/// Who asks for a permit.
#[derive(Clone, Copy)]
pub(crate) enum Claim {
    /// A new handshake from this address.
    New(Option<IpAddr>),
    /// A handshake from this address that has been admitted before. It waits its turn, but is
    /// never refused, which would waste the work already done.
    Admitted(Option<IpAddr>),
    /// A client's own handshake. One that has `begun` goes first, since a server waits for it.
    Outgoing { begun: bool },
}

#[derive(Default)]
pub(super) struct Queue {
    /// Ordered by pass.
    waiters: VecDeque<Waiter>,
    /// The pass being served.
    pass: u64,
}

struct Waiter {
    id: u64,
    source: Option<IpAddr>,
    pass: u64,
    refusable: bool,
    turn: oneshot::Sender<()>,
}

impl Queue {
    pub fn len(&self) -> usize {
        self.waiters.len()
    }

    /// Adds a waiter, if the limits allow. The receiver tells when its turn has come, and fails if it is displaced.
    pub fn join(
        &mut self,
        id: u64,
        claim: Claim,
        max_len: usize,
        max_per_source: usize,
    ) -> Result<oneshot::Receiver<()>, Error> {
        let address = match claim {
            Claim::New(address) | Claim::Admitted(address) => address,
            Claim::Outgoing { .. } => None,
        };
        let (source, refusable) = (address.map(network), matches!(claim, Claim::New(_)));
        let own = || self.waiters.iter().filter(|waiter| waiter.source == source);
        let pass = match claim {
            Claim::Outgoing { begun: true } => self.pass,
            _ => own().map(|waiter| waiter.pass).fold(self.pass, u64::max) + 1,
        };
        if refusable {
            let over_share = source.is_some() && own().count() >= max_per_source;
            if over_share || (self.len() >= max_len && !self.displace_after(pass)) {
                return Err(Error::Overloaded);
            }
        }
        let (turn, wait) = oneshot::channel();
        let place = self.waiters.partition_point(|waiter| waiter.pass <= pass);
        let waiter = Waiter {
            id,
            source,
            pass,
            refusable,
            turn,
        };
        self.waiters.insert(place, waiter);
        Ok(wait)
    }

    pub fn leave(&mut self, id: u64) {
        self.waiters.retain(|waiter| waiter.id != id);
    }

    /// Tells the first waiter that its turn has come, and returns its id.
    pub fn serve_next(&mut self) -> Option<u64> {
        let next = self.waiters.pop_front()?;
        self.pass = self.pass.max(next.pass);
        let _ = next.turn.send(());
        Some(next.id)
    }

    /// Removes the last refusable waiter of a later pass, so that a few sources cannot keep out all others.
    fn displace_after(&mut self, pass: u64) -> bool {
        let yields = |waiter: &Waiter| waiter.refusable && waiter.pass > pass;
        let place = self.waiters.iter().rposition(yields);
        place.is_some_and(|place| self.waiters.remove(place).is_some())
    }
}

/// What counts as one source: an IPv6 host commonly has a whole /64.
pub(crate) fn network(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}
