//! How many clients a second a server is offered.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

use crate::Mistake;

/// The load levels at which a server's capacity is measured, each for a few seconds.
///
/// Its text is a list of clients a second, such as `10,20,40`, or `rising` for levels that rise until the server
/// falls behind.
#[derive(Clone, Debug, PartialEq)]
pub struct Load {
    /// Empty for `rising`.
    pub rates_per_s: Vec<f64>,
}

const RISING: &str = "rising";

impl Load {
    pub const MAX_LEVELS: usize = 40;
    /// In one level.
    pub const MAX_CLIENTS: f64 = 500_000.0;
}

impl FromStr for Load {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        const EXPECTED: &str = "rising, or up to 40 numbers of clients a second from 0.01 to 1000000, such as 10,20,40";
        let rate = |text: &str| {
            let rate = text.trim().trim_end_matches("/s").parse().ok();
            rate.filter(|rate| (0.01..=1e6).contains(rate))
        };
        let rates_per_s = match text.trim() {
            RISING => Some(Vec::new()),
            list => list.split(',').map(rate).collect(),
        };
        match rates_per_s {
            Some(rates_per_s) if rates_per_s.len() <= Self::MAX_LEVELS => Ok(Self { rates_per_s }),
            _ => Err(Mistake::value("the load", text, EXPECTED)),
        }
    }
}

impl fmt::Display for Load {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.rates_per_s[..] {
            [] => f.write_str(RISING),
            rates => f.write_str(&rates.iter().join(",")),
        }
    }
}

serde_as_text!(Load);
