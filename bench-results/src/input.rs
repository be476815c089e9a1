//! What every file and name that people hand in goes through.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::{Error, FORMAT_VERSION, Mistake};

/// Reads a file or a pipe, unless it has more than `limit` bytes. The path `-` is standard input.
pub fn read(path: &Path, limit: usize) -> Result<Vec<u8>, Error> {
    let io = Error::io(path);
    let check = |len: u64| check_size(len, limit).map_err(Error::content(path));
    let source: Box<dyn Read> = if path == "-" {
        Box::new(io::stdin())
    } else {
        check(path.metadata().map_err(&io)?.len())?;
        Box::new(File::open(path).map_err(&io)?)
    };
    let mut bytes = Vec::new();
    let len = source.take(limit as u64 + 1).read_to_end(&mut bytes);
    check(len.map_err(&io)? as u64)?;
    Ok(bytes)
}

pub fn check_size(size: u64, limit: usize) -> Result<(), Mistake> {
    if size > limit as u64 {
        return Err(Mistake::TooLarge(limit));
    }
    Ok(())
}

/// The text without a byte-order mark, and with `\n` for every line break.
///
/// Bytes of a legacy encoding, harmless in a comment, become U+FFFD.
pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>, Mistake> {
    let text = match bytes {
        [b'P', b'K', 3, 4, ..] | [0xd0, 0xcf, ..] => return Err(Mistake::Workbook),
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [0, ..] | [_, 0, ..] => return Err(Mistake::NotUtf8),
        [0xef, 0xbb, 0xbf, text @ ..] | text => String::from_utf8_lossy(text),
    };
    Ok(match text.contains('\r') {
        true => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        false => text,
    })
}

/// The line that holds the byte at `offset`, counted from 1.
pub fn line_at(text: &str, offset: usize) -> usize {
    1 + (text.bytes().take(offset).filter(|&byte| byte == b'\n')).count()
}

/// Parses an object that has this program's `format_version`.
pub(crate) fn json<T: DeserializeOwned>(text: &str) -> Result<T, Mistake> {
    #[derive(Deserialize)]
    struct Versioned {
        format_version: u64,
    }

    let versioned: Versioned = serde_json::from_str(text).map_err(Mistake::syntax)?;
    match versioned.format_version {
        FORMAT_VERSION => serde_json::from_str(text).map_err(Mistake::syntax),
        other => Err(Mistake::Version(other)),
    }
}

/// The choice that prints as `name`, or a mistake that lists them all.
pub fn choose<T: Display>(
    kind: &'static str,
    name: &str,
    choices: impl IntoIterator<Item = T>,
) -> Result<T, Mistake> {
    let mut choices = Vec::from_iter(choices);
    let is_meant = |choice: &T| plain(&choice.to_string()) == plain(name);
    match choices.iter().position(is_meant) {
        Some(index) => Ok(choices.swap_remove(index)),
        None => Err(Mistake::Unknown {
            kind,
            name: name.trim().into(),
            valid: choices.iter().join(", "),
        }),
    }
}

/// `ML-KEM-768` as `mlkem768`.
pub(crate) fn plain(name: &str) -> String {
    name.trim().replace(['-', '_', ' '], "").to_lowercase()
}
