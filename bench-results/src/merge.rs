//! Joins the folders of several runs.

use std::collections::HashMap;
use std::path::Path;

use itertools::Itertools;

use crate::results::SAMPLES_FILE;
use crate::{Error, Folder, MAX_ROWS, MAX_SAMPLES, Record, Results, Row, input, parts, reader};

/// Joins the runs in `folders` into a new one in `out`, and returns what to beware of, such as mixed CPUs.
///
/// They may be the [shards](crate::Shard) of one plan, or any other runs. Each sample keeps its machine. After an
/// error, no part of the merged run is left in `out`.
pub fn merge(folders: &[impl AsRef<Path>], out: impl AsRef<Path>) -> Result<Vec<String>, Error> {
    Folder::check_free(out.as_ref())?;
    let mut merger = Merger::default();
    for folder in folders {
        merger.add(folder.as_ref())?;
    }
    let mut record = merger.record.take().ok_or(Error::NothingToMerge)?;
    let warnings = [merger.warnings, parts::warnings(&record.parts)].concat();
    let warnings = Vec::from_iter(warnings.iter().map(|it| optls_files::escaped(it)).unique());
    let earlier = (record.warnings.iter()).filter(|warning| !parts::is_about_parts(warning));
    record.warnings = earlier.chain(&warnings).unique().cloned().collect();

    // Until the last sample is copied, the folder says that it is not finished.
    let finished = record.finished.take();
    let folder = Folder::create(out.as_ref(), &record)?;
    record.finished = finished;
    match copy(merger.folders, &folder).and_then(|()| folder.save_record(&record)) {
        Ok(()) => Ok(warnings),
        Err(error) => Err(folder.discard(error)),
    }
}

#[derive(Default)]
struct Merger<'a> {
    record: Option<Record>,
    /// Each with its results, less the samples.
    folders: Vec<(&'a Path, Results)>,
    /// The folder that gave each of the record's parts.
    origins: Vec<&'a Path>,
    samples: u64,
    warnings: Vec<String>,
}

impl<'a> Merger<'a> {
    fn add(&mut self, folder: &'a Path) -> Result<(), Error> {
        let mut results = Results::read(folder)?;
        let record = (results.record.as_ref()).ok_or_else(|| Error::NoRecord(folder.into()))?;
        let merged = self.record.get_or_insert_with(|| Record {
            id: String::new(),
            shard: None,
            parts: Vec::new(),
            links: Vec::new(),
            rows: Vec::new(),
            loads: Vec::new(),
            pcap: false,
            ..record.clone()
        });
        for part in parts::of(record) {
            if let Some(twin) = (merged.parts.iter()).position(|it| parts::is_same(it, &part)) {
                return Err(Error::PartTwice {
                    part: (part.shard).map_or("the same run".into(), |it| format!("part {it}")),
                    folders: [self.origins[twin].into(), folder.into()],
                });
            }
            merged.parts.push(part);
            self.origins.push(folder);
        }
        let mut warn = |warning| self.warnings.push(warning);
        let name = folder.display();
        if record.finished.is_none() {
            warn(format!("the run in {name} is not finished"));
        }
        if results.torn_line.is_some() {
            warn(format!(
                "the last line in {name} is cut off, and was left out"
            ));
        }
        add_rows(&mut merged.rows, &record.rows, &mut warn);
        add_rows(&mut merged.loads, &record.loads, &mut warn);
        for (name, own) in &record.outside {
            if merged.outside.entry(name.clone()).or_insert(own.clone()) != own {
                warn(format!("the parts give outside/{name} different commands"));
            }
        }
        let joined = merged.models.join(&record.models);
        joined.map_err(|name| Error::OtherModel(folder.into(), name))?;
        add_rest(merged, record);

        self.samples += results.sample_count() as u64;
        if self.samples > MAX_SAMPLES || merged.rows.len() > MAX_ROWS {
            return Err(Error::TooLargeToMerge(folder.into()));
        }
        results.series = Vec::new();
        self.folders.push((folder, results));
        Ok(())
    }
}

fn copy(folders: Vec<(&Path, Results)>, out: &Folder) -> Result<(), Error> {
    let mut timelines = Vec::new();
    let mut levels = Vec::new();
    for (folder, results) in folders {
        let path = folder.join(SAMPLES_FILE);
        let record = results.record.as_ref();
        let bytes = input::read(&path, reader::MAX_FILE_LEN)?;
        reader::for_each(&path, &bytes, record, |key, mut sample, _| {
            if sample.machine.is_empty() {
                sample.machine = record.map(parts::machine_name).unwrap_or_default();
            }
            out.append(key, &sample)
        })?;
        timelines.extend(results.timelines);
        levels.extend(results.capacity);
    }
    if !levels.is_empty() {
        out.save_levels(&levels)?;
    }
    let timelines = timelines.into_iter().unique_by(|it| it.key.clone());
    out.save_timelines(timelines.collect())
}

fn add_rows(merged: &mut Vec<Row>, rows: &[Row], warn: &mut impl FnMut(String)) {
    let places: HashMap<_, usize> = merged.iter().map(Row::key).zip(0..).collect();
    for row in rows {
        let Some(&place) = places.get(&row.key()) else {
            merged.push(row.clone());
            continue;
        };
        let known = &mut merged[place];
        let counts = known.planned_samples.zip(row.planned_samples);
        known.planned_samples = counts.map(|(a, b)| a.saturating_add(b));
        let disturbed = known.disturbed_samples.into_iter();
        known.disturbed_samples =
            (disturbed.chain(row.disturbed_samples)).reduce(u64::saturating_add);
        if known.effort.timeout_s != row.effort.timeout_s {
            known.effort.timeout_s = known.effort.timeout_s.max(row.effort.timeout_s);
            warn(format!("the parts give {row} different timeouts"));
        }
    }
}

fn add_rest(merged: &mut Record, record: &Record) {
    merged.started = record.started.clone().min(merged.started.clone());
    let ends = merged.finished.take().zip(record.finished.clone());
    merged.finished = ends.map(|(a, b)| a.max(b));
    let extended = merged.extended.iter().chain(&record.extended);
    merged.extended = extended.unique().cloned().collect();
    merged.warnings.extend_from_slice(&record.warnings);
    for link in record.links.iter().filter(|link| !link.measured.is_empty()) {
        let Some(known) = merged.links.iter_mut().find(|it| it.link == link.link) else {
            merged.links.push(link.clone());
            continue;
        };
        known.measured.extend(&link.measured);
        let drops = known.queue_drops.zip(link.queue_drops);
        known.queue_drops = drops.map(|(a, b)| a.saturating_add(b));
    }
}
