//! The PROXY protocol, read and written. Another crate reads what `serve` writes.

use std::io::{Read, Write};
use std::net::TcpListener;

use proxy_header::{ParseConfig, ProxyHeader};

use crate::support::*;

/// All that the service gets of a client that sends `data`.
fn pass_data(tunnel: &Service, backend: &Backend) -> Vec<u8> {
    tunnel.dial().write_all(b"data").unwrap();
    let mut received = Vec::new();
    backend.accept().read_to_end(&mut received).unwrap();
    received
}

#[test]
fn the_address_that_a_proxy_names_is_passed_on() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&format!(
        "{} --accept-proxy --send-proxy v1",
        backend.flag()
    ));
    let connector = folder.connector();
    let ipv6 = "PROXY TCP6 2001:db8::1 2001:db8::2 5 443\r\n";
    let mixed = "PROXY TCP6 ::ffff:c000:201 2001:db8::2 5 443\r\n";
    let local_with_a_family = "\r\n\r\n\0\r\nQUIT\n\x20\x11\0\0";
    for (header, expected) in [
        (ipv6, ipv6),
        (mixed, mixed),
        (local_with_a_family, "PROXY TCP4 127.0.0.1 127.0.0.1 "),
    ] {
        let mut socket = server.dial();
        socket.write_all(header.as_bytes()).unwrap();
        let mut ends = (secure(&connector, socket), backend.accept());
        let passed_on = read_until(&mut ends.1, "\r\n").unwrap();
        assert!(passed_on.starts_with(expected), "{passed_on}");
        talk(&mut ends);
    }
}

#[test]
fn an_ipv4_client_of_an_ipv6_socket_has_an_ipv4_header() {
    let mapped = "[::ffff:127.0.0.1]:0";
    TcpListener::bind(mapped).expect("this test needs IPv6 sockets");
    let folder = Folder::new();
    let backend = Backend::new();
    for version in ["v1", "v2"] {
        let serve = SERVE.replace("127.0.0.1:0", mapped);
        let server = folder.start(&format!(
            "{serve} {} --send-proxy {version}",
            backend.flag()
        ));
        let received = pass_data(&folder.tunnel(&server, ""), &backend);
        let (header, _) = ProxyHeader::parse(&received, ParseConfig::default()).unwrap();
        let ends = header.proxied_address().unwrap();
        assert!(ends.source.is_ipv4() && ends.destination.is_ipv4());
        assert!(header.ssl().is_none_or(|anonymous| anonymous.verify() != 0));
    }
}

#[test]
fn the_service_learns_the_clients_name_and_protocol() {
    let folder = Folder::new();
    let backend = Backend::new();
    let flags = "--send-proxy --client-ca ca.pem --alpn h2,other";
    let server = folder.serve(&format!("{} {flags}", backend.flag()));
    let tunnel = folder.tunnel(&server, &(folder.issue_client("alice") + " --alpn other"));
    let received = pass_data(&tunnel, &backend);
    let (header, len) = ProxyHeader::parse(&received, ParseConfig::default()).unwrap();
    let destination = header.proxied_address().unwrap().destination;
    assert_eq!(destination.to_string(), server.address);
    assert_eq!(header.authority(), Some("localhost"));
    assert_eq!(header.alpn(), Some(&b"other"[..]));
    let ssl = header.ssl().unwrap();
    assert_eq!((ssl.cn(), ssl.version()), (Some("alice"), Some("TLSv1.3")));
    assert!(ssl.client_ssl() && ssl.client_cert_conn() && ssl.verify() == 0);
    assert_eq!(&received[len..], b"data");
}

#[test]
fn a_client_of_a_unix_socket_is_proxied_with_its_common_name() {
    let folder = Folder::new();
    let backend = Backend::new();
    let serve = SERVE.replace("127.0.0.1:0", "unix:secure");
    let flags = "--send-proxy --client-ca ca.pem";
    let server = folder.start(&format!("{serve} {} {flags}", backend.flag()));
    let client = folder.issue_client("alice");
    let received = pass_data(&folder.tunnel(&server, &client), &backend);
    assert_eq!(received[12..14], [0x21, 0x00]);
    let (header, _) = ProxyHeader::parse(&received, ParseConfig::default()).unwrap();
    assert_eq!(header.ssl().unwrap().cn(), Some("alice"));
}
