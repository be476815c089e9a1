//! A client and a server of each kind of case, on loopback. The client checks every handshake off the wire.

use bench_results::{Metric, Models};

use super::messages::ClientAccount;
use super::*;

/// Both sides' accounts of the handshake after the warm-up.
fn handshake(case: &str) -> (ClientAccount, Activity) {
    handshake_between(case, case).unwrap_or_else(|error| panic!("{case}: {error}"))
}

fn handshake_between(client: &str, server: &str) -> Outcome<(ClientAccount, Activity)> {
    // A worker counts the CPU time of its whole process, so another test's work would pass for its own.
    static ONE_AT_A_TIME: std::sync::Mutex<()> = std::sync::Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let mut credentials = Issuer::default().issue(&server.parse()?, models())?;
    let server = std::sync::Arc::new(Server::new(Duty::Timed, &credentials)?);
    credentials.case = client.parse()?;
    let mut client = Client::new(&credentials)?;
    let mut once = async || {
        let listener = TcpListener::bind("127.0.0.1:0").await?;
        let address = listener.local_addr()?;
        let server = server.clone();
        client.protocol.prepare()?;
        server.prepare()?;
        let serving =
            tokio::spawn(async move { serve(&server, &listener, ProcessTime::now()).await });
        let account = client.measure(address, ProcessTime::now()).await?;
        Ok((account, serving.await??.0))
    };
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(within(Duration::from_secs(300), async {
        once().await.and(once().await)
    }))
}

const MODELS: &str = r#"
    cases = ["kemtls/mlkem512"]
    links = ["continental"]
    signatures.small = { public_key = 65, signature = 148, sign = "30ms", verify = "20ms" }
    signatures.wide = { public_key = 500000, signature = 96, sign = "0s", verify = "0s" }
    signatures.long = { public_key = 64, signature = 60000, sign = "0s", verify = "0s" }
    kems.code = { public_key = 2249, ciphertext = 4433, keygen = "10ms", encapsulate = "20ms", decapsulate = "40ms" }
    kems.huge = { public_key = 60000, ciphertext = 60000, keygen = "0s", encapsulate = "0s", decapsulate = "0s" }
    nikes.quick = { public_key = 100, keygen = "0s", derive = "0s" }
    nikes.slow = { public_key = 30000, keygen = "10ms", derive = "40ms" }
"#;

fn models() -> Models {
    crate::Plan::from_toml(MODELS.as_bytes()).unwrap().models
}

fn figures<const N: usize>(account: &ClientAccount, metrics: [Metric; N]) -> [f64; N] {
    metrics.map(|metric| account.measurement.get(metric).unwrap())
}

/// Cases with their bytes of key shares and of authentication.
fn assert_bytes(cases: &[(&str, usize, usize)]) {
    for &(case, kex, auth) in cases {
        let bytes = figures(&handshake(case).0, [Metric::KexBytes, Metric::AuthBytes]);
        assert_eq!(bytes, [kex as f64, auth as f64], "{case}");
    }
}

/// The signature of the default authority.
const CA: usize = 666;

#[test]
fn the_counterparts_have_their_standards_sizes() {
    assert_bytes(&[
        ("tls/p256/ed25519/mutual", 2 * 65, 2 * (32 + CA + 64)),
        ("tls/p384/rsa2048,ca=rsa2048", 2 * 97, 270 + 2 * 256),
        ("tls/mlkem1024/mldsa87", 2 * 1568, 2592 + CA + 4627),
        ("tls/p256mlkem768/p384/resumed", 1249 + 1153, 0),
        ("tls/p384mlkem1024/ed25519", 2 * 1665, 32 + CA + 64),
        ("kemtls/mlkem1024", 2 * 1568, 1568 + CA + 1568),
        (
            "kemtls/x25519mlkem768/mlkem512",
            1216 + 1120,
            800 + CA + 768,
        ),
        ("kemtls-pdk/mlkem512/mlkem768", 800 + 768, 1088),
    ]);
}

#[test]
fn every_suite_runs_in_every_mode() {
    // A suite, the bytes of its two shares, what a client certificate adds to them, and the bytes of its keys.
    for (set, options, kex, mutual_kex, key) in [
        ("ctidh-512", "", 2 * 64, 0, 64),
        ("ctidh-512", ",exchange=x25519-csidh", 2 * 96, 0, 64),
        (
            "ctidh-512",
            ",exchange=x25519-csidh,key=hybrid",
            2 * 96,
            0,
            96,
        ),
        ("ctidh-512", ",exchange=mlkem", 1216 + 64 + 1120, 64, 64),
        (
            "ctidh-512",
            ",exchange=mlkem,key=hybrid",
            1216 + 64 + 1120,
            64,
            96,
        ),
        (
            "mike-fast-1",
            ",exchange=mlkem,key=hybrid",
            1216 + 80 + 1120,
            80,
            112,
        ),
        (
            "mike-fast-1",
            ",exchange=x25519-csidh,key=hybrid",
            2 * 112,
            0,
            112,
        ),
        ("x25519", "", 2 * 32, 0, 32),
    ] {
        for mode in ["ephemeral", "pregen", "known", "reuse", "mutual", "resumed"] {
            let (kex, auth) = match mode {
                "mutual" => (kex + mutual_kex, 2 * (key + 64)),
                "resumed" => (1216 + 1120, 0),
                _ => (kex, key + 64),
            };
            assert_bytes(&[(
                &format!("optls/{set}/{mode}{options},ca=ed25519"),
                kex,
                auth,
            )]);
        }
    }
}

/// Cases with their bytes of key shares and of authentication, and the milliseconds that the client's and the
/// server's models spend. Other work can only add to those.
fn assert_models(cases: &[(&str, [usize; 2], [f64; 2])]) {
    for &(case, bytes, spent_ms) in cases {
        let (client, server) = handshake(case);
        let found = figures(&client, [Metric::KexBytes, Metric::AuthBytes]);
        assert_eq!(found, bytes.map(|bytes| bytes as f64), "{case}");
        // Both sides are in this process, and the client's account covers all the work before its reply.
        let cpu_ms = client.activity.cpu_s.max(server.cpu_s) * 1e3;
        assert!(cpu_ms >= spent_ms.iter().sum(), "{case}: {cpu_ms}");
    }
}

#[test]
fn modelled_signatures_and_kems_send_their_bytes_and_spend_their_time() {
    let code = 2249 + 4433;
    assert_models(&[
        (
            "tls/x25519/small,ca=small",
            [64, 65 + 2 * 148],
            [40.0, 30.0],
        ),
        (
            "tls/code/small/mutual,ca=wide",
            [code, 2 * (65 + 96 + 148)],
            [100.0, 70.0],
        ),
        ("tls/code/small/resumed", [code, 0], [50.0, 20.0]),
        ("kemtls/code", [code, code + CA], [70.0, 60.0]),
        ("kemtls-pdk/x25519/code,ca=small", [64, 4433], [40.0, 40.0]),
        (
            "optls/x25519/mutual,ca=small",
            [64, 2 * (32 + 148)],
            [20.0, 20.0],
        ),
    ]);
}

#[test]
fn the_largest_messages_that_a_plan_allows_arrive() {
    assert_bytes(&[
        (
            "tls/huge/long/mutual,ca=small,padding=828B",
            120_000,
            2 * (64 + 148 + 60_000),
        ),
        ("kemtls/huge,ca=small", 120_000, 120_000 + 148),
        ("optls/x25519/mutual,ca=long", 64, 2 * (32 + 60_000)),
    ]);
}

/// The only test with a modelled NIKE, since a process has one at a time.
#[test]
fn a_modelled_nike_runs_in_every_mode() {
    for mode in ["ephemeral", "pregen", "known", "reuse"] {
        assert_bytes(&[(&format!("optls/quick/{mode}"), 200, 100 + CA)]);
    }
    assert_models(&[
        ("optls/quick/mutual", [200, 2 * (100 + CA)], [0.0; 2]),
        ("optls/quick/resumed", [1216 + 1120, 0], [0.0; 2]),
        ("optls/slow/ephemeral", [60_000, 30_000 + CA], [90.0; 2]),
        (
            "optls/slow/pregen,exchange=mlkem,key=hybrid",
            [1216 + 30_000 + 1120, 30_032 + CA],
            [40.0; 2],
        ),
    ]);
    assert!("modelled".parse::<rustls_optls::nike::Set>().is_err());
}

#[test]
fn each_level_of_a_chain_has_its_algorithm() {
    let chain = "chain=4,ca=wide+rsa2048+small+falcon512";
    let intermediates = (270 + 96) + (65 + 256) + (897 + 148);
    for (case, kex, own) in [
        ("tls/x25519/ed25519", 64, 32 + 64),
        ("kemtls/mlkem512", 1568, 800 + 768),
        ("optls/x25519/pregen", 64, 32),
    ] {
        assert_bytes(&[
            (&format!("{case},{chain}"), kex, own + CA + intermediates),
            (
                &format!("{case},{chain},intermediates=cached"),
                kex,
                own + CA,
            ),
        ]);
    }
}

#[test]
fn compression_shortens_a_chain_but_not_its_padding() {
    use Metric::{ClientSentBytes, ServerSentBytes};
    for (case, metric) in [
        ("tls/x25519/ed25519", ServerSentBytes),
        ("tls/x25519/ed25519/mutual", ClientSentBytes),
        ("kemtls/mlkem512", ServerSentBytes),
    ] {
        let sent = |options| {
            figures(
                &handshake(&format!("{case},chain=3,ca=ed25519{options}")).0,
                [metric],
            )[0]
        };
        let plain = sent("");
        let compressed = sent(",compression=zlib");
        assert!(
            compressed < plain - 100.0,
            "{case}: {compressed} of {plain}"
        );
        // The lengths of the structures around it may each take a byte more.
        let added = sent(",padding=2kB") - plain;
        assert!((2000.0..=2004.0).contains(&added), "{case}: {added}");
        assert!(
            sent(",padding=2kB,compression=zlib") >= compressed + 1980.0,
            "{case}"
        );
    }
}

#[test]
fn a_slow_client_is_late_by_its_own_work() {
    // The client verifies for 20 ms, and then again for TLS.
    for (case, work_s) in [
        ("tls/x25519/small", 0.04),
        ("kemtls/mlkem512", 0.02),
        ("optls/x25519/pregen", 0.02),
    ] {
        let (client, _) = handshake(&format!("{case},ca=small,slowdown=8"));
        let [verified_s] = figures(&client, [Metric::ServerFinished]);
        assert!(verified_s >= 8.0 * work_s, "{case}: {verified_s}");
        assert!(client.activity.cpu_s >= 8.0 * work_s, "{case}");
    }
}

#[test]
fn a_long_reply_arrives_whole_and_is_no_part_of_the_handshake() {
    use Metric::{ClientSentBytes, FirstByte, LastByte, ServerSentBytes};
    for case in [
        "tls/x25519/ed25519",
        "kemtls/mlkem512",
        "kemtls-pdk/mlkem512",
        "optls/x25519/pregen",
    ] {
        let [(short, _), (long, server)] =
            ["", ",reply=200kB"].map(|option| handshake(&format!("{case},ca=ed25519{option}")));
        let handshake_bytes = |account| figures(account, [ClientSentBytes, ServerSentBytes]);
        assert_eq!(handshake_bytes(&short), handshake_bytes(&long), "{case}");
        let received = |account: &ClientAccount| account.activity.marks.last().unwrap().received;
        // Twelve more records, each with 22 bytes of header, type and tag.
        assert_eq!(
            received(&long) - received(&short),
            200_000 - 27 + 12 * 22,
            "{case}"
        );
        let [first_s, last_s] = figures(&long, [FirstByte, LastByte]);
        assert!(first_s < last_s, "{case}");

        let finished = long
            .client_messages
            .iter()
            .find(|message| message.name == wire::FINISHED);
        let reading = server
            .marks
            .iter()
            .find(|mark| mark.received >= finished.unwrap().end);
        let done = reading.unwrap().at_s..server.marks.last().unwrap().at_s;
        assert!(done.contains(&server.established_s.unwrap()), "{case}");
    }
}

#[test]
fn a_handshake_or_reply_that_is_not_the_cases_fails() {
    for (client, server, cause) in [
        (
            "tls/x25519/ed25519/resumed",
            "tls/x25519/ed25519",
            "not the handshake of this case",
        ),
        (
            "tls/x25519/ed25519",
            "tls/x25519/ed25519/mutual",
            "not the handshake of this case",
        ),
        (
            "kemtls/mlkem512,padding=1kB",
            "kemtls/mlkem512",
            "not the handshake of this case",
        ),
        (
            "kemtls/mlkem512,compression=zlib",
            "kemtls/mlkem512",
            "not the handshake of this case",
        ),
        (
            "kemtls/mlkem512,chain=2,intermediates=cached",
            "kemtls/mlkem512,chain=2",
            "not the handshake of this case",
        ),
        (
            "kemtls/mlkem512,chain=2,ca=p256+mldsa44",
            "kemtls/mlkem512,chain=2,ca=p256",
            "not the handshake of this case",
        ),
        (
            "tls/x25519/ed25519",
            "tls/x25519/ed25519,reply=28B",
            "arrived changed",
        ),
    ] {
        let error = handshake_between(client, server).unwrap_err().to_string();
        assert!(error.contains(cause), "{client}: {error}");
    }
}
