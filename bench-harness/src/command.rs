//! Commands that people type into a plan or a flag.

use bench_results::Mistake;

/// Splits a command as a shell would, but expands nothing.
///
/// # Errors
///
/// If the command is empty, or a quote in it is not closed.
pub fn words(command: &str) -> Result<Vec<String>, Mistake> {
    const EXPECTED: &str = "a program and its arguments; is a quote not closed?";
    let words = shlex::split(command).filter(|words| !words.is_empty());
    words.ok_or_else(|| Mistake::value("the command", command, EXPECTED))
}
