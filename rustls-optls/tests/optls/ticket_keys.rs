//! Servers that share ticket keys.

use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustls::server::ProducesTickets;
use rustls_optls::{Acceptor, AcceptorBuilder, Authentication, Connector, TicketKeys};

use crate::support::*;

/// Its secrets are bytes of 1, 2 and 3. It and the ticket were made with Python's `cryptography`.
const FILE_V1: &str = include_str!("../fixtures/ticket-keys-v1.pem");
const TICKET_V1: &str =
    "36e2f0352cb00b03000102030405060708090a0bbcaf2b045e9875a244cef1fc41bb5ac20cfe19a76a00f2";

/// What another process reads from the file of `keys`.
fn copy(keys: &TicketKeys) -> TicketKeys {
    TicketKeys::from_pem(keys.to_pem()).unwrap()
}

/// The stored file, as if its last rotation were at `time`.
fn rotated_at(time: SystemTime) -> TicketKeys {
    use aws_lc_rs::digest::{SHA256, digest};
    let file = optls_files::Documents::parse(FILE_V1.as_bytes()).unwrap();
    let mut block = file.all()[0].der().to_vec();
    block.truncate(block.len() - SHA256.output_len());
    let seconds = time.duration_since(UNIX_EPOCH).unwrap().as_secs();
    block[1..9].copy_from_slice(&seconds.to_be_bytes());
    block.extend(digest(&SHA256, &block).as_ref());
    TicketKeys::from_pem(optls_files::to_pem("OPTLS TICKET KEYS", &block)).unwrap()
}

fn replica(builder: AcceptorBuilder, keys: &TicketKeys) -> Acceptor {
    let builder = builder.ticketer(Arc::new(copy(keys)));
    builder.key_policy(REUSED).build().unwrap()
}

fn resuming() -> Connector {
    let builder = client().resumption(true).key_policy(REUSED);
    builder.build().unwrap()
}

fn refusal(pem: impl AsRef<[u8]>) -> String {
    TicketKeys::from_pem(pem).unwrap_err().to_string()
}

#[test]
fn version_1_still_opens() {
    assert_eq!(*TicketKeys::from_pem(FILE_V1).unwrap().to_pem(), FILE_V1);
    let keys = rotated_at(SystemTime::now());
    let ticket = hex::decode(TICKET_V1).unwrap();
    assert_eq!(keys.decrypt(&ticket).unwrap(), b"session");
    assert_eq!(keys.encrypt(b"").unwrap()[..8], ticket[..8]);
}

#[test]
fn neighbouring_rotations_open_each_others_tickets() {
    let mut rotations = vec![TicketKeys::generate().unwrap()];
    for last in 0..4 {
        rotations.push(copy(&rotations[last].rotated().unwrap()));
    }
    for (sealed_in, sealer) in rotations.iter().enumerate() {
        let ticket = sealer.encrypt(b"session").unwrap();
        for (opened_in, opener) in rotations.iter().enumerate() {
            let expected = (sealed_in.abs_diff(opened_in) <= 1).then(|| b"session".to_vec());
            assert_eq!(
                opener.decrypt(&ticket),
                expected,
                "{sealed_in}, {opened_in}"
            );
        }
    }
}

#[test]
fn no_changed_ticket_opens_and_no_two_are_equal() {
    let keys = TicketKeys::generate().unwrap();
    let ticket = keys.encrypt(b"session").unwrap();
    assert_ne!(copy(&keys).encrypt(b"session").unwrap(), ticket);
    for at in 0..ticket.len() {
        let mut changed = ticket.clone();
        changed[at] ^= 1;
        assert_eq!(keys.decrypt(&changed), None);
        assert_eq!(keys.decrypt(&ticket[..at]), None);
    }
}

#[test]
fn a_bad_file_is_refused_with_its_cause() {
    for len in 0..FILE_V1.trim_end().len() {
        assert!(TicketKeys::from_pem(&FILE_V1[..len]).is_err(), "{len}");
    }
    assert!(refusal(&FILE_V1[..100]).contains("cut short"));
    assert!(refusal(FILE_V1.replace("AgIC", "AgID")).contains("damaged"));
    assert!(refusal(FILE_V1.replacen("\nAQ", "\nAg", 1)).contains("version 2"));
    assert!(refusal(FILE_V1.repeat(2)).contains("more than one"));
    assert!(refusal(include_str!("../fixtures/key.pem")).contains("this is a secret key"));
    let missing = TicketKeys::from_file("missing.pem").unwrap_err();
    assert!(missing.to_string().starts_with("missing.pem: "));
}

#[tokio::test]
async fn a_client_resumes_on_any_replica_while_they_reload() {
    let mut file = TicketKeys::generate().unwrap();
    let replicas = [(); 2].map(|()| {
        let keys = Arc::new(copy(&file));
        (server().ticketer(keys.clone()).build().unwrap(), keys)
    });
    let connector = resuming();
    connect(&connector, &replicas[0].0).await;
    for _ in 0..3 {
        file = file.rotated().unwrap();
        for (_, reloading) in &replicas {
            reloading.replace(copy(&file));
            for (acceptor, _) in [&replicas[0], &replicas[1], &replicas[0]] {
                assert!(negotiate(&connector, acceptor).await[1].resumed);
            }
        }
    }

    replicas[0].1.replace(TicketKeys::generate().unwrap());
    assert!(!negotiate(&connector, &replicas[0].0).await[1].resumed);
}

#[tokio::test]
async fn another_replica_knows_who_the_client_is() {
    let keys = TicketKeys::generate().unwrap();
    let strict = || replica(server().require_client_certificates(pki::roots()), &keys);
    let alice = client().resumption(true).identity(pki::client_identity());
    let alice = alice.build().unwrap();
    connect(&alice, &strict()).await;

    let (_, stream) = connect(&alice, &strict()).await;
    let connection = stream.get_ref().1;
    assert_eq!(
        rustls_optls::Negotiated::from(connection).peer,
        Authentication::Ticket
    );
    assert_eq!(
        connection.peer_certificates(),
        Some(pki::client_identity().chain())
    );
}

#[tokio::test]
async fn keys_that_nobody_rotates_neither_seal_nor_open() {
    let day = Duration::from_hours(24);
    let ticket = hex::decode(TICKET_V1).unwrap();
    let fresh = rotated_at(SystemTime::now() - 6 * day);
    for time in [SystemTime::now() - 8 * day, SystemTime::now() + 8 * day] {
        let (stale, warned) = warnings::during(|| rotated_at(time));
        assert!(warned.contains("not rotated"), "{warned}");
        assert_eq!([stale.encrypt(b""), stale.decrypt(&ticket)], [None, None]);
        let renewed = stale.rotated().unwrap();
        assert!(renewed.encrypt(b"").is_some() && renewed.decrypt(&ticket).is_none());

        let connector = resuming();
        connect(&connector, &replica(server(), &fresh)).await;
        let acceptor = replica(server(), &stale);
        for _ in 0..2 {
            assert!(!negotiate(&connector, &acceptor).await[1].resumed);
        }
    }
}

#[test]
fn older_keys_do_not_replace_newer_ones() {
    let keys = TicketKeys::generate().unwrap();
    let older = rotated_at(SystemTime::now() - Duration::from_hours(1));
    let ((), warned) = warnings::during(|| keys.replace(older));
    assert!(warned.contains("in force stay"), "{warned}");
    assert_eq!(keys.decrypt(&hex::decode(TICKET_V1).unwrap()), None);
}
