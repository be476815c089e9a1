//! Counters, gauges and histograms for the `metrics` facade.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use ::metrics::{
    Label, SharedString, Unit, counter, describe_counter, describe_gauge, describe_histogram,
    gauge, histogram,
};
use rustls::CertificateError;

use crate::pki::identity::Credential;
use crate::{Error, Negotiated, Phase, Stats, Trust};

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

    pub fn handshake(&self, outcome: Result<Negotiated, &Error>, time: Duration) {
        let negotiated = match outcome {
            Ok(negotiated) => negotiated,
            Err(error) => return counter!(FAILURES, self.with("cause", cause(error))).increment(1),
        };
        let (kind, suite) = match negotiated.suite {
            None => ("fallback", "none".into()),
            Some(suite) if negotiated.resumed => ("resumed", suite.to_string()),
            Some(suite) => ("full", suite.to_string()),
        };
        let mut labels = self.with("kind", kind);
        histogram!(HANDSHAKE_TIME, labels.iter()).record(time);
        labels.push(Label::new("suite", suite));
        counter!(HANDSHAKES, labels).increment(1);
    }

    pub fn empty_connection(&self) {
        counter!(EMPTY_CONNECTIONS, self.0.iter()).increment(1);
    }

    pub fn ephemeral_key(&self, pooled: bool) {
        let source = if pooled { "pool" } else { "handshake" };
        counter!(EPHEMERAL_KEYS, self.with("source", source)).increment(1);
    }

    pub fn phase(&self, phase: Phase, time: Duration) {
        let phase = phase.to_string().replace(' ', "_");
        histogram!(PHASE_TIME, self.with("phase", phase)).record(time);
    }

    pub fn load(&self, stats: &Stats) {
        gauge!(QUEUED, self.0.iter()).set(stats.queued as f64);
        gauge!(COMPUTING, self.0.iter()).set(stats.computing as f64);
        gauge!(KEYS_READY, self.0.iter()).set(stats.keys_ready as f64);
    }

    pub fn expiry(&self, credentials: &[Credential], trust: Option<&Trust>) {
        let certificates = credentials.iter().map(Credential::expires).min();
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
    describe_counter!(
        EPHEMERAL_KEYS,
        "Ephemeral CSIDH keys, by where they were made"
    );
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

fn cause(error: &Error) -> &'static str {
    match error {
        _ if error.is_overloaded() => "overloaded",
        _ if error.is_no_common_set() => "no_common_suite",
        Error::Io(_) | Error::Closed => "closed",
        Error::TimedOut => "timed_out",
        Error::Tls(rustls::Error::InvalidCertificate(defect)) => match defect {
            CertificateError::Revoked => "revoked",
            CertificateError::Expired | CertificateError::ExpiredContext { .. } => "expired",
            CertificateError::UnknownIssuer => "unknown_issuer",
            _ => "bad_certificate",
        },
        Error::InvalidCertifiedKey(_) | Error::NoKeyAgreement => "bad_certificate",
        Error::Tls(rustls::Error::NoCertificatesPresented) => "no_certificate",
        Error::NotAuthorized | Error::NotPinned => "not_allowed",
        Error::WrongMac => "wrong_mac",
        Error::InvalidShare(_) | Error::MalformedShare(_) => "invalid_share",
        Error::Tls(rustls::Error::AlertReceived(_)) | Error::PeerFailed => "peer_alert",
        Error::Computation(_) | Error::Diverged => "internal",
        _ => "protocol",
    }
}
