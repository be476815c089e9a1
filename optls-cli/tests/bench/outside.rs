//! Outside rows, with the system's OpenSSL, which may be too old for anything but X25519 and Ed25519.

use std::fs;
use std::process::Command;

use crate::{LINK, ROUND_TRIP_MS, column, optls, refusal, run};

/// The published plan's classical pair of rows, or `None` without OpenSSL 3.
fn plan() -> Option<String> {
    let version = Command::new("openssl").arg("version").output();
    let version = version.map_or_else(|_| Vec::new(), |output| output.stdout);
    if !version.starts_with(b"OpenSSL") || version.starts_with(b"OpenSSL 1") {
        // The test runner does not capture this.
        std::io::Write::write_all(
            &mut std::io::stderr(),
            b"NOT RUN: outside rows need OpenSSL 3\n",
        )
        .unwrap();
        return None;
    }
    let published = include_str!("../../../bench-harness/plans/openssl.toml");
    Some(format!(
        "cases = ['tls/x25519/ed25519,ca=ed25519', 'outside/openssl-x25519-ed25519']\n\
         links = ['{LINK}']\nsamples = 2\n{}",
        &published[published.find("[outside.")?..]
    ))
}

#[test]
fn openssl_has_our_bytes_and_round_trips() {
    let Some(plan) = plan() else { return };
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let out = folder.join("run");
    fs::write(folder.join("plan.toml"), plan).unwrap();
    run(folder, "bench --plan plan.toml --pairs 2 --pcap --out run");
    let printed = run(folder, "bench --resume run --samples 3");
    assert!(
        printed.contains("openssl-x25519-ed25519") && !printed.contains("no case"),
        "{printed}"
    );

    assert_eq!(column(&out, "kex_bytes"), ["64"; 6]);
    assert_eq!(column(&out, "auth_bytes"), ["160"; 6]);
    for (name, round_trips) in [
        ("tcp_connect_s", 1.0),
        ("sfin_recv_s", 2.0),
        ("first_byte_s", 3.0),
    ] {
        for seconds in column(&out, name) {
            assert!(
                seconds.parse::<f64>().unwrap() * 1e3 >= round_trips * ROUND_TRIP_MS,
                "{name}"
            );
        }
    }
    for (case, cpu_s) in column(&out, "case")
        .iter()
        .zip(column(&out, "client_cpu_s"))
    {
        assert_eq!(case.starts_with("outside/"), cpu_s.is_empty());
    }

    // A pcap has 24 bytes of its own, and 16 for each frame.
    let sum = |name| {
        column(&out, name)
            .iter()
            .map(|cell| cell.parse::<u64>().unwrap())
            .sum::<u64>()
    };
    let pcap_len = fs::metadata(out.join("capture.pcap")).unwrap().len();
    assert!(pcap_len >= 24 + 16 * sum("packets") + sum("wire_bytes"));
    let key_log = fs::read_to_string(out.join("keys.log")).unwrap();
    assert_eq!(
        key_log.matches("CLIENT_HANDSHAKE_TRAFFIC_SECRET").count(),
        6
    );
}

#[test]
fn a_command_that_fails_is_quoted() {
    let Some(plan) = plan() else { return };
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let change =
        |right, wrong| fs::write(folder.join("plan.toml"), plan.replace(right, wrong)).unwrap();
    for (right, wrong, cause) in [
        ("-newkey ed25519", "-newkey nonsense", "setup: exit status"),
        (
            "-cert {dir}/cert.pem",
            "-cert {dir}/absent.pem",
            "absent.pem",
        ),
    ] {
        change(right, wrong);
        let message = refusal(folder, "bench --plan plan.toml --out run");
        assert!(message.contains(cause), "{message}");
        assert!(!folder.join("run").exists());
    }
    change(
        "-verify_hostname server.test",
        "-verify_hostname other.test",
    );
    let output = optls(folder, "bench --plan plan.toml --samples 1 --out run");
    assert_eq!(output.status.code(), Some(1));
    assert!(
        column(folder.join("run"), "error")
            .concat()
            .contains("verify"),
        "{output:?}"
    );
}
