//! Reading the files of keys for OPTLS, and naming such keys.

use std::path::Path;

use anyhow::{Result, anyhow};
use optls_files::key::MAX_KEY_FILE_LEN;
use optls_files::{FormatError, Input};
use rustls_optls::nike::{KeyError, KeyKind, Set};

use crate::{files, output};

/// Such as `dctidh-2048` or `hybrid dctidh-2048`.
pub fn name(set: Set, kind: KeyKind) -> String {
    match kind {
        KeyKind::Plain => set.to_string(),
        kind => format!("{kind} {set}"),
    }
}

pub fn input(path: &Path) -> Result<Input> {
    files::read(path, MAX_KEY_FILE_LEN)
}

/// Warns if others can read the file, which holds a secret key.
pub fn warn_if_exposed(input: &Input) {
    if let Some(warning) = input.exposure() {
        output::note(format_args!("warning: {warning}"));
    }
}

/// Runs `interpret` on a key file, and names the file in any error that is its fault.
pub fn decode<T>(input: &Input, interpret: impl FnOnce(&[u8]) -> Result<T, KeyError>) -> Result<T> {
    let path = input.path().display();
    interpret(input.bytes()).map_err(|error| match error {
        KeyError::Format(FormatError::SetNeeded) => anyhow!("{path}: {error} with --set"),
        KeyError::BackendUnavailable(_) | KeyError::FaultDetected | KeyError::Computation(_) => {
            error.into()
        }
        _ => anyhow!("{path}: {error}"),
    })
}
