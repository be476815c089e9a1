//! Under a sweep, only rows with the same swept values are set against each other.

use bench_report::{Format, Report, ReportOptions};
use bench_results::Results;
use serde_json::{Value, json};

use crate::{HEADER, STORED_RUN, line, read_files, results_of, saved, tables};

const TLS: &str = "tls/x25519/ed25519";
const KEMTLS: &str = "kemtls/mlkem768";
const OPTLS: &str = "optls/ctidh-512/pregen";

fn run(rows: &[(&str, &str, f64)]) -> Results {
    results_of(
        rows.iter()
            .map(|(case, options, time)| line(&format!("{case}{options}"), "geo", *time)),
    )
}

fn against(results: &Results, baseline: &str) -> Report {
    Report::with_options(results, &ReportOptions::default().baseline(baseline)).unwrap()
}

fn column(report: &Report, table: &str, key: &str) -> Value {
    let rows = tables(report)[table].take();
    rows.as_array()
        .unwrap()
        .iter()
        .map(|row| row[key].clone())
        .collect()
}

#[test]
fn any_swept_option_is_paired_however_the_baseline_is_spelt() {
    for [low, high] in [
        [",reply=1kB", ",reply=500kB"],
        ["", ",chain=3"],
        [",ca=p256", ",ca=mldsa65+mldsa44"],
        ["", ",padding=1kB,slowdown=10"],
        [",compression=zlib", ",intermediates=cached"],
    ] {
        let results = run(&[
            (TLS, low, 0.1),
            (TLS, high, 0.7),
            (KEMTLS, low, 0.2),
            (KEMTLS, high, 0.7),
        ]);
        for options in ["", low, high] {
            let report = against(&results, &format!("{TLS}{options}"));
            assert_eq!(
                column(&report, "ratios", "ratio"),
                json!([2.0, 1.0]),
                "{options}"
            );
            assert_eq!(
                column(&report, "overview", "ratio"),
                json!([1.0, 1.0, 2.0, 1.0])
            );
            let [plot] = saved(&report, ["ratios.tex"]);
            assert!(plot.contains("{2.00}") && plot.contains("{1.00}") && !plot.contains("{7.00}"));
        }
    }
}

#[test]
fn a_baseline_without_the_option_serves_all_its_values() {
    let results = run(&[
        (TLS, "", 0.1),
        (OPTLS, ",exchange=mlkem", 0.2),
        (OPTLS, "", 0.4),
    ]);
    assert_eq!(
        column(&against(&results, TLS), "ratios", "ratio"),
        json!([2.0, 4.0])
    );
}

#[test]
fn the_values_of_an_option_can_be_set_against_each_other() {
    let results = run(&[
        (OPTLS, "", 0.2),
        (OPTLS, ",exchange=mlkem", 0.1),
        (OPTLS, ",chain=2", 0.9),
        (OPTLS, ",exchange=mlkem,chain=2", 0.3),
    ]);
    let ratios = |options| {
        column(
            &against(&results, &format!("{OPTLS}{options}")),
            "ratios",
            "ratio",
        )
    };
    assert_eq!(ratios(",exchange=mlkem"), json!([2.0, 3.0]));
    assert_eq!(ratios(",chain=1"), json!([4.5, 3.0]));
    assert_eq!(ratios(""), json!([0.5, 4.5, 1.5]));
}

#[test]
fn a_missing_baseline_is_said() {
    let report = against(
        &run(&[(TLS, "", 0.1), (KEMTLS, "", 0.2), (KEMTLS, ",chain=2", 0.7)]),
        TLS,
    );
    assert_eq!(column(&report, "ratios", "ratio"), json!([2.0, null]));
    assert_eq!(column(&report, "ratios", "baseline"), json!([TLS, "none"]));
    let [page, plot] = saved(&report, ["report.md", "ratios.svg"]);
    assert!(
        page.contains("no ratio for kemtls/mlkem768,chain=2 on geo"),
        "{page}"
    );
    assert!(plot.contains("no baseline"));
}

#[test]
fn each_swept_value_has_its_own_winners() {
    let rows = [
        (TLS, "", 0.1),
        (KEMTLS, "", 0.2),
        (TLS, ",chain=3", 0.9),
        (KEMTLS, ",chain=3", 0.6),
    ];
    let links = ["10ms,1mbit", "10ms,10mbit", "200ms,1mbit", "200ms,10mbit"];
    let lines = rows.iter().flat_map(|(case, options, time)| {
        links.map(|link| line(&format!("{case}{options}"), link, *time))
    });
    let report = Report::new(&results_of(lines));
    assert_eq!(
        column(&report, "winners", "ratio"),
        json!([[2.0; 4], [1.5; 4]].concat())
    );
    assert_eq!(
        column(&report, "winners", "case")[4],
        "kemtls/mlkem768,chain=3"
    );
    assert!(saved(&report, ["winners-2.svg"])[0].contains("at chain 3"));
}

#[test]
fn a_load_is_set_against_the_same_load() {
    let levels = [
        (TLS, 1.0, 0.1),
        (TLS, 2.0, 0.4),
        (KEMTLS, 2.0, 0.8),
        (KEMTLS, 4.0, 0.9),
    ]
    .map(|(case, offered, time)| {
        let level = json!({
            "format_version": 1, "case": case, "link": "geo", "machine": "m", "started_unix_s": 0.0,
            "offered_per_s": offered, "duration_s": 2.0, "arrivals_s": [0.1], "latencies_s": [time],
            "client_cpu_s": 0.0, "server_cpu_s": 0.0,
        });
        format!("{level}\n")
    });
    let levels = levels.concat();
    let files = [
        ("samples.csv", HEADER.as_bytes()),
        ("capacity.jsonl", levels.as_bytes()),
    ];
    let report = against(&read_files(&files).unwrap(), TLS);
    assert_eq!(
        column(&report, "capacity", "ratio"),
        json!([null, null, 2.0, null])
    );
    assert_eq!(column(&report, "capacity", "baseline")[3], "none");
}

#[test]
fn a_plans_choices_hold_unless_others_are_made() {
    let mut results = run(&[(TLS, ",chain=2", 0.1), (KEMTLS, ",chain=2", 0.2)]);
    let mut record = Results::read(STORED_RUN).unwrap().record.unwrap();
    let choices =
        json!({ "baseline": TLS, "metric": "first_byte_s", "names": { KEMTLS: "With KEMs" } });
    record.report = serde_json::from_value(choices).unwrap();
    results.record = Some(record);
    let planned = Report::new(&results);
    assert_eq!(column(&planned, "ratios", "ratio"), json!([1.0]));
    assert!(planned.render(Format::Latex).contains("With KEMs, chain 2"));
    let options = ReportOptions::default().metric("sfin_recv_s").unwrap();
    let chosen = Report::with_options(&results, &options).unwrap();
    assert_eq!(column(&chosen, "ratios", "ratio"), json!([2.0]));
}
