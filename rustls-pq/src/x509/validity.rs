//! The period in which something holds.

use std::fmt;
use std::time::{Duration, SystemTime};

use x509_cert::time::Time;

use crate::Error;

/// The period in which a certificate or a revocation list holds, to the second.
///
/// ```
/// let validity = rustls_pq::Validity::days(90)?;
/// assert!(validity.contains(std::time::SystemTime::now()));
/// # Ok::<(), rustls_pq::Error>(())
/// ```
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Validity(pub(super) x509_cert::time::Validity);

const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// How far a peer's clock may be behind ours and still accept a new certificate.
const CLOCK_SKEW: Duration = Duration::from_secs(60 * 60);

impl Validity {
    /// From an hour ago, for peers whose clocks are slow, until `days` days from now.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValidity`] if `days` is 0, or the end is after the year 9999.
    pub fn days(days: u32) -> Result<Self, Error> {
        Self::lasting(DAY * days)
    }

    /// From an hour ago, for peers whose clocks are slow, until `lifetime` from now.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValidity`] if `lifetime` is zero, or the end is after the year 9999.
    pub fn lasting(lifetime: Duration) -> Result<Self, Error> {
        let now = SystemTime::now();
        match now.checked_add(lifetime) {
            Some(end) if end > now => Self::between(now - CLOCK_SKEW, end),
            _ => Err(Error::InvalidValidity),
        }
    }

    /// Any period between the years 1970 and 9999, also one that is over.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidValidity`] if it lies outside those years, or does not end after it starts.
    pub fn between(not_before: SystemTime, not_after: SystemTime) -> Result<Self, Error> {
        match (Time::try_from(not_before), Time::try_from(not_after)) {
            (Ok(start), Ok(end)) if not_before < not_after => {
                Ok(Self(x509_cert::time::Validity::new(start, end)))
            }
            _ => Err(Error::InvalidValidity),
        }
    }

    /// The start.
    pub fn not_before(&self) -> SystemTime {
        self.0.not_before.to_system_time()
    }

    /// The end.
    pub fn not_after(&self) -> SystemTime {
        self.0.not_after.to_system_time()
    }

    /// What [`lasting`](Self::lasting) takes to make a period of this length. An hour or less counts in full.
    pub fn lifetime(&self) -> Duration {
        match self.not_after().duration_since(self.not_before()) {
            Ok(length) if length > CLOCK_SKEW => length.saturating_sub(CLOCK_SKEW),
            length => length.unwrap_or_default(),
        }
    }

    /// Whether `time` lies in the period.
    pub fn contains(&self, time: SystemTime) -> bool {
        (self.not_before()..=self.not_after()).contains(&time)
    }
}

/// Both ends in RFC 3339 form.
impl fmt::Display for Validity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} to {}", self.0.not_before, self.0.not_after)
    }
}
