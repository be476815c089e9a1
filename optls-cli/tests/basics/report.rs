//! `optls report` and `compare`, on stored results.
#![cfg(unix)]

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

const STORED_RUN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bench-results/tests/run-v1");

/// Runs a script in a folder that holds a copy of the stored run, as `run`.
fn shell(folder: &Path, script: &str) -> Output {
    let setup = "optls() { \"$OPTLS\" \"$@\"; }; [ -e run ] || cp -r \"$STORED_RUN\" run";
    Command::new("bash")
        .args(["-ec", &format!("{setup}; {script}")])
        .envs([
            ("OPTLS", env!("CARGO_BIN_EXE_optls")),
            ("STORED_RUN", STORED_RUN),
        ])
        .current_dir(folder)
        .output()
        .unwrap()
}

#[track_caller]
fn printed(folder: &Path, script: &str) -> String {
    let output = shell(folder, script);
    assert!(output.status.success(), "{script}: {output:?}");
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

#[test]
fn samples_may_come_through_a_pipe() {
    let folder = tempfile::tempdir().unwrap();
    let expected = printed(folder.path(), "optls report run --format csv");
    for script in [
        "optls report <(cat run/samples.csv) --format csv",
        "cat run/samples.csv | optls report - --format csv",
        "mkfifo pipe; cat run/samples.csv > pipe & optls report pipe --format csv",
    ] {
        assert_eq!(printed(folder.path(), script), expected, "{script}");
    }
    let refused = shell(
        folder.path(),
        "optls report <(sed 3s/true/maybe/ run/samples.csv)",
    );
    assert!(String::from_utf8_lossy(&refused.stderr).contains("line 3: ok is"));
}

#[test]
fn a_runs_report_folder_may_not_lead_elsewhere() {
    let folder = tempfile::tempdir().unwrap();
    let text = printed(
        folder.path(),
        "mkdir other; ln -s ../other run/report; optls report run",
    );
    assert!(
        text.contains("Handshake latency") && text.contains("it is a link"),
        "{text}"
    );
    assert_eq!(
        fs::read_dir(folder.path().join("other")).unwrap().count(),
        0
    );
}

#[test]
fn a_failed_write_leaves_the_earlier_report() {
    let folder = tempfile::tempdir().unwrap();
    printed(
        folder.path(),
        "head -3 run/samples.csv | optls report - --out out; cp -r out before",
    );
    let full = shell(
        folder.path(),
        "trap '' XFSZ; ulimit -f 8; optls report run --out out",
    );
    assert_eq!(full.status.code(), Some(1), "{full:?}");
    printed(folder.path(), "diff -r before out");
}

#[test]
fn options_choose_the_ratios_and_the_names() {
    let folder = tempfile::tempdir().unwrap();
    let text = printed(
        folder.path(),
        "optls report run --baseline tls/x25519/ed25519 --metric kex_bytes --quantile 0.75 --format tabular \
         --name kemtls/mlkem512 'With KEMs'
         optls compare run <(cat run/primitives.json) --layout speeds --format csv",
    );
    assert!(
        text.contains("With KEMs & continental") && text.contains("& 24.5000 &"),
        "{text}"
    );
    assert!(
        text.contains("ctidh-512,key_generation,1,ifma,ifma,72.25,72.25,1.0000"),
        "{text}"
    );
    assert_eq!(
        shell(folder.path(), "optls report run --quantile 95")
            .status
            .code(),
        Some(2)
    );
}

#[cfg(target_os = "linux")]
#[test]
fn rows_with_a_case_and_a_link_of_their_own_take_little_memory() {
    let script = "{ head -1 run/samples.csv; for i in $(seq 2000); do echo c$i,l$i,false,,,,,,,,,,1,; done; } > wide.csv
        ulimit -d 80000; optls report wide.csv --layout detailed";
    assert!(printed(tempfile::tempdir().unwrap().path(), script).contains("c2000"));
}
