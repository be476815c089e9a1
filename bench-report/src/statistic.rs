//! A quantile of a metric, and the words and units for it.

use bench_results::{Metric, Presentation};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Statistic {
    pub metric: Metric,
    pub fraction: f64,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Unit {
    pub name: &'static str,
    /// Of this unit in a second, a byte or a packet.
    pub scale: f64,
    /// In tables.
    pub decimals: usize,
}

impl Statistic {
    pub const MEDIAN: Self = Self::median_of(Metric::ServerFinished);
    pub const P95: Self = Self {
        fraction: 0.95,
        ..Self::MEDIAN
    };

    pub fn chosen_in(options: &Presentation) -> Self {
        Self {
            metric: options.metric.unwrap_or(Self::MEDIAN.metric),
            fraction: options.quantile.unwrap_or(Self::MEDIAN.fraction),
        }
    }

    /// Another quantile of the same metric.
    pub fn at(self, fraction: f64) -> Self {
        Self { fraction, ..self }
    }

    pub const fn median_of(metric: Metric) -> Self {
        Self {
            metric,
            fraction: 0.5,
        }
    }

    /// `median`, `P95` or `P99.9`.
    pub fn quantile_name(self) -> String {
        match self.fraction {
            0.5 => "median".into(),
            fraction => format!("P{}", (fraction * 1e8).round() / 1e6),
        }
    }

    pub fn description(self) -> String {
        format!("{} of the {}", self.quantile_name(), self.quantity())
    }

    /// A sentence on how many samples it takes, if more than one.
    pub fn requirement(self) -> String {
        match optls_stats::samples_needed(self.fraction) {
            1 => String::new(),
            count => format!(
                " {} needs {count} samples, and is left empty with fewer.",
                self.quantile_name()
            ),
        }
    }

    pub fn title(self) -> String {
        match self.metric {
            Metric::ServerFinished => "Handshake latency".into(),
            _ => capitalised(self.subject()),
        }
    }

    pub fn quantity(self) -> &'static str {
        match self.metric {
            Metric::ServerFinished => "time until the client has verified the server's Finished",
            Metric::ClientFinished => "time until the client has sent its Finished",
            Metric::ServerDone => "time until the server has verified the client's Finished",
            Metric::TcpConnect => "time until TCP has connected",
            Metric::FirstByte => "time until the reply's first byte",
            Metric::LastByte => "time until the reply's last byte",
            Metric::KexBytes => "bytes for the key exchange",
            Metric::AuthBytes => "bytes for authentication",
            Metric::ClientSentBytes => "TLS bytes from the client",
            Metric::ServerSentBytes => "TLS bytes from the server",
            Metric::ClientCpu => "client's CPU time",
            Metric::ServerCpu => "server's CPU time",
            Metric::WireBytes => "bytes on the wire",
            Metric::Packets => "packets of a connection",
            Metric::Retransmissions => "retransmissions of a connection",
        }
    }

    /// Short enough for a title or an axis.
    pub fn subject(self) -> &'static str {
        match self.metric {
            Metric::ServerFinished => "latency",
            Metric::ClientFinished => "time to the client's Finished",
            Metric::ServerDone => "time to the server's completion",
            Metric::TcpConnect => "time to connect",
            Metric::FirstByte => "time to the first byte",
            Metric::LastByte => "time to the last byte",
            _ => self.quantity(),
        }
    }

    /// A failure took too long, so it counts in the times on the clock. Its bytes and CPU time are unknown.
    pub fn ranks_failures(self) -> bool {
        self.metric.is_time() && ![Metric::ClientCpu, Metric::ServerCpu].contains(&self.metric)
    }

    /// The unit of tables.
    pub fn unit(self) -> Unit {
        match self.metric {
            Metric::Packets | Metric::Retransmissions => Unit::new("packets", 1.0, 1),
            metric if metric.is_time() => Unit::MILLISECONDS,
            _ => Unit::new("bytes", 1.0, 1),
        }
    }
}

impl Unit {
    pub const MILLISECONDS: Self = Self::new("ms", 1e3, 2);
    pub const SECONDS: Self = Self::new("s", 1.0, 3);
    pub const RATIO: Self = Self::new("", 1.0, 4);

    pub const fn new(name: &'static str, scale: f64, decimals: usize) -> Self {
        Self {
            name,
            scale,
            decimals,
        }
    }

    /// Seconds in place of many milliseconds.
    pub fn for_values_up_to(self, most: f64) -> Self {
        match self == Self::MILLISECONDS && most >= 10.0 {
            true => Self::SECONDS,
            false => self,
        }
    }

    /// A value in this unit, with at least three digits.
    pub fn brief(self, value: f64) -> String {
        let value = value * self.scale;
        format!("{value:.*}", decimals_for(value, 3))
    }
}

/// The decimals that show so many significant digits of a value, but no more than six.
pub(crate) fn decimals_for(value: f64, digits: i32) -> usize {
    if value == 0.0 {
        return 0;
    }
    (f64::from(digits) - 1.0 - value.abs().log10().floor()).clamp(0.0, 6.0) as usize
}

/// The successes among ascending values, in which a failure is infinite.
pub(crate) fn finite(sorted: &[f64]) -> &[f64] {
    &sorted[..sorted.partition_point(|value| value.is_finite())]
}

pub(crate) fn capitalised(text: &str) -> String {
    let (first, rest) = text.split_at_checked(1).unwrap_or(("", text));
    first.to_uppercase() + rest
}
