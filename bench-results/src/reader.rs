//! Reads the lines of `samples.csv`, as we write them and as spreadsheets save them.

use std::collections::HashMap;
use std::path::Path;

use csv::StringRecord;
use strum::VariantArray;

use crate::header::{Header, Spelling};
use crate::input::{self, line_at};
use crate::{Error, Label, MAX_ROWS, MAX_SAMPLES, Measurement, Metric, Mistake};
use crate::{Record, RowKey, Sample};

pub(crate) const MAX_FILE_LEN: usize = 1 << 30;

/// A last line whose writing was cut short, as by a full disk. It is no sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TornLine {
    pub number: usize,
    /// The length of the file without it.
    pub(crate) offset: usize,
}

/// Visits the samples in `bytes`, which came from `path`, in their order, each with whether it is marked as modelled.
pub(crate) fn for_each(
    path: &Path,
    bytes: &[u8],
    record: Option<&Record>,
    mut visit: impl FnMut(&RowKey, Sample, bool) -> Result<(), Error>,
) -> Result<Option<TornLine>, Error> {
    let content = Error::content(path);
    let text = input::text(bytes).map_err(&content)?;
    let (start, separator) = find_header(&text).ok_or_else(|| content(Mistake::NoHeader))?;
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .flexible(true)
        .from_reader(text[start..].as_bytes());
    let header = reader.headers().map_err(Mistake::syntax);
    let header = header.and_then(Header::new).map_err(&content)?;
    let mut parser = Parser::new(&header, record);
    let mut line = StringRecord::new();
    loop {
        let rest = text[start + reader.position().byte() as usize..].trim_start_matches('\n');
        let number = || line_at(&text, text.len() - rest.len());
        let located = |mistake: Mistake| content(mistake.on_line(number()));
        let has_line = reader.read_record(&mut line).map_err(Mistake::syntax);
        if !has_line.map_err(located)? {
            return Ok(None);
        } else if header.is_filler(&line) {
            continue;
        } else if !rest.contains('\n') && parser.is_torn(&line) {
            let last_break = bytes.iter().rposition(|byte| b"\r\n".contains(byte));
            return Ok(Some(TornLine {
                number: number(),
                offset: last_break.map_or(0, |place| place + 1),
            }));
        }
        let (key, sample) = parser.parse(&line).map_err(located)?;
        visit(key, sample, header.is_modelled(&line))?;
    }
}

/// Where the header begins, below any titles, and what stands between its names.
fn find_header(text: &str) -> Option<(usize, u8)> {
    let is_header = |line: &&str| {
        let line = line.to_lowercase();
        let has = |name| {
            line.split(|c: char| !c.is_alphabetic())
                .any(|word| word == name)
        };
        has("case") && has("link") && has("ok")
    };
    let header = text.lines().take(100).find(is_header)?;
    let separator = header.bytes().find(|byte| b",;\t|".contains(byte))?;
    Some((text.find(header)?, separator))
}

/// Turns lines into samples.
struct Parser<'a> {
    header: &'a Header,
    longest_timeout_s: Option<f64>,
    is_unfinished: bool,
    /// The cells of the line before.
    width: usize,
    samples: u64,
    /// Each case and link is parsed once.
    keys: HashMap<Spelling, RowKey>,
}

impl<'a> Parser<'a> {
    fn new(header: &'a Header, record: Option<&Record>) -> Self {
        let rows = record.iter().flat_map(|record| &record.rows);
        Self {
            header,
            longest_timeout_s: rows.map(|row| row.effort.timeout_s).reduce(f64::max),
            is_unfinished: record.is_some_and(|record| record.finished.is_none()),
            width: header.width,
            samples: 0,
            keys: HashMap::new(),
        }
    }

    /// For a last line without a line break, which is also how some editors save a whole one.
    fn is_torn(&self, line: &StringRecord) -> bool {
        let is_short = line.len() < self.width.min(self.header.width);
        is_short || self.is_unfinished && line.iter().next_back() != Some("")
    }

    fn parse(&mut self, line: &StringRecord) -> Result<(&RowKey, Sample), Mistake> {
        self.samples += 1;
        self.width = line.len();
        let (spelling, sample) = self.header.parse(line)?;
        if self.samples > MAX_SAMPLES {
            return Err(Mistake::TooMany(MAX_SAMPLES, "samples"));
        }
        if self.keys.len() == MAX_ROWS && !self.keys.contains_key(&spelling) {
            let what = "combinations of a case and a link";
            return Err(Mistake::TooMany(MAX_ROWS as u64, what));
        }
        if let Ok(measurement) = &sample.outcome {
            self.check_decimal_points(measurement)?;
        }
        let key = self.keys.entry(spelling);
        let key = key.or_insert_with_key(|(case, link, pairs)| RowKey {
            case: Label::read(case),
            link: Label::read(link),
            pairs: *pairs,
        });
        Ok((key, sample))
    }

    /// Refuses times whose decimal point a spreadsheet took for a thousands separator, as in 309333 for 0.309333.
    fn check_decimal_points(&self, measurement: &Measurement) -> Result<(), Mistake> {
        /// A timeout cannot interrupt a computation, so a handshake may succeed a little after it.
        const GRACE_S: f64 = 60.0;
        /// No handshake is faster than this many microseconds.
        const LEAST_WITHOUT_POINT: f64 = 100.0;
        let seconds = measurement.get(Metric::ServerFinished).unwrap_or_default();
        let times = Metric::VARIANTS.iter().filter(|metric| metric.is_time());
        let mut times = times.filter_map(|&metric| measurement.get(metric));
        let is_late = (self.longest_timeout_s).is_some_and(|most_s| seconds > most_s + GRACE_S);
        if is_late || seconds >= LEAST_WITHOUT_POINT && times.all(|time| time.fract() == 0.0) {
            return Err(Mistake::LostDecimalPoints(seconds as u64));
        }
        Ok(())
    }
}
