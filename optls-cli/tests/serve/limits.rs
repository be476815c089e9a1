//! Idle and slow clients lock nobody out.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Resource, Rlimit, Signal, kill_process, prlimit};

use crate::support::*;

/// Leaves `server` only `count` more files than it has open.
fn leave_files(server: &Service, count: usize) {
    let folder = format!("/proc/{}/fd", server.pid());
    let is_free = |number: &u64| fs::symlink_metadata(format!("{folder}/{number}")).is_err();
    let limit = (0..).filter(is_free).nth(count);
    let limit = Rlimit {
        current: limit,
        maximum: limit,
    };
    prlimit(Some(server.pid()), Resource::Nofile, limit).unwrap();
}

/// One address holds all `places`, and keeps more silent connections coming. Another is served all the same.
fn outlasts_a_crowd(folder: &Folder, server: &Service, places: usize) {
    let connector = folder.connector();
    let open = |host| {
        let mut stream = secure(&connector, server.dial_from(host));
        greeting(&mut stream).unwrap();
        stream
    };
    let mut crowd = Vec::from_iter((0..places).map(|_| open(1)));
    let mut served = || crowd.iter_mut().filter_map(|it| greeting(it).ok()).count();
    assert_eq!(served(), places);

    let mut silent = Vec::from_iter((0..100).map(|_| server.dial()));
    assert!(is_closed(&mut silent[0]));
    drop(server.dial_from(3));
    assert_eq!(served(), places);

    let mut other = open(2);
    assert_eq!(served(), places - 1);
    greeting(&mut other).unwrap();
}

#[test]
fn at_the_limit_only_a_finished_newcomer_displaces() {
    let folder = Folder::new();
    let server = folder.serve("--max-connections 4 --max-handshakes 50 --idle-timeout 0");
    outlasts_a_crowd(&folder, &server, 4);
    server.logs("too many handshakes are unfinished");
}

#[test]
fn out_of_files_only_a_finished_newcomer_displaces() {
    let folder = Folder::new();
    let server = folder.serve("--idle-timeout 0");
    leave_files(&server, 4);
    outlasts_a_crowd(&folder, &server, 4);
    server.logs("no file is left");
}

#[test]
fn a_low_limit_on_files_is_shared_out_after_those_that_were_inherited() {
    let folder = Folder::new();
    let waste = "for _ in {1..50}; do exec {file}</dev/null; done";
    let line = format!("ulimit -n 110; {waste}; exec \"$0\" {SERVE} --idle-timeout 0");
    let server = Service::start(folder.shell(&line));
    let log = server.logs("open files allows only");
    let places = log.split_whitespace().nth_back(1).unwrap().parse().unwrap();
    outlasts_a_crowd(&folder, &server, places);
    server.logs("too many handshakes are unfinished");
}

#[test]
fn a_newcomer_within_its_share_waits_for_a_place() {
    let folder = Folder::new();
    let backend = Backend::new();
    for (at_server, at_tunnel) in [(2, 9), (9, 2)] {
        let server = folder.serve(&format!("{} --max-connections {at_server}", backend.flag()));
        let tunnel = folder.tunnel(&server, &format!("--max-connections {at_tunnel}"));
        let mut first = backend.open(&tunnel);
        let mut second = backend.open(&tunnel);
        let newcomer = tunnel.dial();
        thread::sleep(Duration::from_millis(500));
        talk(&mut first);
        talk(&mut second);
        assert!(!backend.has_client());
        drop(first);
        talk(&mut (newcomer, backend.accept()));
        talk(&mut second);
    }
}

#[test]
fn the_limit_on_files_is_raised() {
    let folder = Folder::new();
    let line = format!("ulimit -n 300; ulimit -Sn 64; exec \"$0\" {SERVE}");
    Service::start(folder.shell(&line)).logs("the limit of 300 open files");
}

#[test]
fn silent_slow_and_idle_clients_of_the_page_are_closed() {
    let folder = Folder::new();
    let connector = folder.connector();
    let server = folder.serve("--header-timeout 300ms --idle-timeout 0");
    assert!(is_closed(&mut secure(&connector, server.dial())));
    let mut slow = secure(&connector, server.dial());
    let _ = slow.write_all(b"GET / HTTP/1.1\r\nX: ");
    let drip = |_| {
        thread::sleep(Duration::from_millis(50));
        slow.write_all(b"x").and_then(|()| slow.flush())
    };
    assert!((0..2000).try_for_each(drip).is_err());

    let server = folder.serve("--header-timeout 1h --idle-timeout 300ms");
    let mut idle = secure(&connector, server.dial());
    greeting(&mut idle).unwrap();
    assert!(is_closed(&mut idle));
}

#[test]
fn failures_are_logged_at_a_limited_rate_and_health_checks_not_at_all() {
    let folder = Folder::new();
    let server = folder.serve("");
    drop(server.dial_from(2));
    for _ in 0..200 {
        let mut stranger = server.dial();
        stranger.write_all(b"GET / HTTP/1.0\r\n\r\n").unwrap();
        assert!(is_closed(&mut stranger));
    }
    server.signal(Signal::TERM);
    let log = server.logs("stopping");
    assert!(!log.contains("127.0.0.2"), "{log}");
    let warnings = log.matches("warning: the handshake with 127.0.0.1").count();
    assert!((20..200).contains(&warnings), "{log}");
}

#[test]
fn serve_goes_on_when_its_output_is_closed() {
    let folder = Folder::new();
    let (_, closed) = io::pipe().unwrap();
    let mut command = folder.command(SERVE);
    let mut process = command
        .stdout(closed)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut log = BufReader::new(process.stderr.take().unwrap()).lines();
    let address = log.find_map(|line| Some(line.ok()?.split_once("listening on ")?.1.to_owned()));
    drop(log);
    let socket = TcpStream::connect(address.unwrap()).unwrap();
    let reply = greeting(&mut secure(&folder.connector(), socket));
    process.kill().and_then(|()| process.wait()).unwrap();
    reply.unwrap();
}

#[test]
fn serve_goes_on_and_stops_when_its_output_is_full() {
    let folder = Folder::new();
    let (_unread, mut full) = io::pipe().unwrap();
    rustix::io::ioctl_fionbio(&full, true).unwrap();
    while full.write(&[0]).is_ok() {}
    rustix::io::ioctl_fionbio(&full, false).unwrap();
    let mut command = folder.command(&SERVE.replace("127.0.0.1:0", "unix:secure"));
    let command = command.stdout(full.try_clone().unwrap()).stderr(full);
    let mut process = command.env("SSLKEYLOGFILE", "keys").spawn().unwrap();

    until(|| UnixStream::connect(folder.path("secure")).is_ok());
    let connect = "connect unix:secure --name localhost --ca ca.pem --set ctidh-512";
    let reply = folder.command(connect).output().unwrap();
    kill_process(Pid::from_child(&process), Signal::TERM).unwrap();
    until(|| process.try_wait().unwrap().is_some());
    assert!(reply.status.success() && process.wait().unwrap().success());
}
