use bench_report::{Error, Format, Layout, Report, ReportOptions};
use insta::assert_snapshot;
use serde_json::json;

use crate::{line, results_of, saved, tables};

#[test]
fn the_detailed_table_has_the_statistics() {
    let results = results_of(
        (1..=100)
            .rev()
            .map(|rank| line("tls/x25519/ed25519", "continental", f64::from(rank) / 1e3)),
    );
    assert_eq!(
        Report::new(&results)
            .render(Format::Csv)
            .lines()
            .nth(1)
            .unwrap(),
        "tls/x25519/ed25519,continental,false,false,1,sfin_recv_s,100,0,50.50,40.00,61.00,50.50,95.05,20,50.50,500.00,1.00,2.00"
    );
}

#[test]
fn the_summary_has_both_times_and_the_failures() {
    let results = results_of([
        line("kemtls/kyber512", "continental", 0.094).replacen(",0.094,0.5", ",0.063,0.5", 1),
        line("optls/ctidh-512/pregen", "continental", 0.1),
        line("optls/ctidh-512/pregen", "continental", 0.125),
        "optls/ctidh-512/pregen,continental,false,,,,,,,,,\n".into(),
        "optls/ctidh-512/pregen,transatlantic,false,,,,,,,,,\n".into(),
    ]);
    assert_eq!(results.failed_rows(), 1);
    let text = Report::new(&results)
        .only(Layout::Summary)
        .unwrap()
        .render(Format::Markdown);
    assert_snapshot!(text);
}

#[test]
fn tables_follow_the_metric_and_name_it() {
    let results = results_of([line("a", "b", 0.1), line("c", "b", 0.2)]);
    let options = ReportOptions::default().metric("first_byte_s").unwrap();
    let report = Report::with_options(&results, &options.baseline("c")).unwrap();
    let tables = tables(&report);
    assert_eq!(tables["summary"][0]["b_ms"], 500);
    assert_eq!(tables["detailed"][0]["median_ms"], 500.0);
    assert!(
        report
            .render(Format::Terminal)
            .contains("Time to the first byte\n")
    );
    for text in saved(
        &report,
        [
            "overview.csv",
            "summary.csv",
            "ratios.csv",
            "detailed.csv",
            "tail.csv",
        ],
    ) {
        assert!(
            text.contains(",metric,") && text.contains(",first_byte_s,"),
            "{text}"
        );
    }
}

#[test]
fn a_quantile_that_the_samples_cannot_carry_is_left_out() {
    let results = results_of([
        line("few", "b", 0.1).repeat(19),
        line("enough", "b", 0.1).repeat(20),
    ]);
    let report =
        Report::with_options(&results, &ReportOptions::default().quantile(0.95).unwrap()).unwrap();
    let tables = tables(&report);
    for (table, key) in [
        ("detailed", "p95_ms"),
        ("tail", "p95_ms"),
        ("tail", "success_p95_ms"),
        ("summary", "b_ms"),
    ] {
        assert_eq!(
            [0, 1].map(|row| tables[table][row][key].as_f64()),
            [None, Some(100.0)]
        );
    }
    let [page, plot] = saved(&report, ["report.md", "latency.svg"]);
    assert!(page.contains("too few samples of few on b. P95 needs 20 samples"));
    assert!(plot.contains("too few samples"));
}

#[test]
fn a_file_without_samples_is_an_error() {
    let report = Report::with_options(&results_of([]), &ReportOptions::default());
    assert!(matches!(report, Err(Error::NoSamples(_))));
}

#[test]
fn a_report_grows_no_faster_than_its_rows() {
    let size = |rows: usize| {
        let lines = (0..rows).map(|row| line(&format!("c{row:04}"), &format!("l{row:04}"), 0.1));
        let report = Report::new(&results_of(lines));
        saved(&report, ["report.json", "summary.csv", "report.html"]).map(|text| text.len())
    };
    assert!(
        size(30)
            .iter()
            .zip(size(300))
            .all(|(small, large)| large <= 11 * small)
    );
}

#[test]
fn labels_stay_text() {
    const LABEL: &str = "=<b>|\\x{}_%\u{1b}[1m";
    let report = Report::new(&results_of([line(LABEL, LABEL, 0.1)]));
    assert_eq!(tables(&report)["detailed"][0]["case"], LABEL);
    let bytes = report.only(Layout::Bytes).unwrap();
    let texts = ["terminal", "markdown", "csv", "tabular", "html"].map(|format| {
        let text = bytes.render(format.parse().unwrap());
        let lines = text.lines().filter(|line| line.contains("1m"));
        format!("{format}:\n{}\n\n", Vec::from_iter(lines).join("\n"))
    });
    assert!(!texts.concat().contains('\u{1b}'));
    assert_snapshot!(texts.concat());
}

#[test]
fn json_passes_no_control_character_to_a_terminal() {
    const LABEL: &str = "é\u{9b}2J\u{202e}\u{7f}x";
    let report = Report::new(&results_of([line(LABEL, "b", 0.1)]));
    assert!(report.render(Format::Json).bytes().all(|byte| byte < 0x7f));
    assert_eq!(tables(&report)["detailed"][0]["case"], LABEL);
}

#[test]
fn links_that_differ_in_one_property_get_a_sweep() {
    let page = |links: &[&str]| {
        Report::new(&results_of(links.iter().map(|link| line("a", link, 0.5)))).render(Format::Html)
    };
    let swept = page(&[
        "200ms,46kbit,loss=1%",
        "200ms,1mbit,loss=1%",
        "200ms,10mbit,loss=1%",
    ]);
    assert!(swept.contains("Latency by rate") && swept.contains("round trip 200 ms, loss 1 %"));
    assert!(!page(&["200ms,46kbit", "200ms,1mbit", "100ms,10mbit"]).contains("Latency by"));
}

#[test]
fn extreme_figures_are_plotted() {
    for seconds in [0.0, 1e-300, 1e7] {
        let links = ["0ms,1mbit", "0.001ms,1mbit", "10s,1mbit"];
        let results = results_of(
            links
                .into_iter()
                .flat_map(|link| [seconds, seconds, 1e7].map(|time| line("a", link, time))),
        );
        assert!(
            Report::new(&results)
                .render(Format::Html)
                .contains("Latency by round trip")
        );
    }
}

#[test]
fn comparisons_give_ratios_and_keep_unmatched_rows() {
    let run = |scale: f64, extra: &str| {
        let shared = (0..7).map(|index| {
            line(
                "tls/kyber512/falcon512",
                "continental",
                scale * (0.125 + f64::from(index) / 1e3),
            )
        });
        results_of(shared.chain([line(extra, "continental", 1.0)]))
    };
    let rows = tables(
        &Report::comparing(
            &run(1.0, "old"),
            &run(0.5, "new"),
            &ReportOptions::default(),
        )
        .unwrap(),
    )["comparison"]
        .take();
    assert_eq!(
        [
            &rows[0]["ratio"],
            &rows[0]["ratio_low"],
            &rows[0]["ratio_high"]
        ],
        [0.5, 0.4837, 0.5169]
    );
    assert_eq!(
        [&rows[1]["case"], &rows[1]["ratio"], &rows[2]["case"]],
        [&json!("old"), &json!(null), &json!("new")]
    );

    let paper = Report::against_paper(&run(1.0, "other")).unwrap();
    assert_eq!(tables(&paper)["comparison"][0]["ratio"], 2.0);
    for format in [
        Format::Terminal,
        Format::Markdown,
        Format::Json,
        Format::Latex,
        Format::Html,
        Format::Csv,
    ] {
        assert!(
            paper
                .render(format)
                .to_lowercase()
                .replace('_', " ")
                .contains("another machine"),
            "{format}"
        );
    }
    assert!(matches!(
        Report::against_paper(&results_of([line("a", "b", 1.0)])),
        Err(Error::NothingInCommon)
    ));
}
