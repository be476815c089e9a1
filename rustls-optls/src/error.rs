//! Why a handshake failed, and the alert that reports it to the peer.

use std::io;

use rustls::{AlertDescription, CertificateError, PeerIncompatible, PeerMisbehaved};

use crate::nike::{Cause, KeyError, Set};

/// Why a handshake failed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading or writing failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// rustls refused a message or a certificate chain, or the peer sent an alert.
    #[error("{0}{hint}", hint = hint(.0))]
    Tls(rustls::Error),
    /// The peer closed the connection.
    #[error("the peer closed the connection during the handshake")]
    Closed,
    /// The handshake passed its deadline.
    #[error("the handshake timed out")]
    TimedOut,
    /// The peer sent more bytes than a handshake may take.
    #[error("the peer's handshake is larger than {limit} bytes")]
    #[non_exhaustive]
    TooLarge {
        /// The limit that it passed.
        limit: usize,
    },
    /// The queue, or the client's share of it, was full.
    #[error("the server has too many handshakes waiting")]
    Overloaded,
    /// The peer does not speak OPTLS in any suite of ours, and there is no fallback.
    #[error("the peer does not offer OPTLS with a parameter set and suite in common")]
    NoCommonSet,
    /// The peer's key share must not be used.
    #[error("the peer's key share is invalid: {0}")]
    InvalidShare(Cause),
    /// The peer's key share does not have the parts that its group calls for.
    #[error("the peer's key share is malformed: {0}")]
    MalformedShare(ShareDefect),
    /// The key in the peer's certificate is none for OPTLS, or must not be used.
    #[error("the peer's certificate is unusable: {0}")]
    InvalidCertifiedKey(KeyError),
    /// The peer's certificate states key usages, and `keyAgreement` is not among them.
    #[error("the key usage in the peer's certificate lacks keyAgreement")]
    NoKeyAgreement,
    /// The peer's certified key or its signature scheme is not of the negotiated set.
    #[error("the peer did not authenticate in the negotiated set, {0}")]
    SetMismatch(Set),
    /// The peer's certified key or its signature scheme is of a kind that was not offered, or that does not go with
    /// the exchange.
    #[error("the peer did not authenticate with a kind of key that was offered for this exchange")]
    SuiteMismatch,
    /// The client's certificate is valid, but the server's own rule does not let it in.
    #[error("the client's certificate is not among those that may enter")]
    NotAuthorized,
    /// The peer's certified key is not among the pinned ones.
    #[error("the peer's key is not one of the pinned keys")]
    NotPinned,
    /// The peer does not hold the secret key of its certificate.
    #[error("the peer's MAC is wrong: it does not hold the key of its certificate")]
    WrongMac,
    /// A computation of our own failed.
    #[error(transparent)]
    Computation(KeyError),
    /// The server took up the handshake, and then reported an error of its own.
    #[error("the server failed during the handshake, and sent internal_error")]
    PeerFailed,
    /// A server's runs of rustls gave different bytes, so it stopped. This rustls does not behave as OPTLS needs.
    #[error("the handshake differs from its rehearsal")]
    Diverged,
}

/// What is wrong with the parts of a key share.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ShareDefect {
    /// It is too short or too long for its group.
    #[error("its length is not that of its group")]
    Length,
    /// It fails the checks of ML-KEM, or of X25519MLKEM768 in a resumption.
    #[error("it fails the checks of X25519MLKEM768")]
    MlKem,
    /// A server asks for a client certificate, but sent no key to authenticate to.
    #[error("it lacks the key that a CertificateRequest needs")]
    MissingKey,
    /// A server sent a key to authenticate to, but asks for no client certificate.
    #[error("it has a key to authenticate to, but no CertificateRequest follows")]
    SurplusKey,
}

impl From<rustls::Error> for Error {
    fn from(error: rustls::Error) -> Self {
        Self::Tls(error)
    }
}

fn hint(error: &rustls::Error) -> &'static str {
    match error {
        rustls::Error::AlertReceived(AlertDescription::InternalError) => {
            " (the peer is overloaded; try again)"
        }
        rustls::Error::AlertReceived(AlertDescription::HandshakeFailure) => {
            " (the peer has no parameter set or suite in common with us)"
        }
        _ => "",
    }
}

impl Error {
    /// Whether the server's queue was full, so that trying again later may help.
    ///
    /// A client learns this from an `internal_error` in place of ServerHello. That alert is not authenticated.
    pub fn is_overloaded(&self) -> bool {
        matches!(self, Self::Overloaded) || self.is_alert(AlertDescription::InternalError)
    }

    /// Whether the two sides have no set or no suite in common, so that trying again cannot help.
    ///
    /// A client learns this from a `handshake_failure`, which is also what a server without OPTLS answers.
    pub fn is_no_common_set(&self) -> bool {
        matches!(self, Self::NoCommonSet) || self.is_alert(AlertDescription::HandshakeFailure)
    }

    fn is_alert(&self, alert: AlertDescription) -> bool {
        matches!(self, Self::Tls(rustls::Error::AlertReceived(received)) if *received == alert)
    }

    /// Whether the peer is probably still sending what was refused.
    pub(crate) fn is_about_size(&self) -> bool {
        matches!(
            self,
            Self::TooLarge { .. } | Self::Tls(rustls::Error::PeerSentOversizedRecord)
        )
    }

    /// The alert that a server sends where rustls has chosen none. `None` if nobody would read it.
    pub(crate) fn alert(&self) -> Option<AlertDescription> {
        use rustls::Error::{
            AlertReceived, InvalidMessage, PeerMisbehaved, PeerSentOversizedRecord,
        };
        Some(match self {
            Self::Io(_) | Self::Closed | Self::TimedOut | Self::Tls(AlertReceived(_)) => {
                return None;
            }
            Self::InvalidShare(_) | Self::MalformedShare(_) => AlertDescription::IllegalParameter,
            Self::TooLarge { .. } | Self::Tls(InvalidMessage(_)) => AlertDescription::DecodeError,
            Self::Tls(PeerSentOversizedRecord) => AlertDescription::RecordOverflow,
            Self::Tls(PeerMisbehaved(_)) => AlertDescription::UnexpectedMessage,
            Self::NoCommonSet => AlertDescription::HandshakeFailure,
            _ => AlertDescription::InternalError,
        })
    }

    /// What a hook returns so that rustls sends the right alert, which it picks by the error.
    pub(crate) fn for_rustls(&self) -> rustls::Error {
        match self {
            Self::Tls(error) => error.clone(),
            // illegal_parameter
            Self::InvalidShare(_) | Self::MalformedShare(_) => {
                PeerMisbehaved::InvalidKeyShare.into()
            }
            Self::SetMismatch(_) | Self::SuiteMismatch => {
                PeerMisbehaved::SignedHandshakeWithUnadvertisedSigScheme.into()
            }
            // bad_certificate
            Self::InvalidCertifiedKey(_) => CertificateError::BadEncoding.into(),
            // unsupported_certificate
            Self::NoKeyAgreement => CertificateError::InvalidPurpose.into(),
            // access_denied
            Self::NotPinned | Self::NotAuthorized => {
                CertificateError::ApplicationVerificationFailure.into()
            }
            // decrypt_error
            Self::WrongMac => CertificateError::BadSignature.into(),
            // handshake_failure
            Self::NoCommonSet => PeerIncompatible::NoKxGroupsInCommon.into(),
            other => rustls::Error::General(other.to_string()),
        }
    }
}

/// What a hook answers when rustls calls it at a point that no handshake of ours leads to.
pub(crate) fn misplaced_hook() -> rustls::Error {
    rustls::Error::General("an OPTLS hook was called outside its place in a handshake".into())
}

/// As tokio-rustls reports errors: a [`rustls::Error`] becomes the payload of `InvalidData`.
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        use io::ErrorKind::{ConnectionRefused, InvalidData, Other, TimedOut, UnexpectedEof};
        let kind = match error {
            Error::Io(error) => return error,
            Error::Tls(error) => return Self::new(InvalidData, error),
            Error::Closed => UnexpectedEof,
            Error::TimedOut => TimedOut,
            Error::Overloaded => ConnectionRefused,
            Error::Computation(_) => Other,
            _ => InvalidData,
        };
        Self::new(kind, error)
    }
}
