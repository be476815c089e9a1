//! Reading the names of parameter sets.

use std::str::FromStr;

use crate::{Error, ParameterSet, Result};

/// Reads a [name](Self::name), in upper or lower case. Fails with [`Error::UnknownSet`], which lists the names.
impl FromStr for ParameterSet {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        Self::all()
            .find(|set| set.name().eq_ignore_ascii_case(name))
            .ok_or_else(|| Error::UnknownSet(name.into()))
    }
}
