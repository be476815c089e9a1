//! OPTLS and ordinary TLS on one port.

use std::sync::Arc;

use rustls::version::{TLS12, TLS13};
use rustls::{AlertDescription, HandshakeKind};
use rustls_optls::{Authentication, Connector, Error, Negotiated};
use tokio_rustls::TlsAcceptor;

use crate::support::link::Link;
use crate::support::probes::Phases;
use crate::support::*;

fn lenient() -> rustls_optls::ConnectorBuilder {
    client()
        .allow_fallback(pki::ordinary_verifier())
        .resumption(true)
}

async fn meet_stock_server(
    connector: &Connector,
) -> (Result<ClientStream, Error>, std::io::Result<ServerStream>) {
    let stock = TlsAcceptor::from(Arc::new(pki::ordinary_server("localhost")));
    let (near, far) = Link::pair();
    tokio::join!(connector.connect(localhost(), near), stock.accept(far))
}

#[tokio::test]
async fn ordinary_clients_get_the_fallback_and_cost_no_computation() {
    let phases = Phases::default();
    let server = server().fallback(pki::ordinary_server("localhost"));
    let acceptor = server.on_phase(phases.observer()).build().unwrap();
    for stock in [&TLS13, &TLS12].map(pki::ordinary_client) {
        for resumed in [false, true] {
            let (near, far) = Link::pair();
            let (client, server) =
                tokio::join!(stock.connect(localhost(), near), acceptor.accept(far, None));
            let mut server = server.unwrap();
            talk(&mut client.unwrap(), &mut server).await;
            let negotiated = Negotiated::from(server.get_ref().1);
            assert_eq!((negotiated.set, negotiated.resumed), (None, resumed));
        }
    }
    assert_eq!((acceptor.stats().fallback, phases.names()), (4, vec![]));
    for connector in [client(), lenient()] {
        let [_, server] = negotiate(&connector.build().unwrap(), &acceptor).await;
        assert_eq!(server.set, Some(pki::set()));
    }
}

#[tokio::test]
async fn without_a_fallback_an_ordinary_client_is_refused() {
    for (version, expected) in [
        (&TLS13, AlertDescription::HandshakeFailure),
        (&TLS12, AlertDescription::ProtocolVersion),
    ] {
        let (acceptor, (near, far)) = (server().build().unwrap(), Link::pair());
        let connect = pki::ordinary_client(version).connect(localhost(), near);
        let (client, server) = tokio::join!(connect, acceptor.accept(far, None));
        assert!(matches!(server, Err(Error::NoCommonSet)));
        assert_eq!(alert(client).await, expected);
    }
}

#[tokio::test]
async fn the_fallback_is_no_way_around_a_required_client_certificate() {
    for (builder, served) in [
        (server().require_client_certificates(pki::roots()), false),
        (server().request_client_certificates(pki::roots()), true),
    ] {
        let acceptor = builder
            .fallback(pki::ordinary_server("localhost"))
            .build()
            .unwrap();
        let (near, far) = Link::pair();
        let connect = pki::ordinary_client(&TLS13).connect(localhost(), near);
        let (_client, server) = tokio::join!(connect, acceptor.accept(far, None));
        assert_eq!(server.is_ok(), served);
    }
}

#[tokio::test]
async fn a_client_falls_back_only_when_told_to() {
    let (client, _) = meet_stock_server(&client().build().unwrap()).await;
    assert_eq!(alert(client).await, AlertDescription::HandshakeFailure);

    let (client, _server) = meet_stock_server(&lenient().build().unwrap()).await;
    let (_, connection) = client.unwrap().into_inner();
    let negotiated = Negotiated::from(&connection);
    assert_eq!(
        (negotiated.set, negotiated.peer),
        (None, Authentication::Signature)
    );
    assert_eq!(connection.handshake_kind(), Some(HandshakeKind::Full));
}

#[tokio::test]
async fn a_name_without_a_csidh_certificate_goes_to_the_fallback() {
    let acceptor = server()
        .fallback(pki::ordinary_server("example.com"))
        .build()
        .unwrap();
    let (connector, (near, far)) = (lenient().build().unwrap(), Link::pair());
    let name = "example.com".try_into().unwrap();
    let (client, _server) = tokio::join!(connector.connect(name, near), acceptor.accept(far, None));
    assert_eq!(Negotiated::from(client.unwrap().get_ref().1).set, None);
}

#[tokio::test]
async fn a_client_keeps_no_ticket_of_a_fallback_connection() {
    let identity = pki::issue(
        &pki::CA,
        &rustls_pq::Leaf::server(["example.com"]).unwrap(),
        pki::set(),
    );
    let acceptor = server_as(identity)
        .fallback(pki::ordinary_server("localhost"))
        .build()
        .unwrap();
    let connector = lenient().build().unwrap();
    for _ in 0..2 {
        let (client, _) = connect(&connector, &acceptor).await;
        assert!(client.get_ref().1.tls13_tickets_received() > 0);
        assert_eq!(
            Negotiated::from(client.get_ref().1).to_string(),
            "ordinary TLS"
        );
    }
}

#[tokio::test]
async fn where_clients_authenticate_the_fallback_resumes_nobody() {
    let mut config = pki::ordinary_server("localhost");
    config.ticketer = rustls::crypto::aws_lc_rs::Ticketer::new().unwrap();
    let lenient = server().fallback(config.clone()).build().unwrap();
    let asking = server().request_client_certificates(pki::roots());
    let asking = asking.fallback(config).build().unwrap();
    for stock in [&TLS13, &TLS12].map(pki::ordinary_client) {
        for (acceptor, resumed) in [(&lenient, false), (&lenient, true), (&asking, false)] {
            let (near, far) = Link::pair();
            let (client, server) =
                tokio::join!(stock.connect(localhost(), near), acceptor.accept(far, None));
            let mut server = server.unwrap();
            talk(&mut client.unwrap(), &mut server).await;
            assert_eq!(Negotiated::from(server.get_ref().1).resumed, resumed);
        }
    }
}

#[tokio::test]
async fn a_fallback_can_be_added_and_replaced_while_the_server_runs() {
    let acceptor = classical_server().build().unwrap();
    let stock = pki::ordinary_client(&TLS13);
    let is_served = async |name: &'static str| {
        let (near, far) = Link::pair();
        let connecting = stock.connect(name.try_into().unwrap(), near);
        tokio::join!(connecting, acceptor.accept(far, None))
            .0
            .is_ok()
    };
    assert!(!is_served("old.example").await);
    acceptor.set_fallback(pki::ordinary_server("old.example"));
    assert!(is_served("old.example").await);
    acceptor.set_fallback(pki::ordinary_server("new.example"));
    assert!(is_served("new.example").await);
    assert!(!is_served("old.example").await);
    connect(&classical_client().build().unwrap(), &acceptor).await;
}
