//! Whole tables and plots of the stored runs. After a change, `cargo insta review` shows what differs.

use bench_report::{Format, Layout, Report, ReportOptions};
use bench_results::Results;
use bench_results::speed::Speeds;
use insta::assert_snapshot;
use serde_json::json;

use crate::{MERGED_RUN, STORED_RUN, saved};

fn with_baseline() -> Report {
    let options = ReportOptions::default().baseline("tls/x25519/ed25519");
    Report::with_options(&Results::read(STORED_RUN).unwrap(), &options).unwrap()
}

#[test]
fn every_table_in_a_terminal() {
    assert_snapshot!("stored", with_baseline().render(Format::Terminal));
    let merged = Report::new(&Results::read(MERGED_RUN).unwrap());
    assert_snapshot!("merged", merged.render(Format::Terminal));
}

#[test]
fn the_summary_in_every_format() {
    let mut results = Results::read(STORED_RUN).unwrap();
    results.record = None;
    results.timelines.clear();
    let summary = Report::new(&results).only(Layout::Summary).unwrap();
    for format in ["markdown", "csv", "json", "latex", "tabular"] {
        assert_snapshot!(format, summary.render(format.parse().unwrap()));
    }
    let page = summary.render(Format::Html);
    assert_snapshot!("html", page.split("<figure>").next().unwrap());
}

#[test]
fn plots() {
    let names = ["latency.svg", "ratios.tex", "bytes.tex", "timeline.tex"];
    for (name, plot) in names.into_iter().zip(saved(&with_baseline(), names)) {
        assert_snapshot!(name, plot);
    }
    let merged = Report::new(&Results::read(MERGED_RUN).unwrap());
    assert_snapshot!(
        "load",
        saved(&merged, ["capacity.tex", "load.tex"]).concat()
    );
}

#[test]
fn made_up_speeds() {
    let record = |operation: &str, keys: usize| {
        json!({
            "operation": operation, "keys": keys, "median_s": 0.0425, "runs_s": [0.04, 0.0425, 0.05],
            "counts": { "multiplications": 3e5, "squarings": 1e5, "dot_terms": 50, "gcds": 30, "lanes_used": 0.875 },
        })
    };
    let speeds = json!({ "format_version": 1, "sets": [{
        "set": "ctidh-512", "prime_bits": 512, "backend": "avx2",
        "field": [{ "backend": "portable", "multiply_ns": 101.26, "square_ns": 80.0 }],
        "operations": [record("derivation", 4), record("derivation", 1)],
        "on_two_cores": [{ "operation": "derivation", "median_s": 0.025, "runs_s": [0.025] }],
        "algorithms": [record("oayt", 1)],
    }]});
    let speeds: Speeds = serde_json::from_value(speeds).unwrap();
    assert_snapshot!("speeds", bench_report::speed_tables(&speeds.sets, 8));
}
