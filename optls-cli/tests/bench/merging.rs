//! `optls bench --shard` and `optls merge`.

use std::fs;

use crate::{LINK, column, json, optls, refusal, run, table};

const RELEASED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../bench-results/tests/run-v1");

#[test]
fn shards_add_up_to_the_whole_run() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let plan = format!("--case kemtls/mlkem512 tls/x25519/ed25519 --link {LINK} --samples 2");
    for (number, samples) in (1..).zip([1, 2, 1, 0]) {
        run(
            folder,
            &format!("bench {plan} --shard {number}/4 --out {number}"),
        );
        assert_eq!(column(folder.join(number.to_string()), "ok").len(), samples);
    }
    let host = json(folder.join("3/run.json"))["machine"].take();
    let host = host.as_str().unwrap();
    for (file, old, new) in [
        ("3/run.json", "\"cpu\": \"".into(), "\"cpu\": \"another "),
        ("3/samples.csv", format!(",{host},"), ",elsewhere,"),
    ] {
        let text = fs::read_to_string(folder.join(file)).unwrap();
        fs::write(folder.join(file), text.replace(&old, new)).unwrap();
    }

    let warnings = |arguments| {
        let output = optls(folder, arguments);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stderr).unwrap()
    };
    let half = warnings("merge 1 2 --out half");
    assert!(
        half.contains("missing: 3/4, 4/4") && !half.contains("mix"),
        "{half}"
    );
    let whole = warnings("merge half 3 4 --out run");
    assert!(
        whole.contains("mix CPUs") && !whole.contains("missing"),
        "{whole}"
    );
    assert!(!run(folder, "report run").contains("missing"));
    assert_eq!(
        column(folder.join("run"), "machine"),
        [host, host, host, "elsewhere"]
    );
    assert_eq!(
        column(folder.join("run"), "sfin_recv_s")[3],
        column(folder.join("3"), "sfin_recv_s")[0]
    );
    let rows = table(folder, "detailed");
    assert_eq!([&rows[0]["count"], &rows[1]["count"]], [2, 2]);

    run(folder, &format!("bench {plan} --shard 4/4 --out again"));
    for (folders, cause) in [
        ("1 ./1", "part 1/4"),
        ("half 2", "part 2/4"),
        ("4 again", "part 4/4"),
    ] {
        let message = refusal(folder, &format!("merge {folders} --out refused"));
        assert!(
            message.contains(&format!("{cause} is given twice")),
            "{message}"
        );
        assert!(!folder.join("refused").exists());
    }
    assert!(refusal(folder, "merge 1 2 --out 1").contains("already holds a run"));
    assert!(refusal(folder, "bench --resume run").contains("it was merged"));
}

#[test]
fn a_released_folder_is_merged_once() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    std::os::unix::fs::symlink(RELEASED, folder.join("old")).unwrap();
    run(folder, "merge old --out run");
    for name in ["case", "sfin_recv_s", "auth_bytes"] {
        assert_eq!(column(folder.join("run"), name), column(RELEASED, name));
    }
    assert_eq!(column(folder.join("run"), "machine")[0], "AMD EPYC");
    assert!(
        column(folder.join("run"), "wire_bytes")
            .iter()
            .all(String::is_empty)
    );
    assert!(refusal(folder, "merge run old --out twice").contains("the same run is given twice"));
}
