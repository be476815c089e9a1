//! How long a certificate or a list holds.

use std::time::Duration;

use anyhow::{Result, ensure};

const DAY: Duration = Duration::from_hours(24);
const MAX_DAYS: u32 = 36_525;

pub const OF_AUTHORITY: Duration = DAY.saturating_mul(3650);
pub const OF_LEAF: Duration = DAY.saturating_mul(365);
pub const OF_LIST: Duration = DAY.saturating_mul(30);

// Each command gives `--days` its own help.
#[derive(clap::Args)]
pub struct Lifetime {
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_DAYS)))]
    days: Option<u32>,
    /// The same in any unit, such as 90s, 10m or 12h
    #[arg(long, value_name = "TIME", value_parser = parse, conflicts_with = "days")]
    lifetime: Option<Duration>,
}

impl Lifetime {
    pub fn or(&self, default: Duration) -> Duration {
        let days = self.days.map(|days| DAY * days);
        self.lifetime.or(days).unwrap_or(default)
    }
}

pub fn parse(text: &str) -> Result<Duration> {
    let time = humantime::parse_duration(text)?;
    ensure!(
        (Duration::from_secs(1)..=DAY * MAX_DAYS).contains(&time),
        "it must be between a second and {MAX_DAYS} days"
    );
    Ok(time)
}
