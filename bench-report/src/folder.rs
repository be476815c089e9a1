//! Writes a report's files so that they change together or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use bench_results::Error as FileError;
use optls_files::{Access, FolderLock};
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

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Files {
    Page,
    All,
}

type Fill<'a> = &'a dyn Fn(&mut dyn Write) -> io::Result<()>;

/// `inputs` are canonical paths, none of which may be touched. It waits while another report is being saved there.
pub(crate) fn save(
    document: &Document,
    folder: &Path,
    inputs: &[PathBuf],
    files: Files,
) -> Result<(), Error> {
    let io = FileError::io(folder);
    let is_input = |path: &Path| path.canonicalize().is_ok_and(|path| inputs.contains(&path));
    fs::create_dir_all(folder).map_err(&io)?;
    let mut lock = FolderLock::new(folder, || {}).map_err(&io)?;
    let entries = fs::read_dir(folder).map_err(&io)?.flatten();
    let mut outdated = Vec::from_iter(entries.map(|entry| entry.path()));
    outdated.retain(|path| !is_input(path) && is_ours(path));

    let mut update = lock.update().map_err(&io)?;
    each_file(document, files, |name, fill| {
        let path = folder.join(name);
        // `latency.tex` may well be a section of a paper.
        if name.ends_with(".tex") && name != "report.tex" && path.exists() && !is_ours(&path) {
            return Err(Error::UsersFile(path));
        } else if is_input(&path) {
            return Err(Error::OwnInput(path));
        }
        outdated.retain(|old| *old != path);
        let added = update.add(name, Access::Public, |file| {
            let mut file = BufWriter::new(file);
            fill(&mut file).and_then(|()| file.flush())
        });
        Ok(added.map_err(FileError::io(&path))?)
    })?;
    update.commit().map_err(&io)?;
    Ok(outdated.iter().try_for_each(fs::remove_file).map_err(&io)?)
}

fn each_file(
    document: &Document,
    files: Files,
    mut add: impl FnMut(&str, Fill<'_>) -> Result<(), Error>,
) -> Result<(), Error> {
    add("report.html", &|file| document.write(Format::Html, file))?;
    if files == Files::Page {
        return Ok(());
    }
    add("report.md", &|file| document.write(Format::Markdown, file))?;
    add("report.json", &|file| document.write(Format::Json, file))?;
    add("report.tex", &|file| document.write(Format::Latex, file))?;
    for table in &document.tables {
        add(&format!("{}.csv", table.layout), &|it| {
            formats::csv(table, it)
        })?;
    }
    let mut add_text = |name: &str, text: String| add(name, &|it| it.write_all(text.as_bytes()));
    for plot in &document.plots {
        add_text(&format!("{}.svg", plot.name), drawing::svg(&plot.figure))?;
    }
    for plot in &document.typeset {
        add_text(
            &format!("{}.tex", plot.name),
            drawing::pgfplots(&plot.figure),
        )?;
    }
    if !document.typeset.is_empty() {
        add_text(FIGURES, formats::latex::figures(&document.typeset))?;
    }
    Ok(())
}

/// Whether a file has both the name and the beginning of a report's plot or table. A renamed copy is the user's.
fn is_ours(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_file = path.symlink_metadata().is_ok_and(|it| it.is_file());
    let Some((stem, extension)) = name.split_once('.').filter(|_| is_file) else {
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
