//! The names of the emulators.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::ParseError;

/// What delays, paces and drops the packets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display, EnumString)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", parse_err_ty = ParseError, parse_err_fn = unknown_emulator)]
#[non_exhaustive]
pub enum Emulator {
    /// The kernel's `sch_netem`.
    Netem,
    /// A thread that relays Ethernet frames by netem's rules.
    Builtin,
}

fn unknown_emulator(text: &str) -> ParseError {
    ParseError::malformed(text, "an emulator: netem or builtin")
}
