//! Errors by cause, and the alerts that report them to the peer.

use std::io;

use rustls::{AlertDescription, CertificateError, ContentType, HandshakeType};

/// Why a configuration was refused, or a connection ended.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The client was given no root to trust.
    #[error("there is no trusted root")]
    NoRoots,
    /// The client would accept no certificate.
    #[error("no KEM is allowed for the server's key")]
    NoCertifiedKem,
    /// The chain has no certificate.
    #[error("the chain is empty")]
    EmptyChain,
    /// The provider lacks what every handshake needs.
    #[error("the provider has no key exchange, or no TLS 1.3 cipher suite with 256-bit keys")]
    UnfitProvider,
    /// The peer ended the connection with an alert.
    #[error("the peer sent the alert {0:?}")]
    AlertReceived(AlertDescription),
    /// The named structure does not parse.
    #[error("malformed {0}")]
    Malformed(&'static str),
    /// A record of this many bytes is above TLS's limit.
    #[error("a record of {0} bytes is too large")]
    RecordTooLarge(usize),
    /// A handshake message of this many bytes is above [`MAX_MESSAGE_LEN`](crate::MAX_MESSAGE_LEN).
    #[error("a handshake message has {0} bytes, and the limit is {limit}", limit = crate::MAX_MESSAGE_LEN)]
    MessageTooLarge(usize),
    /// A record of this type is not allowed at this point.
    #[error("unexpected record of type {0:?}")]
    UnexpectedRecord(ContentType),
    /// A handshake message of this type is not allowed at this point.
    #[error("unexpected handshake message of type {0:?}")]
    UnexpectedMessage(HandshakeType),
    /// The named field is well-formed, but its value is not allowed.
    #[error("illegal {0}")]
    IllegalParameter(&'static str),
    /// A hello lacks the extension with this number.
    #[error("the peer's hello lacks extension {0}")]
    MissingExtension(u16),
    /// The server sent the extension with this number unasked, or in the wrong message.
    #[error("the server sent extension {0}, which was not asked for")]
    UnsolicitedExtension(u16),
    /// The peer does not speak TLS 1.3's framing.
    #[error("the peer does not support TLS 1.3")]
    UnsupportedVersion,
    /// The client offers no algorithm of the named kind that the server has.
    #[error("the client and the server have no {0} in common")]
    NothingInCommon(&'static str),
    /// The verifier refused the server's chain or name.
    #[error("the server's certificate was refused: {0}")]
    CertificateRefused(CertificateError),
    /// The server's certificate does not hold a usable KEM key.
    #[error("the server's certificate is unfit for KEMTLS: {0}")]
    CertificateUnfit(rustls_pq::Error),
    /// The server's compressed certificates do not expand to the length that it gave.
    #[error("the server's certificates did not decompress")]
    Decompression,
    /// A record was altered, or the server does not hold the certified key.
    #[error("a record did not decrypt")]
    BadRecordMac,
    /// The peer saw another handshake than we did.
    #[error("the peer's Finished is wrong")]
    BadFinished,
    /// The transport ended without the peer's `close_notify`, so data may be missing.
    #[error("the connection ended without close_notify")]
    Truncated,
    /// Data was written before our Finished, or after closing.
    #[error("the connection is not open for writing")]
    NotWritable,
    /// The provider or the verifier failed for a reason of its own.
    #[error(transparent)]
    Provider(rustls::Error),
}

impl Error {
    /// The alert that tells the peer of this error, if there is one.
    pub fn alert(&self) -> Option<AlertDescription> {
        use AlertDescription as Alert;
        Some(match self {
            Self::NoRoots | Self::NoCertifiedKem | Self::EmptyChain | Self::UnfitProvider => {
                return None;
            }
            Self::AlertReceived(_) | Self::Truncated | Self::NotWritable => return None,
            Self::Malformed(_) | Self::MessageTooLarge(_) => Alert::DecodeError,
            Self::RecordTooLarge(_) => Alert::RecordOverflow,
            Self::UnexpectedRecord(_) | Self::UnexpectedMessage(_) => Alert::UnexpectedMessage,
            Self::IllegalParameter(_) => Alert::IllegalParameter,
            Self::MissingExtension(_) => Alert::MissingExtension,
            Self::UnsolicitedExtension(_) => Alert::UnsupportedExtension,
            Self::UnsupportedVersion => Alert::ProtocolVersion,
            Self::NothingInCommon(_) => Alert::HandshakeFailure,
            Self::CertificateRefused(cause) => cause.clone().into(),
            Self::CertificateUnfit(rustls_pq::Error::WrongKeyType { .. }) => {
                Alert::UnsupportedCertificate
            }
            Self::CertificateUnfit(_) | Self::Decompression => Alert::BadCertificate,
            Self::BadRecordMac => Alert::BadRecordMac,
            Self::BadFinished => Alert::DecryptError,
            Self::Provider(_) => Alert::InternalError,
        })
    }
}

/// The [`Error`] stays inside, for [`io::Error::downcast`].
impl From<Error> for io::Error {
    fn from(error: Error) -> Self {
        let kind = match error {
            Error::Truncated => io::ErrorKind::UnexpectedEof,
            Error::NotWritable => io::ErrorKind::BrokenPipe,
            _ => io::ErrorKind::InvalidData,
        };
        Self::new(kind, error)
    }
}
