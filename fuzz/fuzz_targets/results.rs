//! Result folders, and every report of one that is accepted. The byte 0x1c separates the files.

#![no_main]

use std::fs;

use bench_report::{Format, Report, ReportOptions};
use bench_results::Results;

const FILES: [&str; 4] = [
    "samples.csv",
    "run.json",
    "timelines.json",
    "primitives.json",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let files = FILES.iter().zip(input.split(|&byte| byte == 0x1c));
    for (name, content) in files.filter(|(_, content)| !content.is_empty()) {
        fs::write(folder.path().join(name), content).unwrap();
    }
    let Ok(results) = Results::read(&folder) else {
        return;
    };
    let comparisons = [
        Report::comparing(&results, &results, &ReportOptions::default()),
        Report::against_paper(&results),
    ];
    for report in comparisons
        .into_iter()
        .flatten()
        .chain([Report::new(&results)])
    {
        for format in [
            Format::Terminal,
            Format::Markdown,
            Format::Csv,
            Format::Latex,
            Format::Html,
        ] {
            report.render(format);
        }
        serde_json::from_str::<serde_json::Value>(&report.render(Format::Json)).unwrap();
    }
});
