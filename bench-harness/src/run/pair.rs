//! A client and a server on a link of their own.

use std::collections::{HashMap, HashSet};
use std::process::Command;
use std::time::{Duration, SystemTime};

use bench_results::{Case, Placement, Row};
use netsetup::{Capture, Testbed};

use super::attempt::Attempt;
use super::outside::{Programs, Server};
use super::workers::{Ground, Workers};
use crate::Error;
use crate::worker::Credentials;

/// What is made once for all the pairs of a [`Case`].
pub(super) enum Kit {
    Ours(Credentials),
    Outside(Programs),
}

/// Its processes are dropped at any failure, so that no handshake meets the remains of another.
pub(super) struct Pair {
    workers: Option<Workers>,
    outside: HashMap<Case, Server>,
    /// Those that have had their warm-up.
    warm: HashSet<Case>,
    /// Each outside server gets a new one, since closed connections may still hold the last.
    ports: std::iter::Cycle<std::ops::Range<u16>>,
    /// Opened beforehand, since that takes long enough to upset the pairs' offsets.
    capture: Option<Capture>,
    pub ground: Ground,
}

const NOT_RUNNING: &str = "the processes are not running";

impl Pair {
    pub fn new(ground: Ground) -> Self {
        Self {
            workers: None,
            outside: HashMap::new(),
            warm: HashSet::new(),
            ports: (20_000..30_000).cycle(),
            capture: None,
            ground,
        }
    }

    /// Starts the processes that a row needs, unless they run.
    pub fn start(
        &mut self,
        row: &Row,
        kit: &Kit,
        worker: &dyn Fn() -> Command,
        placement: &Placement,
    ) -> Result<(), Error> {
        match (kit, self.ground.testbed()) {
            (Kit::Ours(..), _) if self.workers.is_none() => {
                self.workers = Some(self.ground.start(worker, placement)?)
            }
            (Kit::Outside(programs), Some(testbed)) if !self.outside.contains_key(&row.case) => {
                let server =
                    programs.serve(testbed, self.ports.next().unwrap_or_default(), placement);
                let server =
                    server.map_err(|cause| Error::Worker(format!("{}: {cause}", row.case)))?;
                self.outside.insert(row.case.clone(), server);
            }
            _ => {}
        }
        Ok(())
    }

    pub fn stop(&mut self) {
        self.workers = None;
        self.outside.clear();
        self.warm.clear();
    }

    /// Makes a row's first handshake, which is not recorded, unless it has been made.
    pub fn warm_up(&mut self, row: &Row, kit: &Kit, timeout: Duration) -> Result<(), String> {
        if self.warm.contains(&row.case) {
            return Ok(());
        }
        self.start_capture().map_err(|error| error.to_string())?;
        match kit {
            Kit::Ours(credentials) => {
                self.with_workers(|workers| workers.warm_up(&row.case, credentials, timeout))?
            }
            Kit::Outside(programs) => drop(self.connect_outside(row, programs, timeout)?),
        }
        // This waits for the closing packets, which would hold up the next SYN on a slow link.
        let finished = self.capture.take().map(Capture::finish).transpose();
        finished.map_err(|error| error.to_string())?;
        self.warm.insert(row.case.clone());
        Ok(())
    }

    pub fn prepare(&mut self, row: &Row, kit: &Kit) -> Result<(), String> {
        match kit {
            Kit::Ours(_) => self.with_workers(|workers| workers.prepare(&row.case)),
            Kit::Outside(_) => Ok(()),
        }
    }

    pub fn start_capture(&mut self) -> Result<(), Error> {
        self.capture = self.ground.testbed().map(Testbed::capture).transpose()?;
        Ok(())
    }

    pub fn handshake(
        &mut self,
        row: &Row,
        kit: &Kit,
        mut delay: Duration,
    ) -> Result<Attempt, Error> {
        if self.ground.testbed().is_none() {
            // The order to the server and the last connection's end must not hold up the SYN.
            delay += self.ground.round_trip;
        }
        let due = SystemTime::now() + delay;
        let timeout = row.effort.timeout();
        self.take_lateness();
        let capture = self.capture.take();
        let finish = || capture.map(Capture::finish).transpose();
        let (attempt, trace) = match kit {
            Kit::Ours(_) => {
                let accounts =
                    self.with_workers(|workers| workers.handshake(&row.case, delay, timeout));
                let trace = finish()?;
                let join =
                    |(client, server)| Attempt::succeeded(row, &client, &server, trace.as_ref());
                (accounts.map(join), trace)
            }
            Kit::Outside(programs) => {
                std::thread::sleep(delay);
                let key_log = self.connect_outside(row, programs, timeout);
                let trace = finish()?;
                let observe = |key_log| Attempt::observed(due, trace.as_ref(), key_log);
                (key_log.map(observe), trace)
            }
        };
        let mut attempt = attempt.unwrap_or_else(|cause| Attempt::new(due, Err(cause)));
        attempt.held_up_s += self.take_lateness().as_secs_f64();
        Ok(attempt.with_trace(trace))
    }

    /// Pairs compute at multiples of the one-way delay, so they start at even offsets within it.
    pub fn offset(&self, row: &Row) -> Duration {
        self.ground.round_trip / 2 / row.effort.pairs as u32
    }

    pub fn process_ids(&self) -> impl Iterator<Item = u32> {
        let outside = self.outside.values().map(|server| server.process.0.id());
        outside.chain(self.workers.iter().flat_map(Workers::process_ids))
    }

    fn take_lateness(&self) -> Duration {
        (self.ground.testbed()).map_or(Duration::ZERO, Testbed::take_lateness)
    }

    fn connect_outside(
        &mut self,
        row: &Row,
        programs: &Programs,
        timeout: Duration,
    ) -> Result<String, String> {
        let ends = self.ground.testbed().zip(self.outside.get(&row.case));
        let (testbed, server) = ends.ok_or(NOT_RUNNING)?;
        programs
            .connect(testbed, server, timeout)
            .inspect_err(|_| self.stop())
    }

    fn with_workers<T>(
        &mut self,
        job: impl FnOnce(&mut Workers) -> Result<T, String>,
    ) -> Result<T, String> {
        job(self.workers.as_mut().ok_or(NOT_RUNNING)?).inspect_err(|_| self.stop())
    }
}
