//! The `optls` command.

mod arguments;
mod commands;
mod documents;
mod endpoint;
mod exit;
mod files;
mod keys;
mod output;
mod service;

use std::process::ExitCode;

use clap::Parser;

/// Post-quantum TLS with CSIDH or MIKE: experiments, keys, certificates, a server and a client.
///
/// The cryptography is experimental and unaudited.
#[derive(Parser)]
#[command(name = "optls", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: commands::Command,
}

const AFTER_HELP: &str = "\
Example:
  optls bench

Exit status: 0 for success, 1 for a refused input or a failed run, 2 for wrong usage.";

fn main() -> ExitCode {
    output::log::start();
    match Cli::try_parse() {
        Ok(cli) => {
            let outcome = cli.command.run();
            files::forget_pipes();
            exit::report(outcome)
        }
        Err(message) => exit::with_parser_message(&message),
    }
}
