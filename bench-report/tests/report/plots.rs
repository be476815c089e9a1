//! The pgfplots files hold the data as coordinates, so they show what a plot draws.

use std::fs;

use bench_report::{Error, Format, Report, ReportOptions};
use insta::assert_snapshot;
use serde_json::json;

use crate::{HEADER, failure, line, read_files, results_of, saved, tables};

#[test]
fn a_label_sits_at_the_median_and_tells_the_failures() {
    let times = [0.1, 0.1, 0.1, 0.1, 0.2, 0.3, 0.3, 0.9].map(|time| line("a", "b", time));
    let lines = times
        .into_iter()
        .chain([failure("a", "b"), failure("lost", "b")]);
    let report = Report::new(&results_of(lines));
    assert_snapshot!(saved(&report, ["latency.tex", "cdf.tex", "distribution.tex"]).concat());
}

#[test]
fn an_interval_is_whole_or_ends_in_an_arrow() {
    let wide = [0.1, 0.1, 0.1, 0.1, 0.1, 1.3].map(|time| line("wide", "b", time));
    let open = line("open", "b", 0.1).repeat(5) + &failure("open", "b");
    let report = Report::new(&results_of(wide.into_iter().chain([open])));
    let [plot] = saved(&report, ["latency.tex"]);
    assert!(
        plot.contains("xmax=1300,") && plot.contains("(100,0.34) (1300,0.34)"),
        "{plot}"
    );
    assert_eq!(plot.matches("->").count(), 1);
}

#[test]
fn every_link_of_a_sweep_is_drawn() {
    let links = Vec::from_iter((1..=30).map(|loss| format!("geo,loss={loss}%")));
    let report = Report::new(&results_of(links.iter().map(|link| line("a", link, 0.1))));
    let [plot, page] = saved(&report, ["latency.svg", "report.md"]);
    assert!(links.iter().all(|link| plot.contains(link)));
    assert!(page.contains("Only the first 24 cdf plots") && !page.contains("24 latency"));
}

#[test]
fn any_option_of_a_link_or_a_case_gets_a_curve() {
    let curve = |case: &str, link: &str, values: [&str; 3]| {
        let row = |(value, time)| line(&case.replace('?', value), &link.replace('?', value), time);
        let report = Report::new(&results_of(
            values.into_iter().zip([0.1, 0.2, 0.3]).map(row),
        ));
        let [plot] = saved(&report, ["sweep.tex"]);
        let is_telling = |line: &&str| {
            line.contains("xlabel={")
                || line.contains("xtick=")
                || line.contains("forget plot, only marks")
        };
        format!(
            "{case} on {link}\n{}\n\n",
            Vec::from_iter(plot.lines().filter(is_telling)).join("\n")
        )
    };
    let kemtls = "kemtls/kyber512";
    let curves = [
        curve("kemtls/kyber512,chain=?", "continental", ["1", "2", "4"]),
        curve(
            "kemtls/kyber512,ca=?",
            "geo",
            ["falcon512", "ed25519", "mldsa44"],
        ),
        curve(
            "kemtls/kyber512?",
            "geo",
            ["", ",reply=200kB", ",reply=3MB"],
        ),
        curve(
            "optls/ctidh-512/known,exchange=?",
            "geo",
            ["csidh", "mlkem", "x25519-csidh"],
        ),
        curve(kemtls, "leo,up=?", ["64kbit", "15mbit", "105mbit"]),
        curve(kemtls, "geo,queue=?", ["30", "20", "10"]),
    ];
    assert_snapshot!(curves.concat());
}

#[test]
fn the_map_has_the_best_two_cases_and_is_pale_where_they_are_close() {
    let links = [
        ("10ms,1mbit", 0.1),
        ("10ms,10mbit", 0.3),
        ("200ms,1mbit", 0.1),
        ("200ms,10mbit", 0.201),
    ];
    let lines = links.into_iter().flat_map(|(link, small)| {
        [0.0, 0.001, 0.002, 0.003, 0.004, 0.005]
            .map(|noise| line("small", link, small + noise) + &line("fast", link, 0.2 + noise))
    });
    let report = Report::new(&results_of(lines));
    let winners = tables(&report)["winners"].take();
    assert_eq!(
        [0, 1, 2, 3].map(|row| winners[row]["case"].clone()),
        ["small", "fast", "small", "fast"]
    );
    assert_snapshot!(saved(&report, ["winners.tex"]).concat());
}

#[test]
fn a_side_with_work_and_no_cpu_time_lacks_a_core() {
    let flight = |messages: &str, written_s: f64| json!({ "messages": messages, "written_s": written_s, "read_s": (written_s * 10.0 + 1.0) / 10.0 });
    let timelines = json!({ "format_version": 1, "timelines": [{
        "case": "a", "link": "b", "pairs": 1, "sfin_recv_s": 0.9,
        "client_computes_s": [[0.1, 0.2]], "client_sends": [flight("CH", 0.2), flight("data", 0.8)],
        "server_computes_s": [[0.3, 0.5], [0.8, 0.82]], "server_sends": [flight("SH", 0.8)],
    }]});
    let samples = format!("{HEADER}\n{}", line("a", "b", 0.9));
    let files = [
        ("samples.csv", samples.as_bytes()),
        ("timelines.json", &timelines.to_string().into_bytes()),
    ];
    let [plot] = saved(&Report::new(&read_files(&files).unwrap()), ["timeline.tex"]);
    // The server lacks a core from 500 to 800 ms. At that pace, its last 20 ms of work were held up by 30 ms.
    assert_snapshot!(plot);
}

#[test]
fn a_figure_grows_with_its_legend() {
    let case = "long".repeat(50);
    let lines = ["1ms,1mbit", "2ms,1mbit", "3ms,1mbit"].map(|link| line(&case, link, 0.1));
    for svg in saved(
        &Report::new(&results_of(lines)),
        ["sweep.svg", "cdf.svg", "latency.svg"],
    ) {
        let width: usize = svg.split('"').nth(1).unwrap().parse().unwrap();
        assert!(svg.contains(&case) && width > 7 * case.len(), "{width}");
    }
}

#[test]
fn latex_has_labels_names_and_units() {
    let cases = [
        "tls/mlkem768/mldsa44",
        "optls/dctidh-2048/known,chain=2",
        "kemtls/kyber512",
    ];
    let results = results_of(cases.map(|case| line(case, "200ms,46kbit", 0.25)));
    let options = ReportOptions::default().name("KEMTLS/Kyber512", "Theirs & ours");
    let report = Report::with_options(&results, &options).unwrap();
    assert_eq!(tables(&report)["detailed"][2]["case"], "kemtls/kyber512");
    assert_snapshot!(report.render(Format::Latex));
}

#[test]
fn a_tex_file_of_the_users_is_not_replaced() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("latency.tex"), "\\section{Latency}").unwrap();
    let saved = Report::new(&results_of([line("a", "b", 0.5)])).save(&folder);
    assert!(matches!(saved, Err(Error::UsersFile(_))));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}
