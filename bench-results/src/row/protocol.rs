//! The part of a case before its options: a protocol and the names of its algorithms.

use std::fmt;
use std::str::FromStr;

use strum::{Display, VariantArray};

use crate::Mistake;
use crate::input::{choose, plain};

/// Algorithms are only names here. Whoever runs a case finds out whether they exist.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Protocol {
    Optls {
        set: String,
        mode: Mode,
    },
    Tls {
        exchange: String,
        signature: String,
        mode: TlsMode,
    },
    Kemtls {
        exchange: String,
        /// Of the certified key.
        kem: String,
        /// The client has the server's certificate beforehand.
        is_predistributed: bool,
    },
    /// Other people's programs, which the plan has under this name.
    Outside(String),
}

/// What an OPTLS handshake finds prepared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum Mode {
    /// Nothing: both ephemeral keys are made inside the handshake.
    Ephemeral,
    /// Single-use ephemeral keys.
    Pregen,
    /// As `Pregen`, and the client's secret with the server's certified key.
    Known,
    /// As `Pregen`, with a client certificate.
    Mutual,
    /// A ticket.
    Resumed,
    /// Ephemeral keys that serve every handshake.
    Reuse,
}

/// Who signs in a handshake of TLS 1.3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum TlsMode {
    /// The server. A case's text leaves this mode out.
    Full,
    /// Both sides.
    Mutual,
    /// Nobody: a ticket, and a new key exchange.
    Resumed,
}

impl Protocol {
    /// Stands in for a set's name in OPTLS with X25519 alone.
    pub const CLASSICAL_SET: &str = "x25519";

    /// The protocol's name in a table, and its algorithms.
    pub fn in_words(&self) -> (String, Vec<&str>) {
        match self {
            Self::Optls { set, mode } => (format!("OPTLS {mode}"), vec![set]),
            Self::Tls {
                exchange,
                signature,
                mode,
            } => match mode {
                TlsMode::Full => ("TLS 1.3".into(), vec![exchange, signature]),
                _ => (format!("TLS 1.3 {mode}"), vec![exchange, signature]),
            },
            Self::Kemtls {
                exchange,
                kem,
                is_predistributed,
            } => {
                let mut algorithms = vec![exchange.as_str(), kem];
                // A KEM that does both jobs is named once.
                algorithms.dedup();
                let variant = if *is_predistributed { "-PDK" } else { "" };
                (format!("KEMTLS{variant}"), algorithms)
            }
            Self::Outside(name) => (format!("outside/{name}"), Vec::new()),
        }
    }
}

impl FromStr for Protocol {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        const FORMS: &str = "optls/SET/MODE, tls/KEX/AUTH[/MODE], kemtls/[KEX/]KEM or kemtls-pdk/[KEX/]KEM, such as \
                             optls/dctidh-2048/pregen, tls/x25519/ed25519 or kemtls/mlkem768,chain=2";
        if let Some(name) = text.trim().strip_prefix("outside/") {
            return checked_name("an outside case's name", name).map(Self::Outside);
        }
        let tls = |exchange, signature, mode| {
            Ok(Self::Tls {
                exchange: algorithm(exchange)?,
                signature: algorithm(signature)?,
                mode: *choose("mode of TLS", mode, TlsMode::VARIANTS)?,
            })
        };
        let kemtls = |variant, exchange, kem| {
            Ok(Self::Kemtls {
                exchange: algorithm(exchange)?,
                kem: algorithm(kem)?,
                is_predistributed: variant == "kemtls-pdk",
            })
        };
        let lowercase = text.to_lowercase();
        match Vec::from_iter(lowercase.split('/').map(str::trim))[..] {
            ["optls", set, mode] => Ok(Self::Optls {
                set: checked_name("the set", set)?,
                mode: *choose("mode", mode, Mode::VARIANTS)?,
            }),
            ["tls", exchange, signature] => tls(exchange, signature, "full"),
            ["tls", exchange, signature, mode] => tls(exchange, signature, mode),
            [variant @ ("kemtls" | "kemtls-pdk"), kem] => kemtls(variant, kem, kem),
            [variant @ ("kemtls" | "kemtls-pdk"), exchange, kem] => kemtls(variant, exchange, kem),
            _ => Err(Mistake::value("the case", text, FORMS)),
        }
    }
}

impl fmt::Display for Protocol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, algorithms) = self.in_words();
        let algorithms = algorithms.join("/");
        match self {
            Self::Optls { mode, .. } => write!(f, "optls/{algorithms}/{mode}"),
            Self::Tls { mode, .. } if *mode == TlsMode::Full => write!(f, "tls/{algorithms}"),
            Self::Tls { mode, .. } => write!(f, "tls/{algorithms}/{mode}"),
            Self::Kemtls { .. } => write!(f, "{}/{algorithms}", name.to_lowercase()),
            Self::Outside(_) => f.write_str(&name),
        }
    }
}

/// The one spelling of an algorithm. The names in TLS's registry begin with secp256r1 and secp384r1.
pub(super) fn algorithm(name: &str) -> Result<String, Mistake> {
    let name = plain(name).replace("secp256r1", "p256");
    checked_name("the algorithm", &name.replace("secp384r1", "p384"))
}

pub(super) fn checked_name(what: &'static str, name: &str) -> Result<String, Mistake> {
    const EXPECTED: &str = "1 to 60 letters, digits, dots, dashes or underscores";
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    match (1..=60).contains(&name.len()) && name.chars().all(is_plain) {
        true => Ok(name.into()),
        false => Err(Mistake::value(what, name, EXPECTED)),
    }
}
