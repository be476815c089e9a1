//! A case or a link as a file names it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize};

/// Any text is a label, so that rows of another version, or of the user's own, can be reported.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(transparent, bound = "")]
pub struct Label<T> {
    /// As this version spells it.
    pub text: String,
    /// `None` if the text is no `T`.
    #[serde(skip)]
    pub parsed: Option<T>,
}

impl<T: FromStr + ToString> Label<T> {
    pub fn read(text: &str) -> Self {
        let unknown = |_| Self {
            text: text.into(),
            parsed: None,
        };
        text.parse().map_or_else(unknown, Self::of)
    }

    pub fn of(value: T) -> Self {
        Self {
            text: value.to_string(),
            parsed: Some(value),
        }
    }
}

impl<'de, T: FromStr + ToString> Deserialize<'de> for Label<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Ok(Self::read(&String::deserialize(input)?))
    }
}

impl<T> fmt::Display for Label<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
