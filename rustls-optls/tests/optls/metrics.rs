//! What reaches a recorder of the `metrics` facade. Each test's recorder sees only its own thread.

use std::os::unix::net::UnixStream;
use std::time::{SystemTime, UNIX_EPOCH};

use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusRecorder};
use rustls_optls::Trust;
use rustls_pq::Validity;
use tokio::io::AsyncWriteExt;

use crate::support::link::Link;
use crate::support::*;

fn recorder() -> PrometheusRecorder {
    PrometheusBuilder::new().build_recorder()
}

/// The sum of the series that are called `name` and have all of `labels`.
fn sum(recorder: &PrometheusRecorder, name: &str, labels: &[(&str, &str)]) -> f64 {
    let has =
        |line: &str, (key, value): &(&str, &str)| line.contains(&format!("{key}=\"{value}\""));
    (recorder.handle().render().lines())
        .filter(|line| line.starts_with(&format!("optls_{name}{{")))
        .filter(|line| labels.iter().all(|label| has(line, label)))
        .map(|line| line.rsplit(' ').next().unwrap().parse::<f64>().unwrap())
        .sum()
}

fn seconds(time: SystemTime) -> f64 {
    time.duration_since(UNIX_EPOCH).unwrap().as_secs_f64()
}

#[tokio::test]
async fn handshakes_are_counted_by_side_kind_and_suite() {
    let recorder = recorder();
    let _guard = metrics::set_default_local_recorder(&recorder);
    let acceptor = server().metrics_name("api").build().unwrap();
    let connector = client().resumption(true).build().unwrap();
    let suite = negotiate(&connector, &acceptor).await[0]
        .suite
        .unwrap()
        .to_string();
    connect(&connector, &acceptor).await;
    connect(&connector, &acceptor).await;

    for side in [("side", "client"), ("side", "server"), ("name", "api")] {
        for (kind, count) in [("full", 1.0), ("resumed", 2.0)] {
            let labels = [side, ("kind", kind), ("suite", &suite)];
            assert_eq!(sum(&recorder, "handshakes_total", &labels), count);
            assert_eq!(
                sum(&recorder, "handshake_duration_seconds_count", &labels[..2]),
                count
            );
        }
    }
}

#[tokio::test]
async fn failures_are_counted_by_cause_and_a_health_check_is_none() {
    let recorder = recorder();
    let _guard = metrics::set_default_local_recorder(&recorder);
    let acceptor = server().require_client_certificates(pki::roots());
    let acceptor = acceptor.allow_client_names(["bob"]).build().unwrap();
    let failures = |labels: &[_]| sum(&recorder, "handshake_failures_total", labels);

    let (far, _) = Link::pair();
    assert!(acceptor.accept(far, None).await.is_err());
    assert_eq!(sum(&recorder, "empty_connections_total", &[]), 1.0);
    assert_eq!(failures(&[]), 0.0);

    let (mut near, far) = Link::pair();
    near.write_all(b"GET / HTTP/1.0\r\n\r\n").await.unwrap();
    assert!(acceptor.accept(far, None).await.is_err());
    assert_eq!(failures(&[("cause", "protocol")]), 1.0);

    let stranger = client_trusting(pki::authority("Another CA").root_store().unwrap());
    for (builder, side, cause) in [
        (client(), "server", "no_certificate"),
        (
            client().identity(pki::client_identity()),
            "server",
            "not_allowed",
        ),
        (
            client().sets([pki::other_set()]),
            "server",
            "no_common_suite",
        ),
        (stranger, "client", "unknown_issuer"),
    ] {
        assert!(
            attempt(&builder.build().unwrap(), &acceptor)
                .await
                .1
                .is_err()
        );
        assert_eq!(
            failures(&[("side", side), ("cause", cause)]),
            1.0,
            "{cause}"
        );
    }
}

#[test]
fn phases_and_pools_are_reported() {
    let recorder = recorder();
    let _guard = metrics::set_default_local_recorder(&recorder);
    let connector = client().build().unwrap();
    connector.prepare(&localhost()).unwrap();
    connector.record_metrics();
    assert_eq!(sum(&recorder, "keys_ready", &[]), 2.0);

    let (near, far) = UnixStream::pair().unwrap();
    let accepting = std::thread::spawn(|| server().build().unwrap().accept_blocking(far, None));
    let _stream = connector.connect_blocking(localhost(), near).unwrap();
    accepting.join().unwrap().unwrap();
    connector.record_metrics();
    assert_eq!(sum(&recorder, "keys_ready", &[]), 1.0);
    assert_eq!(
        sum(&recorder, "ephemeral_keys_total", &[("source", "pool")]),
        1.0
    );
    let phase = [("phase", "authentication")];
    assert!(sum(&recorder, "phase_duration_seconds_sum", &phase) > 0.0);
}

#[test]
fn the_times_of_expiry_follow_a_reload() {
    let recorder = recorder();
    let _guard = metrics::set_default_local_recorder(&recorder);
    let expiry = |what| sum(&recorder, &format!("{what}_expiry_timestamp_seconds"), &[]);
    let acceptor = server().require_client_certificates(pki::roots());
    let acceptor = acceptor.build().unwrap();
    assert_eq!(
        expiry("certificate"),
        seconds(pki::server_identity().expires())
    );
    assert_eq!(expiry("revocation_list"), f64::INFINITY);

    let [day, week] = [1, 7].map(|days| Validity::days(days).unwrap());
    let brief = pki::issue(&pki::CA, &pki::server_leaf().with_validity(day), pki::set());
    let list = pki::CA.revoke(&[], None, week).unwrap();
    let trust = Trust::roots(pki::roots())
        .with_revocation_lists([list])
        .unwrap();
    acceptor
        .reload([pki::server_identity(), brief], Some(trust))
        .unwrap();
    assert_eq!(expiry("certificate"), seconds(day.not_after()));
    assert_eq!(expiry("revocation_list"), seconds(week.not_after()));
}
