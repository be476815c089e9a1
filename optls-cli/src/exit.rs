//! How a command's outcome becomes a message and an exit status.

use std::borrow::Cow;
use std::env;
use std::process::ExitCode;

use crate::output::{self, OutputClosed};

/// Wrong usage that the argument parser cannot see. It ends the program with status 2, as the parser does.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

pub fn report(outcome: anyhow::Result<()>) -> ExitCode {
    let status = match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<OutputClosed>() => ExitCode::SUCCESS,
        Err(error) => {
            output::note(format_args!("error: {error:#}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
    };
    output::log::finish();
    status
}

/// Ends the program with the argument parser's help or error, which may quote an argument.
pub fn with_parser_message(message: &clap::Error) -> ExitCode {
    let is_unsafe = |text: Cow<str>| optls_files::escaped(&text) != text;
    if message.use_stderr() && env::args_os().any(|it| is_unsafe(it.to_string_lossy())) {
        output::note(message.to_string().trim_end());
        return ExitCode::from(2);
    }
    message.exit()
}
