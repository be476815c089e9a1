//! All the links, pairs and certificates of a run.

use std::collections::HashMap;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use bench_results::{Case, Placement, Protocol, Record, Route, Row};
use netsetup::{Sandbox, Side, Testbed};

use super::attempt::Attempt;
use super::outside::Programs;
use super::pair::{Kit, Pair};
use super::process::Worker;
use super::remote::spawn_here;
use super::workers::Workers;
use super::{Event, Launcher, Observer, links};
use crate::worker::load::Order;
use crate::worker::messages::Request;
use crate::{Error, Plan};

/// The least timeout of each try at a warm-up. A row's own may be so short that most handshakes miss it.
const WARM_UP_TIMEOUTS_S: [u64; 4] = [2, 8, 32, 128];

pub(super) struct Rig<'a> {
    pub pairs: HashMap<Route, Vec<Pair>>,
    pub equipment: Equipment<'a>,
}

/// What all pairs share.
pub(super) struct Equipment<'a> {
    pub kits: HashMap<Case, Kit>,
    placement: Placement,
    worker: Launcher<'a>,
}

impl Equipment<'_> {
    /// Readies a pair for a row, and says whether that worked.
    ///
    /// A warm-up follows every failure. One that fails is tried again, since to record it would count failures
    /// twice.
    pub fn warm_up(&self, pair: &mut Pair, row: &Row) -> Result<Result<(), String>, Error> {
        let mut warm = Ok(());
        for least_s in WARM_UP_TIMEOUTS_S {
            let timeout = row.effort.timeout().max(Duration::from_secs(least_s));
            self.start(pair, row)?;
            warm = pair.warm_up(row, &self.kits[&row.case], timeout);
            if warm.is_ok() {
                break;
            }
        }
        Ok(warm)
    }

    fn start(&self, pair: &mut Pair, row: &Row) -> Result<(), Error> {
        pair.start(row, &self.kits[&row.case], self.worker, &self.placement)
    }
}

impl<'a> Rig<'a> {
    /// Builds what the rows of `plan` need, and adds to `record` what the links measure.
    pub fn new(
        plan: &Plan,
        record: &mut Record,
        sandbox: Option<&Sandbox>,
        worker: Launcher<'a>,
        observer: Observer<'_>,
    ) -> Result<Self, Error> {
        let mut pairs = HashMap::new();
        for route in plan.links() {
            observer(Event::Step(&format!("measuring {route}")));
            let grounds = links::build(route, plan.pairs_on(route), record, sandbox, observer)?;
            pairs.insert(route, grounds.into_iter().map(Pair::new).collect());
        }
        let equipment = Equipment {
            kits: make_kits(plan, worker, observer)?,
            placement: record.placement.clone(),
            worker,
        };
        // A mistake in a server's command must show before the run has taken its folder.
        for row in plan.rows.iter().filter(|row| row.case.is_outside()) {
            let pairs: &mut Vec<Pair> = pairs.get_mut(&row.link).expect("every link was built");
            equipment.start(&mut pairs[0], row)?;
        }
        Ok(Self { pairs, equipment })
    }

    /// Readies the first `size` pairs for a row, and says for each whether that worked.
    pub fn warm_up(&mut self, row: &Row, size: usize) -> Result<Vec<Result<(), String>>, Error> {
        let pairs = &mut self.pairs.get_mut(&row.link).expect("every link was built")[..size];
        // One after another, since an ssh server turns away many logins at once.
        (pairs.iter_mut()).try_for_each(|pair| self.equipment.start(pair, row))?;
        let warm = on_each(pairs, |_, pair| self.equipment.warm_up(pair, row));
        warm.into_iter().collect()
    }

    /// A handshake on each of `size` pairs, and how long that took without warm-ups.
    ///
    /// With a `turn`, the pairs start so far apart that they do not compute at once.
    pub fn run_pass(
        &mut self,
        row: &Row,
        size: usize,
        turn: Option<Duration>,
    ) -> Result<(Vec<Attempt>, Duration), Error> {
        // The time of a CSIDH action varies with its random points.
        const MARGIN: f64 = 1.1;
        let opening = Instant::now();
        let warm = self.warm_up(row, size)?;
        let start = if warm.iter().any(Result::is_ok) {
            Instant::now()
        } else {
            opening
        };
        let pairs = &mut self.pairs.get_mut(&row.link).expect("every link was built")[..size];
        let kit = &self.equipment.kits[&row.case];
        // All prepare before any starts its clock.
        let ready = on_each(pairs, |index, pair| {
            warm[index].clone().and_then(|()| pair.prepare(row, kit))
        });
        on_each(pairs, |_, pair| pair.start_capture())
            .into_iter()
            .collect::<Result<(), _>>()?;
        let stagger = match turn {
            Some(turn) => turn.mul_f64(MARGIN),
            None => pairs[0].offset(row),
        };
        let attempts = on_each(pairs, |index, pair| match ready[index].clone() {
            Ok(()) => pair.handshake(row, kit, stagger * index as u32),
            Err(cause) => Ok(Attempt::new(SystemTime::now(), Err(cause))),
        });
        Ok((
            attempts.into_iter().collect::<Result<_, _>>()?,
            start.elapsed(),
        ))
    }

    /// Stops all processes, and starts a server that takes any number of clients, and a client that has met it.
    pub fn start_under_load(&mut self, row: &Row) -> Result<Workers, Error> {
        self.stop();
        let Kit::Ours(credentials) = &self.equipment.kits[&row.case] else {
            unreachable!("a plan puts no outside case under load");
        };
        let ground = &self.pairs[&row.link][0].ground;
        let mut workers = ground.start(self.equipment.worker, &self.equipment.placement)?;
        let timeout = (row.effort.timeout()).max(Duration::from_secs(WARM_UP_TIMEOUTS_S[3]));
        let serve = Request::Load(Order::Serve(credentials.clone()));
        let meet = Request::Load(Order::Meet(credentials.clone(), workers.address, timeout));
        let met = (workers.server.ask(&serve)).and_then(|()| workers.client.ask::<()>(&meet));
        met.map_err(|cause| Error::Worker(format!("{row}: {cause}")))?;
        Ok(workers)
    }

    /// Empty for a link that no row needed.
    pub fn testbeds(&self, route: Route) -> impl Iterator<Item = &Testbed> {
        let pairs = self.pairs.get(&route).into_iter().flatten();
        pairs.filter_map(|pair| pair.ground.testbed())
    }

    pub fn process_ids(&self) -> impl Iterator<Item = u32> {
        self.pairs.values().flatten().flat_map(Pair::process_ids)
    }

    pub fn stop(&mut self) {
        self.pairs.values_mut().flatten().for_each(Pair::stop);
    }
}

/// A worker makes the certificates, since no other process may have a modelled algorithm.
fn make_kits(
    plan: &Plan,
    worker: Launcher<'_>,
    observer: Observer<'_>,
) -> Result<HashMap<Case, Kit>, Error> {
    let mut issuer = Worker::start(Side::Server, worker(), spawn_here)?;
    let make = |case: Case| {
        observer(Event::Step(&format!("certificates for {case}")));
        let kit = match &case.protocol {
            Protocol::Outside(name) => Kit::Outside(Programs::set_up(name, &plan.outside[name])?),
            _ => {
                let issued = issuer.ask(&Request::Issue(case.clone(), plan.models.clone()));
                Kit::Ours(issued.map_err(|cause| Error::Credentials {
                    case: case.to_string(),
                    cause,
                })?)
            }
        };
        Ok((case, kit))
    };
    plan.cases().into_iter().map(make).collect()
}

/// Runs `job` on all pairs at once.
fn on_each<T: Send>(pairs: &mut [Pair], job: impl Fn(usize, &mut Pair) -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let job = &job;
        let start = |(index, pair)| scope.spawn(move || job(index, pair));
        let threads = Vec::from_iter(pairs.iter_mut().enumerate().map(start));
        let joined = threads.into_iter().map(|thread| thread.join());
        (joined.map(|it| it.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))).collect()
    })
}
