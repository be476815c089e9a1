//! The size of a reply, and its text form.

use std::fmt;
use std::str::FromStr;

use crate::Mistake;

/// Bytes. Each worker keeps a few copies of a reply in memory, which is what limits them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Size(pub usize);

impl FromStr for Size {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        const EXPECTED: &str = "0B to 100MB, such as 200kB or 64KiB";
        let number = text.trim_end_matches(char::is_alphabetic);
        let scale = match text[number.len()..].to_lowercase().as_str() {
            "" | "b" => Some(1.0),
            "kb" => Some(1e3),
            "mb" => Some(1e6),
            "kib" => Some(1024.0),
            "mib" => Some(1024.0 * 1024.0),
            _ => None,
        };
        let bytes = (number.trim().parse::<f64>().ok()).zip(scale);
        match bytes.map(|(number, scale)| (number * scale).round()) {
            Some(bytes @ 0.0..=100e6) => Ok(Self(bytes as usize)),
            _ => Err(Mistake::value("reply", text, EXPECTED)),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => f.write_str("0B"),
            bytes if bytes % 1_000_000 == 0 => write!(f, "{}MB", bytes / 1_000_000),
            bytes if bytes % 1000 == 0 => write!(f, "{}kB", bytes / 1000),
            bytes => write!(f, "{bytes}B"),
        }
    }
}
