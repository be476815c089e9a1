//! Many connections to one server at once.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rustls_optls::{Acceptor, Connector, ConnectorBuilder, Error};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::task::{JoinHandle, JoinSet};

use crate::https;
use crate::support::link::{Link, Tape};
use crate::support::*;

const BURST: usize = 10;

fn patient() -> ConnectorBuilder {
    let builder = client().resumption(true).key_policy(REUSED);
    builder.wait_for_tickets(LONG)
}

/// Opens all streams before it reads from any.
async fn burst(connector: &Connector, acceptor: &Acceptor) -> Vec<(ClientStream, ServerStream)> {
    let mut attempts = JoinSet::new();
    for _ in 0..BURST {
        let (connector, acceptor) = (connector.clone(), acceptor.clone());
        attempts.spawn(async move { attempt(&connector, &acceptor).await });
    }
    let mut streams = Vec::new();
    for (client, server) in attempts.join_all().await {
        let (mut client, mut server) = (client.unwrap(), server.unwrap());
        talk(&mut client, &mut server).await;
        streams.push((client, server));
    }
    streams
}

/// A connection that nobody answers until the test does.
struct Unanswered {
    task: JoinHandle<Result<ClientStream, Error>>,
    sent: Tape,
    far: Link,
}

/// On one thread, the connection has joined its burst when this returns.
async fn start(connector: &Connector) -> Unanswered {
    let (connector, (near, far)) = (connector.clone(), Link::pair());
    let sent = near.tape.clone();
    let task = tokio::spawn(async move { connector.connect(localhost(), near).await });
    tokio::task::yield_now().await;
    Unanswered { task, sent, far }
}

/// A connection that has sent its hello, and three that wait for it.
async fn first_and_waiters(connector: &Connector) -> (Unanswered, [Unanswered; 3]) {
    let first = start(connector).await;
    let waiters = [
        start(connector).await,
        start(connector).await,
        start(connector).await,
    ];
    all_send_hellos([&first]).await;
    (first, waiters)
}

async fn all_send_hellos<'a>(connections: impl IntoIterator<Item = &'a Unanswered>) {
    for connection in connections {
        until(|| !connection.sent.bytes().is_empty()).await;
    }
}

#[tokio::test]
async fn a_cold_burst_costs_one_full_handshake() {
    let (connector, acceptor) = (patient().build().unwrap(), server().build().unwrap());
    burst(&connector, &acceptor).await;
    let stats = acceptor.stats();
    assert_eq!((stats.full, stats.resumed), (1, 9));
}

#[tokio::test]
async fn a_warm_burst_costs_none() {
    for tickets in [1, 2, 8] {
        let acceptor = server().tickets(tickets).build().unwrap();
        let connector = patient().build().unwrap();
        connect(&connector, &acceptor).await;
        burst(&connector, &acceptor).await;
        let stats = acceptor.stats();
        assert_eq!((stats.full, stats.resumed), (1, 10), "{tickets} tickets");
    }
}

/// Opens `count` connections at once, each of which is dialled only when its turn has come.
async fn dial_all(connector: &Connector, acceptor: &Acceptor, count: usize) {
    let mut connections = JoinSet::new();
    for _ in 0..count {
        let connector = connector.clone();
        let acceptor = acceptor.clone();
        let dial = async move || {
            let (near, far) = Link::pair();
            tokio::spawn(async move { acceptor.accept(far, None).await?.write_u8(7).await });
            Ok(near)
        };
        connections.spawn(async move {
            let mut stream = connector.connect_with(localhost(), dial).await.unwrap();
            assert_eq!(stream.read_u8().await.unwrap(), 7);
        });
    }
    connections.join_all().await;
}

#[tokio::test]
async fn a_burst_with_the_tickets_of_a_restarted_server_costs_two_full_handshakes() {
    let connector = patient().build().unwrap();
    for full in [1, 2, 2] {
        let restarted = server().build().unwrap();
        dial_all(&connector, &restarted, 50).await;
        assert_eq!(
            (restarted.stats().full, restarted.stats().resumed),
            (full, 50 - full)
        );
    }
}

#[tokio::test(start_paused = true)]
async fn those_that_have_not_dialled_wait_for_as_long_as_the_line_moves() {
    let connector = classical_client().wait_for_tickets(Duration::from_secs(2));
    let connector = connector.build().unwrap();
    let acceptor = classical_server().tickets(1).build().unwrap();
    let mut connections = JoinSet::new();
    for _ in 0..BURST {
        let connector = connector.clone();
        let acceptor = acceptor.clone();
        let slow_dial = async move || {
            tokio::time::sleep(Duration::from_secs(1)).await;
            let (near, far) = Link::pair();
            tokio::spawn(async move { acceptor.accept(far, None).await });
            Ok(near)
        };
        connections.spawn(async move {
            connector
                .connect_with(localhost(), slow_dial)
                .await
                .unwrap()
        });
    }
    connections.join_all().await;
    assert_eq!(connector.stats().full, 1);
}

/// Connects `count` times at once. The attempts are numbered from 0.
async fn served_of(connector: &Connector, count: usize, gets_through: fn(usize) -> bool) -> usize {
    let acceptor = classical_server().build().unwrap();
    let attempts = Arc::new(AtomicUsize::new(0));
    let mut connections = JoinSet::new();
    for _ in 0..count {
        let connector = connector.clone();
        let acceptor = acceptor.clone();
        let attempts = attempts.clone();
        let dial = async move || {
            tokio::time::sleep(Duration::from_secs(1)).await;
            if !gets_through(attempts.fetch_add(1, Ordering::SeqCst)) {
                return Err(std::io::ErrorKind::ConnectionRefused.into());
            }
            let (near, far) = Link::pair();
            tokio::spawn(async move { acceptor.accept(far, None).await });
            Ok(near)
        };
        connections.spawn(async move { connector.connect_with(localhost(), dial).await.is_ok() });
    }
    connections
        .join_all()
        .await
        .into_iter()
        .filter(|&served| served)
        .count()
}

#[tokio::test(start_paused = true)]
async fn one_failure_starts_no_stampede_and_a_dead_server_keeps_nobody_waiting() {
    let connector = classical_client().build().unwrap();
    assert_eq!(served_of(&connector, 100, |attempt| attempt > 0).await, 99);
    assert_eq!(connector.stats().full, 2);

    let start = tokio::time::Instant::now();
    assert_eq!(
        served_of(&classical_client().build().unwrap(), 1000, |_| false).await,
        0
    );
    assert!(start.elapsed() < Duration::from_secs(11));
}

#[tokio::test]
async fn a_reload_keeps_the_tickets_unless_our_certificate_has_changed() {
    let connector = classical_client().build().unwrap();
    let acceptor = classical_server().build().unwrap();
    connect(&connector, &acceptor).await;
    connector.reload(pki::roots(), []).unwrap();
    assert!(negotiate(&connector, &acceptor).await[0].resumed);
    connector
        .reload(pki::roots(), [pki::classical(&pki::client_leaf())])
        .unwrap();
    assert!(!negotiate(&connector, &acceptor).await[0].resumed);
}

#[tokio::test]
async fn without_waiting_each_costs_one() {
    let connector = patient().wait_for_tickets(Duration::ZERO).build().unwrap();
    let (_first, others) = first_and_waiters(&connector).await;
    all_send_hellos(&others).await;
}

#[tokio::test]
async fn a_pooled_client_costs_one_too() {
    for protocol in ["h2", "http/1.1"] {
        let acceptor = server().alpn_protocols([protocol]).build().unwrap();
        let address = https::serve(&acceptor).await;
        let client = https::pooled(patient().alpn_protocols([protocol]));
        let requests = (0..BURST).map(|_| https::fetch(client.clone(), address));
        for reply in JoinSet::from_iter(requests).join_all().await {
            reply.unwrap();
        }
        assert_eq!(acceptor.stats().full, 1, "{protocol}");
    }
}

#[tokio::test]
async fn when_the_first_fails_two_others_start() {
    let (first, waiters) = first_and_waiters(&patient().build().unwrap()).await;
    assert!(waiters.iter().all(|waiter| waiter.sent.bytes().is_empty()));
    drop(first.far);
    assert!(first.task.await.unwrap().is_err());
    all_send_hellos(&waiters[..2]).await;
    assert!(waiters[2].sent.bytes().is_empty());
}

#[tokio::test]
async fn so_they_do_when_it_is_dropped() {
    let (first, waiters) = first_and_waiters(&patient().build().unwrap()).await;
    first.task.abort();
    all_send_hellos(&waiters[..2]).await;
}

#[tokio::test]
async fn when_it_stalls_all_start() {
    let connector = patient().wait_for_tickets(Duration::from_millis(50));
    let (_first, waiters) = first_and_waiters(&connector.build().unwrap()).await;
    all_send_hellos(&waiters).await;
}

#[tokio::test]
async fn a_server_without_tickets_is_waited_for_only_once() {
    let connector = patient().build().unwrap();
    let acceptor = server().resumption(false).build().unwrap();
    let (first, waiters) = first_and_waiters(&connector).await;
    let _server = acceptor.accept(first.far, None).await.unwrap();

    // The first one's patience is a quarter of the waiters'.
    tokio::time::pause();
    let paused_at = tokio::time::Instant::now();
    let _client = first.task.await.unwrap().unwrap();
    assert!(paused_at.elapsed() < LONG / 3);
    tokio::time::resume();
    all_send_hellos(&waiters).await;

    all_send_hellos([&start(&connector).await]).await;
}

#[tokio::test]
async fn data_that_comes_in_place_of_tickets_is_kept() {
    let acceptor = server().resumption(false).build().unwrap();
    let (first, waiters) = first_and_waiters(&patient().build().unwrap()).await;
    let mut server = acceptor.accept(first.far, None).await.unwrap();
    let greeting = vec![7; 50_000];
    server.write_all(&greeting).await.unwrap();
    server.shutdown().await.unwrap();

    let (mut client, mut received) = (first.task.await.unwrap().unwrap(), Vec::new());
    client.read_to_end(&mut received).await.unwrap();
    assert!(received == greeting);
    all_send_hellos(&waiters).await;
}

#[tokio::test]
async fn a_refusal_that_comes_in_place_of_tickets_is_reported() {
    let acceptor = server().require_client_certificates(pki::roots());
    let (first, waiters) = first_and_waiters(&patient().build().unwrap()).await;
    assert!(
        acceptor
            .build()
            .unwrap()
            .accept(first.far, None)
            .await
            .is_err()
    );
    let refusal = alert(first.task.await.unwrap()).await;
    assert_eq!(refusal, rustls::AlertDescription::CertificateRequired);
    all_send_hellos(&waiters[..2]).await;
}

#[tokio::test]
async fn another_server_is_not_waited_for() {
    let connector = patient().build().unwrap();
    let _stalled = first_and_waiters(&connector).await;
    let (near, mut far) = Link::pair();
    let name = "other.example".try_into().unwrap();
    tokio::spawn(async move { connector.connect(name, near).await });
    assert!(
        tokio::time::timeout(Duration::from_mins(2), far.read_u8())
            .await
            .is_ok()
    );
}
