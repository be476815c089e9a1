//! What a ticket says of the full handshake that it goes back to.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::definition::{Group, Suite};

/// Starts the plaintext of each ticket, and gives the version of its [`Note`]. rustls reads the first two bytes as an
/// empty server name, which is malformed, so an ordinary config with the same ticket key cannot resume it either.
pub(crate) const TICKET_LABEL: &[u8] = b"\x01\x00optls ticket 2";

/// Renewing a ticket copies it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Note {
    pub suite: Suite,
    pub authenticated: SystemTime,
    /// What our certificate was then. A server may also serve one that is neither, to clients that pin its key.
    pub covered_name: bool,
    pub was_valid: bool,
}

impl Note {
    /// The group, the scheme, milliseconds since 1970, and the two flags.
    pub fn to_bytes(self) -> Vec<u8> {
        let time = self.authenticated.duration_since(UNIX_EPOCH);
        let millis = u64::try_from(time.unwrap_or_default().as_millis()).unwrap_or(0);
        [
            TICKET_LABEL,
            &self.suite.group.name().to_array(),
            &self.suite.scheme().to_array(),
            &millis.to_be_bytes(),
            &[self.covered_name.into(), self.was_valid.into()],
        ]
        .concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (group, rest) = bytes.strip_prefix(TICKET_LABEL)?.split_first_chunk()?;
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
    pub fn age(&self) -> Duration {
        let elapsed = self.authenticated.elapsed();
        elapsed.unwrap_or_else(|ahead| ahead.duration())
    }
}
