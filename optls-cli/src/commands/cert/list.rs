//! `optls cert list`.

use anyhow::Result;
use humantime::format_rfc3339_seconds;

use super::record::{Entry, INCOMPLETE};
use super::signer::Location;
use crate::output;

/// List the certificates that a CA has issued, and whether each is valid, expired or revoked
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optls cert list --ca pki")]
pub struct Args {
    #[command(flatten)]
    ca: Location,
}

pub fn run(args: &Args) -> Result<()> {
    let signer = args.ca.load()?;
    let rows = Vec::from_iter(signer.record.entries()?.iter().map(row));
    if !signer.record.is_complete()? {
        output::note(format_args!("warning: {INCOMPLETE}"));
    }
    let title = format!("Issued by {}", signer.certificate.subject);
    let headings = ["Serial", "State", "Expires", "Role", "Names"];
    output::print(bench_report::text_table(&title, headings, &rows))
}

fn row(entry: &Entry) -> [String; 5] {
    let state = match (entry.is_revoked, entry.has_expired()) {
        (true, _) => "revoked",
        (false, true) => "expired",
        (false, false) => "valid",
    };
    [
        entry.serial(),
        state.into(),
        format_rfc3339_seconds(entry.info.validity.not_after()).to_string(),
        joined(&entry.info.roles),
        joined(&entry.names),
    ]
}

fn joined(items: &[impl ToString]) -> String {
    Vec::from_iter(items.iter().map(ToString::to_string)).join(", ")
}
