use std::fs;

use bench_report::{Format, Report};
use bench_results::Results;

use crate::{HEADER, MERGED_RUN, STORED_RUN, line, mutated, read_files, tables};

fn stored(name: &str) -> String {
    fs::read_to_string(format!("{STORED_RUN}/{name}")).unwrap()
}

#[test]
fn folders_of_both_releases_give_the_figures_that_those_gave() {
    for folder in [STORED_RUN, MERGED_RUN] {
        let report = Report::new(&Results::read(folder).unwrap());
        let expected = fs::read_to_string(format!("{folder}/expected.csv")).unwrap();
        let found = columns(&report.render(Format::Csv));
        // These rows have too few samples for the P95 that those releases printed.
        for column in columns(&expected).iter().filter(|it| it[0] != "p95_ms") {
            assert!(found.contains(column), "{column:?}");
        }
    }
}

fn columns(csv: &str) -> Vec<Vec<String>> {
    let reader = csv::ReaderBuilder::new()
        .has_headers(false)
        .from_reader(csv.as_bytes());
    let lines = Vec::from_iter(reader.into_records().map(Result::unwrap));
    let column = |index| {
        lines
            .iter()
            .map(|line| String::from(&line[index]))
            .collect()
    };
    (0..lines[0].len()).map(column).collect()
}

#[test]
fn a_shard_is_recognised_in_a_folder_that_the_last_release_merged() {
    let shard = MERGED_RUN.replace("-merged", "-shard");
    let folder = tempfile::tempdir().unwrap();
    fs::copy(
        format!("{shard}/samples.csv"),
        folder.path().join("samples.csv"),
    )
    .unwrap();
    let record = fs::read_to_string(format!("{shard}/run.json")).unwrap();
    let rerun = record.replace("\"id\": \"", "\"id\": \"again-");
    fs::write(folder.path().join("run.json"), rerun).unwrap();
    let merged = bench_results::merge(
        &[MERGED_RUN.as_ref(), folder.path()],
        folder.path().join("out"),
    );
    assert!(
        matches!(merged, Err(bench_results::Error::PartTwice { .. })),
        "{merged:?}"
    );
}

#[test]
fn a_later_format_is_refused() {
    let record = stored("run.json").replace("\"format_version\": 1", "\"format_version\": 2");
    let error = read_files(&[
        ("samples.csv", HEADER.as_bytes()),
        ("run.json", record.as_bytes()),
    ])
    .unwrap_err();
    assert!(
        error
            .to_string()
            .contains("run.json: its format is version 2"),
        "{error}"
    );
}

#[test]
fn samples_are_read_as_spreadsheets_save_them() {
    let plain = format!(
        "{HEADER}\n{}kemtls/kyber512,continental,false,,,,,,,,,\n",
        line("kemtls/kyber512", "continental", 0.0625).repeat(2)
    );
    let german = plain.replace(',', ";").replace('.', ",");
    let saved = [
        format!(
            "\u{feff}{}",
            plain
                .replace('\n', "\r\n")
                .replace("true", "TRUE")
                .replace("false", "FALSE")
        ),
        format!("sep=;\n{german}"),
        format!("My run,,\n\n{}", plain.replace('\n', ",,\n,,,,\n\n")),
        plain
            .replace(',', "\t")
            .replace('\n', "\r")
            .replace("0.0625", "6.25E-02"),
        plain
            .replace("0.0625", "\"0,0625\"")
            .replace("case,link", "\"Case\", Link ")
            .replace("\"kemtls", "\"KEMTLS"),
        format!("{plain}{HEADER}"),
        plain.replace("1568", "1568.0"),
    ];
    let read = |text: &str| {
        tables(&Report::new(
            &read_files(&[("samples.csv", text.as_bytes())]).unwrap(),
        ))
    };
    let expected = read(&plain);
    assert_eq!(expected["detailed"][0]["median_ms"], 62.5);
    assert_eq!(expected["detailed"][0]["failed"], 1);
    for text in saved {
        assert_eq!(read(&text), expected, "{text}");
    }
}

#[test]
fn bad_samples_are_refused_with_the_cause() {
    let good = format!("{HEADER}\r\n\r\n{}", line("a", "b", 0.25));
    for (text, cause) in [
        (String::new(), "no header line"),
        (
            good.encode_utf16()
                .flat_map(u16::to_le_bytes)
                .map(char::from)
                .collect(),
            "UTF-16",
        ),
        (good.replace("kex_bytes", "kex"), "no column kex_bytes"),
        (
            good.replace("true", "WAHR"),
            "line 3: ok is \"WAHR\", which is not true or false",
        ),
        (
            good.replace("1568", "\"2,000\""),
            "line 3: kex_bytes is \"2,000\", which is not a whole number",
        ),
        (
            format!("{HEADER},error\na,b,false,,,,,,,,,,\"lost\na,b,false,,,,,,,,,,\n"),
            "line 2: a cell has several lines",
        ),
        (
            good.replace("0.5,", "#N/A,"),
            "line 3: first_byte_s is \"#N/A\"",
        ),
        (
            good.replace("0.25", "0,25"),
            "line 3: 14 cells under a header of 12",
        ),
        (format!("{good}\na,b,true,0.2\n"), "line 5: 4 cells"),
        (
            format!("{good}a,\"b,true\n{}", "a,b,false,,,,,,,,,"),
            "line 4: 2 cells",
        ),
        (
            format!("{good}{}a\r\n", "a,b,false,,,,,,,,,\r\n\r\n".repeat(30_000)),
            "line 60004: 1 cells",
        ),
        (
            format!("{good}\"a,\"\"b,c\"\",true,1,1,1,1,1,1,1,1,1\"\n"),
            "line 4: the file was saved as one column",
        ),
        (format!("\"{HEADER}\"\n"), "saved as one column"),
        (
            format!("{HEADER}\na,b,true,309333,309333,343491,1,1,1,1,49434,50304\n"),
            "dropped the decimal points",
        ),
        (
            good.clone()
                + &String::from_iter((0..2000).map(|case| line(&case.to_string(), "b", 1.0))),
            "more than 2000",
        ),
    ] {
        let error = read_files(&[("samples.csv", text.as_bytes())])
            .unwrap_err()
            .to_string();
        assert!(error.contains(cause), "{error:?} lacks {cause:?}");
    }
}

#[test]
fn times_beyond_the_runs_timeout_are_refused() {
    let samples = stored("samples.csv").replace("0.309333", "309333");
    let files = [
        ("samples.csv", samples.as_bytes()),
        ("run.json", &stored("run.json").into_bytes()),
    ];
    let error = read_files(&files).unwrap_err().to_string();
    assert!(
        error.contains("line 2: sfin_recv_s is 309333; has a spreadsheet"),
        "{error}"
    );
}

#[test]
fn a_torn_last_line_is_left_out_wherever_it_is_cut() {
    let samples = stored("samples.csv");
    let last = "kemtls/mlkem512,\"20ms,10mbit,loss=1%\",true,9.5,9.5,9.5,1,1,1,1,0.5,0.5,12,";
    let report = |tail: &str| {
        Report::new(&read_files(&[("samples.csv", (samples.clone() + tail).as_bytes())]).unwrap())
    };
    let whole = report("").render(Format::Csv);
    for cut in 1..last.len() {
        let report = report(&last[..cut]);
        assert_eq!(report.render(Format::Csv), whole, "{cut}");
        assert!(
            report
                .render(Format::Markdown)
                .contains("line 38 of the samples is cut off")
        );
    }
    assert_eq!(tables(&report(last))["detailed"][6]["pairs"], 12);
}

#[test]
fn a_files_control_characters_are_spelt_out_in_errors() {
    let record = stored("run.json").replace("\"builtin\"", "\"\\u001b[2J\\u202e\"");
    let error = read_files(&[("run.json", record.as_bytes())])
        .unwrap_err()
        .to_string();
    assert!(error.is_ascii() && error.contains("\\u{1b}[2"), "{error}");
}

#[test]
fn a_huge_file_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(1025 << 20).unwrap();
    assert!(
        Results::read(file.path())
            .unwrap_err()
            .to_string()
            .contains("1024 MiB")
    );
}

#[test]
fn a_damaged_folder_is_reported_or_refused() {
    let names = [
        "samples.csv",
        "run.json",
        "timelines.json",
        "primitives.json",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    let mut reported = 0;
    for turn in 0..200 {
        let mut contents = names.map(|name| stored(name).into_bytes());
        contents[turn % names.len()] = mutated(&contents[turn % names.len()], &mut random);
        let files: Vec<_> = names
            .into_iter()
            .zip(contents.iter().map(Vec::as_slice))
            .collect();
        if let Ok(results) = read_files(&files) {
            assert!(
                Report::new(&results)
                    .render(Format::Html)
                    .ends_with("</html>\n")
            );
            reported += 1;
        }
    }
    assert!((20..180).contains(&reported), "{reported}");
}
