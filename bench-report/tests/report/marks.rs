//! A row that is modelled or was disturbed says so wherever it appears.

use std::fs;

use bench_report::{Format, Report, ReportOptions};
use bench_results::Results;
use serde_json::{Value, json};

use crate::{HEADER, STORED_RUN, line, read_files};

const MARKED: &str = "kemtls/mlkem512,slowdown=2";
const PLAIN: &str = "tls/x25519/ed25519";
const LINKS: [&str; 6] = [
    "10ms,1mbit",
    "10ms,2mbit",
    "10ms,3mbit",
    "20ms,1mbit",
    "20ms,2mbit",
    "20ms,3mbit",
];

fn results() -> Results {
    let stored = |name| {
        serde_json::from_slice::<Value>(&fs::read(format!("{STORED_RUN}/{name}")).unwrap()).unwrap()
    };
    let row = |link| json!({ "case": MARKED, "link": link, "samples": 20, "pairs": 1, "timeout_s": 9, "disturbed_samples": 20 });
    let mut record = stored("run.json");
    record["settings"] = LINKS.map(row).into();
    let mut timelines = stored("timelines.json");
    timelines["timelines"][0]["case"] = MARKED.into();
    timelines["timelines"][0]["link"] = LINKS[0].into();
    let times = (0..20).map(|index| 0.1 + f64::from(index * 7 % 20) / 1e3);
    let lines = times.flat_map(|time| {
        LINKS.map(|link| line(MARKED, link, time) + &line(PLAIN, link, 2.0 * time))
    });
    let samples = format!("{HEADER}\n{}", String::from_iter(lines));
    read_files(&[
        ("samples.csv", samples.as_bytes()),
        ("run.json", record.to_string().as_bytes()),
        ("timelines.json", timelines.to_string().as_bytes()),
    ])
    .unwrap()
}

#[test]
fn every_file_of_a_report_has_both_marks() {
    for baseline in [PLAIN, MARKED] {
        let folder = tempfile::tempdir().unwrap();
        let options = ReportOptions::default()
            .baseline(baseline)
            .name(MARKED, "Slow");
        Report::with_options(&results(), &options)
            .unwrap()
            .save(&folder)
            .unwrap();
        let names = fs::read_dir(&folder)
            .unwrap()
            .map(|it| it.unwrap().file_name().into_string().unwrap());
        let names = Vec::from_iter(names.filter(|name| name != "figures.tex"));
        assert!(
            ["winners.tex", "sweep.svg", "timeline.svg", "drift.csv"]
                .iter()
                .all(|it| names.contains(&it.to_string()))
        );
        for name in names {
            let text = fs::read_to_string(folder.path().join(&name)).unwrap();
            // No pair can disturb another's bytes.
            for mark in &["modelled", "disturbed"][..if name.starts_with("bytes") { 1 } else { 2 }]
            {
                let is_marked = match name.ends_with(".csv") {
                    true => is_flagged(&text, mark),
                    false => text.contains(mark),
                };
                assert!(is_marked, "{name} lacks {mark}");
            }
        }
    }
}

fn is_flagged(csv: &str, mark: &str) -> bool {
    let mut reader = csv::Reader::from_reader(csv.as_bytes());
    let header = reader.headers().unwrap().clone();
    let mut lines = reader.records().map(Result::unwrap);
    lines.any(|line| {
        header
            .iter()
            .zip(&line)
            .any(|(key, cell)| key.ends_with(mark) && cell == "true")
    })
}

#[test]
fn every_format_of_a_comparison_marks_only_the_marked_case() {
    let report = Report::comparing(&results(), &results(), &ReportOptions::default()).unwrap();
    for format in [
        Format::Terminal,
        Format::Markdown,
        Format::Tabular,
        Format::Html,
    ] {
        assert_eq!(
            report
                .render(format)
                .matches("(modelled, disturbed)")
                .count(),
            LINKS.len(),
            "{format}"
        );
    }
    assert_eq!(
        report.render(Format::Csv).matches(",true,true,").count(),
        LINKS.len()
    );
}

#[test]
fn samples_alone_keep_the_mark_of_a_model() {
    let samples = format!(
        "{HEADER},modelled\n{},TRUE\n",
        line("tls/x25519/mine", "geo", 0.1).trim_end()
    );
    let report = Report::new(&read_files(&[("samples.csv", samples.as_bytes())]).unwrap());
    assert!(
        report
            .render(Format::Terminal)
            .contains("tls/x25519/mine (modelled)")
    );
}
