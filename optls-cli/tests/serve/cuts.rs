//! A stream that was cut never looks complete, and nothing cuts a healthy one.

use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener};
use std::os::unix::net::UnixListener;
use std::thread;
use std::time::Duration;

use crate::support::*;

#[test]
fn a_broken_connection_delivers_what_it_had_and_is_reset() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let tunnel = folder.tunnel(&server, "");
    let (mut near, mut far) = backend.open(&tunnel);
    far.write_all(b"last words").unwrap();
    reset(far);
    tunnel.logs("closed the connection");
    assert_eq!(read_to_reset(&mut near), b"last words");
}

#[test]
fn an_unreachable_far_side_is_a_reset_and_is_logged() {
    let folder = Folder::new();
    let server = folder
        .start("serve --cert cert.pem --key key.pem --listen unix:secure --forward unix:plain");
    let tunnel = folder.tunnel(&server, "");
    read_to_reset(&mut tunnel.dial());
    server.logs("cannot connect to unix:plain");

    let backend = UnixListener::bind(folder.path("plain")).unwrap();
    talk(&mut (tunnel.dial(), backend.accept().unwrap().0));
    drop(server);
    read_to_reset(&mut tunnel.dial());
    tunnel.logs("cannot connect to unix:secure");
}

#[test]
fn a_failed_handshake_is_a_reset() {
    let folder = Folder::new();
    let server = folder.serve("--exchange mlkem");
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let silent = port.local_addr().unwrap().to_string();
    for (address, flags, cause) in [
        (&server.address, "--ca fallback-ca.pem", "UnknownIssuer"),
        (
            &server.address,
            "--ca ca.pem --exchange x25519-csidh",
            "HandshakeFailure",
        ),
        (&silent, "--ca ca.pem --timeout 100ms", "timed out"),
    ] {
        let common = "--name localhost --set ctidh-512 --listen 127.0.0.1:0";
        let tunnel = folder.start(&format!("tunnel {address} {common} {flags}"));
        assert_eq!(read_to_reset(&mut tunnel.dial()), b"");
        tunnel.logs(cause);
    }
}

#[test]
fn a_forged_record_gets_its_alert_and_what_came_before_is_delivered() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let mut ends = (secure(&folder.connector(), server.dial()), backend.accept());
    talk(&mut ends);
    let (mut near, mut far) = ends;
    let mut records = Vec::new();
    for text in ["genuine", "forged"] {
        near.conn.writer().write_all(text.as_bytes()).unwrap();
        near.conn.write_tls(&mut records).unwrap();
    }
    *records.last_mut().unwrap() ^= 1;
    near.sock.write_all(&records).unwrap();
    assert_eq!(read_to_reset(&mut far), b"genuine");
    let error = near.read(&mut [0]).unwrap_err();
    assert!(error.to_string().contains("BadRecordMac"), "{error}");
}

#[test]
fn a_clients_reset_is_noticed_while_the_service_is_frozen() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&format!("{} --metrics 127.0.0.1:0", backend.flag()));
    let status = server.announced("metrics on ");
    let tunnel = folder.tunnel(&server, "");
    let (uploading, mut frozen) = backend.open(&tunnel);
    let (half_closed, silent) = backend.open(&tunnel);
    half_closed.shutdown(Shutdown::Write).unwrap();
    assert_eq!(io::read_to_string(&silent).unwrap(), "");
    fill(&uploading);
    reset(uploading);
    reset(half_closed);
    until(|| metric(&status, "optls_connections_open") == 0.0);
    read_to_reset(&mut frozen);
}

#[test]
fn a_slow_reader_is_not_idle() {
    const LEN: u64 = 12 << 20;
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&format!("{} --idle-timeout 2s", backend.flag()));
    let tunnel = folder.tunnel(&server, "--idle-timeout 2s");
    let mut near = tunnel.dial();
    thread::spawn(move || io::copy(&mut io::repeat(7).take(LEN), &mut backend.accept()));
    // 100 kB/s for 4 s, and then the rest.
    for _ in 0..40 {
        near.read_exact(&mut [0; 10_000]).unwrap();
        thread::sleep(Duration::from_millis(100));
    }
    let rest = io::copy(&mut near, &mut io::sink()).unwrap();
    assert_eq!(rest, LEN - 400_000);
}

#[test]
fn idle_forwarded_connections_are_reset_at_both_ends() {
    let folder = Folder::new();
    let backend = Backend::new();
    for (at_server, at_tunnel) in [("300ms", "0"), ("0", "300ms")] {
        let server = folder.serve(&format!("{} --idle-timeout {at_server}", backend.flag()));
        let tunnel = folder.tunnel(&server, &format!("--idle-timeout {at_tunnel}"));
        read_to_reset(&mut tunnel.dial());
        read_to_reset(&mut backend.accept());
        let impatient = if at_server == "0" { tunnel } else { server };
        impatient.logs("idle for 300ms");
    }
}
