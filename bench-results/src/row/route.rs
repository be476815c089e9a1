//! What lies between a row's client and its server.

use std::fmt;
use std::str::FromStr;

use netsetup::Link;

use super::setting::Setting;
use crate::Mistake;

/// The link of a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(clippy::large_enum_variant, reason = "most routes are the large one")]
pub enum Route {
    Emulated(Link),
    /// The network between two machines.
    Real,
}

const REAL: &str = "real";

impl Route {
    pub fn emulated(self) -> Option<Link> {
        match self {
            Self::Emulated(link) => Some(link),
            Self::Real => None,
        }
    }

    /// This route with one option changed.
    pub fn with(self, option: &str, value: &str) -> Result<Self, Mistake> {
        let link = self.emulated().ok_or_else(|| Mistake::NoSuchOption {
            subject: "the real path".into(),
            option: option.into(),
        })?;
        Ok(Self::Emulated(link.with(option, value)?))
    }

    /// Every option that has a value, beginning with the round trip and the rate.
    pub fn settings(self) -> Vec<Setting> {
        let values = self.emulated().into_iter().flat_map(|link| link.values());
        values
            .map(|value| Setting::new(value.option, &value.text, value.is_implied))
            .collect()
    }
}

impl FromStr for Route {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        match text.trim().eq_ignore_ascii_case(REAL) {
            true => Ok(Self::Real),
            false => Ok(Self::Emulated(text.parse()?)),
        }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Emulated(link) => link.fmt(f),
            Self::Real => f.write_str(REAL),
        }
    }
}

serde_as_text!(Route);
