//! `optls ticket-keys`.

use std::path::PathBuf;

use anyhow::Result;
use rustls_optls::TicketKeys;

use crate::files::{self, Access, Output};

/// Make and rotate the keys with which servers resume each other's clients
///
/// Give every server the same file. Rotate it in one place, about every 12 hours, and have every server reload it
/// before the next rotation. They need not do so at the same time. Keys that were not rotated for a week stop working.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  optls ticket-keys new tickets.pem
  optls ticket-keys rotate tickets.pem")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make a file of ticket keys that only its owner can read
    #[command(after_help = "Example:\n  optls ticket-keys new tickets.pem")]
    New {
        /// The file to write
        file: PathBuf,
        /// Replace the file if it exists, which ends all tickets
        #[arg(long)]
        force: bool,
    },
    /// Move on to the next key, add a new one, and drop the oldest
    #[command(after_help = "Example:\n  optls ticket-keys rotate tickets.pem")]
    Rotate {
        /// The file to change
        file: PathBuf,
    },
}

pub fn run(args: Args) -> Result<()> {
    match args.action {
        Action::New { file, force } => files::write(
            &file,
            TicketKeys::generate()?.to_pem(),
            Access::Secret,
            force,
        ),
        Action::Rotate { file } => {
            let mut lock = files::Lock::for_file(&file)?;
            files::refuse_existing(&file, true)?;
            let keys = TicketKeys::from_file(&file)?.rotated()?;
            lock.write_all(&[Output::new(&file, keys.to_pem(), Access::Secret)])
        }
    }
}
