//! The events, and the counters that they add up to.

use std::ops::Range;
use std::time::{Duration, Instant};

use strum::{Display, EnumCount};

use crate::Identity;
use crate::error::Error;
use crate::negotiated::Negotiated;
use crate::pki::trust::Trust;
use crate::suite::Suite;

#[cfg_attr(
    not(feature = "metrics"),
    expect(dead_code, reason = "only the metrics read some fields")
)]
pub(crate) enum Event<'a> {
    /// A side was built or reloaded.
    Policy {
        suites: &'a [Suite],
        credentials: &'a [Identity],
        trust: Option<&'a Trust>,
    },
    /// A handshake has ended, after this long.
    Handshake(Result<Negotiated, &'a Error>, Duration),
    /// A client has left before its first byte, as a health check does.
    EmptyConnection,
    EphemeralKey {
        pooled: bool,
    },
    PreparedSecret,
    Phase(Phase, Range<Instant>),
}

/// A part of a handshake that takes time. Phases of one handshake never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumCount)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Phase {
    /// A server waits for its turn to compute.
    Queue,
    /// A server validates the client's key share before ServerHello. Under ML-KEM there is no such phase: the
    /// share is validated as the certified key is applied to it.
    Validation,
    /// Taking an ephemeral key from the pool, or making one.
    #[strum(to_string = "ephemeral key")]
    EphemeralKey,
    /// Applying our ephemeral key, or our certified key, to the peer's share. This includes
    /// validating the share, unless that is done. A handshake that does both has the phase twice.
    #[strum(to_string = "key exchange")]
    KeyExchange,
    /// Validating the peer's certified key and applying our ephemeral key to it.
    Authentication,
}

/// The counters of an acceptor or a connector and its clones.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Finished full OPTLS handshakes.
    pub full: u64,
    /// Finished resumptions of OPTLS.
    pub resumed: u64,
    /// Finished handshakes of ordinary TLS.
    pub fallback: u64,
    /// Handshakes that a server refused because its queue was full.
    pub refused: u64,
    /// Handshakes that passed their deadline.
    pub timed_out: u64,
    /// Handshakes that ended in any other error.
    pub failed: u64,
    /// A server's handshakes that wait for their turn now.
    pub queued: usize,
    /// A server's computations that run now, refills included.
    pub computing: usize,
    /// Ephemeral keys that wait in pools now.
    pub keys_ready: usize,
    /// Ephemeral keys that came from a pool.
    pub pool_hits: u64,
    /// Ephemeral keys that were made during a handshake.
    pub pool_misses: u64,
    /// A client's handshakes whose secret with the server's certified key was ready beforehand.
    pub prepared_secrets: u64,
    phase_times: [Duration; Phase::COUNT],
}

impl Stats {
    /// The time spent in `phase`, summed over all handshakes.
    pub fn time_in(&self, phase: Phase) -> Duration {
        self.phase_times[phase as usize]
    }

    pub(super) fn count(&mut self, event: &Event<'_>) {
        let counter = match event {
            Event::Handshake(Ok(Negotiated { suite: None, .. }), _) => &mut self.fallback,
            Event::Handshake(Ok(Negotiated { resumed: true, .. }), _) => &mut self.resumed,
            Event::Handshake(Ok(_), _) => &mut self.full,
            Event::Handshake(Err(Error::Overloaded), _) => &mut self.refused,
            Event::Handshake(Err(Error::TimedOut), _) => &mut self.timed_out,
            Event::Handshake(Err(_), _) => &mut self.failed,
            Event::EphemeralKey { pooled: true } => &mut self.pool_hits,
            Event::EphemeralKey { pooled: false } => &mut self.pool_misses,
            Event::PreparedSecret => &mut self.prepared_secrets,
            Event::Phase(phase, time) => {
                return self.phase_times[*phase as usize] += time.end - time.start;
            }
            Event::Policy { .. } | Event::EmptyConnection => return,
        };
        *counter += 1;
    }
}
