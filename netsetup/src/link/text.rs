//! A link's text form, and the links that have names.

use std::fmt;
use std::str::FromStr;

use super::Link;
use crate::ParseError;

/// Any link with the round trip and rate of one of these prints as its name.
/// From ePrint 2023/793.
const NAMED: [(&str, Link); 2] = [
    ("continental", Link::CONTINENTAL),
    ("transatlantic", Link::TRANSATLANTIC),
];

/// These print as their name only if they were given by it, since stored results have their numbers in other
/// spellings.
const PRESETS: [Link; 4] = [
    // These two are from Gonzalez and Wiggers, https://wggrs.nl/slides/kemtls-embedded/.
    preset("nb-iot", 3000, 46_000, None),
    preset("lte-m", 120, 1_000_000, None),
    // Starlink's median round trip from Belgium in 2022, and Ookla's median rates in the US in 2025:
    // https://blog.apnic.net/2022/11/28/fact-checking-starlinks-performance-figures
    // https://www.rcrwireless.com/?p=419987
    preset("leo", 50, 105_000_000, Some(15_000_000)),
    // Section 4.2 of draft-kuhn-quic-4-sat-06.
    preset("geo", 650, 50_000_000, Some(10_000_000)),
];

const fn preset(name: &'static str, round_trip_ms: u64, rate: u64, up: Option<u64>) -> Link {
    Link {
        preset: Some(name),
        directed_rates: [up, None],
        ..Link::plain(1000 * round_trip_ms, rate)
    }
}

fn named() -> impl Iterator<Item = (&'static str, Link)> {
    let presets = PRESETS.into_iter();
    (NAMED.into_iter()).chain(presets.filter_map(|link| Some((link.preset?, link))))
}

impl FromStr for Link {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        const EXPECTED: &str = "a link: continental, transatlantic, nb-iot, lte-m, leo, geo, or RTT,RATE and \
                                options, such as 30.9ms,1000mbit or 200ms,46kbit,loss=1%";
        if text.len() > Self::MAX_TEXT_LEN {
            return Err(ParseError::TooLong);
        }
        let malformed = || ParseError::malformed(text, EXPECTED);
        let mut parts = text.split(',').map(str::trim);
        let first = parts.next().ok_or_else(malformed)?;
        let mut link = match named().find(|(name, _)| name.eq_ignore_ascii_case(first)) {
            Some((_, link)) => link,
            None if first.starts_with(char::is_alphabetic) => return Err(malformed()),
            None => {
                let rate = parts.next().ok_or_else(malformed)?;
                Self::CONTINENTAL.with("rtt", first)?.with("rate", rate)?
            }
        };
        for part in parts {
            let (option, value) = part.split_once('=').ok_or_else(malformed)?;
            link.set(option, value)?;
        }
        link.checked(text)
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let essentials = |link: &Self| (link.preset, link.round_trip_us, link.rate);
        let (start, base) = match named().find(|(_, link)| essentials(link) == essentials(self)) {
            Some((name, link)) => (name.to_owned(), link),
            None => (
                format!("{},{}", time(self.round_trip_us), rate(self.rate)),
                Self::plain(self.round_trip_us, self.rate),
            ),
        };
        f.write_str(&start)?;
        for ((option, value), (_, implied)) in self.options().into_iter().zip(base.options()) {
            if let Some(value) = value.filter(|value| Some(value) != implied.as_ref()) {
                write!(f, ",{option}={value}")?;
            }
        }
        Ok(())
    }
}

/// One of a link's [options](Link::OPTIONS), with its value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Value {
    /// The option's name.
    pub option: &'static str,
    /// As [`Link::with`] takes it.
    pub text: String,
    /// A link has this value unless it says otherwise.
    pub is_implied: bool,
}

impl Link {
    /// Every option that has a value, beginning with the round trip and the rate.
    pub fn values(&self) -> impl Iterator<Item = Value> + use<> {
        // What a direction does not set for itself, it has from the link.
        let mut implied = Self::plain(self.round_trip_us, self.rate);
        implied.directed_rates = [Some(self.rate); 2];
        implied.loss.directed_ppm = [Some(self.loss.mean_ppm); 2];
        let essentials = [("rtt", time(self.round_trip_us)), ("rate", rate(self.rate))];
        let essentials = essentials.map(|(option, text)| ((option, Some(text)), (option, None)));
        let others = self.options().into_iter().zip(implied.options());
        (essentials.into_iter().chain(others)).filter_map(|((option, own), (_, implied))| {
            Some(Value {
                option,
                is_implied: own.is_none() || own == implied,
                text: own.or(implied)?,
            })
        })
    }

    fn options(&self) -> [(&'static str, Option<String>); 13] {
        let loss = &self.loss;
        [
            ("up", self.directed_rates[0].map(rate)),
            ("down", self.directed_rates[1].map(rate)),
            ("loss", Some(percentage(loss.mean_ppm))),
            ("uploss", loss.directed_ppm[0].map(percentage)),
            ("downloss", loss.directed_ppm[1].map(percentage)),
            ("burst", loss.burst_thousandths.map(in_thousands)),
            ("badloss", loss.bad_ppm.map(percentage)),
            ("goodloss", loss.good_ppm.map(percentage)),
            ("jitter", Some(time(self.jitter_us))),
            ("mtu", Some(self.mtu.to_string())),
            ("initcwnd", Some(self.initial_window.to_string())),
            ("queue", self.queue.map(|packets| packets.to_string())),
            ("seed", self.seed.map(|seed| seed.to_string())),
        ]
    }
}

fn time(microseconds: u64) -> String {
    in_thousands(microseconds) + "ms"
}

fn rate(bit_s: u64) -> String {
    match bit_s {
        1_000_000.. => format!("{}mbit", bit_s as f64 / 1e6),
        _ => in_thousands(bit_s) + "kbit",
    }
}

fn percentage(parts_per_million: u32) -> String {
    format!("{}%", parts_per_million as f64 / 1e4)
}

fn in_thousands(number: impl Into<u64>) -> String {
    (number.into() as f64 / 1e3).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_print_alike() {
        for (text, printed) in [
            ("Continental", "continental"),
            ("30.9 ms, 1Gbit", "30.9ms,1000mbit"),
            ("195.46ms,10Mbps", "transatlantic"),
            (
                "transatlantic,mtu=1280, LOSS = 0.5 %",
                "transatlantic,loss=0.5%,mtu=1280",
            ),
            (
                "0.2s,46kbit,initcwnd=4,jitter=500us",
                "200ms,46kbit,jitter=0.5ms,initcwnd=4",
            ),
            ("NB-IoT, seed=7, queue=20", "nb-iot,queue=20,seed=7"),
            ("leo", "leo"),
            ("geo,up=2Mbps", "geo,up=2mbit"),
            ("geo,rtt=500ms", "500ms,50mbit,up=10mbit"),
            // Stored results name this link by its numbers.
            ("3s,46kbit", "3000ms,46kbit"),
            (
                "40ms,1mbit,goodloss=0.1%,badloss=50%,burst=2.5,downloss=2%,down=64kbit",
                "40ms,1mbit,down=64kbit,downloss=2%,burst=2.5,badloss=50%,goodloss=0.1%",
            ),
        ] {
            assert_eq!(text.parse::<Link>().unwrap().to_string(), printed);
        }
    }

    #[test]
    fn mistakes_name_their_cause() {
        for (text, cause) in [
            ("continentl", "continental, transatlantic"),
            ("30ms", "RTT,RATE"),
            ("30,9ms,1gbit", "decimal point"),
            ("30ms,0mbit", "1kbit to 100Gbit"),
            ("30ms,1gbit,los=1%", "loss, jitter"),
            ("30ms,1gbit,loss=100%", "at most 50%"),
            ("30ms,1gbit,jitter=16ms", "half the round trip"),
            ("30ms,1gbit,up=10", "bits per second"),
            ("30ms,1gbit,uploss=51%", "at most 50%"),
            ("30ms,1gbit,queue=0", "1 to 100000 packets"),
            ("30ms,1gbit,seed=-1", "a whole number"),
            ("30ms,1gbit,burst=0.5", "1 to 1000 packets"),
            ("30ms,1gbit,burst=nan", "a number"),
            ("30ms,1gbit,loss=1%,badloss=50%", "need burst"),
            ("30ms,1gbit,loss=9%,burst=2,badloss=9%", "between goodloss"),
            ("30ms,1gbit,loss=1%,burst=2,goodloss=2%", "between goodloss"),
            ("30ms,1gbit,loss=40%,burst=1,badloss=50%", "longer bursts"),
            (&"1".repeat(201), "at most 200 bytes"),
        ] {
            let message = text.parse::<Link>().unwrap_err().to_string();
            assert!(message.contains(cause), "{text}: {message}");
        }
    }

    #[test]
    fn whatever_parses_survives_printing() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut accepted = 0;
        for _ in 0..20_000 {
            let mut text: Vec<char> =
                "200.125ms,46.5kbit,up=1.5mbit,loss=1.25%,uploss=3%,burst=2.5,jitter=2ms,mtu=1280,initcwnd=4,seed=12"
                    .chars()
                    .collect();
            for _ in 0..random.usize(1..4) {
                let at = random.usize(..text.len());
                text[at] = random
                    .choice("0123456789.,= µmgks%".chars().collect::<Vec<_>>())
                    .unwrap();
            }
            if let Ok(link) = String::from_iter(text).parse::<Link>() {
                assert_eq!(link.to_string().parse(), Ok(link));
                accepted += 1;
            }
        }
        assert!(accepted > 500);
    }
}
