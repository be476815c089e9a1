//! Awkward and broken connections.
//!
//! Where a test pauses tokio's clock, a deadline passes as soon as both sides only wait.

use std::time::Duration;

use rustls_optls::{Acceptor, Connector, Error};
use rustls_pq::{Authority, SignatureAlgorithm};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::Instant;

use crate::support::link::{Fault, Link, records};
use crate::support::*;

/// Mutual authentication with short certificates and no CSIDH, and the bytes that each side then reads.
async fn short_handshake() -> (Connector, Acceptor, [Vec<u8>; 2]) {
    let ca = Authority::generate(SignatureAlgorithm::Ed25519, "CA").unwrap();
    let roots = ca.root_store().unwrap();
    let [of_client, of_server] =
        [pki::client_leaf(), pki::server_leaf()].map(|leaf| pki::classical_under(&ca, &leaf));
    let client = client_trusting(roots.clone()).sets([rustls_optls::nike::Set::X25519]);
    let server = Acceptor::builder(of_server).require_client_certificates(roots);
    let connector = client.identity(of_client).build().unwrap();
    let acceptor = server.resumption(false).build().unwrap();
    let (client, server) = attempt(&connector, &acceptor).await;
    let read = [
        server.unwrap().get_ref().0.tape.bytes(),
        client.unwrap().get_ref().0.tape.bytes(),
    ];
    (connector, acceptor, read)
}

/// Spoils the bytes of a handshake at the offsets that `pick` takes from each record's.
async fn spoil(fault: fn(usize) -> Fault, pick: impl Fn(usize) -> Vec<usize>) {
    let (connector, acceptor, read) = short_handshake().await;
    for (side, bytes) in read.iter().enumerate() {
        let mut start = 0;
        for record in records(bytes) {
            for offset in pick(record.len()) {
                let mut links = Link::pair();
                let fault = fault(start + offset);
                [&mut links.0, &mut links.1][side].fault = Some(fault);
                let (client, server) = attempt_over(&connector, &acceptor, links).await;
                // TLS ignores the version in a record's header.
                let harmless = matches!((fault, offset), (Fault::Flip(_), 1 | 2));
                let failed = [client.is_err(), server.is_err()];
                assert!(harmless || failed[1], "side {side}, {fault:?}");
                assert!(harmless || failed[side], "side {side}, {fault:?}");
            }
            start += record.len();
        }
    }
    // A cancelled computation keeps its permit until it has noticed.
    tokio::time::resume();
    until(|| acceptor.stats().computing == 0).await;
    assert_eq!(
        tokio::runtime::Handle::current()
            .metrics()
            .num_alive_tasks(),
        0
    );
    connect(&connector, &acceptor).await;
}

#[tokio::test(start_paused = true)]
async fn a_cut_at_any_byte_ends_in_an_error() {
    spoil(Fault::Cut, |len| (0..len).collect()).await;
}

#[tokio::test(start_paused = true)]
async fn corruption_of_any_byte_ends_in_an_error() {
    spoil(Fault::Flip, |len| (0..len).collect()).await;
}

#[tokio::test(start_paused = true)]
async fn a_peer_that_goes_silent_ends_in_an_error() {
    spoil(Fault::Silence, |len| vec![0, len - 1]).await;
}

#[tokio::test(start_paused = true)]
async fn default_deadlines_grow_with_the_set() {
    let seconds = |start: Instant| start.elapsed().as_secs_f64();
    let acceptor = Acceptor::builder(pki::server_identity())
        .background_refill(false)
        .build()
        .unwrap();
    let ((_silent, far), start) = (Link::pair(), Instant::now());
    assert!(matches!(
        acceptor.accept(far, None).await,
        Err(Error::TimedOut)
    ));
    assert!((10.2..10.5).contains(&seconds(start)));
    assert_eq!(acceptor.stats().timed_out, 1);

    let client = Connector::builder(pki::roots())
        .sets([pki::other_set()])
        .key_policy(REUSED);
    let connector = client.background_refill(false).build().unwrap();
    connector.prepare(&localhost()).unwrap();
    let ((near, _silent), start) = (Link::pair(), Instant::now());
    assert!(matches!(
        connector.connect(localhost(), near).await,
        Err(Error::TimedOut)
    ));
    assert!((29.0..31.0).contains(&seconds(start)));
}

#[tokio::test]
async fn one_byte_reads_and_pending_writes_do_no_harm() {
    let client = client().identity(pki::client_identity()).resumption(true);
    let connector = client.build().unwrap();
    let [first, second] = [(); 2].map(|()| {
        server()
            .require_client_certificates(pki::roots())
            .build()
            .unwrap()
    });
    // A full handshake, a resumed one, and one with a HelloRetryRequest.
    for acceptor in [&first, &first, &second] {
        let mut links = Link::pair();
        (links.0.awkward, links.1.awkward) = (true, true);
        connect_over(&connector, acceptor, links).await;
    }
    let stats = connector.stats();
    assert_eq!((stats.full, stats.resumed), (2, 1));
}

fn in_tiny_records(message: &[u8]) -> Vec<u8> {
    message
        .iter()
        .flat_map(|&byte| [22, 3, 1, 0, 1, byte])
        .collect()
}

#[tokio::test]
async fn a_hello_may_come_in_records_of_one_byte() {
    let (connector, acceptor) = (client().build().unwrap(), server().build().unwrap());
    let ((near, mut from_client), (mut to_server, far)) = (Link::pair(), Link::pair());
    tokio::spawn(async move {
        let mut hello = [0; 4096];
        let len = from_client.read(&mut hello).await.unwrap();
        to_server
            .write_all(&in_tiny_records(&hello[5..len]))
            .await
            .unwrap();
        tokio::io::copy_bidirectional(&mut from_client, &mut to_server).await
    });
    connect_over(&connector, &acceptor, (near, far)).await;
    assert_eq!(acceptor.stats().full, 1);
}

#[tokio::test]
async fn what_is_no_hello_is_refused_without_waiting_for_more() {
    let acceptor = server().build().unwrap();
    let endless = in_tiny_records(&[&[1, 0, 0xff, 0][..], &[0; 8000]].concat());
    for (bytes, expected) in [
        (&b"GET / HTTP/1.1\r\n\r\n"[..], "corrupt"),
        (&endless, "larger than 32768"),
    ] {
        let (mut near, far) = Link::pair();
        near.write_all(bytes).await.unwrap();
        let message = acceptor.accept(far, None).await.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[tokio::test]
async fn a_writer_that_never_gets_ready_times_out() {
    let connector = client()
        .handshake_timeout(Duration::from_millis(300))
        .build()
        .unwrap();
    let (near, _never_read) = tokio::io::duplex(1);
    assert!(matches!(
        connector.connect(localhost(), near).await,
        Err(Error::TimedOut)
    ));
}

#[tokio::test]
async fn a_hello_over_the_limit_gets_its_alert_and_no_reset() {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = listener.local_addr().unwrap();
    let mut near = tokio::net::TcpStream::connect(address).await.unwrap();
    let hello = [&[1, 0, 0xa0, 0][..], &[0; 0xa000]].concat();
    for content in hello.chunks(0x4000) {
        let record = wiretap::unprotected(&(22, content.to_vec()));
        near.write_all(&record).await.unwrap();
    }
    let (acceptor, far) = (classical_server().build().unwrap(), listener.accept().await);
    let refused = acceptor.accept(far.unwrap().0, None).await;
    assert!(matches!(refused, Err(Error::TooLarge { .. })));
    let mut answer = Vec::new();
    near.read_to_end(&mut answer).await.unwrap();
    assert_eq!(answer, [21, 3, 3, 0, 2, 2, 50]);
}
