//! `--access-log`, and the counters of bytes.

use std::fs;
use std::io::{self, Write};
use std::net::Shutdown;

use rustix::process::{Resource, Rlimit, Signal, prlimit};
use serde_json::{Value, json};

use crate::support::*;

/// Waits until `name` has `count` lines. It must have no more.
#[track_caller]
fn lines(folder: &Folder, name: &str, count: usize) -> Vec<Value> {
    let read = || fs::read_to_string(folder.path(name)).unwrap_or_default();
    until(|| read().matches('\n').count() >= count);
    let parse = |line| serde_json::from_str(line).expect(line);
    let text = read();
    let lines = Vec::from_iter(text.lines().map(parse));
    assert_eq!(lines.len(), count, "{text}");
    lines
}

#[track_caller]
fn assert_has(line: &Value, expected: Value) {
    for (field, value) in expected.as_object().unwrap() {
        assert_eq!(&line[field], value, "{field} in {line}");
    }
}

fn serial(folder: &Folder, certificate: &str) -> String {
    let shown = folder.succeeds(&format!("cert show {certificate}"), "serial");
    let line = shown.lines().find(|line| line.contains("serial")).unwrap();
    line.split_whitespace().last().unwrap().into()
}

/// The quickest way to a line.
fn be_refused(server: &Service) {
    let mut stream = server.dial();
    stream.write_all(b"no TLS\n").unwrap();
    let _ = stream.shutdown(Shutdown::Write);
    assert!(is_closed(&mut stream));
}

#[test]
fn both_commands_log_and_count_who_carried_what() {
    let folder = Folder::new();
    let backend = Backend::new();
    let flags = "--metrics 127.0.0.1:0 --access-log";
    let forward = backend.flag();
    let server = folder.serve(&format!("{forward} --client-ca ca.pem {flags} serve.log"));
    let alice = folder.issue_client("alice");
    let tunnel = folder.tunnel(&server, &format!("{alice} {flags} tunnel.log"));
    // A health check leaves no line.
    drop(server.dial());
    for count in [1, 2] {
        let (mut near, far) = backend.open(&tunnel);
        let reading = std::thread::spawn(move || io::read_to_string(far).unwrap());
        near.write_all(&vec![b'x'; 1_000_000]).unwrap();
        near.shutdown(Shutdown::Write).unwrap();
        assert_eq!(reading.join().unwrap().len(), 1_000_000);
        for (log, name, certificate) in [
            ("serve.log", "alice", "alice/cert.pem"),
            ("tunnel.log", "localhost", "cert.pem"),
        ] {
            let line = lines(&folder, log, count).pop().unwrap();
            let expected = json!({
                "version": 1, "names": [name], "serial": serial(&folder, certificate), "unverified": null,
                "suite": "ctidh-512, mlkem, hybrid key", "resumed": count == 2,
                "bytes_from_client": 1_000_004, "bytes_to_client": 4, "end": "closed", "error": null,
            });
            assert_has(&line, expected);
            assert!(line["seconds"].as_f64().unwrap() > 0.0);
            humantime::parse_rfc3339(line["time"].as_str().unwrap()).unwrap();
        }
        let address = json!({"address": near.local_addr().unwrap()});
        assert_has(&lines(&folder, "tunnel.log", count)[count - 1], address);
    }
    for status in [&server, &tunnel].map(|service| service.announced("metrics on ")) {
        assert_eq!(metric(&status, "from_client"), 2_000_008.0);
        assert_eq!(metric(&status, "to_client"), 8.0);
    }
}

#[test]
fn a_reload_and_a_refusal_name_the_client() {
    let folder = Folder::new();
    let backend = Backend::new();
    let [bob, eve, _] = ["bob", "eve", "nobody"].map(|name| folder.issue_client(name));
    folder.succeeds("cert revoke --ca . --list crl.pem nobody/cert.pem", "");
    let flags = "--client-ca ca.pem --crl crl.pem --allow-name bob --access-log log";
    let server = folder.serve(&format!("{} {flags}", backend.flag()));
    let [bob, eve] = [bob, eve].map(|flags| folder.tunnel(&server, &flags));
    let _open = backend.open(&bob);
    folder.succeeds("cert revoke --ca . --list crl.pem bob/cert.pem", "");
    server.signal(Signal::HUP);
    let expected = json!({"end": "reload", "names": ["bob"], "bytes_to_client": 4});
    assert_has(&lines(&folder, "log", 1)[0], expected);

    for (count, tunnel, name, cause) in [(2, &bob, "bob", "Revoked"), (3, &eve, "eve", "may enter")]
    {
        assert!(is_closed(&mut tunnel.dial()));
        let serial = serial(&folder, &format!("{name}/cert.pem"));
        server.logs(&format!(
            "{cause} (unverified names [\"{name}\"], serial {serial})"
        ));
        let unverified = json!({"names": [name], "serial": serial});
        let expected =
            json!({"end": "refused", "names": [], "serial": null, "unverified": unverified});
        let line = lines(&folder, "log", count).pop().unwrap();
        assert_has(&line, expected);
        assert!(line["error"].as_str().unwrap().contains(cause));
    }
}

#[test]
fn displacement_and_shutdown_leave_lines() {
    let folder = Folder::new();
    let backend = Backend::new();
    let flags = "--grace-period 10ms --access-log";
    let forward = backend.flag();
    let mut server = folder.serve(&format!("{forward} --max-handshakes 1 {flags} serve.log"));
    let mut tunnel = folder.tunnel(&server, &format!("{flags} tunnel.log"));
    let _open = backend.open(&tunnel);
    let [first, _second] = [server.dial(), server.dial()];
    let expected = json!({"end": "displaced", "address": first.local_addr().unwrap()});
    assert_has(&lines(&folder, "serve.log", 1)[0], expected);

    let _direct = {
        let stream = secure(&folder.connector(), server.dial());
        let mut ends = (stream, backend.accept());
        talk(&mut ends);
        ends
    };
    tunnel.signal(Signal::TERM);
    assert_eq!(tunnel.exit_status(), Some(0));
    let expected = json!({"end": "shutdown", "bytes_from_client": 4});
    assert_has(&lines(&folder, "tunnel.log", 1)[0], expected);
    assert_has(&lines(&folder, "serve.log", 3)[2], json!({"end": "broken"}));

    let _unfinished = server.dial();
    server.signal(Signal::TERM);
    assert_eq!(server.exit_status(), Some(0));
    for line in &lines(&folder, "serve.log", 5)[3..] {
        assert_has(line, json!({"end": "shutdown"}));
    }
}

#[test]
fn standard_output_holds_only_the_log() {
    let folder = Folder::new();
    let mut server = Service::spawn(folder.command(&format!("{SERVE} --access-log -")));
    let log = server.logs("listening on ");
    server.address = log.split_whitespace().last().unwrap().into();
    let mut stream = secure(&folder.connector(), server.dial());
    let page = greeting(&mut stream).unwrap();
    server.signal(Signal::TERM);
    let line = serde_json::from_str(&server.announced("")).unwrap();
    let expected =
        json!({"end": "shutdown", "bytes_from_client": 35, "bytes_to_client": page.len()});
    assert_has(&line, expected);
}

#[test]
fn timeouts_and_an_unreachable_service_are_told_apart() {
    let folder = Folder::new();
    let server = folder.serve("--forward unix:missing --access-log log");
    assert!(is_closed(&mut secure(&folder.connector(), server.dial())));
    assert_has(&lines(&folder, "log", 1)[0], json!({"end": "unreachable"}));

    let backend = Backend::new();
    let server = folder.serve(&format!(
        "{} --idle-timeout 10ms --access-log log",
        backend.flag()
    ));
    assert!(is_closed(&mut secure(&folder.connector(), server.dial())));
    assert_has(&lines(&folder, "log", 2)[1], json!({"end": "timeout"}));
}

#[test]
fn it_follows_each_kind_of_rotation() {
    let folder = Folder::new();
    let server = folder.serve("--access-log log");
    let log = folder.path("log");
    let rename = || fs::rename(&log, folder.path("log.1")).unwrap();
    let rename_and_create = || {
        rename();
        fs::write(&log, "").unwrap();
    };
    let truncate = || fs::write(&log, "").unwrap();
    let remove = || fs::remove_file(&log).unwrap();
    for signals in [false, true] {
        for rotate in [&rename as &dyn Fn(), &rename_and_create, &truncate, &remove] {
            rotate();
            if signals {
                server.signal(Signal::HUP);
                server.logs("reloaded");
            }
            be_refused(&server);
            assert_has(&lines(&folder, "log", 1)[0], json!({"end": "refused"}));
        }
    }

    rename();
    fs::create_dir(&log).unwrap();
    be_refused(&server);
    server.logs("stays in its old file");
    lines(&folder, "log.1", 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_without_room_loses_whole_lines_and_says_so() {
    let folder = Folder::new();
    let server = folder.serve("--access-log log --metrics 127.0.0.1:0");
    let limit = |current| {
        let limit = Rlimit {
            current,
            maximum: None,
        };
        prlimit(Some(server.pid()), Resource::Fsize, limit).unwrap();
    };
    be_refused(&server);
    lines(&folder, "log", 1);
    limit(Some(fs::metadata(folder.path("log")).unwrap().len() + 20));
    be_refused(&server);
    server.logs("the access log lost a line: File too large");
    assert_eq!(metric(&server.announced("metrics on "), "lost_lines"), 1.0);
    limit(None);
    be_refused(&server);
    lines(&folder, "log", 2);
}

#[test]
fn a_blocked_log_holds_up_neither_clients_nor_sigterm() {
    let folder = Folder::new();
    assert!(folder.shell("mkfifo log").status().unwrap().success());
    let mut server = folder.serve("--access-log log");
    (0..3).for_each(|_| be_refused(&server));
    greeting(&mut secure(&folder.connector(), server.dial())).unwrap();
    server.signal(Signal::TERM);
    assert_eq!(server.exit_status(), Some(0));
    server.logs("the access log loses its last lines");
}

#[test]
fn a_bad_path_is_refused_with_its_cause() {
    let folder = Folder::new();
    let tunnel = "tunnel localhost:1 --ca cert.pem --listen 127.0.0.1:0";
    for command in [SERVE, tunnel] {
        for (path, cause) in [
            ("missing/log", "No such file"),
            (".", "Is a directory"),
            ("./cert.pem", "it is a file that this command reads"),
        ] {
            let message = format!("cannot open the access log {path}: {cause}");
            folder.fails(&format!("{command} --access-log {path}"), 1, &message);
        }
    }
}
