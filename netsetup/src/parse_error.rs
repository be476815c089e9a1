//! Why a link could not be read.

/// The longest link or quantity that is parsed, in bytes.
pub(crate) const MAX_TEXT_LEN: usize = 200;

/// Why a text is no link or quantity.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ParseError {
    /// The text is longer than 200 bytes.
    #[error("a link or quantity has at most {MAX_TEXT_LEN} bytes")]
    TooLong,

    /// The text does not have the expected form.
    #[error("{text:?} is not {expected}")]
    Malformed {
        /// The offending text.
        text: String,
        /// The form, with examples.
        expected: &'static str,
    },

    /// The value is outside what can be emulated.
    #[error("{text:?} is out of range: {allowed}")]
    OutOfRange {
        /// The offending text.
        text: String,
        /// The range.
        allowed: &'static str,
    },
}

impl ParseError {
    pub(crate) fn malformed(text: &str, expected: &'static str) -> Self {
        Self::Malformed {
            text: text.trim().to_owned(),
            expected,
        }
    }

    pub(crate) fn out_of_range(text: &str, allowed: &'static str) -> Self {
        Self::OutOfRange {
            text: text.trim().to_owned(),
            allowed,
        }
    }
}
