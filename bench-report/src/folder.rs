//! Writes a report's files so that they change together or not at all.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use bench_results::Error as FileError;
use strum::VariantArray;

use crate::drawing::{self, SIGNATURE};
use crate::formats::{self, Document};
use crate::{Error, Format, Layout, plots};

/// The document that shows all plots.
const FIGURES: &str = "figures.tex";
const TABLE_STARTS: [&str; 5] = [
    "case,link,",
    "case,ca,",
    "set,backend,",
    "set,operation,",
    "protocol,",
];
/// Holds the new files until all are whole. What a killed report left there is removed by the next.
const DRAFTS: &str = ".report-drafts";

pub(crate) fn save(document: &Document, folder: &Path, inputs: &[PathBuf]) -> Result<(), Error> {
    let mut drafts = Drafts::begin(folder)?;
    for (name, format) in [
        ("report.html", Format::Html),
        ("report.md", Format::Markdown),
        ("report.json", Format::Json),
        ("report.tex", Format::Latex),
    ] {
        drafts.add(name.into(), |file| document.write(format, file))?;
    }
    for table in &document.tables {
        let name = format!("{}.csv", table.layout);
        drafts.add(name, |file| formats::csv(table, file))?;
    }
    let mut add_text = |name, text: String| drafts.add(name, |it| it.write_all(text.as_bytes()));
    for plot in &document.plots {
        let name = &plot.name;
        add_text(format!("{name}.svg"), drawing::svg(&plot.figure))?;
        add_text(format!("{name}.tex"), drawing::pgfplots(&plot.typeset))?;
    }
    if !document.plots.is_empty() {
        add_text(FIGURES.into(), formats::latex::figures(&document.plots))?;
    }
    drafts.finish(inputs)
}

/// Files that are written, and not yet in place.
struct Drafts<'a> {
    folder: &'a Path,
    names: Vec<String>,
    _lock: Option<File>,
}

impl<'a> Drafts<'a> {
    /// Waits while another report is being saved to `folder`.
    fn begin(folder: &'a Path) -> Result<Self, Error> {
        fs::create_dir_all(folder).map_err(FileError::io(folder))?;
        // A file system without locks is no reason to stop.
        let lock = File::open(folder).ok().filter(|file| file.lock().is_ok());
        let drafts = folder.join(DRAFTS);
        let _ = fs::remove_dir_all(&drafts);
        fs::create_dir(&drafts).map_err(FileError::io(folder))?;
        Ok(Self {
            folder,
            names: Vec::new(),
            _lock: lock,
        })
    }

    fn add(
        &mut self,
        name: String,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> Result<(), Error> {
        let written = File::create_new(self.draft(&name)).and_then(|file| {
            let mut file = BufWriter::new(file);
            write(&mut file)?;
            // Some file systems report a full disk only now.
            file.into_inner()?.sync_data()
        });
        written.map_err(FileError::io(&self.folder.join(&name)))?;
        self.names.push(name);
        Ok(())
    }

    /// Moves the files into place, and removes those of an earlier report that this one lacks.
    ///
    /// `inputs` are canonical paths, none of which may be touched.
    fn finish(self, inputs: &[PathBuf]) -> Result<(), Error> {
        let mut moves = Vec::new();
        for name in self.outgoing(inputs)? {
            moves.push([self.folder.join(&name), self.draft(&format!("old-{name}"))]);
        }
        let incoming = self.names.iter();
        moves.extend(incoming.map(|name| [self.draft(name), self.folder.join(name)]));
        for (done, [from, to]) in moves.iter().enumerate() {
            if let Err(cause) = fs::rename(from, to) {
                for [from, to] in moves[..done].iter().rev() {
                    let _ = fs::rename(to, from);
                }
                return Err(FileError::io(self.folder)(cause).into());
            }
        }
        Ok(())
    }

    /// The names of the files that must make way.
    fn outgoing(&self, inputs: &[PathBuf]) -> Result<Vec<String>, Error> {
        let is_input = |path: &Path| path.canonicalize().is_ok_and(|path| inputs.contains(&path));
        let mut outgoing = Vec::new();
        for name in &self.names {
            let path = self.folder.join(name);
            match path.symlink_metadata() {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => return Err(FileError::io(&path)(error).into()),
                Ok(existing) if !existing.is_file() => return Err(Error::NoRegularFile(path)),
                Ok(_) if is_input(&path) => return Err(Error::OwnInput(path)),
                // `latency.tex` may well be a section of a paper.
                Ok(_) if name.ends_with(".tex") && name != "report.tex" && !is_ours(&path) => {
                    return Err(Error::UsersFile(path));
                }
                Ok(_) => outgoing.push(name.clone()),
            }
        }
        let new: HashSet<_> = self.names.iter().collect();
        for entry in fs::read_dir(self.folder).map_err(FileError::io(self.folder))? {
            let entry = entry.map_err(FileError::io(self.folder))?;
            if let Ok(name) = entry.file_name().into_string()
                && !new.contains(&name)
                && entry.file_type().is_ok_and(|kind| kind.is_file())
                && is_ours(&entry.path())
                && !is_input(&entry.path())
            {
                outgoing.push(name);
            }
        }
        Ok(outgoing)
    }

    fn draft(&self, name: &str) -> PathBuf {
        self.folder.join(DRAFTS).join(name)
    }
}

impl Drop for Drafts<'_> {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.folder.join(DRAFTS));
    }
}

/// Whether a file has both the name and the beginning of a report's plot or table. A renamed copy is the user's.
fn is_ours(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let Some((stem, extension)) = name.split_once('.') else {
        return false;
    };
    let mut start = Vec::new();
    let mut begins = |texts: &[&str]| {
        let read = File::open(path).and_then(|file| file.take(64).read_to_end(&mut start));
        read.is_ok() && texts.iter().any(|text| start.starts_with(text.as_bytes()))
    };
    match extension {
        "svg" => plots::is_name(stem) && begins(&[&format!("<!-- {SIGNATURE}")]),
        "tex" => (plots::is_name(stem) || name == FIGURES) && begins(&[&format!("% {SIGNATURE}")]),
        "csv" => Layout::VARIANTS.iter().any(|it| it.to_string() == stem) && begins(&TABLE_STARTS),
        _ => false,
    }
}
