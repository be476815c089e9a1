//! Runs that are stopped, go on, or are extended.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::{LINK, column, json, refusal, run};

/// Runs as if the disk were full once a file has this many KiB.
fn on_full_disk(folder: &Path, kib: u32, arguments: &str) -> String {
    let script = format!("trap '' XFSZ; ulimit -f {kib}; exec \"$0\" {arguments}");
    let mut command = Command::new("bash");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_optls")]);
    let output = command.current_dir(folder).output().unwrap();
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn a_full_disk_loses_no_sample_and_blocks_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let samples = folder.join("run/samples.csv");
    let arguments = format!("bench --case tls/x25519/ed25519 --link {LINK} --samples 30 --out run");
    on_full_disk(folder, 0, &arguments);
    assert!(!folder.join("run").exists());

    assert!(on_full_disk(folder, 3, &arguments).contains("samples.csv"));
    let whole = fs::read_to_string(&samples).unwrap();
    assert!(whole.ends_with('\n'));

    // As a power cut leaves it.
    let torn = &whole.lines().last().unwrap()[..60];
    fs::write(&samples, format!("{whole}{torn}")).unwrap();
    run(folder, "bench --resume run");
    assert!(fs::read_to_string(&samples).unwrap().starts_with(&whole));
    assert_eq!(column(folder.join("run"), "ok"), ["true"; 30]);
}

#[test]
fn a_timed_run_keeps_its_count_until_it_is_extended() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let out = folder.join("run");
    let files = || ["samples.csv", "run.json"].map(|name| fs::read(out.join(name)).unwrap());
    run(
        folder,
        &format!("bench --case kemtls/mlkem512 --link {LINK} --time 200ms --out run"),
    );
    let finished = files();
    let count = column(&out, "ok").len();
    assert_eq!(
        json(out.join("run.json"))["settings"][0]["planned_samples"],
        count
    );
    run(folder, "bench --resume run");
    assert_eq!(files(), finished);
    run(folder, "bench --resume run --samples 2");
    assert_eq!(files(), finished);

    for _ in 0..2 {
        run(folder, "bench --resume run --samples 9");
        assert_eq!(column(&out, "ok").len(), 9);
        assert_eq!(
            json(out.join("run.json"))["extended"]
                .as_array()
                .unwrap()
                .len(),
            1
        );
    }
    assert!(files()[0].starts_with(&finished[0]));
    assert!(column(&out, "started_unix_s").is_sorted());
}

#[test]
fn no_link_is_followed_out_of_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let out = folder.join("run");
    let precious = folder.join("precious");
    run(
        folder,
        &format!("bench --case kemtls/mlkem512 --link {LINK} --samples 1 --out run"),
    );

    fs::rename(out.join("samples.csv"), &precious).unwrap();
    std::os::unix::fs::symlink(&precious, out.join("samples.csv")).unwrap();
    assert!(refusal(folder, "bench --resume run --samples 2").contains("is a link"));
}

#[test]
fn a_folder_is_resumed_in_its_own_order_of_columns_but_not_without_some() {
    const STORED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bench-results/tests");
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    run(
        folder,
        &format!("bench --case kemtls/mlkem512 --link {LINK} --samples 2 --out run"),
    );
    let keep_only_the_header_of = |stored: &str| {
        let samples = fs::read_to_string(format!("{STORED}/{stored}/samples.csv")).unwrap();
        let header = samples.lines().next().unwrap();
        fs::write(folder.join("run/samples.csv"), format!("{header}\n")).unwrap();
    };
    keep_only_the_header_of("run-v1-shard");
    run(folder, "bench --resume run");
    assert_eq!(column(folder.join("run"), "kex_bytes"), ["1568"; 2]);
    assert_eq!(column(folder.join("run"), "ca"), ["falcon512"; 2]);

    keep_only_the_header_of("run-v1");
    assert!(refusal(folder, "bench --resume run").contains("its columns"));
}
