//! `optls bench`.

mod args;
mod progress;

use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::time::SystemTime;

use anyhow::{Result, ensure};
use bench_report::{Format, Layout, Report};
use bench_results::Results;

use super::report;
use crate::output;
pub use args::Args;
use progress::Progress;

pub fn run(args: Args) -> Result<()> {
    if args.worker {
        return Ok(bench_harness::work()?);
    }
    let folder = args.folder().unwrap_or_else(new_folder);
    let is_first_look = args.is_first_look();
    // The progress bar starts a thread, which must come after this.
    let run = args.into_run(&folder)?;

    output::note(format_args!(
        "Saving to {0}; if stopped, go on with: optls bench --resume {0}",
        folder.display()
    ));
    let mut progress = Progress::new()?;
    run.execute(&worker, &mut |event| progress.show(event))?;
    drop(progress);

    let results = Results::read(&folder)?;
    let printed = summarise(&results, &folder, is_first_look);
    let failed = results.failed_rows();
    ensure!(
        failed == 0,
        "every handshake failed in {failed} of the rows"
    );
    printed
}

/// Saves the report of the run in `folder`, prints its main table, and names its page.
pub fn summarise(results: &Results, folder: &Path, is_page_enough: bool) -> Result<()> {
    let report = Report::new(results);
    let folder = report::folder_in(folder)?;
    match is_page_enough {
        true => report.save_page(&folder)?,
        false => report.save(&folder)?,
    }
    let only = |layout| report.clone().only(layout).ok();
    let capacity = only(Layout::Capacity);
    let latency = only(Layout::Overview).or_else(|| only(Layout::Summary));
    let latency = latency.filter(|_| capacity.is_none() || results.sample_count() > 0);
    for table in latency.into_iter().chain(capacity) {
        output::print(table.render(Format::Terminal))?;
    }
    report::name_page(&folder);
    Ok(())
}

fn new_folder() -> PathBuf {
    let time = humantime::format_rfc3339_seconds(SystemTime::now())
        .to_string()
        .replace(':', "");
    format!("target/bench/{time}-{}", process::id()).into()
}

fn worker() -> Command {
    // This very program, even if a build has replaced its file meanwhile.
    let mut command = Command::new("/proc/self/exe");
    command.args(["bench", "--worker"]);
    command
}
