//! Runs a plan.

mod attempt;
mod capacity;
mod contention;
mod journal;
mod links;
mod opening;
mod outside;
mod pair;
mod pilot;
mod process;
mod remote;
mod rig;
mod schedule;
mod session;
mod stream;
mod timeline;
mod workers;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use bench_results::{Folder, Remote, Results, Route, Shard};
use netsetup::{Emulator, Sandbox};

use crate::{Cores, Error, Plan, PlanError};
use session::Session;

/// A plan, and the folder that its samples go to.
///
/// Each sample is saved as it comes, so a run can be stopped in any way and [resumed](Self::resume).
///
/// Unless its server is on another machine, making a run enters a [`Sandbox`]. Do so before starting any thread.
#[derive(Debug)]
pub struct Run {
    plan: Plan,
    path: PathBuf,
    options: Options,
    /// A run with a remote server has none, since ssh would not find the user's keys inside one.
    sandbox: Option<Sandbox>,
    earlier: Option<(Folder, Results)>,
    /// The links whose rows asked for different pairs.
    equalised: Vec<Route>,
}

/// How a new run is made. A resumed run keeps what it began with.
#[derive(Debug, Default)]
pub struct Options {
    /// The default is netem where the kernel has it.
    pub emulator: Option<Emulator>,
    /// Which cores each side gets.
    pub cores: Cores,
    /// Makes the run one part of its plan.
    pub shard: Option<Shard>,
    /// Puts the server on another machine. The real path to it replaces the plan's links.
    pub remote: Option<Remote>,
    /// Keeps every sample's frames in `capture.pcap`, and their secrets in `keys.log`.
    pub pcap: bool,
}

/// What a run has to say while it works.
#[derive(Debug)]
pub enum Event<'a> {
    /// A step begins that takes no samples, such as a warm-up.
    Step(&'a str),
    /// A row's next handshakes begin.
    Progress {
        /// The row.
        step: &'a str,
        /// Handshakes recorded so far.
        samples: u64,
        /// An estimate for the whole run.
        time_left: Duration,
    },
    /// Something that may distort the results. It is kept in `run.json` too.
    Warning(&'a str),
    /// Something else that is worth a line, such as what a link measures.
    Note(&'a str),
}

type Observer<'a> = &'a mut dyn FnMut(Event<'_>);
type Launcher<'a> = &'a (dyn Fn() -> Command + Sync);

impl Run {
    /// A new run into `folder`, which need not exist.
    ///
    /// # Errors
    ///
    /// If the folder holds a run, or the process may make no namespaces.
    pub fn new(mut plan: Plan, folder: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        Folder::check_free(folder.as_ref())?;
        if options.remote.is_some() {
            plan = plan.over_real_path();
        }
        let equalised = plan.equalise_pairs();
        let run = Self::enter(plan, folder.as_ref(), options, None)?;
        Ok(Self { equalised, ..run })
    }

    /// The rest of the run in `folder`. A finished run stays as it is, unless it is [extended](Self::with_limits).
    ///
    /// # Errors
    ///
    /// If the folder cannot be read, is in use, has no `run.json`, or holds a merged run or an invalid plan.
    pub fn resume(folder: impl AsRef<Path>) -> Result<Self, Error> {
        let path = folder.as_ref();
        let folder = Folder::reopen(path)?;
        let results = Results::read(path)?;
        let record = results.record.as_ref();
        let record = record.ok_or_else(|| bench_results::Error::NoRecord(path.into()))?;
        if !record.parts.is_empty() {
            return Err(Error::Merged(path.into()));
        }
        let plan = Plan {
            rows: [&record.rows[..], &record.loads].concat(),
            outside: record.outside.clone(),
            models: record.models.clone(),
            report: record.report.clone(),
        };
        let plan = plan
            .check()
            .map_err(|cause| Error::Plan(path.into(), cause))?;
        let options = Options {
            emulator: record.machine.emulator,
            remote: record.server.as_ref().map(|server| server.remote.clone()),
            ..Options::default()
        };
        Self::enter(plan, path, options, Some((folder, results)))
    }

    /// Applies [`Plan::with_limits`], which extends a resumed run. The samples that a row has count toward them.
    ///
    /// # Errors
    ///
    /// Those of [`Plan::with_limits`].
    pub fn with_limits(
        mut self,
        samples: Option<u64>,
        time: Option<Duration>,
    ) -> Result<Self, PlanError> {
        self.plan = self.plan.with_limits(samples, time)?;
        Ok(self)
    }

    /// Builds and measures the links, then makes the handshakes.
    ///
    /// `worker` gives the command for a client or a server process, which must call [`work`](crate::work).
    ///
    /// # Errors
    ///
    /// If a link, a certificate or a process cannot be made ready, if the folder cannot be written, or if a resumed
    /// run began on another machine or with another version. A handshake that fails is a sample, and no error.
    pub fn execute(
        self,
        worker: &(dyn Fn() -> Command + Sync),
        observer: &mut dyn FnMut(Event<'_>),
    ) -> Result<(), Error> {
        for link in &self.equalised {
            let pairs = self.plan.pairs_on(*link);
            let note = format!(
                "Every row on {link} runs with pairs = {pairs} and the same take_turns, so that they compare"
            );
            observer(Event::Note(&note));
        }
        Session::open(self, worker, observer)?.map_or(Ok(()), Session::run)
    }

    fn enter(
        plan: Plan,
        path: &Path,
        options: Options,
        earlier: Option<(Folder, Results)>,
    ) -> Result<Self, Error> {
        Ok(Self {
            plan,
            path: path.into(),
            sandbox: options.remote.is_none().then(Sandbox::enter).transpose()?,
            options,
            earlier,
            equalised: Vec::new(),
        })
    }
}
