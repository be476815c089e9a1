//! Session tickets that only OPTLS handshakes can issue or open.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustls::server::ProducesTickets;
use zeroize::Zeroizing;

use crate::suite::{Note, TICKET_LABEL};

/// A ticket holds the client's chain, and must leave room for key shares in a hello of at most 32 KiB.
const MAX_TICKET_LEN: usize = 24 << 10;
/// rustls takes in 64 KiB at once, and a connection's tickets come together.
const MAX_TICKETS_LEN: usize = 56 << 10;
/// The rest of a NewSessionTicket message, rounded up.
const TICKET_FRAMING_LEN: usize = 64;

type Plaintext = Zeroizing<Vec<u8>>;

/// How a server issues tickets.
#[derive(Clone)]
pub(super) struct Issuer {
    pub ticketer: Arc<dyn ProducesTickets>,
    pub count: usize,
}

/// One connection's view of the server's ticketer.
pub(super) struct Tickets {
    issuer: Issuer,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Each ticket is opened once, so that all runs agree even if it is single-use or expires.
    opened: HashMap<Vec<u8>, Option<Plaintext>>,
    declined: bool,
    time_left: Duration,
    issued_len: usize,
}

impl Tickets {
    pub fn new(issuer: &Issuer) -> Arc<Self> {
        Arc::new(Self {
            issuer: issuer.clone(),
            state: Mutex::default(),
        })
    }

    pub fn count(&self) -> usize {
        self.issuer.count
    }

    /// Makes later runs open no ticket.
    pub fn decline(&self) {
        self.lock().declined = true;
    }

    /// Lets new tickets live only as long as `note` allows.
    pub fn issue_with(&self, note: &Note, max_age: Duration) {
        self.lock().time_left = max_age.saturating_sub(note.age());
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl ProducesTickets for Tickets {
    fn enabled(&self) -> bool {
        true
    }

    fn lifetime(&self) -> u32 {
        // rustls's client takes 0 for no limit.
        let left = self.lock().time_left.as_secs().max(1);
        let left = u32::try_from(left).unwrap_or(u32::MAX);
        self.issuer.ticketer.lifetime().min(left)
    }

    fn encrypt(&self, session: &[u8]) -> Option<Vec<u8>> {
        let labelled = Zeroizing::new([TICKET_LABEL, session].concat());
        let ticket = self.issuer.ticketer.encrypt(&labelled)?;
        let mut state = self.lock();
        state.issued_len += ticket.len() + TICKET_FRAMING_LEN;
        (ticket.len() <= MAX_TICKET_LEN && state.issued_len <= MAX_TICKETS_LEN).then_some(ticket)
    }

    fn decrypt(&self, ticket: &[u8]) -> Option<Vec<u8>> {
        let mut state = self.lock();
        if state.declined {
            return None;
        }
        let open = || self.issuer.ticketer.decrypt(ticket).map(Zeroizing::new);
        let labelled = state.opened.entry(ticket.to_vec()).or_insert_with(open);
        labelled
            .as_ref()?
            .strip_prefix(TICKET_LABEL)
            .map(<[u8]>::to_vec)
    }
}

impl fmt::Debug for Tickets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tickets").finish_non_exhaustive()
    }
}

#[derive(Debug)]
pub(super) struct NoTickets;

impl ProducesTickets for NoTickets {
    fn enabled(&self) -> bool {
        false
    }

    fn lifetime(&self) -> u32 {
        0
    }

    fn encrypt(&self, _: &[u8]) -> Option<Vec<u8>> {
        None
    }

    fn decrypt(&self, _: &[u8]) -> Option<Vec<u8>> {
        None
    }
}
