//! Builds an emulated link or measures the real path, and records what it found.

use std::time::Duration;

use bench_results::{Record, Route};
use netsetup::{Sandbox, Testbed};

use super::workers::{Ends, Ground};
use super::{Event, Observer, remote};
use crate::Error;

/// A [`Ground`] for each of the `pairs` on `route`.
pub(super) fn build(
    route: Route,
    pairs: u64,
    record: &mut Record,
    sandbox: Option<&Sandbox>,
    observer: Observer<'_>,
) -> Result<Vec<Ground>, Error> {
    let Route::Emulated(link) = route else {
        return real(pairs, record, observer);
    };
    let (sandbox, emulator) = (sandbox.zip(record.machine.emulator)).ok_or(Error::RealPath)?;
    let mut entry = record.links.iter_mut().find(|entry| entry.link == link);
    // No two testbeds of a run, of its shards or of its resumptions may lose the same packets.
    let earlier_shards = record.shard.map_or(0, |shard| shard.number - 1);
    let earlier_copies = entry.as_ref().map_or(0, |entry| entry.measured.len());
    let first_copy = (earlier_shards << 32) + earlier_copies as u64;
    let ground = |pair| {
        let testbed = Testbed::new(sandbox, link.reseeded(first_copy + pair), emulator)?;
        let measured = testbed.calibration();
        entry.iter_mut().for_each(|it| it.measured.push(measured));
        if pair == 0 {
            let note = format!("Link {link} ({emulator}): measured {measured}");
            observer(Event::Note(&note));
        }
        Ok(Ground {
            round_trip: link.round_trip(),
            ends: Ends::Emulated(testbed.into()),
        })
    };
    (0..pairs).map(ground).collect()
}

fn real(pairs: u64, record: &mut Record, observer: Observer<'_>) -> Result<Vec<Ground>, Error> {
    let server = record.server.as_mut().ok_or(Error::RealPath)?;
    let path = remote::measure_path(&server.remote)?;
    server.path.push(path);
    let note = format!("Path to {}: measured {path}", server.host_name);
    observer(Event::Note(&note));
    let ground = |index| Ground {
        ends: Ends::Real(server.remote.clone(), index),
        round_trip: Duration::from_secs_f64(path.round_trip_s),
    };
    Ok((0..pairs as usize).map(ground).collect())
}
