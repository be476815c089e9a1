//! What to measure.

mod checks;
mod file;
mod models;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use bench_results::{Case, Commands, Effort, Load, MAX_ROWS, MAX_SAMPLES};
use bench_results::{Mistake, Models, Presentation, Route, Row, input};
use itertools::{Itertools, iproduct};
use netsetup::Link;

use crate::{Error, PlanError};

/// The rows of an experiment: each a case on a link, with how often to measure it.
///
/// ```
/// let plan = bench_harness::Plan::from_toml(br#"
///     cases = ["tls/mlkem768/mldsa44", "optls/dctidh-2048/known"]
///     links = ["200ms,10mbit"]
///     sweep.rate = ["46kbit", "250kbit", "1mbit"]
///     samples = 20
/// "#)?;
/// assert_eq!(plan.row_count(), 6);
/// # Ok::<(), bench_harness::PlanError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub(crate) rows: Vec<Row>,
    pub(crate) outside: BTreeMap<String, Commands>,
    pub(crate) models: Models,
    pub(crate) report: Presentation,
}

const PRESETS: [(&str, &str); 2] = [
    ("default", include_str!("../../presets/default.toml")),
    ("paper", include_str!("../../presets/paper.toml")),
];

impl Plan {
    /// The largest plan that is parsed, in bytes.
    pub const MAX_TOML_LEN: usize = 1 << 20;

    /// `default`, a comparison of about a minute, or `paper`, all of the paper's Table 6.
    ///
    /// # Errors
    ///
    /// If there is no preset of that name. The error lists the names.
    pub fn preset(name: &str) -> Result<Self, PlanError> {
        let name = input::choose("preset", name, PRESETS.map(|(name, _)| name))?;
        Self::from_toml(HashMap::from(PRESETS)[name].as_bytes())
    }

    /// Every case on every link, 20 times. An empty list stands for that of the default preset.
    ///
    /// # Errors
    ///
    /// If a case names an unknown algorithm, if that makes more than 2000 rows, or there are more than 256 links.
    pub fn matrix(cases: &[Case], links: &[Link]) -> Result<Self, PlanError> {
        let (cases, report) = match cases {
            [] => Self::preset("default").map(|plan| (plan.cases(), plan.report))?,
            _ => (
                cases.iter().unique().cloned().collect(),
                Presentation::default(),
            ),
        };
        let links = match links {
            [] => vec![Link::CONTINENTAL, Link::TRANSATLANTIC],
            _ => links.iter().unique().copied().collect(),
        };
        let row = |(case, link)| Row::new(case, Route::Emulated(link), Effort::default());
        let rows = iproduct!(cases, links).map(row);
        let plan = Self {
            rows: rows.take(MAX_ROWS + 1).collect(),
            outside: BTreeMap::new(),
            models: Models::default(),
            report,
        };
        plan.check()
    }

    /// Reads a plan's file.
    ///
    /// # Errors
    ///
    /// [`Error::Files`] if the file cannot be read, and [`Error::Plan`] if [`from_toml`](Self::from_toml) refuses it.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let bytes = input::read(path, Self::MAX_TOML_LEN)?;
        Self::from_toml(&bytes).map_err(|cause| Error::Plan(path.into(), cause))
    }

    /// Parses a plan. The manual's page on experiments lists the keys.
    ///
    /// # Errors
    ///
    /// - If the text is longer than [`MAX_TOML_LEN`](Self::MAX_TOML_LEN), or is not TOML.
    /// - If a key is unknown or missing, or a value is malformed or out of range. The error gives the line.
    /// - If a row occurs twice, names an outside case without commands, or cannot be put under its load.
    /// - If the plan has no rows, more than 2000 rows, or more than 256 pairs on all its links together.
    pub fn from_toml(bytes: &[u8]) -> Result<Self, PlanError> {
        input::check_size(bytes.len() as u64, Self::MAX_TOML_LEN)?;
        file::parse(&input::text(bytes)?)?.check()
    }

    /// Replaces how long every row runs: up to `samples` handshakes, for up to `time`, or both.
    ///
    /// With neither, the plan stays as it is.
    ///
    /// # Errors
    ///
    /// If `samples` is not 1 to 2,000,000, if `time` is not 1 ms to 1000 hours, or if `time` gives a load level too few or too
    /// many clients.
    pub fn with_limits(
        self,
        samples: Option<u64>,
        time: Option<Duration>,
    ) -> Result<Self, PlanError> {
        if samples.is_none() && time.is_none() {
            return Ok(self);
        }
        self.with_effort(|effort| {
            effort.samples = samples.unwrap_or(MAX_SAMPLES);
            effort.slow_samples = None;
            effort.time_s = time.map(|time| time.as_secs_f64());
        })
    }

    /// Runs every row on this many pairs of a client and a server at once.
    ///
    /// # Errors
    ///
    /// If `pairs` is 0, if all links together would have more than 256 pairs, or if a row is under load and `pairs`
    /// is not 1.
    pub fn with_pairs(self, pairs: u64) -> Result<Self, PlanError> {
        self.with_effort(|effort| effort.pairs = pairs)
    }

    /// Measures each row's capacity under this load, in place of single handshakes.
    ///
    /// A row's time is that of one load level.
    ///
    /// # Errors
    ///
    /// If a case resumes or is an outside one, or a load level would not have 1 to 500,000 clients.
    pub fn with_load(mut self, load: &Load) -> Result<Self, PlanError> {
        let rows = self.rows.into_iter().map(|row| under(row, load));
        self.rows = rows.unique_by(checks::identity).collect();
        self.check()
    }

    /// The number of rows.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn check(self) -> Result<Self, PlanError> {
        if self.rows.len() > MAX_ROWS {
            return Err(Mistake::TooMany(MAX_ROWS as u64, "rows").into());
        }
        models::check(&self.models)?;
        let mut seen = HashSet::new();
        for row in &self.rows {
            checks::row(row, &mut seen, &self.outside, &self.models)?;
        }
        self.outside.values().try_for_each(checks::commands)?;
        // No report could read more. The count of a row with a time is not known yet.
        let counted = self
            .rows
            .iter()
            .filter(|row| row.effort.time_s.is_none() && row.load.is_none());
        let counts =
            counted.map(|row| row.effort.samples.max(row.effort.slow_samples.unwrap_or(0)));
        if counts.sum::<u64>() > MAX_SAMPLES {
            return Err(Mistake::TooMany(MAX_SAMPLES, "samples in all rows together").into());
        }
        if self.links().map(|link| self.pairs_on(link)).sum::<u64>() > checks::MAX_PAIRS {
            return Err(Mistake::TooMany(checks::MAX_PAIRS, "pairs on all links together").into());
        }
        Ok(self)
    }

    /// Each row once, with the real path in place of its link.
    pub(crate) fn over_real_path(mut self) -> Self {
        self.rows.iter_mut().for_each(|row| row.link = Route::Real);
        self.rows = self.rows.into_iter().unique_by(checks::identity).collect();
        self
    }

    /// Gives the rows on each link the fewest pairs among them, and turns if any takes them. Returns the links where
    /// that changed a row.
    ///
    /// A link that has one case with several numbers of pairs is there to compare those, and stays as it is.
    pub(crate) fn equalise_pairs(&mut self) -> Vec<Route> {
        let mut changed = Vec::new();
        for link in Vec::from_iter(self.links()) {
            let rows = self.rows.iter_mut();
            let rows = Vec::from_iter(rows.filter(|row| row.link == link && row.load.is_none()));
            let conditions = rows
                .iter()
                .map(|row| (row.effort.pairs, row.effort.take_turns));
            if conditions.clone().all_equal() || !rows.iter().map(|row| &row.case).all_unique() {
                continue;
            }
            let pairs = conditions
                .clone()
                .map(|(pairs, _)| pairs)
                .min()
                .unwrap_or(1);
            let take_turns = pairs > 1 && conditions.clone().any(|(_, take_turns)| take_turns);
            for row in rows {
                row.effort.pairs = pairs;
                row.effort.take_turns = take_turns;
            }
            changed.push(link);
        }
        changed
    }

    pub(crate) fn cases(&self) -> Vec<Case> {
        let cases = self.rows.iter().map(|row| &row.case);
        cases.unique().cloned().collect()
    }

    pub(crate) fn links(&self) -> impl Iterator<Item = Route> {
        self.rows.iter().map(|row| row.link).unique()
    }

    pub(crate) fn pairs_on(&self, link: Route) -> u64 {
        let rows = self.rows.iter().filter(|row| row.link == link);
        rows.map(|row| row.effort.pairs).max().unwrap_or(0)
    }

    fn with_effort(mut self, change: impl Fn(&mut Effort)) -> Result<Self, PlanError> {
        self.rows.iter_mut().for_each(|row| change(&mut row.effort));
        self.check()
    }
}

fn under(mut row: Row, load: &Load) -> Row {
    row.effort.pairs = 1;
    row.load = Some(load.clone());
    row
}
