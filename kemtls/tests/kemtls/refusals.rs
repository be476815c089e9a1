//! Well-formed peers and configurations that must be refused.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use kemtls::{ClientConfig, Connection, Error, ServerConfig};
use rustls::client::WebPkiServerVerifier;
use rustls::pki_types::CertificateDer;
use rustls::{AlertDescription as Alert, CipherSuite, RootCertStore};
use rustls_pq::{Kem, KemSecretKey, KeyExchange, Leaf, SigningKey, Validity, provider};

use crate::pair::{Mode, Pair, Setup};
use crate::wiretap::{ALERT, HANDSHAKE, unprotected};

/// The client refuses before it can write, and the server hears why.
fn assert_client_refuses(pair: &mut Pair, alert: Alert) {
    let [client, server] = pair.errors();
    assert_eq!(client.unwrap().alert(), Some(alert));
    assert_eq!(server, Some(Error::AlertReceived(alert)));
    assert!(!pair.tap.secrets().contains_key("CLIENT_TRAFFIC_SECRET_0"));
}

fn certificate_message(leaf: &CertificateDer<'_>) -> Vec<u8> {
    let prefixed = |bytes: &[u8]| [&(bytes.len() as u32).to_be_bytes()[1..], bytes].concat();
    let entries = prefixed(&[prefixed(leaf), vec![0, 0]].concat());
    [vec![11], prefixed(&[vec![0], entries].concat())].concat()
}

#[test]
fn a_bad_chain_gets_its_alert_even_if_the_client_knew_it() {
    let now = SystemTime::now();
    let day = Duration::from_secs(86_400);
    let expired = Validity::between(now - 2 * day, now - day).unwrap();
    let localhost = || Leaf::server(["localhost"]).unwrap();
    let stranger = rustls_pq::Authority::generate(Default::default(), "Stranger").unwrap();
    let namesake = Setup::small().ca;
    let mut setup = Setup::small();
    let key = setup.key.public_key().to_der();
    for (chain, alert) in [
        (
            setup
                .ca
                .issue(&Leaf::server(["example.com"]).unwrap(), &key),
            Alert::BadCertificate,
        ),
        (
            setup.ca.issue(&localhost().with_validity(expired), &key),
            Alert::CertificateExpired,
        ),
        (
            setup.ca.issue(&Leaf::client("localhost").unwrap(), &key),
            Alert::UnsupportedCertificate,
        ),
        (stranger.issue(&localhost(), &key), Alert::UnknownCA),
        (namesake.issue(&localhost(), &key), Alert::DecryptError),
    ] {
        setup.chain = chain.unwrap();
        for mode in Mode::BOTH {
            let mut pair = setup.pair(mode);
            pair.run();
            assert_client_refuses(&mut pair, alert);
        }
    }
}

#[test]
fn a_certified_kem_that_the_client_did_not_offer_is_refused() {
    let setup = Setup::small();
    let offering = |mode, kem| setup.client(mode).with_certified_kems(&[kem]).unwrap();
    for mode in Mode::BOTH {
        let mut pair = Pair::new(offering(mode, Kem::MlKem1024), setup.server());
        pair.run();
        let refusal = Error::NothingInCommon("KEM for authentication");
        assert_eq!(pair.errors()[1], Some(refusal));
    }

    let key = KemSecretKey::generate(Kem::MlKem768)
        .unwrap()
        .public_key()
        .to_der();
    let chain = setup
        .ca
        .issue(&Leaf::server(["localhost"]).unwrap(), &key)
        .unwrap();
    let mut pair = Pair::new(offering(Mode::Plain, Kem::MlKem512), setup.server());
    let message = (HANDSHAKE, certificate_message(&chain[0]));
    pair.run_editing(3, |tap, record| tap.rewrite(&record, |_| vec![message]));
    assert_client_refuses(&mut pair, Alert::IllegalParameter);
    assert!(setup.client(Mode::Plain).with_certified_kems(&[]).is_err());
}

#[test]
fn a_revoked_certificate_is_refused() {
    let setup = Setup::small();
    let provider = Arc::new(provider(&[KeyExchange::MlKem512]));
    let list = setup
        .ca
        .revoke(&setup.chain, None, Validity::days(1).unwrap());
    let roots = setup.ca.root_store().unwrap().into();
    let verifier = WebPkiServerVerifier::builder_with_provider(roots, provider.clone());
    let verifier = verifier.with_crls([list.unwrap()]).build().unwrap();
    let client = ClientConfig::with_verifier(provider, verifier).unwrap();
    let client = client.with_known_server(setup.chain.clone()).unwrap();
    let mut pair = Pair::new(client, setup.server());
    pair.run();
    assert_client_refuses(&mut pair, Alert::CertificateRevoked);
}

#[test]
fn a_certified_key_that_is_no_valid_kem_key_is_refused() {
    let setup = Setup::small();
    let mut unreduced = setup.key.public_key().to_der().to_vec();
    unreduced[100..110].fill(0xff);
    let signing = SigningKey::generate(Default::default()).unwrap();
    for (key, alert) in [
        (signing.public_key(), Alert::UnsupportedCertificate),
        (unreduced.into(), Alert::BadCertificate),
    ] {
        let chain = setup.ca.issue(&Leaf::server(["localhost"]).unwrap(), &key);
        let message = (HANDSHAKE, certificate_message(&chain.unwrap()[0]));
        let mut pair = setup.pair(Mode::Plain);
        pair.run_editing(3, |tap, record| tap.rewrite(&record, |_| vec![message]));
        assert_client_refuses(&mut pair, alert);
    }
}

#[test]
fn a_replayed_client_does_not_finish() {
    for mode in Mode::BOTH {
        let setup = Setup::small();
        let Pair {
            mut client,
            mut server,
            ..
        } = setup.pair(mode);
        let hello = client.take_output();
        server.receive(&hello).unwrap();
        client.receive(&server.take_output()).unwrap();
        let replay = [hello, client.take_output()].concat();
        let outcome = Connection::server(&setup.server()).receive(&replay);
        assert_eq!(outcome, Err(Error::BadRecordMac));
    }
}

#[test]
fn nothing_in_common_is_a_handshake_failure() {
    let setup = Setup::small();
    let client = ClientConfig::new(
        provider(&[KeyExchange::X25519]),
        setup.ca.root_store().unwrap(),
    );
    let mut pair = Pair::new(client.unwrap(), setup.server());
    pair.run();
    let expected = [
        Error::AlertReceived(Alert::HandshakeFailure),
        Error::NothingInCommon("key exchange"),
    ];
    assert_eq!(pair.errors(), expected.map(Some));
}

#[test]
fn an_ordinary_tls_client_gets_an_alert_that_it_understands() {
    let setup = Setup::small();
    for (version, alert) in [
        (&rustls::version::TLS13, Alert::HandshakeFailure),
        (&rustls::version::TLS12, Alert::ProtocolVersion),
    ] {
        let config = rustls::ClientConfig::builder_with_provider(provider(KeyExchange::ALL).into())
            .with_protocol_versions(&[version])
            .unwrap()
            .with_root_certificates(setup.ca.root_store().unwrap())
            .with_no_client_auth();
        let name = "localhost".try_into().unwrap();
        let mut client = rustls::ClientConnection::new(config.into(), name).unwrap();
        let mut hello = Vec::new();
        client.write_tls(&mut hello).unwrap();

        let mut server = Connection::server(&setup.server());
        server.receive(&hello).unwrap_err();
        client.read_tls(&mut &server.take_output()[..]).unwrap();
        assert_eq!(
            client.process_new_packets().unwrap_err(),
            rustls::Error::AlertReceived(alert)
        );
    }
}

#[test]
fn a_plaintext_close_does_not_pass_for_the_end_of_the_data() {
    let close = unprotected(&(ALERT, vec![1, 0]));
    let mut pair = Setup::small().pair(Mode::Plain);
    assert_eq!(
        pair.server.receive(&close),
        Err(Error::AlertReceived(Alert::CloseNotify))
    );

    let mut pair = Setup::small().pair(Mode::Plain);
    pair.run();
    let error = pair.client.receive(&close).unwrap_err();
    assert_eq!(error.alert(), Some(Alert::UnexpectedMessage));
}

#[test]
fn configurations_that_cannot_work_name_the_cause() {
    let Setup { ca, key, chain } = Setup::small();
    let all = || provider(KeyExchange::ALL);
    let mut aes_128 = all();
    (aes_128.cipher_suites).retain(|suite| suite.suite() == CipherSuite::TLS13_AES_128_GCM_SHA256);
    let other_key = KemSecretKey::generate(Kem::MlKem512).unwrap();
    let server = |provider, chain, key| ServerConfig::new(provider, chain, key).unwrap_err();
    for (error, cause) in [
        (
            server(provider(&[]), chain.clone(), key.clone()),
            "no key exchange",
        ),
        (server(aes_128, chain.clone(), key.clone()), "256-bit"),
        (server(all(), vec![], key.clone()), "chain is empty"),
        (server(all(), chain.clone(), other_key), "does not belong"),
        (
            server(all(), vec![ca.certificate().clone()], key.clone()),
            "type ed25519",
        ),
        (
            server(all(), vec![chain[0].clone(); 100], key),
            "the limit is 65536",
        ),
        (
            ClientConfig::new(all(), RootCertStore::empty()).unwrap_err(),
            "no trusted root",
        ),
    ] {
        assert!(error.to_string().contains(cause), "{error}");
    }
}
