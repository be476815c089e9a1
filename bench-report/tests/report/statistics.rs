use bench_report::{Format, Layout, Report, ReportOptions};
use bench_results::Results;
use serde_json::{Value, json};

use crate::{HEADER, STORED_RUN, failure, line, read_files, results_of, saved, tables};

const CLASSICAL: &str = "tls/x25519/ed25519";

/// The numbers from 1 to `count`, in a random order.
fn shuffled(count: u32) -> Vec<f64> {
    let mut numbers = Vec::from_iter((1..=count).map(f64::from));
    fastrand::Rng::with_seed(1).shuffle(&mut numbers);
    numbers
}

fn pick(row: &Value, keys: &str) -> Value {
    keys.split(' ')
        .map(|key| row.get(key).expect(key).clone())
        .collect()
}

/// Lines that have a start and a machine.
fn dated(lines: impl IntoIterator<Item = (String, f64, &'static str)>) -> Report {
    let lines = lines
        .into_iter()
        .map(|(line, start, machine)| format!("{},{start},{machine}\n", line.trim_end()));
    let text = format!(
        "{HEADER},started_unix_s,machine\n{}",
        String::from_iter(lines)
    );
    Report::new(&read_files(&[("samples.csv", text.as_bytes())]).unwrap())
}

#[test]
fn a_timeout_changes_no_quantile_below_it_and_hides_none_above() {
    let with_timeout = |timeout: f64| {
        let sample = |rank: f64| match rank <= timeout {
            true => line("a", "b", rank / 1e3),
            false => failure("a", "b"),
        };
        tables(&Report::new(&results_of(
            shuffled(100).into_iter().map(sample),
        )))
    };
    let [patient, hasty, hopeless] = [100.0, 80.0, 40.0].map(with_timeout);
    let median = "median_ms median_low_ms median_high_ms cfin_sent_ms";
    assert_eq!(pick(&hasty["detailed"][0], median)[0], 50.5);
    assert_eq!(
        pick(&hasty["detailed"][0], median),
        pick(&patient["detailed"][0], median)
    );
    assert_eq!(patient["detailed"][0]["p95_ms"], 95.05);
    assert!(patient["tail"][0]["p95_low_ms"].as_f64() < Some(91.0));
    assert_eq!(patient["tail"][0]["p95_high_ms"], 100.0);
    assert_eq!(
        pick(&hasty["detailed"][0], "count failed p95_ms mean_ms"),
        json!([80, 20, null, 40.5])
    );
    assert_eq!(
        pick(
            &hasty["tail"][0],
            "failed_percent p95_high_ms success_median_ms success_p95_ms"
        ),
        json!([20.0, null, 40.5, 76.05])
    );
    assert_eq!(
        pick(&hopeless["detailed"][0], "median_ms client_cpu_ms"),
        json!([null, 1.0])
    );
    assert_eq!(
        pick(
            &hopeless["summary"][0],
            "b_ms b_sfin_recv_s b_failed kex_bytes"
        ),
        json!(["60 of 100 failed", null, 60, 1568])
    );
}

#[test]
fn drift_is_found_by_the_times_of_start_and_widens_the_interval() {
    // The same lines in the same order; only when they started differs.
    let run = |start: fn(f64, f64) -> f64| {
        let samples = (0..).map(f64::from).zip(shuffled(100));
        dated(
            samples.map(|(place, rank)| (line("a", "b", 0.1 + rank / 1e3), start(place, rank), "")),
        )
    };
    let [steady, drifting] = [run(|place, _| place), run(|place, rank| rank + place / 3.0)];
    assert!(!steady.render(Format::Markdown).contains("drifted"));
    assert!(
        drifting
            .render(Format::Markdown)
            .contains("latency drifted")
    );
    let [steady, drifting] = [steady, drifting].map(|report| tables(&report));
    assert_eq!(
        steady["detailed"][0]["median_ms"],
        drifting["detailed"][0]["median_ms"]
    );
    assert!(steady["detailed"][0]["median_low_ms"].as_f64() > Some(135.0));
    assert!(drifting["detailed"][0]["median_low_ms"].as_f64() < Some(125.0));
    assert!(drifting["drift"][0]["autocorrelation"].as_f64() > Some(0.7));
}

#[test]
fn a_row_that_ended_early_is_named() {
    let starts = || (0..10).map(f64::from);
    let early = starts().map(|start| (line("short", "b", 0.1), start, ""));
    let spread = starts().map(|start| (line("long", "b", 0.1), 5.0 * start, ""));
    let text = dated(early.chain(spread)).render(Format::Markdown);
    assert!(
        text.contains("Less than half of the run is covered by short on b."),
        "{text}"
    );
}

#[test]
fn a_merged_run_has_a_table_of_its_machines() {
    let samples = (0..6).flat_map(|start| {
        [(0.1, "fast"), (0.2, "slow")]
            .map(|(time, machine)| (line("a", "b", time), f64::from(start), machine))
    });
    let tables = tables(&dated(samples));
    assert_eq!(
        pick(&tables["machines"][1], "machine count median_ms"),
        json!(["slow", 6, 200.0])
    );
    assert_eq!(tables["detailed"][0]["median_ms"], 150.0);
}

#[test]
fn ratios_are_to_the_baseline_on_the_same_link() {
    let lines = shuffled(100).into_iter().flat_map(|rank| {
        let seconds = rank / 1e3;
        [
            line(CLASSICAL, "near", seconds),
            line(CLASSICAL, "far", 1.0 + seconds),
            line("slow", "near", 2.0 * seconds),
            line("slow", "far", 1.0 + 2.0 * seconds),
            line("slow", "alone", seconds),
        ]
    });
    let results = results_of(lines);
    let options = ReportOptions::default().baseline("TLS/X25519/Ed25519");
    let ratios = |options: &ReportOptions| {
        tables(&Report::with_options(&results, options).unwrap())["ratios"].take()
    };
    let column = |rows: Value, key: &str| {
        Value::from_iter(rows.as_array().unwrap().iter().map(|row| row[key].clone()))
    };
    assert_eq!(
        column(ratios(&options), "ratio"),
        json!([2.0, 1.0481, null])
    );
    let near = &ratios(&options)[0];
    assert!(
        (1.2..2.0).contains(&near["ratio_low"].as_f64().unwrap())
            && near["ratio_high"].as_f64() > Some(2.0)
    );
    assert_eq!(
        column(ratios(&options.clone().quantile(0.95).unwrap()), "ratio"),
        json!([2.0, 1.0868, null])
    );
    assert_eq!(
        ratios(&options.clone().metric("kex_bytes").unwrap())[0]["value_bytes"],
        1568.0
    );

    let refusal = |options| {
        Report::with_options(&results, &options)
            .unwrap_err()
            .to_string()
    };
    assert!(
        refusal(ReportOptions::default().baseline("slaw"))
            .contains("which have: tls/x25519/ed25519; slow")
    );
    assert!(
        refusal(options.clone().name("nearby", "x")).contains("\"nearby\" is not in these results")
    );
    assert!(
        refusal(options.clone().metric("wire_bytes").unwrap()).contains("no sample has wire_bytes")
    );
    assert!(options.clone().quantile(95.0).is_err() && options.metric("speed").is_err());
}

#[test]
fn the_summary_has_both_finished_times_as_numbers() {
    let kemtls =
        line("kemtls/kyber512", "fast", 0.000_947).replacen(",0.000947,0.5", ",0.000631,0.5", 1);
    let report = Report::new(&results_of([kemtls]))
        .only(Layout::Summary)
        .unwrap();
    assert_eq!(
        report.render(Format::Csv),
        "protocol,algorithms,ca,case,modelled,metric,quantile,samples_needed,kex_bytes,auth_bytes,\
         fast_ms,fast_sfin_recv_s,fast_cfin_sent_s,fast_failed,fast_disturbed\n\
         KEMTLS,kyber512,falcon512,kemtls/kyber512,false,sfin_recv_s,0.500000,1,1568,2229,\
         0.947 / 0.631,0.000947,0.000631,0,false\n"
    );
}

#[test]
fn the_wire_and_the_phases_have_tables_where_they_were_measured() {
    let with = |cells: &str| format!("{},{cells}\n", line("a", "b", 0.25).trim_end());
    let text = format!(
        "{HEADER},tcp_connect_s,server_done_s,last_byte_s,wire_bytes,packets,retransmissions\n{}{}",
        with("0.1,0.3,0.7,6000,14,0").repeat(3),
        with("0.1,0.3,0.7,9000,17,3"),
    );
    let tables = tables(&Report::new(
        &read_files(&[("samples.csv", text.as_bytes())]).unwrap(),
    ));
    assert_eq!(
        pick(
            &tables["phases"][0],
            "tcp_connect_ms server_done_ms last_byte_ms"
        ),
        json!([100.0, 300.0, 700.0])
    );
    assert_eq!(
        pick(
            &tables["wire"][0],
            "handshake_bytes wire_bytes packets mean_retransmissions with_retransmissions_percent"
        ),
        json!([4563, 6000, 14, 0.75, 25.0])
    );
    let stored = Report::new(&Results::read(STORED_RUN).unwrap());
    assert!(
        stored
            .only(Layout::Wire)
            .unwrap_err()
            .to_string()
            .contains("only summary, detailed")
    );
}

#[test]
fn capacity_has_its_table_and_plots() {
    let level = |offered: f64, latencies: Value| {
        json!({
            "format_version": 1, "case": CLASSICAL, "link": "continental", "machine": "m", "started_unix_s": 0.0,
            "offered_per_s": offered, "duration_s": 2.0, "arrivals_s": [0.1, 0.5, 1.0, 1.9], "latencies_s": latencies,
            "first_error": null, "client_cpu_s": 0.0, "server_cpu_s": 0.012,
        })
    };
    let levels = format!(
        "{}\n{}\n",
        level(4.0, json!([0.1, 0.2, 0.9, null])),
        level(2.0, json!([0.1, 0.1, 0.1, 0.1]))
    );
    let files = [
        ("samples.csv", HEADER.as_bytes()),
        ("capacity.jsonl", levels.as_bytes()),
    ];
    let report = Report::new(&read_files(&files).unwrap());
    assert_eq!(
        pick(
            &tables(&report)["capacity"][1],
            "offered_per_s completed_per_s failed median_ms p95_ms server_cpu_ms"
        ),
        json!([4.0, 1.5, 1, 550.0, null, 4.0])
    );
    assert!(
        report
            .render(Format::Csv)
            .starts_with("case,link,modelled,disturbed,metric,machine,offered_per_s")
    );
    insta::assert_snapshot!(saved(&report, ["capacity.tex", "load-2.tex"]).concat());
}

#[test]
fn speed_files_are_compared() {
    let path = format!("{STORED_RUN}/primitives.json");
    let mut slower: Value = serde_json::from_slice(&std::fs::read(&path).unwrap()).unwrap();
    for run in slower["sets"][0]["operations"][0]["runs_s"]
        .as_array_mut()
        .unwrap()
    {
        *run = json!(3.0 * run.as_f64().unwrap());
    }
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("\u{feff}{slower}")).unwrap();
    let slower = Results::read(&file).unwrap();
    for first in [&path, STORED_RUN] {
        let rows = tables(
            &Report::comparing(
                &Results::read(first).unwrap(),
                &slower,
                &ReportOptions::default(),
            )
            .unwrap(),
        )["speeds"]
            .take();
        assert_eq!(
            pick(&rows[0], "operation ratio ratio_low"),
            json!(["multiplication", 1.0, null])
        );
        assert_eq!(
            pick(&rows[2], "set operation a_ms ratio"),
            json!(["ctidh-512", "key_generation", 72.25, 3.0])
        );
    }
    let error = Results::read(format!("{STORED_RUN}/run.json")).unwrap_err();
    assert!(
        error
            .to_string()
            .contains("nor the output of optls speed --json")
    );
}
