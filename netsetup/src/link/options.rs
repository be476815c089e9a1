//! A link's options and their ranges.

use std::ops::RangeInclusive;

use super::{Link, MOST_PACKETS};
use crate::{ParseError, units};

impl Link {
    /// The names that [`Link::with`] takes.
    pub const OPTIONS: &[&str] = &[
        "rtt", "rate", "loss", "jitter", "mtu", "initcwnd", "up", "down", "uploss", "downloss",
        "burst", "badloss", "goodloss", "queue", "seed",
    ];

    /// This link with one property changed. Up is from the client, and down from the server.
    ///
    /// | Option | Example | Range |
    /// |---|---|---|
    /// | `rtt` | `30.9ms` | 0 to 10 s |
    /// | `rate`, and `up` or `down` in its place | `46kbit`, `10Mbps` | 1 kbit/s to 100 Gbit/s |
    /// | `loss`, and `uploss` or `downloss` in its place | `1%` | 0 to 50% |
    /// | `burst`, the mean stay in the bad state of a Gilbert-Elliott model | `2.5` | 1 to 1000 packets |
    /// | `badloss` and `goodloss`, the loss in its two states | `50%` | Above and below the mean loss |
    /// | `jitter` | `2ms` | 0 to half the round trip |
    /// | `mtu` | `1280` | 576 to 9000 bytes |
    /// | `initcwnd` | `4` | 1 to 1000 segments |
    /// | `queue` | `50` | 1 to 100,000 packets |
    /// | `seed` | `7` | A whole number |
    ///
    /// # Errors
    ///
    /// If the option is unknown, or the value is malformed, out of range or at odds with the other options.
    pub fn with(mut self, option: &str, value: &str) -> Result<Self, ParseError> {
        self.set(option, value)?;
        self.checked(value)
    }

    pub(super) fn set(&mut self, option: &str, value: &str) -> Result<(), ParseError> {
        let within =
            |number: u64, range: RangeInclusive<u64>, allowed| match range.contains(&number) {
                true => Ok(number),
                false => Err(ParseError::out_of_range(value, allowed)),
            };
        let micros = || units::duration(value).map(|time| time.as_micros() as u64);
        let count = |range, allowed| match value.trim().parse() {
            Ok(count) => within(count, range, allowed),
            Err(_) => Err(ParseError::malformed(value, "a whole number")),
        };
        let rate = || {
            let range = 1000..=100_000_000_000;
            within(units::rate(value)?, range, "a rate is 1kbit to 100Gbit")
        };
        let share =
            |most, allowed| Ok(within(units::parts_per_million(value)?, 0..=most, allowed)? as u32);
        let mean_loss = || share(500_000, "loss is at most 50%");
        let state_loss = || share(1_000_000, "a state's loss is at most 100%");
        match option.trim().to_lowercase().as_str() {
            "rtt" => {
                self.preset = None;
                self.round_trip_us =
                    within(micros()?, 0..=10_000_000, "a round trip is at most 10 s")?
            }
            "rate" => {
                self.preset = None;
                self.rate = rate()?;
            }
            "up" => self.directed_rates[0] = Some(rate()?),
            "down" => self.directed_rates[1] = Some(rate()?),
            "loss" => self.loss.mean_ppm = mean_loss()?,
            "uploss" => self.loss.directed_ppm[0] = Some(mean_loss()?),
            "downloss" => self.loss.directed_ppm[1] = Some(mean_loss()?),
            "burst" => {
                let length = units::thousandths(value)?;
                let allowed = "a burst is 1 to 1000 packets";
                self.loss.burst_thousandths =
                    Some(within(length, 1000..=1_000_000, allowed)? as u32)
            }
            "badloss" => self.loss.bad_ppm = Some(state_loss()?),
            "goodloss" => self.loss.good_ppm = Some(state_loss()?),
            "jitter" => self.jitter_us = micros()?,
            "mtu" => self.mtu = count(576..=9000, "an MTU is 576 to 9000")?,
            "initcwnd" => {
                self.initial_window = count(1..=1000, "TCP's initial window is 1 to 1000")?
            }
            "queue" => {
                let range = 1..=MOST_PACKETS as u64;
                self.queue = Some(count(range, "a queue holds 1 to 100000 packets")?)
            }
            "seed" => self.seed = Some(count(0..=u64::MAX, "a seed has 64 bits")?),
            _ => {
                return Err(ParseError::malformed(
                    option,
                    "a link option: rtt, rate, loss, jitter, mtu, initcwnd, up, down, uploss, downloss, \
                     burst, badloss, goodloss, queue or seed",
                ));
            }
        }
        Ok(())
    }

    /// Refuses options that contradict each other, and blames `text`.
    pub(super) fn checked(self, text: &str) -> Result<Self, ParseError> {
        let refuse = |allowed| ParseError::out_of_range(text, allowed);
        if self.jitter_us > self.round_trip_us / 2 {
            return Err(refuse("jitter is at most half the round trip"));
        }
        self.loss.check().map_err(refuse)?;
        // Results store the printed form, which must be read again.
        if self.to_string().len() > Self::MAX_TEXT_LEN {
            return Err(ParseError::TooLong);
        }
        Ok(self)
    }
}
