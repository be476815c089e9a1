//! Reads a run's folder.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use serde::de::DeserializeOwned;

use crate::reader::{self, TornLine};
use crate::speed::Speeds;
use crate::timeline::Timelines;
use crate::{Case, Label, Models};
use crate::{Error, LoadLevel, Mistake, Record, RowKey, Series, Timeline, capacity, input};

pub(crate) const SAMPLES_FILE: &str = "samples.csv";
pub(crate) const RECORD_FILE: &str = "run.json";
pub(crate) const TIMELINES_FILE: &str = "timelines.json";
pub(crate) const CAPACITY_FILE: &str = "capacity.jsonl";
const PRIMITIVES_FILE: &str = "primitives.json";
const MAX_JSON_LEN: usize = 16 << 20;

/// What a run has measured.
///
/// Only `samples.csv` must exist, and it may have been through a spreadsheet. It is refused above 1 GiB,
/// two million samples, or 2000 combinations of a case and a link; a JSON file, above 16 MiB.
#[derive(Debug)]
pub struct Results {
    /// The path that it was read from.
    pub name: String,
    pub record: Option<Record>,
    /// The planned rows come first, in order, whether or not they have samples.
    pub series: Vec<Series>,
    pub torn_line: Option<TornLine>,
    /// The files that were read, by their canonical paths.
    pub inputs: Vec<PathBuf>,
    pub timelines: Vec<Timeline>,
    pub primitives: Option<Speeds>,
    /// In the order in which they ran.
    pub capacity: Vec<LoadLevel>,
    /// The cases that only the samples say are modelled.
    marked_cases: HashSet<String>,
}

impl Results {
    /// Reads a run's folder, a file of samples alone, or the output of `optls speed --json`.
    ///
    /// A file may be a pipe, or `-` for standard input. An error names the file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let samples = match path == "-" || path.exists() && !path.is_dir() {
            true => path.to_owned(),
            false => path.join(SAMPLES_FILE),
        };
        let timelines: Option<Timelines> = read_json(&path.join(TIMELINES_FILE))?;
        let others = [RECORD_FILE, TIMELINES_FILE, PRIMITIVES_FILE, CAPACITY_FILE];
        let others = others.map(|name| path.join(name));
        let inputs = others.iter().chain([&samples]);
        let mut results = Self {
            name: path.display().to_string(),
            record: read_json(&path.join(RECORD_FILE))?,
            series: Vec::new(),
            torn_line: None,
            marked_cases: HashSet::new(),
            inputs: inputs.filter_map(|path| path.canonicalize().ok()).collect(),
            timelines: timelines.map(|file| file.timelines).unwrap_or_default(),
            primitives: read_json(&path.join(PRIMITIVES_FILE))?,
            capacity: capacity::read(&path.join(CAPACITY_FILE))?,
        };
        let bytes = input::read(&samples, reader::MAX_FILE_LEN)?;
        let start = input::text(&bytes[..bytes.len().min(1024)]).unwrap_or_default();
        if start.trim_start().starts_with('{') {
            results.primitives = Some(parse_speeds(&bytes).map_err(Error::content(&samples))?);
        } else {
            results.add_samples(&samples, &bytes)?;
        }
        Ok(results)
    }

    /// The cases of the samples and of the load levels, each once.
    pub fn cases(&self) -> Vec<&Label<Case>> {
        let timed = self.series.iter().map(|series| &series.key.case);
        let loaded = self.capacity.iter().map(|level| &level.case);
        timed.chain(loaded).unique().collect()
    }

    /// The number of handshakes in `samples.csv`, failed ones included.
    pub fn sample_count(&self) -> usize {
        self.series.iter().map(Series::attempts).sum()
    }

    /// Whether a case's figures rest on a model: of an algorithm, or of a slow client.
    pub fn is_modelled(&self, case: &Label<Case>) -> bool {
        let none = Models::default();
        let models = self.record.as_ref().map_or(&none, |record| &record.models);
        self.marked_cases.contains(&case.text) || case.parsed.iter().any(|it| models.bear_on(it))
    }

    /// Whether the pairs of one of its [`series`](Self::series) held each other up, so that its times are too high.
    pub fn is_disturbed(&self, series: &Series) -> bool {
        let mut rows = self.record.iter().flat_map(|record| &record.rows);
        rows.any(|row| row.is_disturbed(series.attempts() as u64) && row.key() == series.key)
    }

    /// The number of rows in which every handshake failed.
    pub fn failed_rows(&self) -> usize {
        let timed = self.series.iter();
        let timed = timed.filter(|series| series.failures > 0 && series.successes() == 0);
        let loaded = (self.capacity.iter()).into_group_map_by(|level| (&level.case, &level.link));
        let unserved = (loaded.values()).filter(|levels| levels.iter().all(|it| it.served() == 0));
        timed.count() + unserved.count()
    }

    fn add_samples(&mut self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        let planned = self.record.iter().flat_map(|record| &record.rows);
        let planned = Vec::from_iter(planned.map(|row| row.key()).unique());
        let mut places: HashMap<RowKey, usize> = planned.iter().cloned().zip(0..).collect();
        self.series = planned.into_iter().map(Series::new).collect();
        let mut number = 0;
        self.torn_line = reader::for_each(
            path,
            bytes,
            self.record.as_ref(),
            |key, sample, is_modelled| {
                if !places.contains_key(key) {
                    self.marked_cases
                        .extend(is_modelled.then(|| key.case.text.clone()));
                    places.insert(key.clone(), self.series.len());
                    self.series.push(Series::new(key.clone()));
                }
                number += 1;
                (self.series[places[key]].push(sample, number)).map_err(Error::content(path))
            },
        )?;
        self.series.iter_mut().for_each(Series::put_in_order);
        Ok(())
    }
}

/// `None` if there is no such file.
fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>, Error> {
    if !path.exists() {
        return Ok(None);
    }
    let bytes = input::read(path, MAX_JSON_LEN)?;
    let parsed = input::text(&bytes).and_then(|text| input::json(&text));
    parsed.map(Some).map_err(Error::content(path))
}

fn parse_speeds(bytes: &[u8]) -> Result<Speeds, Mistake> {
    input::check_size(bytes.len() as u64, MAX_JSON_LEN)?;
    input::json(&input::text(bytes)?).map_err(|mistake| Mistake::NoResults(mistake.into()))
}
