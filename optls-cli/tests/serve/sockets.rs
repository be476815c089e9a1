//! Sockets from systemd, its notices, `--reuse-port`, and the files of Unix sockets.

use std::io::{self, Write};
use std::net::{TcpListener, TcpStream, UdpSocket};
use std::os::fd::OwnedFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::{UnixDatagram, UnixListener};
use std::process::Command;

use rustix::process::{Signal, getegid, geteuid};

use crate::support::*;

const FILES: &str = "serve --cert cert.pem --key key.pem --timeout 5m";

/// Passes `socket` on as systemd does, once under each name.
fn activated(folder: &Folder, socket: impl Into<OwnedFd>, names: &str, arguments: &str) -> Command {
    let count = names.split(':').count();
    let variables = format!("LISTEN_PID=$$ LISTEN_FDS={count} LISTEN_FDNAMES={names}");
    let line = format!("{variables} exec \"$0\" {arguments} 3<&0 4<&0 </dev/null");
    let mut command = folder.shell(&line);
    command.stdin(socket.into());
    command
}

#[track_caller]
fn assert_fails(mut command: Command, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && message.contains(cause),
        "{message}"
    );
}

#[test]
fn a_client_that_comes_between_two_processes_is_served() {
    let folder = Folder::new();
    let socket = TcpListener::bind("127.0.0.1:0").unwrap();
    let serve = format!("{FILES} --listen systemd:web");
    let start = || {
        Service::start(activated(
            &folder,
            socket.try_clone().unwrap(),
            "web",
            &serve,
        ))
    };
    let mut old = start();
    old.signal(Signal::TERM);
    assert_eq!(old.exit_status(), Some(0));
    let waiting = old.dial();
    let _new = start();
    greeting(&mut secure(&folder.connector(), waiting)).unwrap();
}

#[test]
fn metrics_take_a_passed_unix_socket_and_leave_its_file() {
    let folder = Folder::new();
    let socket = UnixListener::bind(folder.path("passed.sock")).unwrap();
    let serve = format!("{SERVE} --metrics systemd:status");
    let mut server = Service::start(activated(&folder, socket, "spare:status", &serve));
    server.logs("no option names these sockets of systemd: spare");
    let mut client = std::os::unix::net::UnixStream::connect(folder.path("passed.sock")).unwrap();
    client.write_all(b"GET /health HTTP/1.0\r\n\r\n").unwrap();
    assert!(io::read_to_string(client).unwrap().ends_with("ok\n"));
    server.signal(Signal::TERM);
    assert_eq!(server.exit_status(), Some(0));
    assert!(folder.path("passed.sock").exists());
}

#[test]
fn a_passed_socket_that_is_open_to_all_needs_allow_anyone() {
    let folder = Folder::new();
    let alice = folder.issue_client("alice");
    for arguments in [
        format!("{FILES} --forward unix:none"),
        format!("tunnel unix:none --name localhost --ca ca.pem {alice}"),
    ] {
        let start = |flag| {
            let socket = TcpListener::bind("0.0.0.0:0").unwrap();
            let arguments = format!("{arguments} --listen systemd:web {flag}");
            activated(&folder, socket, "web", &arguments)
        };
        assert_fails(start(""), "anyone who reaches 0.0.0.0:");
        Service::start(start("--allow-anyone"));
    }
}

#[test]
fn an_unfit_passed_socket_is_explained() {
    let folder = Folder::new();
    let serve = format!("{FILES} --listen systemd:web");
    let port = || TcpListener::bind("127.0.0.1:0").unwrap();
    assert_fails(activated(&folder, port(), "a:b", &serve), "only a, b");
    assert_fails(activated(&folder, port(), "web:web", &serve), "several");
    let datagrams = UdpSocket::bind("127.0.0.1:0").unwrap();
    assert_fails(
        activated(&folder, datagrams, "web", &serve),
        "ListenStream=",
    );
    if cfg!(target_os = "linux") {
        let port = port();
        let connection = TcpStream::connect(port.local_addr().unwrap()).unwrap();
        assert_fails(activated(&folder, connection, "web", &serve), "Accept=no");
    }
}

#[test]
fn the_supervisor_hears_of_the_start_each_reload_and_the_stop() {
    let folder = Folder::new();
    let supervisor = UnixDatagram::bind(folder.path("notices")).unwrap();
    supervisor.set_read_timeout(Some(LONG)).unwrap();
    let notice = || {
        let mut text = [0; 256];
        let len = supervisor.recv(&mut text).unwrap();
        String::from_utf8_lossy(&text[..len]).into_owned()
    };
    let mut command = folder.command(SERVE);
    command.env("NOTIFY_SOCKET", folder.path("notices"));
    let server = Service::start(command);
    assert_eq!(notice(), "READY=1\n");
    // A reload that fails ends too.
    std::fs::remove_file(folder.path("key.pem")).unwrap();
    server.signal(Signal::HUP);
    assert!(notice().starts_with("RELOADING=1\nMONOTONIC_USEC="));
    assert_eq!(notice(), "READY=1\n");
    server.signal(Signal::TERM);
    assert_eq!(notice(), "STOPPING=1\n");
}

#[test]
fn a_successor_listens_beside_its_predecessor() {
    let folder = Folder::new();
    let backend = Backend::new();
    let serve = |listen: &str, status: &str| {
        let flags = format!("--reuse-port --grace-period 1h {}", backend.flag());
        format!("{FILES} {flags} --listen {listen} --metrics {status}")
    };
    // No other test takes ports on these addresses.
    let old = folder.start(&serve("127.0.0.78:0", "127.0.0.79:0"));
    let status = old.announced("metrics on ");
    let tunnel = folder.tunnel(&old, "");
    let mut open = backend.open(&tunnel);
    folder.fails(&serve(&status, &status), 2, "another port");

    let _new = folder.start(&serve(&old.address, &status));
    old.signal(Signal::TERM);
    assert!(!old.logs("stopping").contains("warning") || cfg!(not(target_os = "linux")));
    backend.open(&tunnel);
    talk(&mut open);
}

#[test]
fn those_who_wait_for_a_place_at_sigterm_still_get_it() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let mut tunnel = folder.tunnel(&server, "--max-connections 1 --grace-period 1h");
    let first = backend.open(&tunnel);
    let waiting = [tunnel.dial(), tunnel.dial()];
    tunnel.signal(Signal::TERM);
    tunnel.logs("stopping");
    drop(first);
    for near in waiting {
        let mut ends = (near, backend.accept());
        talk(&mut ends);
        assert!(!backend.has_client());
    }
    assert_eq!(tunnel.exit_status(), Some(0));
}

#[test]
fn a_unix_socket_gets_its_mode_and_group_whatever_the_umask() {
    let folder = Folder::new();
    let own = getegid().as_raw();
    let other = if geteuid().is_root() { 54_321 } else { own };
    for (umask, flags, expected) in [
        ("027", String::new(), (0o750, own)),
        ("000", "--socket-mode 0600".into(), (0o600, own)),
        ("077", format!("--socket-group {other}"), (0o660, other)),
        (
            "077",
            "--socket-group $(id -gn) --socket-mode 666".into(),
            (0o666, own),
        ),
    ] {
        let serve = format!("{FILES} --listen unix:a.sock --metrics unix:b.sock {flags}");
        let _server = Service::start(folder.shell(&format!("umask {umask}; exec \"$0\" {serve}")));
        for name in ["a.sock", "b.sock"] {
            let file = folder.path(name).metadata().unwrap();
            assert_eq!((file.mode() & 0o777, file.gid()), expected, "{flags}");
        }
    }
}

#[test]
fn wrong_options_for_sockets_are_explained() {
    let folder = Folder::new();
    for (flags, status, cause) in [
        ("systemd:", 2, "expected systemd:NAME"),
        ("systemd:web", 1, "systemd passed no socket"),
        ("systemd:web --reuse-port", 2, "not systemd:web"),
        ("unix:", 2, "expected unix:PATH"),
        ("unix:a --reuse-port", 2, "needs HOST:PORT, not unix:a"),
        ("unix:a --socket-mode rw", 2, "an octal mode"),
        ("unix:a --socket-mode 1777", 2, "up to 777"),
        ("unix:a --socket-group no-such", 2, "no such group"),
        ("127.0.0.1:0 --socket-mode 600", 2, "need unix:PATH"),
    ] {
        folder.fails(&format!("{FILES} --listen {flags}"), status, cause);
    }
}
