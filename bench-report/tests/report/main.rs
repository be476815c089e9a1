//! Stored results and their reports. Real handshakes are in the tests of `optls bench`.

mod marks;
mod plots;
mod reports;
mod results;
mod saving;
mod snapshots;
mod statistics;
mod sweeps;

use std::fs;

use bench_report::{Format, Report};
use bench_results::{Error, Results};
use serde_json::Value;

/// Runs of commit 8bcc1e3 and of commit e8796c9, which every later version must go on reading.
const STORED_RUN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bench-results/tests/run-v1");
const MERGED_RUN: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../bench-results/tests/run-v1-merged"
);
const HEADER: &str = "case,link,ok,sfin_recv_s,cfin_sent_s,first_byte_s,kex_bytes,auth_bytes,\
                      client_sent_bytes,server_sent_bytes,client_cpu_s,server_cpu_s";

/// A successful handshake that took `seconds`, as a line under [`HEADER`].
fn line(case: &str, link: &str, seconds: f64) -> String {
    let [case, link] = [case, link].map(|label| label.replace('"', "\"\""));
    format!("\"{case}\",\"{link}\",true,{seconds},{seconds},0.5,1568,2229,1070,3493,0.001,0.002\n")
}

fn failure(case: &str, link: &str) -> String {
    format!("{case},\"{link}\",false,,,,,,,,,\n")
}

fn read_files(files: &[(&str, &[u8])]) -> Result<Results, Error> {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    Results::read(&folder)
}

fn results_of(lines: impl IntoIterator<Item = String>) -> Results {
    let text = format!("{HEADER}\n{}", String::from_iter(lines));
    read_files(&[("samples.csv", text.as_bytes())]).unwrap()
}

fn tables(report: &Report) -> Value {
    serde_json::from_str::<Value>(&report.render(Format::Json)).unwrap()["tables"].take()
}

/// Some of the files that a report saves.
fn saved<const N: usize>(report: &Report, names: [&str; N]) -> [String; N] {
    let folder = tempfile::tempdir().unwrap();
    report.save(&folder).unwrap();
    names.map(|name| fs::read_to_string(folder.path().join(name)).expect(name))
}

/// `bytes` with a few of them replaced, removed or inserted.
fn mutated(bytes: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..random.usize(1..4) {
        let at = random.usize(..bytes.len());
        let byte = *random.choice(b"0123456789e-.,;=/\"[]\n\r \xff").unwrap();
        bytes.splice(at..at + random.usize(0..2), random.bool().then_some(byte));
    }
    bytes
}
