//! `serve --forward` and `tunnel`: what reaches the other end.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::unix::net::{UnixListener, UnixStream};
use std::thread;
use std::time::Duration;

use rustix::process::Signal;
use socket2::SockRef;

use crate::support::*;

#[test]
fn either_direction_goes_on_after_the_other_has_ended() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let tunnel = folder.tunnel(&server, "");
    let (near, far) = backend.open(&tunnel);
    let (near_again, far_again) = backend.open(&tunnel);
    for (mut first, mut second) in [(near, far), (far_again, near_again)] {
        first.write_all(b"question").unwrap();
        first.shutdown(Shutdown::Write).unwrap();
        assert_eq!(io::read_to_string(&second).unwrap(), "question");
        second.write_all(b"answer").unwrap();
        drop(second);
        assert_eq!(io::read_to_string(first).unwrap(), "answer");
    }
}

#[test]
fn a_slow_reader_holds_back_the_writer_and_loses_nothing() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let tunnel = folder.tunnel(&server, "");
    let (mut near, mut far) = backend.open(&tunnel);
    let block: Vec<u8> = (0..100_003).map(|_| fastrand::u8(..)).collect();
    near.set_write_timeout(Some(Duration::from_millis(500)))
        .unwrap();
    let mut sent = 0;
    while let Ok(len) = near.write(&block[sent % block.len()..]) {
        sent += len;
        assert!(sent < 200 << 20, "more than the kernel's buffers can hold");
    }
    far.write_all(b"the other way").unwrap();
    read_until(&mut near, "the other way").unwrap();
    drop(near);

    let mut received = Vec::new();
    far.read_to_end(&mut received).unwrap();
    assert_eq!(received.len(), sent);
    assert!(received.chunks(block.len()).all(|it| block.starts_with(it)));
}

#[test]
fn a_socket_file_is_replaced_only_if_it_is_stale_and_removed_at_the_end() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let listen = |path| {
        let flags = "--name localhost --ca ca.pem --set ctidh-512";
        format!("tunnel {} {flags} --listen unix:{path}", server.address)
    };
    drop(folder.start(&listen("socket")));
    let mut tunnel = folder.start(&listen("socket"));
    talk(&mut (
        UnixStream::connect(folder.path("socket")).unwrap(),
        backend.accept(),
    ));
    folder.fails(&listen("socket"), 1, "in use");
    folder.fails(&listen("key.pem"), 1, "in use");
    tunnel.signal(Signal::INT);
    drop(backend);
    assert_eq!(tunnel.exit_status(), Some(0));
    assert!(!folder.path("socket").exists() && folder.path("key.pem").exists());
}

#[test]
fn clients_wait_while_a_unix_service_has_a_full_backlog() {
    let folder = Folder::new();
    let backend = UnixListener::bind(folder.path("plain")).unwrap();
    SockRef::from(&backend).listen(1).unwrap();
    SockRef::from(&backend)
        .set_read_timeout(Some(LONG))
        .unwrap();
    let server = folder.serve("--forward unix:plain --metrics 127.0.0.1:0");
    let status = server.announced("metrics on ");
    let tunnel = folder.tunnel(&server, "");
    let clients = [(); 12].map(|()| tunnel.dial());
    until(|| metric(&status, "optls_connections_total") == 12.0);
    thread::spawn(move || {
        (backend.incoming().take(12)).for_each(|far| far.unwrap().write_all(b"hi").unwrap());
    });
    for client in clients {
        assert_eq!(io::read_to_string(client).unwrap(), "hi");
    }
}

#[test]
fn all_four_sockets_have_keepalive() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let tunnel = folder.tunnel(&server, "");
    let (near, far) = backend.open(&tunnel);
    let secure = server.address.parse().unwrap();
    let ends = [near.peer_addr().unwrap(), secure, far.local_addr().unwrap()];
    let ends = ends.map(|end| format!("0100007F:{:04X}", end.port()));
    // The kind of a socket's timer, and the hundredths of a second that it has left.
    let has_keepalive = |socket: &&str| {
        let timer = socket
            .split_whitespace()
            .nth(5)
            .unwrap()
            .strip_prefix("02:");
        timer.is_some_and(|left| (100..=6000).contains(&u64::from_str_radix(left, 16).unwrap()))
    };
    until(|| {
        let table = std::fs::read_to_string("/proc/net/tcp").unwrap();
        let ours = table
            .lines()
            .filter(|socket| ends.iter().any(|end| socket.contains(end)));
        ours.filter(has_keepalive).count() == 4
    });
}

#[test]
fn a_cold_tunnel_loses_none_of_a_burst_and_computes_once() {
    const COUNT: usize = 600;
    rlimit::increase_nofile_limit(u64::MAX).unwrap();
    let folder = Folder::new();
    let backend = Backend::new();
    // Were all to connect at once, and only then wait for their tickets, many would be displaced.
    let flags = "--max-handshakes 300 --metrics 127.0.0.1:0";
    let server = folder.serve(&format!("{} {flags}", backend.flag()));
    let status = server.announced("metrics on ");
    let tunnel = folder.tunnel(&server, "");
    thread::spawn(move || (0..COUNT).for_each(|_| backend.accept().write_all(b"hi").unwrap()));
    for client in [(); COUNT].map(|()| tunnel.dial()) {
        assert_eq!(io::read_to_string(client).unwrap(), "hi");
    }
    assert_eq!(full_handshakes(&status), 1.0);
}

#[test]
fn a_restart_without_ticket_keys_causes_no_storm_of_full_handshakes() {
    let folder = Folder::new();
    let backend = Backend::new();
    let flags = backend.flag() + " --metrics 127.0.0.1:0";
    let serve =
        |listen: &str| folder.start(&format!("{} {flags}", SERVE.replace("127.0.0.1:0", listen)));
    // No other test takes ports on this address.
    let old = serve("127.0.0.78:0");
    let address = old.address.clone();
    let tunnel = folder.tunnel(&old, "");
    thread::spawn(move || (0..100).for_each(|_| backend.accept().write_all(b"hi").unwrap()));
    let burst = || {
        for client in [(); 50].map(|()| tunnel.dial()) {
            assert_eq!(io::read_to_string(client).unwrap(), "hi");
        }
    };
    burst();
    drop(old);
    let new = serve(&address);
    burst();
    assert!(full_handshakes(&new.announced("metrics on ")) <= 2.0);
}
