//! What can be wrong with the contents of a file.

use crate::FileKind;
use crate::limits::MAX_KEY_FILE_LEN;

/// Why a file, or a key's DER, could not be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum FormatError {
    /// The input is longer than [`MAX_KEY_FILE_LEN`].
    #[error("too large for a key file: the limit is {MAX_KEY_FILE_LEN} bytes")]
    TooLarge,
    /// The input is empty, or only white space.
    #[error("the file is empty")]
    Empty,
    /// The input is something else than what was asked for.
    #[error("this is {found}, not {expected}{}", advice(found))]
    WrongKind {
        /// What was asked for.
        expected: FileKind,
        /// What the input is.
        found: FileKind,
    },
    /// The key's algorithm has this OID, which is no parameter set's.
    #[error("not a key of a known parameter set: its algorithm is {0}")]
    OtherAlgorithm(String),
    /// The input holds different keys, and nothing says which is meant.
    #[error("the file holds more than one key")]
    SeveralKeys,
    /// The input may be a bare key, but no parameter set was given.
    #[error("neither PEM nor DER; a bare key, raw or in hex, needs its parameter set named")]
    SetNeeded,
    /// The input is text, but neither PEM nor hex.
    #[error("not a key: this text is neither PEM nor hex")]
    UnknownText,
    /// The PEM, DER or hex is damaged.
    #[error("malformed {encoding}: {cause}")]
    #[non_exhaustive]
    Malformed {
        /// The layer that is damaged.
        encoding: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// The input is no document that any crate here knows.
    #[error("this is no certificate, key or revocation list in PEM or DER")]
    UnknownFormat,
    /// The key is a hybrid one, and a plain one was asked for.
    #[error("this is a hybrid key with X25519, not a plain key")]
    HybridKey,
    /// The key is a plain one, and a hybrid one was asked for.
    #[error("this is a plain key, not a hybrid key with X25519")]
    PlainKey,
}

impl FormatError {
    pub(crate) fn malformed(encoding: &'static str, cause: impl ToString) -> Self {
        let cause = cause.to_string();
        Self::Malformed { encoding, cause }
    }
}

fn advice(found: &FileKind) -> String {
    (found.remedy()).map_or_else(String::new, |remedy| format!("; {remedy}"))
}
