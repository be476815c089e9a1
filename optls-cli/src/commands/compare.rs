//! `optls compare`.

use std::path::PathBuf;

use anyhow::Result;
use bench_report::{Format, Layout, Report};
use bench_results::Results;

use super::report::Choices;
use crate::output;

/// Compare two runs, two speed files, or a run and the paper: ratios with confidence intervals
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls compare before after
  optls compare before after --metric first_byte_s --quantile 0.95
  optls compare speed-before.json speed-after.json
  optls compare results --paper --format markdown")]
pub struct Args {
    /// The folder of a run, a samples.csv alone, or the output of speed --json
    #[arg(value_name = "DIR_A")]
    first: PathBuf,
    /// The run whose times are divided by those of DIR_A
    #[arg(value_name = "DIR_B", required_unless_present = "paper")]
    second: Option<PathBuf>,
    /// Compare with the paper's printed figures, which are from another machine
    #[arg(long, conflicts_with_all = ["second", "metric", "quantile", "names"])]
    paper: bool,
    /// terminal, markdown, csv, json, latex, tabular (bare LaTeX) or html
    #[arg(long, default_value_t = Format::Terminal)]
    format: Format,
    /// Only print this table: comparison for handshakes, or speeds for the sets' operations
    #[arg(long)]
    layout: Option<Layout>,
    #[command(flatten)]
    choices: Choices,
}

pub fn run(args: Args) -> Result<()> {
    let options = args.choices.options()?;
    let first = Results::read(&args.first)?;
    let mut report = match args.second {
        Some(second) => Report::comparing(&first, &Results::read(second)?, &options)?,
        None => Report::against_paper(&first)?,
    };
    if let Some(layout) = args.layout {
        report = report.only(layout)?;
    }
    output::print(report.render(args.format))
}
