//! `optls report`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use bench_report::{Format, Layout, Report, ReportOptions};
use bench_results::Results;

use crate::exit::Usage;
use crate::output;

/// Make the tables and plots of a run
///
/// Without options, it prints the tables and writes every format and plot to DIR/report.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls report results
  optls report results --format latex --layout summary
  optls report results --baseline kemtls/kyber512 --metric first_byte_s --quantile 0.95 --layout ratios
  optls report results --out figures")]
pub struct Args {
    /// The folder of a run, a samples.csv alone, or the output of speed --json (- is standard input)
    #[arg(value_name = "DIR")]
    run: PathBuf,
    /// Only print, as terminal, markdown, csv, json, latex, tabular (bare LaTeX) or html
    #[arg(long)]
    format: Option<Format>,
    /// Only print this table: overview, summary (the paper's Table 6), ratios, winners, detailed, tail, phases,
    /// drift, machines, bytes, wire, capacity or primitives
    #[arg(long)]
    layout: Option<Layout>,
    /// Write every format and plot to this folder, replacing an earlier report there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Add the ratios of each case to this one, on the same link and at the same swept values [default: the plan's]
    #[arg(long, value_name = "CASE")]
    baseline: Option<String>,
    #[command(flatten)]
    choices: Choices,
}

// What `report` and `compare` share.
#[derive(clap::Args)]
pub struct Choices {
    /// The column of samples.csv that tables and plots show [default: the plan's, or sfin_recv_s]
    #[arg(long, value_name = "COLUMN")]
    metric: Option<String>,
    /// The quantile that the summary, ratios and plots show, such as 0.95 [default: the plan's, or 0.5]
    #[arg(long, value_name = "FRACTION")]
    quantile: Option<f64>,
    /// What the overview, LaTeX and plots call a case or a link; repeat for more
    #[arg(long = "name", num_args = 2, value_names = ["CASE_OR_LINK", "NAME"])]
    names: Vec<String>,
}

impl Choices {
    pub fn options(&self) -> Result<ReportOptions> {
        let usage = |mistake: bench_results::Mistake| Usage(mistake.to_string());
        let mut options = ReportOptions::default();
        if let Some(column) = &self.metric {
            options = options.metric(column).map_err(usage)?;
        }
        if let Some(fraction) = self.quantile {
            options = options.quantile(fraction).map_err(usage)?;
        }
        let names = self.names.as_chunks().0.iter();
        Ok(names.fold(options, |options, [label, name]| options.name(label, name)))
    }
}

pub fn run(args: Args) -> Result<()> {
    let mut options = args.choices.options()?;
    if let Some(case) = &args.baseline {
        options = options.baseline(case);
    }
    let mut report = Report::with_options(&Results::read(&args.run)?, &options)?;
    if let Some(folder) = &args.out {
        report.save(folder)?;
        name_page(folder);
    } else if args.format.is_none() && args.layout.is_none() && args.run.is_dir() {
        // A folder that is read-only can still be reported on.
        match folder_in(&args.run).and_then(|folder| Ok(report.save(&folder).map(|()| folder)?)) {
            Ok(folder) => name_page(&folder),
            Err(error) => output::note(format_args!(
                "warning: {error}; choose a folder for the plots with --out"
            )),
        }
    }
    if let Some(layout) = args.layout {
        report = report.only(layout)?;
    }
    output::print(report.render(args.format.unwrap_or(Format::Terminal)))
}

/// Where a run's folder keeps its report. The run may have come from somebody else.
pub fn folder_in(run: &Path) -> Result<PathBuf> {
    let folder = run.join("report");
    ensure!(
        !folder.is_symlink(),
        "will not write to {}, since it is a link",
        folder.display()
    );
    Ok(folder)
}

pub fn name_page(folder: &Path) {
    output::note(format_args!(
        "All tables and plots: {}",
        folder.join("report.html").display()
    ));
}
