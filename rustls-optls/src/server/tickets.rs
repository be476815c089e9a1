//! Session tickets that only OPTLS handshakes can issue or open, and that prove no more than a full handshake would.

use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustls::pki_types::UnixTime;
use rustls::server::ProducesTickets;
use zeroize::Zeroizing;

use super::replay::OpenedTicket;
use super::stage::Stage;
use crate::Suite;
use crate::suite::Group;

/// Starts the plaintext of each ticket, and gives the version of its [`Note`]. rustls reads the first two bytes as an
/// empty server name, which is malformed, so an ordinary config with the same ticket key cannot resume it either.
const LABEL: &[u8] = b"\x01\x00optls ticket 2";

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

/// What a ticket says of the full handshake that it goes back to. Renewing a ticket copies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Note {
    pub suite: Suite,
    authenticated: SystemTime,
    /// What our certificate was then. A server may also serve one that is neither, to clients that pin its key.
    covered_name: bool,
    was_valid: bool,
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
        let labelled = Zeroizing::new([LABEL, session].concat());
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
        labelled.as_ref()?.strip_prefix(LABEL).map(<[u8]>::to_vec)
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

impl Note {
    pub(super) fn of_full_handshake(stage: &Stage) -> Self {
        let (choice, now) = (&stage.choice, UnixTime::now());
        let fit = choice.credential.fit(choice.name.as_ref(), now);
        Self {
            suite: choice.suite,
            authenticated: SystemTime::now(),
            covered_name: fit.covers_name(),
            was_valid: choice.credential.is_valid_at(now),
        }
    }

    /// The note of `ticket`, if today's policy would accept its age, suite, name and client.
    pub(super) fn if_acceptable(ticket: &OpenedTicket, stage: &Stage) -> Option<Self> {
        let (note, now) = (Self::from_bytes(&ticket.note)?, UnixTime::now());
        let (policy, settings, chain) = (&stage.policy, &stage.settings, &ticket.client_chain);
        let still_certified = policy.credentials_for(note.suite).any(|credential| {
            let covers_name = credential
                .fit(stage.choice.name.as_ref(), now)
                .covers_name();
            covers_name >= note.covered_name && credential.is_valid_at(now) >= note.was_valid
        });
        // The application must not be shown a chain that only another server has verified.
        let verifiable = chain.is_empty() || policy.clients.is_some();
        let acceptable = note.age() < settings.max_resumption_age
            && settings.allows(note.suite)
            && still_certified
            && verifiable
            && policy
                .check_client(chain, UnixTime::now(), settings)
                .is_ok();
        acceptable.then_some(note)
    }

    /// The group, the scheme, milliseconds since 1970, and the two flags.
    pub(super) fn to_bytes(self) -> Vec<u8> {
        let time = self.authenticated.duration_since(UNIX_EPOCH);
        let millis = u64::try_from(time.unwrap_or_default().as_millis()).unwrap_or(0);
        [
            LABEL,
            &self.suite.group.name().to_array(),
            &self.suite.scheme().to_array(),
            &millis.to_be_bytes(),
            &[self.covered_name.into(), self.was_valid.into()],
        ]
        .concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (group, rest) = bytes.strip_prefix(LABEL)?.split_first_chunk()?;
        let (scheme, rest) = rest.split_first_chunk()?;
        let (millis, &[covered_name, was_valid]) = rest.split_first_chunk()? else {
            return None;
        };
        let mut suites = Group::named(u16::from_be_bytes(*group).into())?.suites();
        let time = Duration::from_millis(u64::from_be_bytes(*millis));
        Some(Self {
            suite: suites.find(|suite| suite.scheme().to_array() == *scheme)?,
            authenticated: UNIX_EPOCH.checked_add(time)?,
            covered_name: covered_name != 0,
            was_valid: was_valid != 0,
        })
    }

    /// The clocks of servers that share tickets differ, so a time that lies ahead counts as if it lay behind.
    fn age(&self) -> Duration {
        let elapsed = self.authenticated.elapsed();
        elapsed.unwrap_or_else(|ahead| ahead.duration())
    }
}
