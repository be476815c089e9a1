//! The description of a link.

pub(crate) mod loss;
mod options;
mod text;

use std::time::Duration;

use crate::Side;
use loss::Loss;
pub use text::Value;

/// A link between a client and a server. Each direction has half the round trip, and the full rate, loss and jitter.
///
/// Its text is a name or `RTT,RATE`, and then any options of [`Link::with`]. Equal links print alike.
/// The names are `continental`, `transatlantic`, `nb-iot`, `lte-m`, `leo` and `geo`.
///
/// ```
/// let link: netsetup::Link = "200 ms, 46 kbps, loss=1%".parse()?;
/// assert_eq!(link.rate(), 46_000);
/// assert_eq!(link.to_string(), "200ms,46kbit,loss=1%");
/// # Ok::<(), netsetup::ParseError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Link {
    preset: Option<&'static str>,
    round_trip_us: u64,
    rate: u64,
    /// What replaces `rate`, by the sender's side.
    directed_rates: [Option<u64>; 2],
    loss: Loss,
    jitter_us: u64,
    mtu: u64,
    initial_window: u64,
    queue: Option<u64>,
    seed: Option<u64>,
}

/// Packets that one direction holds at most, with those on their way.
pub(crate) const MOST_PACKETS: usize = 100_000;

impl Link {
    /// 30.9 ms and 1000 Mbit/s.
    pub const CONTINENTAL: Self = Self::plain(2 * 15_458, 1_000_000_000);
    /// 195.5 ms and 10 Mbit/s.
    pub const TRANSATLANTIC: Self = Self::plain(2 * 97_730, 10_000_000);
    /// The longest text that is parsed, in bytes.
    pub const MAX_TEXT_LEN: usize = crate::parse_error::MAX_TEXT_LEN;

    /// The round trip of a packet of no length.
    pub fn round_trip(&self) -> Duration {
        Duration::from_micros(self.round_trip_us)
    }

    /// Bits per second in a direction that has no rate of its own, counting Ethernet, IP and TCP headers.
    pub fn rate(&self) -> u64 {
        self.rate
    }

    /// Bits per second for what `sender` sends.
    pub fn rate_from(&self, sender: Side) -> u64 {
        self.directed_rates[sender as usize].unwrap_or(self.rate)
    }

    /// The share of packets that are lost in a direction that has no loss of its own.
    pub fn loss(&self) -> f64 {
        self.loss.mean_ppm as f64 / 1e6
    }

    /// Each packet's delay varies uniformly by up to this much either way. Packets keep their order.
    pub fn jitter(&self) -> Duration {
        Duration::from_micros(self.jitter_us)
    }

    /// The largest IP packet, in bytes.
    pub fn mtu(&self) -> usize {
        self.mtu as usize
    }

    /// TCP's initial congestion window, in segments.
    pub fn initial_window(&self) -> usize {
        self.initial_window as usize
    }

    /// The packets that may wait for their turn in one direction, with the one being sent, if that was limited.
    pub fn queue(&self) -> Option<usize> {
        self.queue.map(|packets| packets as usize)
    }

    /// How long `bytes` occupy the slower direction.
    pub fn transmission_time(&self, bytes: usize) -> Duration {
        let [up, down] = Side::BOTH.map(|sender| self.transmission_time_from(sender, bytes));
        up.max(down)
    }

    /// The `index`th copy of this link, whose losses and jitter are as repeatable but unlike any other copy's.
    ///
    /// Copy 0 is the link itself, and so is every copy of a link without a seed.
    pub fn reseeded(self, index: u64) -> Self {
        // An odd stride, 2^64 over the golden ratio, keeps the copies of neighbouring seeds apart.
        let offset = index.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        Self {
            seed: self.seed.map(|seed| seed.wrapping_add(offset)),
            ..self
        }
    }

    pub(crate) fn transmission_time_from(&self, sender: Side, bytes: usize) -> Duration {
        Duration::from_secs_f64(8.0 * bytes as f64 / self.rate_from(sender) as f64)
    }

    /// The two directions must not lose the same packets.
    pub(crate) fn seed_from(&self, sender: Side) -> Option<u64> {
        (self.seed).map(|seed| seed.wrapping_mul(2) | sender as u64)
    }

    /// This link without anything that drops packets or varies their delay.
    pub(crate) fn steady(self) -> Self {
        Self {
            loss: Loss::NONE,
            jitter_us: 0,
            queue: None,
            seed: None,
            ..self
        }
    }

    const fn plain(round_trip_us: u64, rate: u64) -> Self {
        Self {
            preset: None,
            round_trip_us,
            rate,
            directed_rates: [None; 2],
            loss: Loss::NONE,
            jitter_us: 0,
            mtu: 1500,
            initial_window: 10,
            queue: None,
            seed: None,
        }
    }
}

impl serde::Serialize for Link {
    fn serialize<S: serde::Serializer>(&self, output: S) -> Result<S::Ok, S::Error> {
        output.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Link {
    fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        (String::deserialize(input)?.parse()).map_err(serde::de::Error::custom)
    }
}
