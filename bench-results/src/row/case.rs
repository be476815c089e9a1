//! What handshake to run, and its options.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use itertools::Itertools;
use strum::{Display, IntoStaticStr, VariantArray};

use super::protocol::{Protocol, algorithm, checked_name};
use super::setting::Setting;
use super::size::Size;
use crate::Mistake;
use crate::input::choose;

/// A protocol with its algorithms, and any options. Equal cases print alike.
///
/// ```
/// let case: bench_results::Case = "TLS/ML-KEM-768/ML-DSA-44, chain=2".parse()?;
/// assert_eq!(case.to_string(), "tls/mlkem768/mldsa44,chain=2");
/// # Ok::<(), bench_results::Mistake>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Case {
    pub protocol: Protocol,
    /// Those that differ from their defaults, each in its one spelling.
    options: BTreeMap<CaseOption, String>,
}

/// The options of a case, in the order in which it prints them.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Display, IntoStaticStr, VariantArray,
)]
#[strum(serialize_all = "lowercase")]
pub enum CaseOption {
    /// How OPTLS agrees on the traffic keys.
    Exchange,
    /// The kind of OPTLS's certified keys.
    Key,
    /// How many certificates a side sends.
    Chain,
    /// What the authorities sign with, from the root down, joined by `+`. The last serves for all below it.
    Ca,
    /// Bytes that a leaf has for names and SCTs.
    Padding,
    /// Whether intermediates are `sent` or `cached`.
    Intermediates,
    /// Of certificates: `none` or `zlib`.
    Compression,
    /// The arithmetic of OPTLS's set. Without it, the fastest.
    Backend,
    /// The size of the server's reply.
    Reply,
    /// How many times as long the client computes.
    Slowdown,
}

impl Case {
    /// The longest text that is parsed, in bytes.
    pub const MAX_TEXT_LEN: usize = 200;

    /// Whether the protocol has such an option.
    pub fn has(&self, option: CaseOption) -> bool {
        use CaseOption::{Backend, Exchange, Key};
        match self.protocol {
            _ if option == CaseOption::Compression && self.obstacle_to_compression().is_some() => {
                false
            }
            Protocol::Optls { .. } => true,
            Protocol::Outside(_) => false,
            _ => ![Exchange, Key, Backend].contains(&option),
        }
    }

    /// The option's value, or else its default.
    pub fn get(&self, option: CaseOption) -> Option<&str> {
        let given = self.options.get(&option).map(String::as_str);
        given.or_else(|| self.default(option))
    }

    /// The size of the reply, in bytes.
    pub fn reply_len(&self) -> Option<usize> {
        let Size(bytes) = self.get(CaseOption::Reply)?.parse().ok()?;
        Some(bytes)
    }

    /// The algorithms that `ca` names, from the root down.
    pub fn authorities(&self) -> impl Iterator<Item = &str> {
        (self.get(CaseOption::Ca).into_iter()).flat_map(|names| names.split('+'))
    }

    /// The bytes that are added to a leaf.
    pub fn padding_len(&self) -> usize {
        let size = self.options.get(&CaseOption::Padding);
        size.and_then(|size| size.parse().ok())
            .map_or(0, |Size(bytes)| bytes)
    }

    /// How many times as long each of the client's computations takes.
    pub fn slowdown(&self) -> f64 {
        let factor = self.options.get(&CaseOption::Slowdown);
        factor.and_then(|factor| factor.parse().ok()).unwrap_or(1.0)
    }

    /// Every option that has a value.
    pub fn settings(&self) -> Vec<Setting> {
        let setting = |&option: &CaseOption| {
            let is_usual = !self.options.contains_key(&option);
            Some(Setting::new(option.into(), self.get(option)?, is_usual))
        };
        CaseOption::VARIANTS.iter().filter_map(setting).collect()
    }

    /// This case with one option changed.
    pub fn with(mut self, option: &str, value: &str) -> Result<Self, Mistake> {
        let option = *choose("case option", option, CaseOption::VARIANTS)?;
        if let (CaseOption::Compression, Some(cause)) = (option, self.obstacle_to_compression()) {
            return Err(Mistake::NoCompression(self.protocol.to_string(), cause));
        }
        if !self.has(option) {
            return Err(Mistake::NoSuchOption {
                subject: self.protocol.to_string(),
                option: option.to_string(),
            });
        }
        let value = option.spell(&value.trim().to_lowercase())?;
        match self.default(option) == Some(&value) {
            true => self.options.remove(&option),
            false => self.options.insert(option, value),
        };
        Ok(self)
    }

    /// This case with one option as `other` has it.
    pub fn like(mut self, other: &Self, option: CaseOption) -> Self {
        match other
            .get(option)
            .filter(|&value| self.default(option) != Some(value))
        {
            Some(value) => self.options.insert(option, value.into()),
            None => self.options.remove(&option),
        };
        self
    }

    /// This case with the default for the option of this name.
    pub fn without(mut self, option: &str) -> Self {
        self.options.retain(|own, _| <&str>::from(own) != option);
        self
    }

    pub fn is_outside(&self) -> bool {
        matches!(self.protocol, Protocol::Outside(_))
    }

    fn obstacle_to_compression(&self) -> Option<&'static str> {
        match self.protocol {
            Protocol::Optls { .. } => {
                Some("OPTLS reads a certificate before rustls could expand it")
            }
            Protocol::Kemtls {
                is_predistributed: true,
                ..
            } => Some("it sends none"),
            _ => None,
        }
    }

    /// Stored cases rely on these, so they never change, whatever the libraries prefer.
    fn default(&self, option: CaseOption) -> Option<&'static str> {
        let is_classical =
            matches!(&self.protocol, Protocol::Optls { set, .. } if set == Protocol::CLASSICAL_SET);
        match option {
            _ if !self.has(option) => None,
            CaseOption::Exchange if is_classical => Some("x25519-csidh"),
            CaseOption::Exchange => Some("csidh"),
            CaseOption::Key if is_classical => Some("hybrid"),
            CaseOption::Key => Some("plain"),
            CaseOption::Chain => Some("1"),
            CaseOption::Ca => Some("falcon512"),
            CaseOption::Padding => Some("0B"),
            CaseOption::Intermediates => Some("sent"),
            CaseOption::Compression => Some("none"),
            CaseOption::Slowdown => Some("1"),
            CaseOption::Backend => None,
            CaseOption::Reply => Some("27B"),
        }
    }
}

impl CaseOption {
    /// The one spelling of a lowercase value.
    fn spell(self, value: &str) -> Result<String, Mistake> {
        match self {
            Self::Exchange => checked_name("exchange", &value.replace("ml-kem", "mlkem")),
            Self::Key | Self::Backend => checked_name(self.into(), value),
            Self::Chain => match value.parse() {
                Ok(length @ 1..=6u8) => Ok(length.to_string()),
                _ => Err(Mistake::value("chain", value, "1 to 6 certificates")),
            },
            Self::Ca => {
                let mut names: Vec<_> = value
                    .split('+')
                    .map(|name| algorithm(name.trim()))
                    .try_collect()?;
                while matches!(&names[..], [.., above, last] if above == last) {
                    names.pop();
                }
                Ok(names.join("+"))
            }
            Self::Padding => match value.parse() {
                Ok(size @ Size(0 | 32..=60_000)) => Ok(size.to_string()),
                _ => Err(Mistake::value("padding", value, "0B, or 32B to 60kB")),
            },
            Self::Intermediates => {
                Ok(choose("value of intermediates", value, ["sent", "cached"])?.into())
            }
            Self::Compression => Ok(choose("compression", value, ["none", "zlib"])?.into()),
            Self::Slowdown => match value.parse() {
                Ok(factor @ 1.0..=1000.0f64) => Ok(factor.to_string()),
                _ => Err(Mistake::value("slowdown", value, "a number from 1 to 1000")),
            },
            Self::Reply => Ok(value.parse::<Size>()?.to_string()),
        }
    }
}

impl FromStr for Case {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        if text.len() > Self::MAX_TEXT_LEN {
            let most = Self::MAX_TEXT_LEN as u64;
            return Err(Mistake::TooMany(most, "bytes in the case"));
        }
        let mut parts = text.split(',');
        let case = Self {
            protocol: parts.next().unwrap_or_default().parse()?,
            options: BTreeMap::new(),
        };
        parts.try_fold(case, |case, part| match part.split_once('=') {
            Some((option, value)) => case.with(option, value),
            None => Err(Mistake::value("an option", part, "NAME=VALUE")),
        })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.protocol)?;
        (self.options.iter()).try_for_each(|(option, value)| write!(f, ",{option}={value}"))
    }
}

serde_as_text!(Case);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_print_alike() {
        for (text, printed) in [
            ("tls/x25519/ed25519/full", "tls/x25519/ed25519"),
            (
                "TLS/SecP384r1MLKEM1024/RSA-2048/Mutual",
                "tls/p384mlkem1024/rsa2048/mutual",
            ),
            (
                "optls/ctidh-512/known,exchange=csidh,key=plain",
                "optls/ctidh-512/known",
            ),
            (
                "optls/ctidh-512/known,chain=2,key=hybrid,exchange=ML-KEM",
                "optls/ctidh-512/known,exchange=mlkem,key=hybrid,chain=2",
            ),
            ("optls/X25519/mutual,key=hybrid", "optls/x25519/mutual"),
            ("kemtls/mlkem768/mlkem768", "kemtls/mlkem768"),
            (
                "kemtls-pdk/x25519/ML-KEM-1024",
                "kemtls-pdk/x25519/mlkem1024",
            ),
            (
                "kemtls/mlkem512,reply=0.2 MB,chain=2",
                "kemtls/mlkem512,chain=2,reply=200kB",
            ),
            (
                "kemtls/mlkem512,slowdown=2.50,compression=ZLIB,padding=1000,ca=ML-DSA-65 + p256+p256",
                "kemtls/mlkem512,ca=mldsa65+p256,padding=1kB,compression=zlib,slowdown=2.5",
            ),
            (
                "kemtls/mlkem512,padding=0kB,intermediates=sent,slowdown=1.0,ca=falcon512+falcon512",
                "kemtls/mlkem512",
            ),
            ("kemtls/mlkem512,reply=0 kB", "kemtls/mlkem512,reply=0B"),
            ("kemtls/mlkem512,reply=1KiB", "kemtls/mlkem512,reply=1024B"),
        ] {
            let case: Case = text.parse().unwrap();
            assert_eq!(case.to_string(), printed);
            assert_eq!(printed.parse(), Ok(case));
        }
    }

    #[test]
    fn mistakes_name_their_cause() {
        for (text, cause) in [
            ("tls/x25519/ed25519/known", "full, mutual, resumed"),
            ("kemtls/mlkem512,key=hybrid", "has no option key"),
            ("outside/other,chain=2", "has no option chain"),
            ("optls/x25519/pregen,compression=zlib", "before rustls"),
            ("kemtls-pdk/mlkem512,compression=zlib", "it sends none"),
            ("kemtls/mlkem512,padding=61kB", "32B to 60kB"),
            ("kemtls/mlkem512,slowdown=0.5", "1 to 1000"),
            ("kemtls/mlkem512,ca=p256+", "letters, digits"),
            ("kemtls/<b>", "letters, digits"),
            ("kemtls/mlkem512,reply=-1B", "0B to 100MB"),
            ("kemtls/mlkem512,reply=101MB", "0B to 100MB"),
            ("kemtls/mlkem512,reply=8kbit", "such as 200kB"),
            ("kemtls/mlkem512,reply=nan", "such as 200kB"),
        ] {
            let message = text.parse::<Case>().unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }
}
