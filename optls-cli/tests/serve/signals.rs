//! SIGTERM.

use std::io::{self, Write};
use std::net::{Shutdown, TcpStream};

use rustix::process::Signal;

use crate::support::*;

#[test]
fn half_closed_connections_finish_after_sigterm() {
    let folder = Folder::new();
    let backend = Backend::new();
    let flags = "--grace-period 1h --metrics 127.0.0.1:0";
    let mut server = folder.serve(&format!("{} {flags}", backend.flag()));
    let mut tunnel = folder.tunnel(&server, flags);
    let (near, mut far) = backend.open(&tunnel);
    near.shutdown(Shutdown::Write).unwrap();
    assert_eq!(io::read_to_string(&far).unwrap(), "");

    for service in [&server, &tunnel] {
        let status = service.announced("metrics on ");
        assert_eq!(metric(&status, "optls_connections_open"), 1.0);
        service.signal(Signal::TERM);
        service.logs("stopping");
    }
    far.write_all(b"late answer").unwrap();
    drop(far);
    assert_eq!(io::read_to_string(near).unwrap(), "late answer");
    assert_eq!([server.exit_status(), tunnel.exit_status()], [Some(0); 2]);
}

#[test]
fn the_grace_period_ends_what_is_still_open() {
    let folder = Folder::new();
    let backend = Backend::new();
    let mut server = folder.serve(&format!("{} --grace-period 100ms", backend.flag()));
    let tunnel = folder.tunnel(&server, "");
    let (near, far) = backend.open(&tunnel);
    server.signal(Signal::TERM);
    assert_eq!(server.exit_status(), Some(0));
    server.logs("the grace period is over");
    assert!(io::read_to_string(near).is_err() && io::read_to_string(far).is_err());
}

#[test]
fn a_client_that_connected_before_sigterm_gets_its_page() {
    let folder = Folder::new();
    let mut server = folder.serve("--grace-period 1h");
    let connector = folder.connector();
    let socket = server.dial();
    server.signal(Signal::TERM);
    server.logs("stopping");
    let mut stream = secure(&connector, socket);
    assert!(TcpStream::connect(&server.address).is_err());
    stream
        .write_all(b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        .unwrap();
    assert!(io::read_to_string(stream).unwrap().contains("Hello"));
    assert_eq!(server.exit_status(), Some(0));
}
