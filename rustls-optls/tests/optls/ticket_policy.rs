//! A ticket proves no more than a full handshake would now.

use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant, SystemTime};

use rustls::HandshakeKind;
use rustls::crypto::aws_lc_rs::Ticketer;
use rustls::pki_types::CertificateDer;
use rustls::server::ProducesTickets;
use rustls_optls::{Acceptor, AcceptorBuilder, Connector, Error, Exchange, KeyKind, Trust};
use rustls_pq::{Leaf, Validity};

use crate::support::pki::{self, CA};
use crate::support::stepped::{Handshake, resumes};
use crate::support::*;

/// Servers that share a ticket key.
struct Fleet(Arc<dyn ProducesTickets>);

impl Fleet {
    fn new() -> Self {
        Self(Ticketer::new().unwrap())
    }

    fn start(&self, server: AcceptorBuilder) -> Acceptor {
        server.ticketer(self.0.clone()).build().unwrap()
    }
}

fn revoking(leaf: &CertificateDer<'static>) -> Trust {
    let list = CA.revoke(std::slice::from_ref(leaf), None, Validity::days(1).unwrap());
    Trust::roots(pki::roots())
        .with_revocation_lists(list)
        .unwrap()
}

fn asking(trust: impl Into<Trust>) -> AcceptorBuilder {
    classical_server().require_client_certificates(trust)
}

#[test]
fn an_anonymous_ticket_passes_no_server_that_requires_a_certificate() {
    let (fleet, anonymous) = (Fleet::new(), classical_client().build().unwrap());
    assert!(!resumes(&anonymous, &fleet.start(classical_server())));
    let requesting = classical_server().request_client_certificates(pki::roots());
    assert!(resumes(&anonymous, &fleet.start(requesting)));
    let refused = Handshake::run(&anonymous, &fleet.start(asking(pki::roots())));
    assert!(matches!(
        refused.server.error(),
        Some(Error::Tls(rustls::Error::NoCertificatesPresented))
    ));
}

#[test]
fn a_clients_chain_is_judged_again_by_the_server_that_resumes() {
    let (fleet, alice) = (Fleet::new(), pki::classical(&pki::client_leaf()));
    let another_ca = pki::authority("Another CA").root_store().unwrap();
    let pins = Trust::pinned_keys([pki::key_of(&pki::client_identity())]);
    let issuing = fleet.start(asking(pki::roots()));
    let with_ticket = || {
        let connector = classical_client().identity(alice.clone());
        let connector = connector.build().unwrap();
        assert!(!resumes(&connector, &issuing) && resumes(&connector, &issuing));
        connector
    };
    for strict in [
        asking(revoking(&alice.chain()[0])),
        asking(another_ca),
        asking(pins),
        asking(pki::roots()).authorize_clients(|_| false),
    ] {
        let strict = fleet.start(strict);
        let handshake = Handshake::run(&with_ticket(), &strict);
        let (error, verdict) = (handshake.server.error(), strict.check_client(alice.chain()));
        assert_eq!(error.unwrap().to_string(), verdict.unwrap_err().to_string());
    }

    // A server that asks for no certificate shows none that another has verified.
    let handshake = Handshake::run(&with_ticket(), &fleet.start(classical_server()));
    assert_eq!(handshake.server.connection().peer_certificates(), None);
}

#[test]
fn reloaded_trust_cuts_off_tickets_on_both_sides() {
    let [of_server, of_client] = pki::identities(KeyKind::Plain);
    let acceptor = (server().require_client_certificates(pki::roots()).build()).unwrap();
    let connector = client().resumption(true).identity(of_client.clone());
    let connector = connector.build().unwrap();
    assert!(!resumes(&connector, &acceptor));

    let reload = |trust| acceptor.reload([of_server.clone()], Some(trust)).unwrap();
    reload(pki::roots().into());
    assert!(resumes(&connector, &acceptor));
    reload(revoking(&of_client.chain()[0]));
    assert!(
        Handshake::run(&connector, &acceptor)
            .server
            .error()
            .is_some()
    );

    reload(pki::roots().into());
    let distrust = revoking(&of_server.chain()[0]);
    connector.reload(distrust, [of_client]).unwrap();
    assert!(
        Handshake::run(&connector, &acceptor)
            .client
            .error()
            .is_some()
    );
    assert!(
        connector
            .check_server(&localhost(), of_server.chain())
            .is_err()
    );
}

#[test]
fn a_ticket_ends_with_its_name_set_and_suite() {
    let fleet = Fleet::new();
    let renamed = pki::issue(&CA, &Leaf::server(["example.com"]).unwrap(), pki::set());
    let larger = pki::issue(&CA, &pki::server_leaf(), pki::other_set());
    let [hybrid, _] = pki::identities(KeyKind::Hybrid);
    for (changed, resumed) in [
        (server_as(renamed), false),
        (server_as(larger.clone()), false),
        (server_as(hybrid), false),
        (server().exchanges([Exchange::Csidh]), false),
        (server_as(larger).identity(pki::server_identity()), true),
    ] {
        let connector = client().sets([pki::other_set(), pki::set()]);
        let connector = connector.resumption(true).known_servers(0).build().unwrap();
        assert!(!resumes(&connector, &fleet.start(server())));
        let changed = fleet.start(changed);
        let handshake = Handshake::run(&connector, &changed);
        let was_retried = handshake.server.sent[0].starts_with(&[22, 3, 3, 0]);
        assert_eq!(was_retried, !resumed);
        if resumed {
            // That server would now choose the larger set, but it is not what authenticated.
            let renewed = Handshake::run(&connector, &changed).negotiated();
            let summary = renewed.map(|side| (side.resumed, side.set));
            assert_eq!(summary, [(true, Some(pki::set())); 2]);
        }
    }
}

#[test]
fn renewing_a_ticket_does_not_make_it_younger() {
    let (fleet, age) = (Fleet::new(), Duration::from_millis(300));
    let (connector, lenient) = (classical_client().build().unwrap(), classical_server());
    let lenient = fleet.start(lenient);
    assert!(!resumes(&connector, &lenient));
    sleep(age);
    assert!(resumes(&connector, &lenient));
    let strict = fleet.start(classical_server().max_resumption_age(age));
    assert!(!resumes(&connector, &strict));

    let (strict, start) = (classical_client().max_resumption_age(age), Instant::now());
    let strict = strict.build().unwrap();
    assert!(!resumes(&strict, &lenient));
    while resumes(&strict, &lenient) {
        assert!(start.elapsed() < Duration::from_mins(1));
        sleep(age / 10);
    }
    assert!(start.elapsed() >= age);
}

#[test]
fn a_ticket_ends_with_either_sides_certificate() {
    // A busy machine may miss a short life altogether.
    let expired = [3, 15, 60].into_iter().find_map(|seconds| {
        let (now, life) = (SystemTime::now(), Duration::from_secs(seconds));
        let brief = |leaf: Leaf| {
            pki::classical(&leaf.with_validity(Validity::between(now - life, now + life).unwrap()))
        };
        let alice = classical_client().identity(brief(pki::client_leaf()));
        let fleet = Fleet::new();
        let first = fleet.start(Acceptor::builder(brief(pki::server_leaf())));
        let pairs = [
            (
                alice.build().unwrap(),
                asking(pki::roots()).build().unwrap(),
            ),
            (classical_client().build().unwrap(), first),
        ];
        let passed = pairs.iter().all(|(connector, acceptor)| {
            let handshake = Handshake::run(connector, acceptor);
            handshake.client.error().is_none() && handshake.server.error().is_none()
        });
        sleep(life + Duration::from_secs(1));
        passed.then(|| (pairs, fleet.start(classical_server())))
    });
    let ([(alice, asking), (anonymous, _)], renewed) = expired.unwrap();
    let refused = Handshake::run(&alice, &asking);
    assert!(
        refused
            .server
            .error()
            .unwrap()
            .to_string()
            .contains("expired")
    );
    assert!(offers_no_ticket(&anonymous, &renewed));
}

fn offers_no_ticket(connector: &Connector, acceptor: &Acceptor) -> bool {
    let handshake = Handshake::run(connector, acceptor);
    handshake.client.connection().handshake_kind() == Some(HandshakeKind::Full)
}

/// Issues tickets with this lifetime, and with the version in their label changed to this digit.
#[derive(Debug)]
struct Altered(Arc<dyn ProducesTickets>, u32, u8);

impl ProducesTickets for Altered {
    fn enabled(&self) -> bool {
        true
    }

    fn lifetime(&self) -> u32 {
        self.1
    }

    fn encrypt(&self, session: &[u8]) -> Option<Vec<u8>> {
        let rest = session.strip_prefix(b"\x01\x00optls ticket 2").unwrap();
        self.0
            .encrypt(&[b"\x01\x00optls ticket ", &[self.2][..], rest].concat())
    }

    fn decrypt(&self, ticket: &[u8]) -> Option<Vec<u8>> {
        self.0.decrypt(ticket)
    }
}

fn with_tickets(lifetime: u32, version: u8) -> (Connector, Acceptor) {
    let ticketer = Arc::new(Altered(Ticketer::new().unwrap(), lifetime, version));
    let acceptor = classical_server().ticketer(ticketer).build().unwrap();
    let connector = classical_client().build().unwrap();
    assert!(!resumes(&connector, &acceptor));
    (connector, acceptor)
}

#[test]
fn an_expired_ticket_is_not_offered() {
    let (connector, acceptor) = with_tickets(1, b'2');
    sleep(Duration::from_secs(2));
    assert!(offers_no_ticket(&connector, &acceptor));
}

#[test]
fn a_ticket_of_another_version_is_declined() {
    for (version, resumed) in [(b'1', false), (b'2', true), (b'3', false)] {
        let (connector, acceptor) = with_tickets(3600, version);
        assert_eq!(resumes(&connector, &acceptor), resumed);
    }
}
