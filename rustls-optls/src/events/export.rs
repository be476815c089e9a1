//! Counters, gauges and histograms for the `metrics` facade.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ::metrics::{
    Counter, Label, SharedString, Unit, counter, describe_counter, describe_gauge,
    describe_histogram, gauge, histogram,
};
use rustls::CertificateError;
use strum::{IntoStaticStr, VariantArray};

use super::event::{Event, Stats};
use crate::Identity;
use crate::error::Error;
use crate::negotiated::Negotiated;
use crate::pki::trust::Trust;
use crate::suite::Suite;

const HANDSHAKES: &str = "optls_handshakes_total";
const FAILURES: &str = "optls_handshake_failures_total";
const EMPTY_CONNECTIONS: &str = "optls_empty_connections_total";
const EPHEMERAL_KEYS: &str = "optls_ephemeral_keys_total";
const HANDSHAKE_TIME: &str = "optls_handshake_duration_seconds";
const PHASE_TIME: &str = "optls_phase_duration_seconds";
const QUEUED: &str = "optls_handshakes_queued";
const COMPUTING: &str = "optls_computations";
const KEYS_READY: &str = "optls_keys_ready";
const CERTIFICATE_EXPIRY: &str = "optls_certificate_expiry_timestamp_seconds";
const LIST_EXPIRY: &str = "optls_revocation_list_expiry_timestamp_seconds";

/// The labels of one acceptor or connector. No label's value comes from a peer, so their number is bounded.
#[derive(Default)]
pub(crate) struct Export(Vec<Label>);

impl Export {
    pub fn set_name(&mut self, name: Arc<str>) {
        self.0 = vec![Label::new("name", name)];
    }

    pub fn start(&mut self, side: &'static str) {
        self.0.push(Label::new("side", side));
        describe();
    }

    pub fn record(&self, event: &Event<'_>) {
        match *event {
            Event::Policy {
                suites,
                credentials,
                trust,
            } => {
                self.announce(suites);
                self.expiry(credentials, trust);
            }
            Event::Handshake(Ok(negotiated), time) => self.handshake(negotiated, time),
            Event::Handshake(Err(error), _) => self.failures(Cause::of(error)).increment(1),
            Event::EmptyConnection => counter!(EMPTY_CONNECTIONS, self.0.iter()).increment(1),
            Event::EphemeralKey { pooled } => self.ephemeral_keys(pooled).increment(1),
            Event::PreparedSecret => {}
            Event::Phase(phase, ref time) => {
                let phase = phase.to_string().replace(' ', "_");
                histogram!(PHASE_TIME, self.with("phase", phase)).record(time.end - time.start);
            }
        }
    }

    /// Shows the counters at 0, since a rate cannot be taken of a counter's first value.
    fn announce(&self, suites: &[Suite]) {
        for &suite in suites {
            self.handshakes("full", Some(suite)).increment(0);
            self.handshakes("resumed", Some(suite)).increment(0);
        }
        self.handshakes("fallback", None).increment(0);
        for &cause in Cause::VARIANTS {
            self.failures(cause).increment(0);
        }
        for pooled in [false, true] {
            self.ephemeral_keys(pooled).increment(0);
        }
        counter!(EMPTY_CONNECTIONS, self.0.iter()).increment(0);
    }

    pub fn load(&self, stats: &Stats) {
        gauge!(QUEUED, self.0.iter()).set(stats.queued as f64);
        gauge!(COMPUTING, self.0.iter()).set(stats.computing as f64);
        gauge!(KEYS_READY, self.0.iter()).set(stats.keys_ready as f64);
    }

    fn handshake(&self, negotiated: Negotiated, time: Duration) {
        let kind = match negotiated.suite {
            None => "fallback",
            Some(_) if negotiated.resumed => "resumed",
            Some(_) => "full",
        };
        histogram!(HANDSHAKE_TIME, self.with("kind", kind)).record(time);
        self.handshakes(kind, negotiated.suite).increment(1);
    }

    fn handshakes(&self, kind: &'static str, suite: Option<Suite>) -> Counter {
        let suite = suite.map_or("none".into(), |suite| suite.to_string());
        let mut labels = self.with("kind", kind);
        labels.push(Label::new("suite", suite));
        counter!(HANDSHAKES, labels)
    }

    fn failures(&self, cause: Cause) -> Counter {
        counter!(FAILURES, self.with("cause", <&str>::from(cause)))
    }

    fn ephemeral_keys(&self, pooled: bool) -> Counter {
        let source = if pooled { "pool" } else { "handshake" };
        counter!(EPHEMERAL_KEYS, self.with("source", source))
    }

    fn expiry(&self, credentials: &[Identity], trust: Option<&Trust>) {
        let certificates = credentials.iter().map(Identity::expires).min();
        gauge!(CERTIFICATE_EXPIRY, self.0.iter()).set(timestamp(certificates));
        gauge!(LIST_EXPIRY, self.0.iter()).set(timestamp(trust.and_then(Trust::lists_expire)));
    }

    fn with(&self, key: &'static str, value: impl Into<SharedString>) -> Vec<Label> {
        [&self.0[..], &[Label::new(key, value)]].concat()
    }
}

fn describe() {
    describe_counter!(HANDSHAKES, "Finished handshakes");
    describe_counter!(FAILURES, "Handshakes that ended in an error");
    describe_counter!(
        EMPTY_CONNECTIONS,
        "Clients that left before their first byte"
    );
    describe_counter!(EPHEMERAL_KEYS, "Ephemeral keys, by where they were made");
    describe_histogram!(
        HANDSHAKE_TIME,
        Unit::Seconds,
        "The time of a finished handshake"
    );
    describe_histogram!(
        PHASE_TIME,
        Unit::Seconds,
        "The time of a phase of a handshake"
    );
    describe_gauge!(QUEUED, "Handshakes that wait for their turn to compute");
    describe_gauge!(COMPUTING, "Handshakes and refills that compute");
    describe_gauge!(KEYS_READY, "Ephemeral keys that wait in pools");
    describe_gauge!(
        CERTIFICATE_EXPIRY,
        "When the first of our certificates expires"
    );
    describe_gauge!(
        LIST_EXPIRY,
        "When the first revocation list becomes overdue"
    );
}

/// A gauge cannot be withdrawn, so what does not exist expires at infinity.
fn timestamp(time: Option<SystemTime>) -> f64 {
    time.map_or(f64::INFINITY, |time| {
        let since_epoch = time.duration_since(UNIX_EPOCH);
        since_epoch.unwrap_or_default().as_secs_f64()
    })
}

/// The label of a failed handshake.
#[derive(Clone, Copy, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
enum Cause {
    Overloaded,
    NoCommonSuite,
    Closed,
    TimedOut,
    Revoked,
    Expired,
    UnknownIssuer,
    BadCertificate,
    NoCertificate,
    NotAllowed,
    WrongMac,
    InvalidShare,
    PeerAlert,
    Internal,
    Protocol,
}

impl Cause {
    fn of(error: &Error) -> Self {
        match error {
            _ if error.is_overloaded() => Self::Overloaded,
            _ if error.is_no_common_set() => Self::NoCommonSuite,
            Error::Io(_) | Error::Closed => Self::Closed,
            Error::TimedOut => Self::TimedOut,
            Error::Tls(rustls::Error::InvalidCertificate(defect)) => match defect {
                CertificateError::Revoked => Self::Revoked,
                CertificateError::Expired | CertificateError::ExpiredContext { .. } => {
                    Self::Expired
                }
                CertificateError::UnknownIssuer => Self::UnknownIssuer,
                _ => Self::BadCertificate,
            },
            Error::InvalidCertifiedKey(_) | Error::NoKeyAgreement => Self::BadCertificate,
            Error::Tls(rustls::Error::NoCertificatesPresented) => Self::NoCertificate,
            Error::NotAuthorized | Error::NotPinned => Self::NotAllowed,
            Error::WrongMac => Self::WrongMac,
            Error::InvalidShare(_) | Error::MalformedShare(_) => Self::InvalidShare,
            Error::Tls(rustls::Error::AlertReceived(_)) | Error::PeerFailed => Self::PeerAlert,
            Error::Computation(_) | Error::Diverged => Self::Internal,
            _ => Self::Protocol,
        }
    }
}
