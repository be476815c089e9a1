//! Modelled algorithms, and runs with several pairs.

use std::fs;

use crate::{LINK, column, json, refusal, run};

const MODELS: &str = "
    signatures.Small-1 = { public_key = 65, signature = 148, sign = '30ms', verify = '1ms' }
    kems.code = { public_key = 2249, ciphertext = 4433, keygen = '1ms', encapsulate = '1ms', decapsulate = '1ms' }
    nikes.short = { public_key = 50, keygen = '1ms', derive = '2ms' }
    nikes.long = { public_key = 500, keygen = '1ms', derive = '2ms' }";

#[test]
fn a_run_keeps_its_models_when_it_is_resumed_and_merged() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let plan = format!(
        "cases = ['optls/x25519/pregen', 'optls/short/known', 'optls/long/mutual', 'tls/code/small-1']
        links = ['{LINK}']\nsamples = 1\n{MODELS}"
    );
    fs::write(folder.join("plan.toml"), &plan).unwrap();
    fs::write(folder.join("other.toml"), plan.replace("148", "149")).unwrap();
    run(folder, "bench --plan plan.toml --out first");
    run(folder, "bench --plan other.toml --out other");
    fs::remove_file(folder.join("plan.toml")).unwrap();
    run(folder, "bench --resume first --samples 2");
    run(folder, "merge first --out run");

    let mut kex_bytes = column(folder.join("run"), "kex_bytes");
    kex_bytes.sort();
    assert_eq!(
        kex_bytes,
        ["100", "100", "1000", "1000", "64", "64", "6682", "6682"]
    );
    let models = &json(folder.join("run/run.json"))["models"];
    assert_eq!(models["signatures"]["small1"]["sign_s"], 0.03);
    let message = refusal(folder, "merge first other --out mixed");
    assert!(message.contains("\"small1\" other figures"), "{message}");
}

#[test]
fn pairs_that_hold_each_other_up_are_marked() {
    // Four servers on one core sign for 30 ms each, at nearly the same time.
    let plan = format!(
        "cases = ['tls/x25519/small1']\nlinks = ['{LINK}', '{LINK},loss=0.0001%']\nsamples = 9\npairs = 4\n{MODELS}"
    );
    let status = fs::read_to_string("/proc/self/status").unwrap();
    let (_, cores) = status.split_once("Cpus_allowed_list:").unwrap();
    let core = cores.trim().split(['-', ',', '\n']).next().unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    run(
        folder.path(),
        &format!("bench --plan plan.toml --cores {core}/{core} --out run"),
    );

    assert_eq!(column(folder.path().join("run"), "ok"), ["true"; 18]);
    let record = json(folder.path().join("run/run.json"));
    for row in record["settings"].as_array().unwrap() {
        assert!(row["disturbed_samples"].as_u64() >= Some(4), "{row}");
    }
    assert!(
        record["warnings"]
            .to_string()
            .contains("hold each other up")
    );
}

#[test]
fn the_rows_on_a_link_get_the_same_pairs() {
    let plan = format!(
        "links = ['{LINK}']\nsamples = 2\n\
         [[experiment]]\ncases = ['kemtls/mlkem512']\npairs = 6\n\
         [[experiment]]\ncases = ['kemtls/mlkem768']\n"
    );
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("plan.toml"), plan).unwrap();
    run(folder.path(), "bench --plan plan.toml --out run");
    assert_eq!(column(folder.path().join("run"), "pairs"), ["1"; 4]);
}
