//! What happens in handshakes. One call reports an event to the counters, the observer, `metrics` and `tracing`.

mod event;
#[cfg(feature = "metrics")]
mod export;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use tracing::{Instrument, Span, debug, debug_span};

pub(crate) use event::Event;
pub use event::{Phase, Stats};

pub(crate) type PhaseObserver = Box<dyn Fn(Phase, Range<Instant>) + Send + Sync>;

#[derive(Default)]
pub(crate) struct Events {
    stats: Mutex<Stats>,
    pub observer: Option<PhaseObserver>,
    #[cfg(feature = "metrics")]
    pub export: export::Export,
}

impl Events {
    /// Names the side, `server` or `client`, in the metrics.
    #[cfg_attr(not(feature = "metrics"), expect(unused_variables))]
    pub fn start(&mut self, side: &'static str) {
        #[cfg(feature = "metrics")]
        self.export.start(side);
    }

    pub fn report(&self, event: Event<'_>) {
        self.stats
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .count(&event);
        #[cfg(feature = "metrics")]
        self.export.record(&event);
        match event {
            Event::Handshake(Ok(negotiated), _) => debug!(%negotiated, "handshake finished"),
            Event::Handshake(Err(error), _) => debug!(%error, "handshake failed"),
            Event::EphemeralKey { pooled } => debug!(pooled, "taking an ephemeral key"),
            Event::Phase(phase, time) => self
                .observer
                .iter()
                .for_each(|observe| observe(phase, time.clone())),
            _ => {}
        }
    }

    pub fn stats(&self) -> Stats {
        self.stats
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .clone()
    }

    pub fn time<T>(&self, phase: Phase, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = span(phase).in_scope(work);
        self.report(Event::Phase(phase, start..Instant::now()));
        result
    }

    pub async fn time_waiting<F: Future>(&self, phase: Phase, wait: F) -> F::Output {
        let start = Instant::now();
        let result = wait.instrument(span(phase)).await;
        self.report(Event::Phase(phase, start..Instant::now()));
        result
    }
}

fn span(phase: Phase) -> Span {
    debug_span!("phase", %phase)
}
