//! Results on standard output, and notes on standard error. Unlike `println!`, these never panic.
//!
//! Everything that the command prints passes through here, and is escaped here.

pub mod log;

use std::fmt::Display;
use std::io::{self, ErrorKind, IsTerminal, Write};

use anyhow::{Context, Result};
use optls_files::Escaped;

pub use log::note;

/// The reader of standard output has gone, as `head` does once it has enough.
#[derive(Debug, thiserror::Error)]
#[error("standard output is closed")]
pub struct OutputClosed;

/// Prints a document, with no newline added. A file or a pipe gets it as it is.
pub fn print(text: impl Display) -> Result<()> {
    if io::stdout().is_terminal() {
        let line_break = "\n";
        return write(Escaped { text, line_break });
    }
    write(text)
}

/// Prints `text` as one line, whatever it holds.
pub fn print_line(text: impl Display) -> Result<()> {
    let line_break = "\\n";
    write(format_args!("{}\n", Escaped { text, line_break }))
}

/// Prints `value` as indented JSON.
pub fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)? + "\n")
}

/// Prints a peer's text. On a terminal each line is marked, so that none passes for one of ours.
pub fn print_quoted(text: &str) -> Result<()> {
    if !io::stdout().is_terminal() {
        return write(format_args!("{text}\n"));
    }
    (text.lines()).try_for_each(|line| print_line(format_args!("< {line}")))
}

/// Passes a connection's bytes on as they are, to a terminal too.
pub fn write_bytes(bytes: &[u8]) -> Result<()> {
    write_with(|stdout| stdout.write_all(bytes))
}

fn write(text: impl Display) -> Result<()> {
    write_with(|stdout| write!(stdout, "{text}"))
}

fn write_with(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Err(OutputClosed.into()),
        written => written.context("cannot write to standard output"),
    }
}
