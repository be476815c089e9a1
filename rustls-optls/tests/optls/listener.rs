//! The listener, by itself and under `axum::serve`.

use std::io::ErrorKind;
use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use axum::extract::ConnectInfo;
use axum::routing::get;
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::CertificateDer;
use rustls::{ClientConfig, ServerConfig};
use rustls_optls::{
    Acceptor, Connector, Error, Identity, KeyKind, Listener, ListenerHandle, Peer, Socket, Trust,
    UnservedCause,
};
use rustls_pq::{Authority, Leaf, SigningKey, Validity};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpSocket, TcpStream, UnixListener, UnixStream};
use tokio_rustls::{TlsConnector, client, server};
use x509_cert::ext::pkix::NameConstraints;

use crate::client_names::{constrained, subtree};
use crate::support::*;

#[tokio::test]
async fn silent_and_broken_clients_hold_up_nobody() {
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap();
    let acceptor = server()
        .require_client_certificates(pki::roots())
        .build()
        .unwrap();
    let (report, mut failures) = tokio::sync::mpsc::unbounded_channel();
    let listener =
        Listener::new(socket, acceptor).on_error(move |client, _| report.send(client).unwrap());
    let describe = async |ConnectInfo(peer): ConnectInfo<Peer>| {
        format!("{}; {}", peer.negotiated, peer.certificates.len())
    };
    let app = axum::Router::new().route("/", get(describe));
    tokio::spawn(
        axum::serve(listener, app.into_make_service_with_connect_info::<Peer>()).into_future(),
    );

    let _silent = TcpStream::connect(address).await.unwrap();
    let mut broken = TcpStream::connect(address).await.unwrap();
    broken.write_all(b"GET / HTTP/1.0\r\n\r\n").await.unwrap();
    assert_eq!(failures.recv().await, broken.local_addr().ok());

    let connector = client().identity(pki::client_identity()).build().unwrap();
    let socket = TcpStream::connect(address).await.unwrap();
    let mut stream = connector.connect(localhost(), socket).await.unwrap();
    stream.write_all(b"GET / HTTP/1.0\r\n\r\n").await.unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).await.unwrap();
    assert!(reply.ends_with("OPTLS with ctidh-512; 1"), "{reply}");
}

#[tokio::test]
async fn a_handler_sees_only_the_names_that_a_constrained_root_vouches_for() {
    let team = constrained(&NameConstraints {
        permitted_subtrees: Some(subtree("team.example")),
        excluded_subtrees: None,
    });
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap();
    let acceptor = server().require_client_certificates(team.root_store().unwrap());
    let describe = async |ConnectInfo(peer): ConnectInfo<Peer>| {
        format!("{:?} {:?}$", peer.names(), peer.common_name())
    };
    let app = axum::Router::new().route("/", get(describe));
    let listener = Listener::new(socket, acceptor.build().unwrap());
    tokio::spawn(listener.serve(app).into_future());

    let key = csidh_nike::SecretKey::generate(pki::set()).unwrap();
    let public_key = key.public_key().unwrap().to_spki_der().into();
    for (name, expected) in [
        (
            "db.team.example",
            r#"["db.team.example"] Some("db.team.example")$"#,
        ),
        ("admin@corp.example", "[] None$"),
        ("192.0.2.1", "[] None$"),
    ] {
        let mut chain = team
            .issue(&Leaf::client(name).unwrap(), &public_key)
            .unwrap();
        chain.truncate(1);
        let identity = Identity::new(chain, key.clone()).unwrap();
        let connector = client().identity(identity).build().unwrap();
        let mut stream = secure(&connector, dial(1, address).await).await;
        let page = get_page(&mut stream).await.unwrap();
        assert!(page.ends_with(expected), "{page}");
    }
}

/// Programs name these types, in `tap_io` and in their own `Connected`.
const _: fn(<Listener as axum::serve::Listener>::Io) -> server::TlsStream<TcpStream> = |io| io;

async fn listen(acceptor: Acceptor) -> (Listener<Socket>, SocketAddr) {
    let listener = Listener::tcp(TcpListener::bind("127.0.0.1:0").await.unwrap(), acceptor);
    let address = listener.local_addr().unwrap();
    (listener, address)
}

/// Connects from 127.0.0.`host`.
async fn dial(host: u8, address: SocketAddr) -> TcpStream {
    let socket = TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, host], 0).into()).unwrap();
    socket.connect(address).await.unwrap()
}

async fn secure(connector: &Connector, socket: TcpStream) -> client::TlsStream<TcpStream> {
    connector.connect(localhost(), socket).await.unwrap()
}

async fn get_page(stream: &mut client::TlsStream<TcpStream>) -> std::io::Result<String> {
    let request = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
    stream.write_all(request).await?;
    let mut reply = Vec::new();
    while !reply.ends_with(b"$") {
        reply.push(stream.read_u8().await?);
    }
    Ok(String::from_utf8(reply).unwrap())
}

#[tokio::test]
async fn a_proxy_names_the_client_on_a_unix_socket() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let acceptor = server().require_client_certificates(pki::roots());
    let acceptor = acceptor.alpn_protocols(["h2"]).build().unwrap();
    let socket = UnixListener::bind(&path).unwrap();
    let mut listener = Listener::unix(socket, acceptor).proxy_protocol(true);

    let mut socket = UnixStream::connect(&path).await.unwrap();
    let header = b"PROXY TCP4 192.0.2.1 192.0.2.2 5 443\r\n";
    socket.write_all(header).await.unwrap();
    let connector = client().identity(pki::client_identity());
    let connector = connector.alpn_protocols(["h2"]).build().unwrap();
    let accepting = tokio::spawn(async move { listener.next().await });
    let mut near = connector.connect(localhost(), socket).await.unwrap();
    let (mut far, peer) = accepting.await.unwrap().unwrap();
    talk(&mut near, &mut far).await;

    assert_eq!(peer.address.to_string(), "192.0.2.1:5");
    assert_eq!(Peer::from(&far).address, peer.address);
    let server_address = far.get_ref().0.server_address();
    assert_eq!(server_address.to_string(), "192.0.2.2:443");
    assert_eq!(peer.names(), ["alice"]);
    assert_eq!(peer.subject().unwrap(), "CN=alice");
    assert_eq!(peer.server_name.as_deref(), Some("localhost"));
    assert_eq!(peer.alpn_protocol.as_deref(), Some(&b"h2"[..]));
}

#[tokio::test]
async fn the_address_with_the_most_loses_its_quietest_connection() {
    let (listener, address) = listen(server().key_policy(REUSED).build().unwrap()).await;
    let mut listener = listener.max_connections(NonZeroUsize::new(3).unwrap());
    let handle = listener.handle();
    let connector = client().key_policy(REUSED).build().unwrap();
    let mut open = async |host| {
        let near = secure(&connector, dial(host, address).await);
        let (near, far) = tokio::join!(near, listener.next());
        (near, far.unwrap().0)
    };
    let mut alone = open(1).await;
    let mut busy = open(2).await;
    let mut quiet = open(2).await;
    talk(&mut busy.0, &mut busy.1).await;
    let mut newcomer = open(3).await;
    let has_keepalive = newcomer
        .1
        .get_ref()
        .0
        .with_raw(|raw| raw.keepalive().unwrap());
    assert_eq!(has_keepalive, Some(true));

    // The client sees the end although the server's task has not touched its stream.
    assert!(quiet.0.read_u8().await.is_err());
    let why = quiet.1.get_ref().0.closed().await;
    assert!(why.to_string().contains("make room"), "{why}");
    let error = quiet.1.read_u8().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::ConnectionAborted);
    for (near, far) in [&mut alone, &mut busy, &mut newcomer] {
        talk(near, far).await;
    }
    assert_eq!(handle.open_connections(), 3);
    drop((alone, busy, newcomer));
    assert_eq!(handle.open_connections(), 0);
}

#[tokio::test]
async fn a_newcomer_for_whom_no_place_comes_free_is_closed() {
    let (listener, address) = listen(classical_server().build().unwrap()).await;
    let mut listener = listener.max_connections(NonZeroUsize::MIN);
    let connector = classical_client().build().unwrap();
    let (mut near, far) = tokio::join!(secure(&connector, dial(1, address).await), listener.next());
    let refused = async {
        let mut newcomer = secure(&connector, dial(2, address).await).await;
        while newcomer.get_ref().1.tls13_tickets_received() == 0 {
            let _ = tokio::time::timeout(Duration::from_millis(10), newcomer.read_u8()).await;
        }
        tokio::time::pause();
        newcomer.read(&mut [0]).await.unwrap_err()
    };
    tokio::select! {
        error = refused => assert_eq!(error.kind(), ErrorKind::UnexpectedEof),
        _ = listener.next() => panic!("it was handed over"),
    }
    talk(&mut near, &mut far.unwrap().0).await;
}

#[tokio::test]
async fn bare_streams_are_displaced_while_unfinished() {
    let socket = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let address = socket.local_addr().unwrap();
    let mut listener =
        Listener::new(socket, server().build().unwrap()).max_handshakes(NonZeroUsize::MIN);
    let mut silent = dial(1, address).await;
    let connector = client().build().unwrap();
    let near = secure(&connector, dial(1, address).await);
    let (mut near, far) = tokio::join!(near, listener.next());
    talk(&mut near, &mut far.unwrap().0).await;
    assert_eq!(silent.read(&mut [0]).await.unwrap(), 0);
}

#[tokio::test]
async fn a_shutdown_serves_the_connections_that_the_kernel_had_accepted() {
    let (listener, address) = listen(server().build().unwrap()).await;
    let handle = listener.handle();
    let socket = dial(1, address).await;
    let show = async |ConnectInfo(address): ConnectInfo<SocketAddr>| format!("{address}$");
    let serving = listener
        .serve(axum::Router::new().route("/", get(show)))
        .with_graceful_shutdown(async move { handle.shut_down().await });
    let serving = tokio::spawn(serving.into_future());

    let expected = format!("{}$", socket.local_addr().unwrap());
    let mut stream = secure(&client().build().unwrap(), socket).await;
    let refused = TcpStream::connect(address).await.unwrap_err();
    assert_eq!(refused.kind(), ErrorKind::ConnectionRefused);
    assert!(get_page(&mut stream).await.unwrap().ends_with(&expected));
    serving.await.unwrap().unwrap();
}

#[tokio::test]
async fn a_client_is_cut_off_under_axum() {
    let acceptor = server().request_client_certificates(pki::roots());
    let (listener, address) = listen(acceptor.build().unwrap()).await;
    let handle = listener.handle();
    let app = axum::Router::new().route("/", get(async || "$"));
    tokio::spawn(listener.serve(app).into_future());

    let alice = client().identity(pki::client_identity()).build().unwrap();
    let mut alice = secure(&alice, dial(1, address).await).await;
    let mut nobody = secure(&client().build().unwrap(), dial(1, address).await).await;
    get_page(&mut alice).await.unwrap();
    get_page(&mut nobody).await.unwrap();
    assert_eq!(handle.close_where(|it| it.names() == ["alice"]).len(), 1);
    assert!(get_page(&mut alice).await.is_err());
    get_page(&mut nobody).await.unwrap();
}

#[tokio::test]
async fn a_refused_clients_claim_is_handed_out_but_cut_short() {
    let days_ago = |days: u64| SystemTime::now() - Duration::from_hours(24 * days);
    let over = Validity::between(days_ago(2), days_ago(1)).unwrap();
    let expired = pki::client_leaf().with_validity(over);
    let expired = pki::issue_kind(&expired, pki::set(), KeyKind::Hybrid);
    let wordy = Leaf::client(&format!("spiffe://example.com/{}", "x".repeat(300))).unwrap();
    let wordy = pki::issue(&pki::authority("Another CA"), &wordy, pki::set());

    let acceptor = server().require_client_certificates(pki::roots());
    let (listener, address) = listen(acceptor.build().unwrap()).await;
    let (report, mut claims) = tokio::sync::mpsc::unbounded_channel();
    let mut listener = listener.on_unserved(move |unserved| {
        assert!(matches!(unserved.cause, UnservedCause::Handshake(_)) && unserved.peer.is_none());
        report.send(unserved.unverified.clone()).unwrap();
    });
    tokio::spawn(async move { listener.next().await });
    for (identity, shown, len) in [(expired, r#"["alice"]"#, 5), (wordy, r#"["spiffe:"#, 255)] {
        let connector = client().identity(identity).build().unwrap();
        let _stream = secure(&connector, dial(1, address).await).await;
        let claim = claims.recv().await.unwrap().unwrap();
        assert!(claim.to_string().contains(shown), "{claim}");
        assert_eq!(claim.names[0].chars().count(), len);
    }
}

#[tokio::test]
async fn health_checks_are_no_failures_but_a_missing_header_is() {
    let (listener, address) = listen(server().build().unwrap()).await;
    let (report, mut failures) = tokio::sync::mpsc::unbounded_channel();
    let mut listener = (listener.proxy_protocol(true))
        .on_error(move |_, error| report.send(error.to_string()).unwrap());
    for first_bytes in [&b""[..], b"PROXY UNKNOWN\r\n", b"\x16\x03\x01"] {
        dial(1, address).await.write_all(first_bytes).await.unwrap();
    }
    dial(1, address).await.set_zero_linger().unwrap();

    let handle = listener.handle();
    let ((), last) = tokio::join!(handle.shut_down(), listener.next());
    assert!(last.is_none());
    let failure = failures.try_recv().unwrap();
    assert_eq!(failure, "the PROXY protocol header is missing");
    assert!(failures.is_empty());
}

#[tokio::test]
async fn a_client_that_is_refused_during_its_handshake_is_not_handed_over() {
    let handle = Arc::new(OnceLock::<ListenerHandle>::new());
    let hook = handle.clone();
    let asked = AtomicUsize::new(0);
    // The hook admits the client once. At that moment the operator sweeps.
    let admit_once = move |_: &CertificateDer<'_>| {
        let is_first = asked.fetch_add(1, SeqCst) == 0;
        if is_first {
            assert!(hook.get().unwrap().close_refused().is_empty());
        }
        is_first
    };
    let acceptor = server().require_client_certificates(pki::roots());
    let (listener, address) = listen(acceptor.authorize_clients(admit_once).build().unwrap()).await;
    let (report, mut failures) = tokio::sync::mpsc::unbounded_channel();
    let mut listener = listener.on_error(move |_, error| report.send(error.to_string()).unwrap());
    handle.set(listener.handle()).unwrap();

    let connector = client().identity(pki::client_identity()).build().unwrap();
    let refused = async {
        let _stream = secure(&connector, dial(1, address).await).await;
        failures.recv().await.unwrap()
    };
    tokio::select! {
        failure = refused => assert_eq!(failure, Error::NotAuthorized.to_string()),
        _ = listener.next() => panic!("it was handed over"),
    }
}

/// An ordinary client with a certificate from `ca`.
fn ordinary_client(ca: &Authority) -> (TlsConnector, pki::Chain) {
    let key = SigningKey::generate("p256".parse().unwrap()).unwrap();
    let chain = ca.issue(&pki::client_leaf(), &key.public_key()).unwrap();
    let builder = ClientConfig::builder_with_provider(default_provider().into());
    let builder = builder.with_safe_default_protocol_versions().unwrap();
    let builder = builder.with_root_certificates(pki::roots());
    let config = builder.with_client_auth_cert(chain.clone(), key.to_der());
    (Arc::new(config.unwrap()).into(), chain)
}

#[tokio::test]
async fn clients_of_the_fallback_are_closed_when_they_are_revoked_or_their_root_goes() {
    let [leaving, foreign] = ["Leaving", "Only the fallback's"].map(pki::authority);
    let roots = |others: &[&Authority]| {
        let mut roots = pki::roots();
        roots.extend(others.iter().flat_map(|ca| ca.root_store().unwrap().roots));
        Trust::roots(roots)
    };
    let provider = Arc::new(default_provider());
    let verifier = roots(&[&leaving, &foreign]).client_verifier(&provider, true);
    let fallback = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(verifier.unwrap())
        .with_cert_resolver(pki::ordinary_server("localhost").cert_resolver);
    let acceptor = server().require_client_certificates(roots(&[&leaving]));
    let acceptor = acceptor.fallback(fallback.clone()).build().unwrap();
    let (mut listener, address) = listen(acceptor.clone()).await;

    let clients = [&*pki::CA, &leaving, &pki::CA, &foreign].map(ordinary_client);
    let mut open = Vec::new();
    for (client, _) in &clients {
        let near = client.connect(localhost(), dial(1, address).await);
        let (near, far) = tokio::join!(near, listener.next());
        open.push((near.unwrap(), far.unwrap().0));
    }
    assert!(listener.handle().close_refused().is_empty());

    let (revoked, chain) = &clients[0];
    let list = pki::CA.revoke(chain, None, Validity::days(30).unwrap());
    let trust = roots(&[]).with_revocation_lists([list.unwrap()]);
    (acceptor.reload([pki::server_identity()], Some(trust.unwrap()))).unwrap();
    assert_eq!(listener.handle().close_refused().len(), 2);
    for (near, far) in &mut open[2..] {
        talk(near, far).await;
    }

    // The fallback's own verifier has not heard of the list.
    let (near, far) = link::Link::pair();
    let (_near, far) = tokio::join!(
        revoked.connect(localhost(), near),
        acceptor.accept(far, None)
    );
    assert!(far.unwrap_err().to_string().contains("Revoked"));

    // Nor does it know that ours is overdue.
    let days_ago =
        |days: u64| std::time::SystemTime::now() - std::time::Duration::from_hours(24 * days);
    let overdue = pki::CA.revoke(
        &[],
        None,
        Validity::between(days_ago(2), days_ago(1)).unwrap(),
    );
    let trust = roots(&[])
        .with_revocation_lists([overdue.unwrap()])
        .unwrap();
    let strict = server()
        .require_client_certificates(trust)
        .fallback(fallback);
    let strict = strict.build().unwrap();
    let (near, far) = link::Link::pair();
    let (_near, far) = tokio::join!(
        clients[2].0.connect(localhost(), near),
        strict.accept(far, None)
    );
    assert!(
        far.unwrap_err()
            .to_string()
            .contains("revocation list expired")
    );
}
