//! Why results could not be read or written.

use std::io;
use std::path::{Path, PathBuf};

use crate::{FORMAT_VERSION, MAX_ROWS, MAX_SAMPLES};

/// Why a file or a folder could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}: {mistake}", path.display())]
    Content { path: PathBuf, mistake: Mistake },
    #[error("{} already holds a run; choose another folder, or resume that run", .0.display())]
    FolderTaken(PathBuf),
    #[error("the run in {} is still running", .0.display())]
    StillRunning(PathBuf),
    #[error("cannot add to {}: its columns or its separator are not those of this version", .0.display())]
    OtherColumns(PathBuf),
    #[error("{} is no folder with a run.json", .0.display())]
    NoRecord(PathBuf),
    #[error("there is no run to merge")]
    NothingToMerge,
    #[error("cannot merge: {part} is given twice, in {} and in {}", folders[0].display(), folders[1].display())]
    PartTwice { part: String, folders: [PathBuf; 2] },
    #[error("cannot merge {}: a run has at most {MAX_ROWS} rows and {MAX_SAMPLES} samples", .0.display())]
    TooLargeToMerge(PathBuf),
    #[error("cannot merge {}: it gives the modelled algorithm {:?} other figures", .0.display(), .1)]
    OtherModel(PathBuf, String),
}

impl Error {
    pub fn io(path: &Path) -> impl Fn(io::Error) -> Self {
        |cause| Self::Io {
            path: path.to_owned(),
            cause,
        }
    }

    pub fn content(path: &Path) -> impl Fn(Mistake) -> Self {
        |mistake| Self::Content {
            path: path.to_owned(),
            mistake,
        }
    }
}

/// What is wrong with a text: a case, a link, or the content of a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Mistake {
    #[error("line {0}: {1}")]
    OnLine(usize, Box<Mistake>),
    #[error("{0} is {1:?}, which is not {2}")]
    Value(&'static str, String, &'static str),
    #[error("unknown {kind} {name:?}; the valid ones are {valid}")]
    Unknown {
        kind: &'static str,
        name: String,
        valid: String,
    },
    #[error("{subject} has no option {option}")]
    NoSuchOption { subject: String, option: String },
    #[error("{0} cannot compress certificates: {1}")]
    NoCompression(String, &'static str),
    #[error(transparent)]
    Link(#[from] netsetup::ParseError),
    #[error("there are more than {0} {1}")]
    TooMany(u64, &'static str),
    #[error("the file is larger than the limit of {} MiB", .0 >> 20)]
    TooLarge(usize),
    #[error("this is a workbook or an archive; save it as UTF-8 text")]
    Workbook,
    #[error("this is UTF-16 or binary; save it as UTF-8 text")]
    NotUtf8,
    /// With the message of the JSON, TOML or CSV parser.
    #[error("{}", optls_files::escaped(.0))]
    Syntax(String),
    #[error("its format is version {0}, and this program reads version {FORMAT_VERSION}")]
    Version(u64),
    #[error(
        "this is neither a run's folder, its samples, nor the output of optls speed --json: {0}"
    )]
    NoResults(Box<Mistake>),
    #[error("found no header line with the columns case, link and ok")]
    NoHeader,
    #[error("the header has no column {0}")]
    NoColumn(&'static str),
    #[error("the header has the column {0} twice")]
    ColumnTwice(&'static str),
    #[error(
        "the file was saved as one column, with a whole line in each cell; open the original with the comma as the \
         separator, and save it again"
    )]
    OneColumn,
    #[error("{0} cells under a header of {1}; is the line cut off, or a comma not quoted?")]
    CellCount(usize, usize),
    #[error("a cell has several lines; is a quote not closed?")]
    OpenQuote,
    #[error(
        "sfin_recv_s is {0}; has a spreadsheet dropped the decimal points? Open the original with the point as the \
         decimal separator"
    )]
    LostDecimalPoints(u64),
    #[error(
        "a time or the offered load is out of range, or arrivals_s and latencies_s differ in length"
    )]
    ImpossibleLoadLevel,
}

impl Mistake {
    /// `what` has a value that is not as `expected`.
    pub fn value(what: &'static str, text: &str, expected: &'static str) -> Self {
        Self::Value(what, text.trim().chars().take(80).collect(), expected)
    }

    pub(crate) fn syntax(error: impl ToString) -> Self {
        Self::Syntax(error.to_string())
    }

    pub(crate) fn on_line(self, line: usize) -> Self {
        Self::OnLine(line, self.into())
    }
}
