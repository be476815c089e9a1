//! `optls merge`.

use std::path::PathBuf;

use anyhow::Result;
use bench_results::Results;

use crate::output;

/// Join the parts of a run, or any runs, into one folder
///
/// Each sample keeps its machine. A part that is given twice is refused.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  optls bench --preset paper --shard 1/2 --out part-1
  optls bench --preset paper --shard 2/2 --out part-2
  optls merge part-1 part-2 --out table6")]
pub struct Args {
    /// The folders of the runs
    #[arg(value_name = "DIR", required = true)]
    runs: Vec<PathBuf>,
    /// The folder for the joined run and its report
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result<()> {
    for warning in bench_results::merge(&args.runs, &args.out)? {
        output::note(format_args!("warning: {warning}"));
    }
    super::bench::summarise(&Results::read(&args.out)?, &args.out, false)
}
