//! A client and a server of each kind of case, on loopback. The client checks every handshake off the wire.

use bench_results::Metric;

use super::messages::ClientAccount;
use super::*;

/// Both sides' accounts of the handshake after the warm-up.
fn handshake(case: &str) -> (ClientAccount, Activity) {
    handshake_between(case, case).unwrap_or_else(|error| panic!("{case}: {error}"))
}

fn handshake_between(client: &str, server: &str) -> Outcome<(ClientAccount, Activity)> {
    let mut credentials = Issuer::default().issue(&server.parse()?)?;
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
            "tls/x25519/ed25519",
            "tls/x25519/ed25519,reply=28B",
            "arrived changed",
        ),
    ] {
        let error = handshake_between(client, server).unwrap_err().to_string();
        assert!(error.contains(cause), "{client}: {error}");
    }
}
