//! Writes a run's folder so that it can be read whenever the run is stopped, and however full the disk is.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use itertools::Itertools;
use optls_files::Access;

use crate::results::{CAPACITY_FILE, RECORD_FILE, SAMPLES_FILE, TIMELINES_FILE};
use crate::timeline::Timelines;
use crate::{
    Error, FORMAT_VERSION, LoadLevel, Models, Record, Results, RowKey, Sample, Timeline, sample,
};

const PCAP_FILE: &str = "capture.pcap";
const KEY_LOG_FILE: &str = "keys.log";

/// A folder with any of these holds a run.
const FILES: [&str; 6] = [
    PCAP_FILE,
    KEY_LOG_FILE,
    SAMPLES_FILE,
    RECORD_FILE,
    TIMELINES_FILE,
    CAPACITY_FILE,
];

/// A run's folder, which no other run can write to meanwhile.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    samples: File,
    /// In the file's order.
    columns: Vec<String>,
    models: Models,
}

impl Folder {
    pub fn check_free(path: &Path) -> Result<(), Error> {
        let exists = |name: &&str| path.join(name).symlink_metadata().is_ok();
        match FILES.iter().any(exists) {
            true => Err(Error::FolderTaken(path.to_owned())),
            false => Ok(()),
        }
    }

    /// If it fails, the folder is still free.
    pub fn create(path: &Path, record: &Record) -> Result<Self, Error> {
        Self::check_free(path)?;
        fs::create_dir_all(path).map_err(Error::io(path))?;
        let mut folder = Self::open(path, OpenOptions::new().create_new(true))?;
        folder.models = record.models.clone();
        let begun = folder.append_cells(&folder.columns);
        match begun.and_then(|()| folder.save_record(record)) {
            Ok(()) => Ok(folder),
            Err(error) => Err(folder.discard(error)),
        }
    }

    /// Removes the files of a folder that was just created, because of `error`.
    pub(crate) fn discard(self, error: Error) -> Error {
        for name in FILES {
            let _ = fs::remove_file(self.path.join(name));
        }
        // This fails if the folder holds anything else.
        let _ = fs::remove_dir(&self.path);
        error
    }

    /// Locks the folder, and changes nothing.
    pub fn reopen(path: &Path) -> Result<Self, Error> {
        let mut folder = Self::open(path, &mut OpenOptions::new())?;
        let mut reader = csv::Reader::from_reader((&folder.samples).take(4096));
        let found = Vec::from_iter(reader.headers().into_iter().flatten().map(String::from));
        let is_known = found.iter().all(|name| folder.columns.contains(name));
        let is_complete = sample::own_columns().all(|name| found.contains(&name));
        if !(is_known && is_complete && found.iter().all_unique()) {
            return Err(Error::OtherColumns(path.join(SAMPLES_FILE)));
        }
        folder.columns = found;
        Ok(folder)
    }

    /// Readies a reopened folder for more lines. `earlier` is what was read from it.
    pub fn resume(mut self, record: &Record, earlier: &Results) -> Result<Self, Error> {
        self.models = record.models.clone();
        let mend = |mut file: &File| {
            if let Some(torn) = earlier.torn_line {
                file.set_len(torn.offset as u64)?;
            }
            let mut last = [0];
            file.seek(SeekFrom::End(-1))?;
            file.read_exact(&mut last)?;
            file.write_all(if last == *b"\n" { b"" } else { b"\n" })
        };
        mend(&self.samples).map_err(Error::io(&self.path.join(SAMPLES_FILE)))?;
        if self.path.join(CAPACITY_FILE).exists() {
            self.save_levels(&earlier.capacity)?;
        }
        self.save_record(record).map(|()| self)
    }

    pub fn append(&self, key: &RowKey, sample: &Sample) -> Result<(), Error> {
        self.append_cells(&sample.cells(key, &self.models, &self.columns))
    }

    /// Adds the secrets that decrypt a handshake, and lets `write_pcap` add its frames.
    pub fn append_capture(
        &self,
        key_log: &str,
        write_pcap: &dyn Fn(&mut &File) -> io::Result<()>,
    ) -> Result<(), Error> {
        let add = |name: &str, write: &dyn Fn(&mut &File) -> io::Result<()>| {
            let path = self.path.join(name);
            let file = open_own(&path, OpenOptions::new().create(true));
            file.and_then(|file| append(&file, write))
                .map_err(Error::io(&path))
        };
        add(KEY_LOG_FILE, &|file| file.write_all(key_log.as_bytes()))?;
        add(PCAP_FILE, write_pcap)
    }

    pub fn save_levels(&self, levels: &[LoadLevel]) -> Result<(), Error> {
        let lines: serde_json::Result<Vec<_>> = levels.iter().map(serde_json::to_string).collect();
        self.replace(CAPACITY_FILE, lines.map(|lines| lines.join("\n")))
    }

    pub fn save_record(&self, record: &Record) -> Result<(), Error> {
        self.replace(RECORD_FILE, serde_json::to_string_pretty(record))
    }

    pub fn save_timelines(&self, timelines: Vec<Timeline>) -> Result<(), Error> {
        let file = Timelines {
            format_version: FORMAT_VERSION,
            timelines,
        };
        self.replace(TIMELINES_FILE, serde_json::to_string(&file))
    }

    fn open(path: &Path, options: &mut OpenOptions) -> Result<Self, Error> {
        let file = path.join(SAMPLES_FILE);
        let samples = open_own(&file, options).map_err(Error::io(&file))?;
        // A file system without locks is no reason to stop.
        if let Err(fs::TryLockError::WouldBlock) = samples.try_lock() {
            return Err(Error::StillRunning(path.to_owned()));
        }
        Ok(Self {
            path: path.to_owned(),
            samples,
            columns: sample::columns(),
            models: Models::default(),
        })
    }

    fn append_cells(&self, cells: &[String]) -> Result<(), Error> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        let written = (writer.write_record(cells).map_err(io::Error::from))
            .and_then(|()| writer.flush())
            // The line goes out in one write, which a signal cannot cut.
            .and_then(|()| append(&self.samples, |file| file.write_all(writer.get_ref())));
        written.map_err(Error::io(&self.path.join(SAMPLES_FILE)))
    }

    fn replace(&self, name: &str, json: serde_json::Result<String>) -> Result<(), Error> {
        let path = self.path.join(name);
        let write = || optls_files::write(&path, json? + "\n", Access::Public);
        write().map_err(Error::io(&path))
    }
}

/// Opens a file for appending, unless that would write outside the folder.
fn open_own(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    if path.symlink_metadata().is_ok_and(|it| !it.is_file()) {
        let cause = "it is a link or a pipe, and no file of its own";
        return Err(io::Error::other(cause));
    }
    options.read(true).append(true).open(path)
}

/// Keeps all that `write` adds, or none of it.
fn append(mut file: &File, write: impl FnOnce(&mut &File) -> io::Result<()>) -> io::Result<()> {
    let len = file.metadata()?.len();
    write(&mut file).inspect_err(|_| drop(file.set_len(len)))
}
