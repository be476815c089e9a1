//! Quantities as people type them. Case and spaces do not matter, and a unit is always required.

use std::time::Duration;

use crate::parse_error::{MAX_TEXT_LEN, ParseError};

/// Reads a time: `30.9 ms`, `500us`, `2 s`, `5min`, `1h`.
///
/// ```
/// assert_eq!(netsetup::units::duration("30.9 ms")?.as_micros(), 30_900);
/// # Ok::<(), netsetup::ParseError>(())
/// ```
///
/// # Errors
///
/// - [`ParseError::Malformed`] if the text is not a number followed by a unit of time.
/// - [`ParseError::OutOfRange`] above 1000 hours.
/// - [`ParseError::TooLong`] if the text has more than 200 bytes.
pub fn duration(text: &str) -> Result<Duration, ParseError> {
    const EXPECTED: &str = "a time such as 30.9ms, 2s or 5min (with a unit and a decimal point)";
    let (number, unit) = split(text, EXPECTED)?;
    let nanoseconds_per_unit = match unit.to_lowercase().as_str() {
        "us" | "µs" | "μs" | "usec" => 1e3,
        "ms" | "msec" | "millisecond" | "milliseconds" => 1e6,
        "s" | "sec" | "secs" | "second" | "seconds" => 1e9,
        "m" | "min" | "mins" | "minute" | "minutes" => 60e9,
        "h" | "hr" | "hour" | "hours" => 3600e9,
        _ => return Err(ParseError::malformed(text, EXPECTED)),
    };
    let nanoseconds = number * nanoseconds_per_unit;
    if nanoseconds > 1000.0 * 3600e9 {
        return Err(ParseError::out_of_range(
            text,
            "a time is at most 1000 hours",
        ));
    }
    Ok(Duration::from_nanos(nanoseconds.round() as u64))
}

/// Reads a rate, in bits per second: `46kbit`, `10Mbps`, `1 Gbit/s`, `100 Mb/s`.
///
/// Prefixes are powers of 1000. `bps` means bits, as it does everywhere but in `tc`. A capital `B` after the
/// prefix (`MB/s`, `MBps`) may mean bytes, and is refused.
pub(crate) fn rate(text: &str) -> Result<u64, ParseError> {
    const EXPECTED: &str =
        "a rate in bits per second, such as 46kbit, 10Mbps or 1Gbit (bytes are not accepted)";
    let (number, unit) = split(text, EXPECTED)?;
    let (scale, rest) = match unit.split_at_checked(1) {
        Some(("k" | "K", rest)) => (1e3, rest),
        Some(("m" | "M", rest)) => (1e6, rest),
        Some(("g" | "G", rest)) => (1e9, rest),
        _ => (1.0, unit),
    };
    let spelled_out = ["bit", "bits", "bit/s", "bits/s"].contains(&rest.to_lowercase().as_str());
    if !spelled_out && !["bps", "b/s"].contains(&rest) {
        return Err(ParseError::malformed(text, EXPECTED));
    }
    Ok((number * scale).round() as u64)
}

/// Reads a percentage, in parts per million. Only zero may go without the sign, since 0.5 could mean either.
pub(crate) fn parts_per_million(text: &str) -> Result<u64, ParseError> {
    const EXPECTED: &str = "a percentage such as 1% or 0.5%";
    match split(text, EXPECTED)? {
        (number, "%") | (number @ 0.0, "") => Ok((number * 1e4).round() as u64),
        _ => Err(ParseError::malformed(text, EXPECTED)),
    }
}

/// Reads a number without a unit, in thousandths.
pub(crate) fn thousandths(text: &str) -> Result<u64, ParseError> {
    const EXPECTED: &str = "a number such as 4 or 2.5";
    match split(text, EXPECTED)? {
        (number, "") => Ok((number * 1e3).round() as u64),
        _ => Err(ParseError::malformed(text, EXPECTED)),
    }
}

fn split<'a>(text: &'a str, expected: &'static str) -> Result<(f64, &'a str), ParseError> {
    if text.len() > MAX_TEXT_LEN {
        return Err(ParseError::TooLong);
    }
    let text = text.trim();
    let end = text
        .find(|c: char| !c.is_ascii_digit() && c != '.')
        .unwrap_or(text.len());
    let number = text[..end]
        .parse()
        .map_err(|_| ParseError::malformed(text, expected))?;
    Ok((number, text[end..].trim_start()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times() {
        for (text, micros) in [
            ("30.9ms", 30_900),
            (" 30.9\u{a0}MS ", 30_900),
            ("5µs", 5),
            (".5 s", 500_000),
            ("2min", 120_000_000),
        ] {
            assert_eq!(duration(text), Ok(Duration::from_micros(micros)), "{text}");
        }
        for text in [
            "",
            "30",
            "30,9ms",
            "-1ms",
            "1.2.3s",
            "ms",
            "1e3ms",
            "99999999999999999999h",
        ] {
            assert!(duration(text).is_err(), "{text}");
        }
    }

    #[test]
    fn rates_are_bits_and_powers_of_1000() {
        for text in [
            "10mbit",
            "10Mbps",
            "10 Mbit/s",
            "10 Mb/s",
            "10MBit",
            "0.01Gbit",
            "10000 kbps",
            "10000000bit",
        ] {
            assert_eq!(rate(text), Ok(10_000_000), "{text}");
        }
        for text in [
            "10", "10M", "10MB/s", "10MBps", "10Mibit", "10 mbyte", "10é",
        ] {
            assert!(rate(text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_bare_loss_is_ambiguous_unless_zero() {
        assert_eq!(parts_per_million("0.5 %"), Ok(5000));
        assert_eq!(parts_per_million("0"), Ok(0));
        assert!(parts_per_million("0.5").is_err());
    }
}
