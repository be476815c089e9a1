//! Handshakes that succeed, and the connections after them.

use kemtls::{ClientConfig, Error, ServerConfig};
use rustls::crypto::aws_lc_rs::cipher_suite::TLS13_AES_256_GCM_SHA384;
use rustls::crypto::{CipherSuiteCommon, CryptoProvider};
use rustls::{CipherSuite, SupportedCipherSuite, Tls13CipherSuite};
use rustls_pq::{Kem, KeyExchange, Leaf, SignatureAlgorithm, SigningKey, Validity, provider};

use crate::pair::{Mode, Pair, Setup, drain};
use crate::wiretap::{CHANGE_CIPHER_SPEC, DATA, HANDSHAKE, Key, expand, records, unprotected};

#[test]
fn every_kem_completes_with_the_published_byte_counts() {
    for (kem, kex_bytes, auth_bytes, ciphertext) in [
        (Kem::Kyber512, 1568, 2234, 768),
        (Kem::Kyber768, 2272, 2938, 1088),
        (Kem::MlKem512, 1568, 2234, 768),
        (Kem::MlKem768, 2272, 2938, 1088),
    ] {
        let setup = Setup::new(kem, SignatureAlgorithm::Falcon512);
        for (mode, auth_bytes) in [
            (Mode::Plain, auth_bytes),
            (Mode::Predistributed, ciphertext),
        ] {
            let mut pair = setup.pair(mode);
            pair.run();
            let summary = pair.client.summary().unwrap();
            assert_eq!(Some(summary), pair.server.summary());
            assert_eq!(
                (summary.kex_bytes, summary.auth_bytes),
                (kex_bytes, auth_bytes)
            );
            assert_eq!(summary.predistributed, mode == Mode::Predistributed);
            assert_eq!(summary.cipher_suite, CipherSuite::TLS13_AES_256_GCM_SHA384);
            assert_eq!(summary.group, KeyExchange::from(kem).group().name());
            assert_eq!((summary.kem, &summary.server_chain), (kem, &setup.chain));
        }
    }
}

#[test]
fn the_request_leaves_after_one_round_trip() {
    for mode in Mode::BOTH {
        let Pair {
            mut client,
            mut server,
            ..
        } = Setup::small().pair(mode);
        let predistributed = mode == Mode::Predistributed;
        assert_eq!(client.write(b"early"), Err(Error::NotWritable));
        let first = client.take_output();
        server.receive(&first).unwrap();
        assert_eq!(server.is_writable(), predistributed);
        let second = server.take_output();
        client.receive(&second).unwrap();
        assert_eq!(client.summary().is_some(), predistributed);

        let third = client.take_output();
        client.write(b"request").unwrap();
        server
            .receive(&[third.clone(), client.take_output()].concat())
            .unwrap();
        assert_eq!(drain(&mut server), b"request");
        let fourth = server.take_output();
        assert_eq!(fourth.is_empty(), predistributed);
        client.receive(&fourth).unwrap();

        let summary = client.summary().unwrap();
        assert_eq!(summary.client_sent_bytes, first.len() + third.len());
        assert_eq!(summary.server_sent_bytes, second.len() + fourth.len());
    }
}

#[test]
fn every_key_exchange_works_with_either_cipher() {
    let setup = Setup::small();
    let server = ServerConfig::new(provider(KeyExchange::ALL), setup.chain, setup.key).unwrap();
    for &exchange in KeyExchange::ALL {
        for suite in [
            CipherSuite::TLS13_AES_256_GCM_SHA384,
            CipherSuite::TLS13_CHACHA20_POLY1305_SHA256,
        ] {
            let mut provider = provider(&[exchange]);
            provider.cipher_suites.retain(|kept| kept.suite() == suite);
            let client = ClientConfig::new(provider, setup.ca.root_store().unwrap()).unwrap();
            let mut pair = Pair::new(client, server.clone());
            pair.run();
            let summary = pair.client.summary().unwrap();
            assert_eq!(
                (summary.group, summary.cipher_suite),
                (exchange.group().name(), suite)
            );
        }
    }
}

#[test]
fn a_chain_longer_than_a_record_is_verified_and_counted() {
    let mut setup = Setup::new(Kem::MlKem512, SignatureAlgorithm::MlDsa87);
    for level in 0..3 {
        let key = SigningKey::generate(SignatureAlgorithm::MlDsa87).unwrap();
        let name = format!("Level {level}");
        let validity = Validity::days(1).unwrap();
        setup.ca = setup.ca.intermediate(key, &name, validity).unwrap();
    }
    let leaf = Leaf::server(["localhost"]).unwrap();
    setup.chain = setup
        .ca
        .issue(&leaf, &setup.key.public_key().to_der())
        .unwrap();
    let mut pair = setup.pair(Mode::Plain);
    pair.run();
    let auth_bytes = 800 + 768 + 4627 + 3 * (2592 + 4627);
    assert_eq!(pair.client.summary().unwrap().auth_bytes, auth_bytes);
}

#[test]
fn a_server_with_a_new_certificate_declines_the_offer() {
    let mut setup = Setup::small();
    let client = setup.client(Mode::Predistributed);
    setup.key = rustls_pq::KemSecretKey::generate(Kem::MlKem512).unwrap();
    let leaf = Leaf::server(["localhost"]).unwrap();
    setup.chain = setup
        .ca
        .issue(&leaf, &setup.key.public_key().to_der())
        .unwrap();

    let mut pair = Pair::new(client, setup.server());
    pair.run();
    let summary = pair.client.summary().unwrap();
    assert_eq!(Some(summary), pair.server.summary());
    assert!(!summary.predistributed);
    assert_eq!(summary.server_chain, setup.chain);
    assert_eq!(summary.auth_bytes, 800 + 64 + 2 * 768);
}

#[test]
fn bytes_may_arrive_one_at_a_time() {
    for mode in Mode::BOTH {
        let mut pair = Setup::small().pair(mode);
        for _round_trip in 0..2 {
            for byte in pair.client.take_output() {
                pair.server.receive(&[byte]).unwrap();
            }
            for byte in pair.server.take_output() {
                pair.client.receive(&[byte]).unwrap();
            }
        }
        assert!(pair.is_established());
    }
}

#[test]
fn messages_may_be_fragmented_padded_or_follow_a_change_cipher_spec() {
    let setup = Setup::small();
    let fragmented = |(kind, message): (u8, Vec<u8>)| {
        let size = message.len().div_ceil(200);
        message
            .chunks(size)
            .map(|part| (kind, part.into()))
            .collect()
    };
    // Not EncryptedExtensions: the record after it would need another sequence number.
    for position in [0, 1, 3, 4, 5, 6] {
        let mut pair = setup.pair(Mode::Plain);
        pair.run_editing(position, |tap, record| tap.rewrite(&record, fragmented));
        assert!(pair.is_established(), "{position}: {:?}", pair.errors());
    }
    for position in 2..Mode::Plain.messages().len() {
        let padded = |(kind, message)| vec![(0, [message, vec![kind, 0, 0]].concat())];
        let mut pair = setup.pair(Mode::Plain);
        pair.run_editing(position, |tap, record| {
            [
                unprotected(&(CHANGE_CIPHER_SPEC, vec![1])),
                tap.rewrite(&record, padded),
            ]
            .concat()
        });
        assert!(pair.is_established(), "{position}: {:?}", pair.errors());
    }
}

#[test]
fn one_direction_closes_and_the_other_goes_on() {
    let mut pair = Setup::small().pair(Mode::Plain);
    pair.run();
    pair.client.close().unwrap();
    assert_eq!(pair.client.write(b"late"), Err(Error::NotWritable));
    pair.run();
    assert_eq!(pair.server.read(&mut [0]), Ok(Some(0)));
    assert_eq!(pair.server.receive_end(), Ok(()));

    pair.server.write(b"reply").unwrap();
    pair.run();
    assert_eq!(pair.client.receive_end(), Err(Error::Truncated));
    assert_eq!(drain(&mut pair.client), b"reply");
    assert_eq!(pair.client.read(&mut [0]), Err(Error::Truncated));
}

#[test]
fn keys_change_before_the_limit_of_the_cipher() {
    let stock = TLS13_AES_256_GCM_SHA384.tls13().unwrap();
    let limited = Box::leak(Box::new(Tls13CipherSuite {
        common: CipherSuiteCommon {
            confidentiality_limit: 3,
            ..stock.common
        },
        ..*stock
    }));
    let provider = CryptoProvider {
        cipher_suites: vec![SupportedCipherSuite::Tls13(limited)],
        ..provider(&[KeyExchange::MlKem512])
    };
    let setup = Setup::small();
    let client = ClientConfig::new(provider, setup.ca.root_store().unwrap()).unwrap();
    let mut pair = Pair::new(client, setup.server());
    pair.run();

    let data = Vec::from_iter((0..5 << 14).map(|n: u32| (n % 251) as u8));
    pair.client.write(&data).unwrap();
    let flight = pair.client.take_output();
    assert_eq!(records(&flight).len(), 5 + 2);
    pair.server.receive(&flight).unwrap();
    assert!(drain(&mut pair.server) == data);
}

#[test]
fn a_requested_key_update_comes_before_the_next_data() {
    let mut pair = Setup::small().pair(Mode::Plain);
    pair.run();
    let secrets = pair.tap.secrets();
    let request = (HANDSHAKE, vec![24, 0, 0, 1, 1]);
    let request = Key::from_secret(&secrets["CLIENT_TRAFFIC_SECRET_0"], 0).seal(&request);
    pair.server.receive(&request).unwrap();
    pair.server.write(b"data").unwrap();

    let sent = records(&pair.server.take_output());
    assert_eq!(
        pair.tap.open(&sent[0]).unwrap().0,
        (HANDSHAKE, vec![24, 0, 0, 1, 0])
    );
    let next = expand(&secrets["SERVER_TRAFFIC_SECRET_0"], "traffic upd", 48);
    assert_eq!(
        Key::from_secret(&next, 0).open(&sent[1]),
        Some((DATA, b"data".into()))
    );
}
