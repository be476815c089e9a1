//! The columns of `samples.csv`: finding them, and reading a line by them.

use csv::StringRecord;
use itertools::Itertools;
use strum::VariantArray;

use crate::sample::MODELLED;
use crate::{Measurement, Metric, Mistake, Sample};

/// A column's name, and its place if the file has it.
type Column = (&'static str, Option<usize>);

/// Where the columns are.
pub(crate) struct Header {
    pub width: usize,
    case: Column,
    link: Column,
    ok: Column,
    pairs: Column,
    error: Column,
    started: Column,
    machine: Column,
    modelled: Column,
    metrics: Vec<Column>,
}

/// A row's case, link and pairs, as one line spells them.
pub(crate) type Spelling = (String, String, u64);

impl Header {
    pub fn new(line: &StringRecord) -> Result<Self, Mistake> {
        if is_one_column(line) {
            return Err(Mistake::OneColumn);
        }
        let optional = |name: &'static str| {
            let is_it = |cell: &str| trimmed(cell).replace([' ', '-'], "_").to_lowercase() == name;
            let place = line.iter().positions(is_it).at_most_one();
            Ok((name, place.map_err(|_| Mistake::ColumnTwice(name))?))
        };
        let required = |name| match optional(name)? {
            (_, None) => Err(Mistake::NoColumn(name)),
            column => Ok(column),
        };
        let metrics = Metric::VARIANTS
            .iter()
            .map(|metric| match metric.is_basic() {
                true => required(metric.column()),
                false => optional(metric.column()),
            });
        Ok(Self {
            width: line.len(),
            case: required("case")?,
            link: required("link")?,
            ok: required("ok")?,
            pairs: optional("pairs")?,
            error: optional("error")?,
            started: optional("started_unix_s")?,
            machine: optional("machine")?,
            modelled: optional(MODELLED)?,
            metrics: metrics.try_collect()?,
        })
    }

    /// A blank row, or the header again where two files were joined.
    pub fn is_filler(&self, line: &StringRecord) -> bool {
        let repeats = |column: Column| cell(line, column).eq_ignore_ascii_case(column.0);
        is_blank_from(line, 0) || repeats(self.case) && repeats(self.ok)
    }

    pub fn is_modelled(&self, line: &StringRecord) -> bool {
        cell(line, self.modelled).eq_ignore_ascii_case("true")
    }

    pub fn parse(&self, line: &StringRecord) -> Result<(Spelling, Sample), Mistake> {
        if is_one_column(line) {
            return Err(Mistake::OneColumn);
        }
        // Spreadsheets drop empty cells at the end of a line and add others, but never with content.
        if line.len() < self.error.1.unwrap_or(self.width) || !is_blank_from(line, self.width) {
            return Err(Mistake::CellCount(line.len(), self.width));
        }
        if (line.iter().next_back()).is_some_and(|last| last.trim().contains('\n')) {
            return Err(Mistake::OpenQuote);
        }
        let pairs = match self.pairs {
            (_, Some(_)) => count(line, self.pairs)?,
            (_, None) => 1,
        };
        let case = label(line, self.case)?;
        let outcome = match cell(line, self.ok).to_lowercase().parse() {
            Ok(true) => Ok(self.measurement(line, case.starts_with("outside/"))?),
            Ok(false) => Err(cell(line, self.error).into()),
            Err(_) => return Err(Mistake::value("ok", cell(line, self.ok), "true or false")),
        };
        let is_dated = !cell(line, self.started).is_empty();
        let started = is_dated.then(|| seconds(line, self.started, 1e11));
        let sample = Sample {
            started_unix_s: started.transpose()?,
            machine: cell(line, self.machine).into(),
            outcome,
        };
        Ok(((case, label(line, self.link)?, pairs.into()), sample))
    }

    fn measurement(&self, line: &StringRecord, is_outside: bool) -> Result<Measurement, Mistake> {
        let mut measurement = Measurement::default();
        for (&metric, &column) in Metric::VARIANTS.iter().zip(&self.metrics) {
            let is_needed = match is_outside {
                true => matches!(metric, Metric::ServerFinished | Metric::ClientFinished),
                // A handshake may have no reply.
                false => metric.is_basic() && metric != Metric::FirstByte,
            };
            if is_needed || !cell(line, column).is_empty() {
                let value = match metric.is_time() {
                    true => seconds(line, column, 1e7)?,
                    false => count(line, column)?.into(),
                };
                measurement.set(metric, value);
            }
        }
        Ok(measurement)
    }
}

fn is_one_column(line: &StringRecord) -> bool {
    is_blank_from(line, 1) && line.as_slice().matches(',').count() > Metric::VARIANTS.len() / 2
}

fn is_blank_from(line: &StringRecord, start: usize) -> bool {
    line.iter().skip(start).all(|cell| trimmed(cell).is_empty())
}

/// Some systems end a file with Ctrl-Z.
fn trimmed(cell: &str) -> &str {
    cell.trim_matches(|c: char| c.is_whitespace() || "\u{feff}\u{200b}\u{1a}".contains(c))
}

fn cell(line: &StringRecord, (_, place): Column) -> &str {
    trimmed(place.and_then(|place| line.get(place)).unwrap_or_default())
}

fn label(line: &StringRecord, column: Column) -> Result<String, Mistake> {
    match cell(line, column) {
        text if (1..=200).contains(&text.len()) => Ok(text.into()),
        text => Err(Mistake::value(column.0, text, "a label of 1 to 200 bytes")),
    }
}

fn seconds(line: &StringRecord, column: Column, most: f64) -> Result<f64, Mistake> {
    const EXPECTED: &str = "a number of seconds, such as 0.0632 or 0,0632";
    let text = cell(line, column);
    let number = text.replacen(',', ".", 1).parse().ok();
    number
        .filter(|number| (0.0..=most).contains(number))
        .ok_or_else(|| Mistake::value(column.0, text, EXPECTED))
}

/// pandas writes `1568.0` in a column that has empty cells. Other separators could mean thousands or decimals.
fn count(line: &StringRecord, column: Column) -> Result<u32, Mistake> {
    const EXPECTED: &str = "a whole number without separators, such as 1568";
    let text = cell(line, column);
    let number = text.strip_suffix(".0").unwrap_or(text).parse();
    number.map_err(|_| Mistake::value(column.0, text, EXPECTED))
}
