//! What leaves when, and under which key and number. These tests need no sockets.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustls::AlertDescription::{self, *};
use rustls_optls::lab::Status;
use rustls_optls::{AcceptorBuilder, ConnectorBuilder, Error, Exchange, Phase};
use rustls_pq::Leaf;

use crate::support::pki::{self, SUITES};
use crate::support::probes::Phases;
use crate::support::stepped::Handshake;
use crate::support::wiretap::{ALERT, DATA, HANDSHAKE, Key, Plain, Wiretap, records};
use crate::support::*;

const SERVER_HELLO: u8 = 2;
const EXTENSIONS: u8 = 8;
const CERTIFICATE: u8 = 11;
const VERIFY: u8 = 15;
const FINISHED: u8 = 20;

/// A handshake, and the secrets that each side logs.
fn tapped(client: ConnectorBuilder, server: AcceptorBuilder) -> (Handshake, [Arc<Wiretap>; 2]) {
    let taps: [Arc<Wiretap>; 2] = Default::default();
    let connector = client.key_log(taps[0].clone()).build().unwrap();
    let acceptor = server.key_log(taps[1].clone()).build().unwrap();
    (Handshake::new(&connector, &acceptor), taps)
}

/// Opens all that a side has sent, trying every logged key with every small number. No pair may fit two records, and
/// no number may be skipped.
fn open_all(bytes: &[u8], tap: &Wiretap) -> Vec<Plain> {
    let mut next = BTreeMap::new();
    let open = |record: &Vec<u8>| {
        if record[0] != DATA {
            return (record[0], record[5..].to_vec());
        }
        for (label, secret) in tap.secrets() {
            for number in 0..8 {
                if let Some(plain) = Key::from_secret(&secret, number).open(record) {
                    let expected = next.insert(label.clone(), number + 1).unwrap_or(0);
                    assert_eq!(number, expected, "{label}");
                    return plain;
                }
            }
        }
        panic!("no logged key opens a record");
    };
    records(bytes).iter().map(open).collect()
}

/// The types of the handshake messages in `bytes`, which may start in the middle of what a side sends.
fn messages(bytes: &[u8], tap: &Wiretap) -> Vec<u8> {
    let contents = records(bytes).into_iter().map(|record| match record[0] {
        DATA => tap.open(&record).unwrap().0,
        kind => (kind, record[5..].to_vec()),
    });
    let joined = contents.filter(|(kind, _)| *kind == HANDSHAKE);
    let joined: Vec<u8> = joined.flat_map(|(_, bytes)| bytes).collect();
    let (mut rest, mut kinds) = (&joined[..], Vec::new());
    while let [kind, a, b, c, ..] = *rest {
        kinds.push(kind);
        rest = &rest[4 + u32::from_be_bytes([0, a, b, c]) as usize..];
    }
    kinds
}

/// Checks both sides' numbers, and returns the server's last alert with whether it was encrypted.
fn check_numbers(
    handshake: &Handshake,
    taps: &[Arc<Wiretap>; 2],
) -> Option<(AlertDescription, bool)> {
    open_all(&handshake.client.sent.concat(), &taps[0]);
    let sent = handshake.server.sent.concat();
    let opened = open_all(&sent, &taps[1]);
    let alerts = opened.iter().filter(|(kind, _)| *kind == ALERT).count();
    let last = opened.last().filter(|(kind, _)| *kind == ALERT);
    assert_eq!(
        alerts,
        usize::from(last.is_some()),
        "nothing follows an alert"
    );
    Some((last?.1[1].into(), records(&sent).last()?[0] == DATA))
}

#[test]
fn each_message_leaves_as_soon_as_its_secrets_exist() {
    let flight = [EXTENSIONS, CERTIFICATE];
    for (exchange, expected) in [
        (
            Exchange::MlKem,
            vec![vec![SERVER_HELLO, EXTENSIONS, CERTIFICATE]],
        ),
        (Exchange::Csidh, vec![vec![SERVER_HELLO], flight.to_vec()]),
    ] {
        let (handshake, taps) = tapped(client().exchanges([exchange]), server());
        let sent = handshake.finish(|_, _| {}).server.sent;
        assert!(sent[0].is_empty(), "nothing leaves before admission");
        let steps = sent[1..].iter().map(|bytes| messages(bytes, &taps[1]));
        let expected = [expected, vec![vec![VERIFY, FINISHED], vec![4, 4]]].concat();
        assert_eq!(steps.collect::<Vec<_>>(), expected);
    }
}

#[test]
fn the_client_computes_before_the_mac_and_only_for_a_certificate_that_it_accepts() {
    let stranger = pki::authority("Another CA").root_store().unwrap();
    for (roots, accepted) in [(pki::roots(), true), (stranger, false)] {
        let phases = Phases::default();
        let connector = client_trusting(roots).on_phase(phases.observer());
        let connector = connector.build().unwrap();
        let Handshake {
            mut client,
            mut server,
        } = Handshake::new(&connector, &server().build().unwrap());
        server.step(&client.answer(&[]));
        client.answer(&server.step(&[]));
        assert!(server.is_computing());
        assert_eq!(phases.count(Phase::Authentication), usize::from(accepted));

        // Were the server remembered now, this would fill its pool and not the connector's own.
        connector.prepare(&localhost()).unwrap();
        client.step(&server.answer(&[]));
        assert!(matches!(&client.status, Status::Done(done) if done.is_ok() == accepted));
        connector.prepare(&localhost()).unwrap();
        assert_eq!(connector.stats().keys_ready, if accepted { 4 } else { 2 });
    }
}

#[test]
fn no_key_and_number_seal_two_records_in_any_suite() {
    for (exchange, kind) in SUITES {
        let [of_server, of_client] = pki::identities(kind);
        let taps: [Arc<Wiretap>; 2] = Default::default();
        let client = client().identity(of_client).resumption(true);
        let connector = client.key_log(taps[0].clone()).build().unwrap();
        let server = server_as(of_server).exchanges([exchange]);
        let server = server.require_client_certificates(pki::roots());
        let acceptor = server.key_log(taps[1].clone()).build().unwrap();
        // All exchanges but the first take a retry.
        for resumed in [false, true] {
            let handshake = Handshake::run(&connector, &acceptor);
            assert_eq!(handshake.negotiated()[1].resumed, resumed);
            assert_eq!(check_numbers(&handshake, &taps), None);
        }
    }
}

#[test]
fn a_chain_of_several_records_is_numbered_through() {
    let names = (0..900).map(|n| format!("host-{n}.some-long-name.example.com"));
    let leaf = Leaf::server(names.chain(["localhost".into()])).unwrap();
    let server = rustls_optls::Acceptor::builder(pki::classical(&leaf));
    let (handshake, taps) = tapped(classical_client(), server);
    let handshake = handshake.finish(|_, _| {});
    assert_eq!(check_numbers(&handshake, &taps), None);
    // ServerHello, ChangeCipherSpec and the chain.
    assert_eq!(records(&handshake.server.sent[1]).len(), 2 + 3);
    handshake.negotiated();
}

#[test]
fn an_invalid_key_under_ml_kem_gets_the_next_number_for_its_alert_and_no_mac() {
    let (handshake, taps) = tapped(client(), server());
    let handshake = handshake.finish(|number, hello| {
        if number == 0 {
            let header = [0xfe, 0xc1, 5, 0];
            let end = hello.windows(4).position(|w| w == header).unwrap() + 4 + 0x500;
            hello[end - 64..end].fill(0);
        }
    });
    assert!(matches!(
        handshake.server.error(),
        Some(Error::InvalidShare(_))
    ));
    assert_eq!(
        check_numbers(&handshake, &taps),
        Some((IllegalParameter, true))
    );
    let sent = messages(&handshake.server.sent.concat(), &taps[1]);
    assert_eq!(sent, [SERVER_HELLO, EXTENSIONS, CERTIFICATE]);
}

const OVERSIZED: &[u8] = &[23, 3, 3, 0xff, 0xff];
const BARELY_OVERSIZED: &[u8] = &[23, 3, 3, 0x41, 0x01];
const UNDECRYPTABLE: &[u8] = b"\x17\x03\x03\x00\x14twenty bytes of junk";
const FATAL_ALERT: &[u8] = &[21, 3, 3, 0, 2, 2, 40];

#[test]
fn a_bad_record_gets_the_alert_of_rfc_8446_behind_the_hello_and_after_the_flight() {
    for (record, expected) in [
        (OVERSIZED, Some(RecordOverflow)),
        (BARELY_OVERSIZED, Some(RecordOverflow)),
        (UNDECRYPTABLE, Some(BadRecordMac)),
        (FATAL_ALERT, None),
    ] {
        for after_flight in [false, true] {
            let (handshake, taps) = tapped(classical_client(), classical_server());
            let handshake = handshake.finish(|number, flight| match (number, after_flight) {
                (0, false) => flight.extend(record),
                (1, true) => *flight = record.to_vec(),
                _ => {}
            });
            assert!(handshake.server.error().is_some());
            let expected = expected.map(|alert| (alert, after_flight));
            assert_eq!(check_numbers(&handshake, &taps), expected);
            let before_admission = handshake.server.sent.len() == 1;
            assert_eq!(before_admission, !after_flight);
        }
    }
}

#[test]
fn a_fatal_alert_during_a_job_ends_the_flight_unanswered() {
    let (mut handshake, _) = tapped(classical_client(), classical_server());
    handshake.server.step(&handshake.client.answer(&[]));
    handshake.server.step(&[]);
    assert!(handshake.server.answer(FATAL_ALERT).is_empty());
    assert!(handshake.server.error().unwrap().is_no_common_set());
}

#[test]
fn a_client_answers_a_bad_record_as_a_server_does() {
    for (record, expected) in [(OVERSIZED, RecordOverflow), (UNDECRYPTABLE, BadRecordMac)] {
        let (mut handshake, taps) = tapped(classical_client(), classical_server());
        let flight = handshake.server.answer(&handshake.client.answer(&[]));
        let hello = &records(&flight)[0];
        let answer = handshake.client.answer(&[hello, record].concat());
        let last = open_all(&answer, &taps[0]).pop().unwrap();
        assert_eq!(last, (ALERT, vec![2, expected.into()]));
    }
}

#[test]
fn a_refused_client_gets_one_alert_under_the_application_key() {
    let alice = || classical_client().identity(pki::classical(&pki::client_leaf()));
    let strict = || classical_server().require_client_certificates(pki::roots());
    for (client, server, expected) in [
        (classical_client(), strict(), CertificateRequired),
        (alice(), strict().authorize_clients(|_| false), AccessDenied),
    ] {
        let (handshake, taps) = tapped(client, server);
        let handshake = handshake.finish(|_, _| {});
        assert_eq!(check_numbers(&handshake, &taps), Some((expected, true)));
    }

    let (handshake, taps) = tapped(alice(), strict());
    let handshake = handshake.finish(|number, flight| {
        if number == 1 {
            let records = records(flight);
            *flight = taps[0].rewrite(&records[1], |(kind, mut messages)| {
                // The last byte of the MAC stands before Finished.
                *messages.iter_mut().nth_back(4 + 48).unwrap() ^= 1;
                vec![(kind, messages)]
            });
        }
    });
    assert!(matches!(handshake.server.error(), Some(Error::WrongMac)));
    assert_eq!(check_numbers(&handshake, &taps), Some((DecryptError, true)));
}

#[test]
fn a_failure_after_server_hello_does_not_look_like_overload() {
    let token = csidh_nike::CancelToken::new();
    token.cancel();
    let broken = server().engine(csidh_nike::Engine::default().with_cancel(token));
    let (handshake, taps) = tapped(client(), broken);
    let handshake = handshake.finish(|_, _| {});
    assert_eq!(
        check_numbers(&handshake, &taps),
        Some((InternalError, true))
    );
    assert!(matches!(handshake.client.error(), Some(Error::PeerFailed)));

    let (mut refused, _) = tapped(classical_client(), classical_server());
    refused.client.answer(&[]);
    refused.client.answer(&[21, 3, 3, 0, 2, 2, 80]);
    assert!(refused.client.error().unwrap().is_overloaded());
}

#[test]
#[ignore = "needs `--features rustls/brotli`; the release checks run it"]
fn brotli_in_the_build_compresses_no_certificate() {
    assert!(!rustls::compress::default_cert_compressors().is_empty());
    let peer = foreign::Foreign::new(pki::set(), &pki::client_leaf());
    let config = peer.hooks().client_config();
    let (mut offering, mut hello) = (
        rustls::ClientConnection::new(config.into(), localhost()).unwrap(),
        Vec::new(),
    );
    offering.write_tls(&mut hello).unwrap();
    let (mut handshake, taps) = tapped(client(), server());
    assert!(messages(&handshake.server.answer(&hello), &taps[1]).contains(&CERTIFICATE));
}
