//! `optls bench`, `report` and `compare`, with real namespaces.
//!
//! A busy machine only ever adds time, so latencies are checked from below alone.
#![cfg(target_os = "linux")]

mod capacity;
mod merging;
mod models;
mod outside;
mod resuming;
mod wire;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

const LINK: &str = "10ms,5mbit";
const ROUND_TRIP_MS: f64 = 10.0;

fn optls(folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_optls"));
    command
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .output()
        .unwrap()
}

#[track_caller]
fn run(folder: &Path, arguments: &str) -> String {
    let output = optls(folder, arguments);
    assert!(
        output.status.success(),
        "{arguments}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

fn table(folder: &Path, name: &str) -> Vec<Value> {
    let report: Value = serde_json::from_str(&run(folder, "report run --format json")).unwrap();
    report["tables"][name].as_array().unwrap().clone()
}

#[track_caller]
fn refusal(folder: &Path, arguments: &str) -> String {
    let output = optls(folder, arguments);
    assert_eq!(output.status.code(), Some(1), "{arguments}: {output:?}");
    String::from_utf8(output.stderr).unwrap()
}

fn json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

/// The cells of a column in a run's samples.
fn column(run: impl AsRef<Path>, name: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_path(run.as_ref().join("samples.csv")).unwrap();
    let index = reader
        .headers()
        .unwrap()
        .iter()
        .position(|header| header == name);
    let lines = reader.records();
    lines
        .map(|line| line.unwrap()[index.unwrap()].into())
        .collect()
}

#[test]
fn every_kind_of_case_has_its_bytes_and_round_trips() {
    // A case, its KEX and Auth bytes, and the round trips until the server's Finished.
    const CASES: [(&str, u64, u64, f64); 15] = [
        ("tls/kyber512/falcon512", 1568, 2229, 2.0),
        ("tls/kyber512/mldsa44", 1568, 4398, 2.0),
        ("tls/kyber768/falcon1024", 2272, 3739, 2.0),
        ("kemtls/kyber512", 1568, 2234, 3.0),
        ("kemtls/kyber768", 2272, 2938, 3.0),
        ("kemtls-pdk/mlkem512", 1568, 768, 2.0),
        (
            "tls/x25519/ed25519,chain=3,ca=ed25519",
            64,
            3 * (32 + 64) + 64,
            2.0,
        ),
        ("optls/ctidh-512/ephemeral", 128, 64 + 666, 2.0),
        ("optls/ctidh-512/pregen", 128, 64 + 666, 2.0),
        (
            "optls/ctidh-512/pregen,backend=portable",
            128,
            64 + 666,
            2.0,
        ),
        ("optls/ctidh-512/known", 128, 64 + 666, 2.0),
        ("optls/ctidh-512/reuse", 128, 64 + 666, 2.0),
        ("optls/ctidh-512/mutual", 128, 2 * (64 + 666), 2.0),
        ("optls/ctidh-512/resumed", 1216 + 1120, 0, 2.0),
        ("tls/x25519mlkem768/mldsa44", 1216 + 1120, 4398, 2.0),
    ];
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let cases = CASES.map(|(case, ..)| case).join(" ");
    let printed = run(
        folder,
        &format!("bench --case {cases} --link {LINK} --samples 2 --out run"),
    );
    assert!(printed.contains("OPTLS mutual"), "{printed}");

    let times = table(folder, "detailed");
    let bytes = table(folder, "bytes");
    for (index, (case, kex, auth, round_trips)) in CASES.into_iter().enumerate() {
        let times = &times[index];
        let bytes = &bytes[index];
        assert_eq!(
            [&times["count"], &times["failed"]],
            [2, 0],
            "{case}: {printed}"
        );
        assert_eq!(
            [&bytes["kex_bytes"], &bytes["auth_bytes"]],
            [kex, auth],
            "{case}"
        );
        let [sent, verified, answered] =
            ["cfin_sent_ms", "median_ms", "first_byte_ms"].map(|key| times[key].as_f64().unwrap());
        assert!(
            verified >= round_trips * ROUND_TRIP_MS && answered >= 3.0 * ROUND_TRIP_MS,
            "{times}"
        );
        assert_eq!(sent < verified, round_trips == 3.0, "{times}");
    }

    assert!(
        fs::read_to_string(folder.join("run/report/timeline.svg"))
            .unwrap()
            .contains("CKC")
    );
    let [wire, packets, client, server] = [
        "wire_bytes",
        "packets",
        "client_sent_bytes",
        "server_sent_bytes",
    ]
    .map(|name| column(folder.join("run"), name)[0].parse::<u64>().unwrap());
    assert!(packets >= 7 && wire > client + server + 54 * packets);
    assert!(run(folder, "compare run run --format csv").contains(",1.0000,"));
    let samples = fs::read(folder.join("run/samples.csv")).unwrap();
    assert_eq!(
        optls(folder, "bench --case kemtls/kyber512 --out run")
            .status
            .code(),
        Some(1)
    );
    run(folder, "bench --resume run");
    assert_eq!(fs::read(folder.join("run/samples.csv")).unwrap(), samples);

    let record = fs::read_to_string(folder.join("run/run.json")).unwrap();
    fs::write(
        folder.join("run/run.json"),
        record.replace("\"cpu\": \"", "\"cpu\": \"another "),
    )
    .unwrap();
    assert!(
        String::from_utf8_lossy(&optls(folder, "bench --resume run").stderr)
            .contains("it began with")
    );
}

#[test]
fn a_handshake_needs_no_reply() {
    let plan = format!(
        "cases = ['tls/x25519/ed25519', 'tls/x25519/ed25519/resumed', 'kemtls/mlkem512', 'kemtls-pdk/mlkem512', \
         'optls/ctidh-512/resumed']\nlinks = ['{LINK}']\nsweep.reply = ['0B']\nsamples = 2\n\
         baseline = 'tls/x25519/ed25519'\nmetric = 'server_done_s'\nnames.'kemtls/mlkem512' = 'With KEMs'"
    );
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    let printed = run(folder.path(), "bench --plan plan.toml --out run");
    assert!(
        printed.contains("With KEMs, reply=0B") && printed.contains("verified the client's"),
        "{printed}"
    );
    for (name, cell) in [
        ("ok", "true"),
        ("first_byte_s", ""),
        ("reply_bytes", "0"),
        ("rtt_ms", "10"),
    ] {
        assert_eq!(column(folder.path().join("run"), name), [cell; 10]);
    }
}

#[test]
fn failures_are_counted() {
    let folder = tempfile::tempdir().unwrap();
    let plan = format!(
        "links = ['{LINK}']\nsamples = 3\npairs = 2\n\
         [[experiment]]\ncases = ['kemtls/mlkem512']\ntimeout = '25ms'\n\
         [[experiment]]\ncases = ['kemtls/mlkem768']\n"
    );
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    let output = optls(folder.path(), "bench --plan plan.toml --out run");
    assert_eq!(output.status.code(), Some(1));
    assert!(
        String::from_utf8_lossy(&output.stdout).contains("all 3 failed"),
        "{output:?}"
    );
    assert_eq!(
        table(folder.path(), "detailed")[1]["count"],
        3,
        "{output:?}"
    );
}

#[test]
fn a_warm_up_that_misses_the_timeout_is_no_failure() {
    // The first handshake's chain takes 1.4 s to send, and a resumed handshake has none.
    let plan = "cases = ['optls/ctidh-512/resumed,chain=6,ca=mldsa87']\nlinks = ['10ms,250kbit']\n\
                samples = 2\ntimeout = '1.2s'";
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    run(folder.path(), "bench --plan plan.toml --out run");
    assert_eq!(column(folder.path().join("run"), "ok"), ["true"; 2]);
}

#[test]
fn a_refusal_names_its_cause_and_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("plan.toml"),
        "cases = ['kemtls/kyber512']\nlinks = ['30ms']",
    )
    .unwrap();
    for (arguments, status, cause) in [
        ("bench --case optls/ctidh-2084/pregen", 2, "ctidh-2048"),
        (
            "bench --case kemtls/kyber512 --samples 0",
            2,
            "samples must be",
        ),
        (
            "bench --preset paper --link continental",
            2,
            "cannot be used with",
        ),
        ("bench --plan plan.toml", 1, "plan.toml: line 2"),
        (
            "bench --case kemtls/kyber512 --link 2ms,100gbit --emulator builtin",
            1,
            "is off",
        ),
        (
            "bench --case kemtls/kyber512 --shard 0/2",
            2,
            "I from 1 to N",
        ),
        (
            "bench --case kemtls/kyber512 --cores 0/1023",
            1,
            "core 1023 is not",
        ),
        ("bench --resume nowhere --pairs 2", 2, "cannot be used with"),
        ("merge nowhere --out merged", 1, "samples.csv"),
        ("bench --resume nowhere", 1, "samples.csv"),
        ("report nowhere", 1, "samples.csv"),
        ("compare nowhere", 2, "DIR_B"),
    ] {
        let output = optls(folder.path(), arguments);
        assert_eq!(output.status.code(), Some(status), "{arguments}");
        assert!(
            String::from_utf8_lossy(&output.stderr).contains(cause),
            "{arguments}: {output:?}"
        );
        assert!(output.stdout.is_empty());
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}
