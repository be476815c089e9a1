//! Rows on lossy links, whose pairs do not wait for each other.
//!
//! One lost packet can cost a handshake seconds, and a pass lasts as long as its slowest. So here a pair that has
//! finished takes the next sample, of any such row. Every handshake that begins is recorded, so none is favoured for
//! being quick.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, SystemTime};

use bench_results::{Route, Row};

use super::attempt::Attempt;
use super::pair::Pair;
use super::rig::{Equipment, Rig};
use super::schedule::Schedule;
use crate::Error;

/// A handshake that has ended.
pub(super) struct Finished {
    /// Of its row.
    pub index: usize,
    pub attempt: Attempt,
    pub process_ids: Vec<u32>,
}

pub(super) fn suits(row: &Row) -> bool {
    let is_lossy = row.link.emulated().is_some_and(|link| link.is_lossy());
    is_lossy && row.effort.pairs > 1 && !row.effort.take_turns
}

/// Makes the samples of `schedule`, `width` at a time. `save` gets them in the order in which they began, so that a
/// run that is stopped has not lost just its slow ones.
pub(super) fn run(
    rig: &mut Rig<'_>,
    rows: &[Row],
    schedule: Schedule,
    width: usize,
    mut save: impl FnMut(Finished) -> Result<(), Error>,
) -> Result<(), Error> {
    let equipment = &rig.equipment;
    let mut lanes = Vec::from_iter((0..width).map(|_| HashMap::new()));
    for (&route, pairs) in &mut rig.pairs {
        for (lane, pair) in lanes.iter_mut().zip(pairs) {
            lane.insert(route, pair);
        }
    }
    let order = Mutex::new(schedule.into_order().enumerate());
    let next = || order.lock().unwrap_or_else(PoisonError::into_inner).next();
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::channel();
        for mut lane in lanes {
            let sender = sender.clone();
            scope.spawn(move || {
                while let Some((number, index)) = next() {
                    let finished = sample(&mut lane, equipment, rows, index, number);
                    if sender.send((number, finished)).is_err() {
                        return;
                    }
                }
            });
        }
        drop(sender);
        let mut waiting = BTreeMap::new();
        let mut saved = 0;
        for (number, finished) in receiver {
            waiting.insert(number, finished?);
            while let Some(finished) = waiting.remove(&saved) {
                save(finished)?;
                saved += 1;
            }
        }
        Ok(())
    })
}

/// `lane` has a pair on each link, and `number` counts the samples of all rows.
fn sample(
    lane: &mut HashMap<Route, &mut Pair>,
    equipment: &Equipment<'_>,
    rows: &[Row],
    index: usize,
    number: usize,
) -> Result<Finished, Error> {
    let row = &rows[index];
    let pair = lane.get_mut(&row.link).expect("every link was built");
    let kit = &equipment.kits[&row.case];
    let ready = equipment
        .warm_up(pair, row)?
        .and_then(|()| pair.prepare(row, kit));
    // Once the pairs have started apart, they stay apart.
    let delay = match (number as u64) < row.effort.pairs {
        true => pair.offset(row) * number as u32,
        false => Duration::ZERO,
    };
    let attempt = match ready {
        Ok(()) => pair
            .start_capture()
            .and_then(|()| pair.handshake(row, kit, delay))?,
        Err(cause) => Attempt::new(SystemTime::now(), Err(cause)),
    };
    Ok(Finished {
        index,
        attempt,
        process_ids: pair.process_ids().collect(),
    })
}
