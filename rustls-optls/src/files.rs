//! Reading files, and blaming them for what is wrong with their contents.

use std::path::Path;

use optls_files::{Documents, FileKind, Input, MAX_DOCUMENTS_LEN, ReadError, Reader};

use crate::ConfigError;

pub(crate) type Cause = Box<dyn std::error::Error + Send + Sync>;

pub(crate) fn read(reader: &mut Reader, path: &Path) -> Result<Input, ConfigError> {
    Ok(reader.read(path, MAX_DOCUMENTS_LEN)?)
}

impl From<ReadError> for ConfigError {
    fn from(error: ReadError) -> Self {
        blame(&error.path, error.cause)
    }
}

/// Runs `interpret` on the items in `input`, and warns of those that are not of the `expected` kinds.
pub(crate) fn load<T>(
    input: &Input,
    expected: &[FileKind],
    interpret: impl FnOnce(&Documents) -> Result<T, Cause>,
) -> Result<T, ConfigError> {
    let path = input.path();
    let documents = Documents::parse(input.bytes()).map_err(|cause| blame(path, cause))?;
    let loaded = interpret(&documents).map_err(|cause| blame(path, cause))?;
    for warning in documents.unused(expected) {
        tracing::warn!("{}: {warning}", path.display());
    }
    Ok(loaded)
}

/// For a file that holds a secret.
pub(crate) fn warn_if_exposed(input: &Input) {
    if let Some(warning) = input.exposure() {
        tracing::warn!("{warning}");
    }
}

pub(crate) fn blame(path: &Path, cause: impl Into<Cause>) -> ConfigError {
    ConfigError::File {
        path: path.to_owned(),
        cause: cause.into(),
    }
}
