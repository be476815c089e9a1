//! `optls speed`.

mod csidh;
mod log;
mod measure;

use std::num::NonZeroUsize;

use anyhow::{Result, ensure};
use bench_results::speed::Speeds;
use rustls_optls::nike::{Backend, KeyError, Set};

use crate::arguments::{backend_parser, set_parser};
use crate::output;

/// A run without `--set` or `--all` leaves out the sets with longer keys, which are those above 2048 bits.
const DEFAULT_MAX_KEY_LEN: usize = 300;

/// Measure the primitives: field arithmetic, validation, key generation, actions and batches
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls speed
  optls speed --set ctidh-2048 --set dcsidh-2048 --backend portable
  optls speed --all --runs 3 --no-batches --json")]
pub struct Args {
    /// A parameter set to measure; repeat for more [default: those up to 2048 bits that have the back end]
    #[arg(long = "set", value_name = "SET", value_delimiter = ',')]
    #[arg(value_parser = set_parser(), ignore_case = true)]
    sets: Vec<Set>,
    /// Measure every set, which takes minutes
    #[arg(long, conflicts_with = "sets")]
    all: bool,
    /// Measure only this back end [default: the field on each, the rest on the fastest]
    #[arg(long, value_parser = backend_parser(), ignore_case = true)]
    backend: Option<Backend>,
    /// The runs of each operation [default: 5 to 51, as fit in 4 seconds a set]
    #[arg(long, value_name = "N")]
    runs: Option<NonZeroUsize>,
    /// Leave out the batch calls, which take about half of the time
    #[arg(long)]
    no_batches: bool,
    /// Print JSON, with every run's time, instead of tables
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<()> {
    let mut sets = args.sets;
    if sets.is_empty() {
        sets.extend(
            Set::all().filter(|set| args.all || set.public_key_len() <= DEFAULT_MAX_KEY_LEN),
        );
        sets.sort_by_key(|set| set.cost());
        if let Some(backend) = args.backend {
            sets.retain(|set| set.backends().contains(&backend));
            ensure!(!sets.is_empty(), KeyError::BackendUnavailable(backend));
        }
    }
    let settings = log::Settings {
        backend: args.backend,
        runs: args.runs,
        batches: !args.no_batches,
    };

    let mut report = Speeds::default();
    for (done, &set) in sets.iter().enumerate() {
        output::note(format_args!("[{}/{}] {set}", done + 1, sets.len()));
        report.sets.push(match set.to_csidh() {
            Some(set) => settings.measure_csidh(set)?,
            None => measure::measure(set, &settings)?,
        });
    }
    if args.json {
        return output::print_json(&report);
    }
    output::print(bench_report::speed_tables(&report.sets, csidh::FIELD_WIDTH))
}
