//! Offers a server one load after another.

use std::time::SystemTime;

use bench_results::{FORMAT_VERSION, Load, LoadLevel, Metric, Row};

use super::Event;
use super::attempt::unix_s;
use super::journal::Journal;
use super::rig::Rig;
use super::workers::Workers;
use crate::Error;
use crate::worker::load::{Order, Service};
use crate::worker::messages::Request;

/// Takes the rows in turn, a level at a time, so that drift hits them alike. `levels` are those of earlier sittings.
pub(super) fn run(
    rows: &[Row],
    mut levels: Vec<LoadLevel>,
    rig: &mut Rig<'_>,
    journal: &mut Journal<'_>,
) -> Result<(), Error> {
    loop {
        let before = levels.len();
        for row in rows {
            let rate_per_s = match next(row, &levels) {
                Next::Rate(rate_per_s) => rate_per_s,
                Next::Guess => first_rate(row, rig, journal)?,
                Next::Done => continue,
            };
            let label = format!("{row} at {rate_per_s} clients a second");
            (journal.observer)(Event::Step(&label));
            let measured = offer(row, rate_per_s, rig, journal)?;
            let completed_per_s = measured.completed_per_s();
            let note = format!("{label}: {completed_per_s:.1} served a second");
            (journal.observer)(Event::Note(&note));
            check(&measured, journal)?;
            levels.push(measured);
            journal.folder.save_levels(&levels)?;
        }
        if levels.len() == before {
            return Ok(());
        }
    }
}

pub(super) fn is_done(row: &Row, levels: &[LoadLevel]) -> bool {
    next(row, levels) == Next::Done
}

#[derive(Debug, PartialEq)]
enum Next {
    Rate(f64),
    /// The first level of a rising load.
    Guess,
    Done,
}

fn next(row: &Row, levels: &[LoadLevel]) -> Next {
    const RISE: f64 = 1.5;
    let key = row.key();
    let is_own = |level: &&LoadLevel| level.case == key.case && level.link == key.link;
    let own = Vec::from_iter(levels.iter().filter(is_own));
    let rates = row.load.as_ref().map(|load| &load.rates_per_s[..]);
    let rate = match (rates, own.last()) {
        (Some([]), None) => return Next::Guess,
        (Some([]), Some(last)) => Some(two_digits(RISE * last.offered_per_s)).filter(|rate| {
            !falls_behind(last)
                && own.len() < Load::MAX_LEVELS
                && rate * row.level_s(*rate) <= Load::MAX_CLIENTS
        }),
        (rates, _) => rates.and_then(|rates| rates.get(own.len()).copied()),
    };
    rate.map_or(Next::Done, Next::Rate)
}

/// A third of what the server's cores allow, going by one timed and checked handshake.
fn first_rate(row: &Row, rig: &mut Rig<'_>, journal: &Journal<'_>) -> Result<f64, Error> {
    let (attempts, _) = rig.run_pass(row, 1, None)?;
    let measurement = attempts[0].outcome.as_ref().ok();
    let cpu_s = measurement.and_then(|all| all.get(Metric::ServerCpu));
    let cores = journal.record.placement.server_cores.len() as f64;
    let rate_per_s = cpu_s.map_or(1.0, |cpu_s| cores / cpu_s / 3.0);
    let level_s = row.level_s(rate_per_s);
    Ok(two_digits(
        rate_per_s.clamp(2.0 / level_s, Load::MAX_CLIENTS / 2.0 / level_s),
    ))
}

/// Each level has processes of its own, and so meets no backlog.
fn offer(
    row: &Row,
    rate_per_s: f64,
    rig: &mut Rig<'_>,
    journal: &mut Journal<'_>,
) -> Result<LoadLevel, Error> {
    let duration_s = row.level_s(rate_per_s);
    // Given their number, the arrivals of a Poisson process are uniform.
    let arrive = |_| (fastrand::f64() * duration_s * 1e6).floor() / 1e6;
    let mut arrivals_s =
        Vec::from_iter((0..(rate_per_s * duration_s).round() as usize).map(arrive));
    arrivals_s.sort_by(f64::total_cmp);

    let mut workers = rig.start_under_load(row)?;
    let failed = |cause| Error::Worker(format!("{row}: {cause}"));
    let order = Request::Load(Order::Restock);
    let restock = |workers: &mut Workers| workers.server.ask::<f64>(&order).map_err(failed);
    let cpu_before_s = restock(&mut workers)?;
    journal.restart_contention(workers.process_ids());
    let started_unix_s = unix_s(SystemTime::now());
    let order = Request::Load(Order::Offer {
        arrivals_s: arrivals_s.clone(),
        timeout: row.effort.timeout(),
    });
    let service: Service = workers.client.ask(&order).map_err(failed)?;
    let server_cpu_s = restock(&mut workers)? - cpu_before_s;
    journal.check_contention(workers.process_ids())?;
    Ok(LoadLevel {
        format_version: FORMAT_VERSION,
        case: row.key().case,
        link: row.key().link,
        machine: journal.host_name.clone(),
        started_unix_s,
        offered_per_s: rate_per_s,
        duration_s,
        arrivals_s,
        latencies_s: service.latencies_s,
        first_error: service.first_error,
        client_cpu_s: service.client_cpu_s,
        server_cpu_s,
    })
}

/// Warns if a level's rate is not what the server can sustain.
fn check(level: &LoadLevel, journal: &mut Journal<'_>) -> Result<(), Error> {
    const BUSY_PERCENT: f64 = 80.0;
    const OVERDRAWN_PERCENT: f64 = 110.0;
    let elapsed_s = level.ends_s().fold(level.duration_s, f64::max);
    let placement = &journal.record.placement;
    let percent = |cpu_s: f64, cores: &[usize]| 100.0 * cpu_s / elapsed_s / cores.len() as f64;
    let client = percent(level.client_cpu_s, &placement.client_cores);
    let server = percent(level.server_cpu_s, &placement.server_cores);
    let row = format!("{} on {}", level.case, level.link);
    if let (Some(cause), 0) = (&level.first_error, level.served()) {
        let warning = format!("no client of {row} was served: {cause}");
        journal.warn(&format!("unserved {row}"), &warning)
    } else if falls_behind(level) && server < BUSY_PERCENT {
        let warning = format!(
            "{row} fell behind at {} clients a second with the server's cores {server:.0}% busy and the \
             clients' {client:.0}%, so the limit may be the clients, the link or its emulator",
            level.offered_per_s
        );
        journal.warn(&format!("limit {row}"), &warning)
    } else if server > OVERDRAWN_PERCENT {
        let warning = format!(
            "{row} lived on keys made beforehand at {} clients a second, and cannot sustain that: with their \
             replacement it needs {server:.0}% of the server's cores; give each load level more time",
            level.offered_per_s
        );
        journal.warn(&format!("stock {row}"), &warning)
    } else {
        Ok(())
    }
}

/// A few clients are always on their way when the level ends.
fn falls_behind(level: &LoadLevel) -> bool {
    let clients = level.arrivals_s.len() as f64;
    let served = level.completed_per_s() * level.duration_s;
    served == 0.0 || clients - served > (0.1 * clients).max(3.0)
}

fn two_digits(number: f64) -> f64 {
    format!("{number:.1e}").parse().unwrap_or(number)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Plan;

    /// The levels against a server that takes 10 ms for each client, one after the other, across 100 ms.
    fn levels(load: &str) -> Vec<LoadLevel> {
        let plan = format!("cases = ['kemtls/mlkem768']\nlinks = ['continental']\nload = {load}");
        let row = &Plan::from_toml(plan.as_bytes()).unwrap().rows[0];
        let mut levels = Vec::new();
        loop {
            let rate = match next(row, &levels) {
                Next::Rate(rate) => rate,
                Next::Guess => 30.0,
                Next::Done => return levels,
            };
            let arrivals_s =
                Vec::from_iter((0..(5.0 * rate) as u32).map(|client| f64::from(client) / rate));
            let latencies_s = arrivals_s.iter().scan(0.0, |free_s, &arrival_s| {
                *free_s = arrival_s.max(*free_s) + 0.01;
                Some(Some(*free_s - arrival_s + 0.1))
            });
            levels.push(LoadLevel {
                format_version: FORMAT_VERSION,
                case: row.key().case,
                link: row.key().link,
                machine: String::new(),
                started_unix_s: 0.0,
                offered_per_s: rate,
                duration_s: 5.0,
                latencies_s: latencies_s.collect(),
                arrivals_s,
                first_error: None,
                client_cpu_s: 0.0,
                server_cpu_s: 0.0,
            });
        }
    }

    #[test]
    fn a_rising_load_finds_the_capacity() {
        let offered =
            |levels: &[LoadLevel]| Vec::from_iter(levels.iter().map(|level| level.offered_per_s));
        let rising = levels("'rising'");
        assert_eq!(offered(&rising), [30.0, 45.0, 68.0, 100.0, 150.0]);
        for level in rising {
            assert!((level.completed_per_s() - level.offered_per_s.min(100.0)).abs() < 0.5);
        }
        assert_eq!(offered(&levels("[500, 20.5]")), [500.0, 20.5]);
    }
}
