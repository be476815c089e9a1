//! `optls bench --load`.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::{LINK, ROUND_TRIP_MS, run};

fn levels(run: &Path) -> Vec<Value> {
    let text = fs::read_to_string(run.join("capacity.jsonl")).unwrap();
    text.lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[test]
fn every_protocol_serves_a_crowd() {
    const CASES: [&str; 4] = [
        "optls/ctidh-512/pregen",
        "tls/x25519/ed25519",
        "kemtls/mlkem512",
        "kemtls-pdk/mlkem512",
    ];
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let plan = format!(
        "--case {} --link {LINK} --load 20,60 --time 100ms",
        CASES.join(" ")
    );
    run(folder, &format!("bench {plan} --shard 1/2 --out 1"));
    run(folder, &format!("bench {plan} --shard 2/2 --out 2"));

    // As if a full disk had stopped the first part in its last level.
    let file = folder.join("1/capacity.jsonl");
    let record = folder.join("1/run.json");
    let whole = fs::read(&file).unwrap();
    fs::write(&file, &whole[..whole.len() - 20]).unwrap();
    let mut unfinished = crate::json(&record);
    unfinished["finished"] = Value::Null;
    fs::write(&record, unfinished.to_string()).unwrap();
    run(folder, "bench --resume 1");

    assert!(run(folder, "merge 1 2 --out run").starts_with("Capacity"));
    let levels = levels(&folder.join("run"));
    for case in CASES {
        let own = levels.iter().filter(|level| level["case"] == case);
        let latencies = Vec::from_iter(own.map(|level| level["latencies_s"].as_array().unwrap()));
        assert_eq!(
            Vec::from_iter(latencies.iter().map(|level| level.len())),
            [2, 6],
            "{case}"
        );
        for latency in latencies.into_iter().flatten() {
            assert!(latency.as_f64() >= Some(3e-3 * ROUND_TRIP_MS), "{levels:?}");
        }
    }
    assert!(
        levels
            .iter()
            .all(|level| level["server_cpu_s"].as_f64() > Some(0.0))
    );
}

#[test]
fn a_backlog_shows_in_the_latency_and_is_not_blamed_on_the_server() {
    // The link carries less than 20 of these handshakes a second.
    let folder = tempfile::tempdir().unwrap();
    let arguments =
        "--case tls/x25519/ed25519 --link 10ms,250kbit --load 200 --time 100ms --out run";
    run(folder.path(), &format!("bench {arguments}"));
    let level = &levels(&folder.path().join("run"))[0];
    let latencies = level["latencies_s"].as_array().unwrap();
    assert_eq!(latencies.len(), 20);
    assert!(
        latencies.iter().any(|latency| latency.as_f64() > Some(0.9)),
        "{level}"
    );
    let warnings = crate::json(folder.path().join("run/run.json"))["warnings"].to_string();
    assert!(
        warnings.contains("the limit may be the clients, the link"),
        "{warnings}"
    );
}
