//! The flags that decide who gets in.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::thread;
use std::time::{Duration, SystemTime};

use rustls_optls::{Connector, Identity, Trust};
use rustls_pq::Validity;

use crate::support::*;

#[test]
fn either_side_can_allow_only_some_exchanges_or_hybrid_keys() {
    let folder = Folder::new();
    let flags = "--ca ca.pem --set ctidh-512";
    folder.succeeds("cert new --plain --out . --force", "");
    let plain = folder.serve("--exchange csidh,x25519-csidh");
    let connect = |options| plain.connect(&format!("{flags} {options}"));
    folder.succeeds(&connect("--exchange csidh"), "exchange: csidh\nkey: plain");
    folder.fails(&connect("--exchange mlkem"), 1, "see --set, --exchange");
    folder.fails(&connect("--hybrid-only"), 1, "--hybrid-only");
    folder.fails(&connect("--exchange rsa"), 2, "x25519-csidh");

    folder.succeeds(
        "cert issue --ca . --set ctidh-512 --name localhost --hybrid --out h",
        "",
    );
    let hybrid = folder.serve("--cert h/cert.pem --key h/key.pem --hybrid-only");
    folder.succeeds(&hybrid.connect(flags), "exchange: mlkem\nkey: hybrid");
    let only_plain = hybrid.connect(&format!("{flags} --exchange csidh"));
    folder.fails(&only_plain, 1, "handshake");
}

#[test]
fn only_clients_with_an_allowed_name_reach_the_service() {
    let folder = Folder::new();
    let backend = Backend::new();
    let flags = "--client-ca ca.pem --allow-name carol --allow-name alice";
    let server = folder.serve(&format!("{} {flags}", backend.flag()));
    let bob = folder.tunnel(&server, &folder.issue_client("bob"));
    assert!(is_closed(&mut bob.dial()));
    bob.logs("AccessDenied");
    // Had bob's connection reached the backend, this would accept it in place of alice's.
    backend.open(&folder.tunnel(&server, &folder.issue_client("alice")));
}

#[test]
fn a_certified_client_may_send_everything_and_close_before_the_server_has_verified_it() {
    let folder = Folder::new();
    let backend = Backend::new();
    folder.issue_client("alice");
    let server = folder.serve(&format!("{} --client-ca ca.pem", backend.flag()));
    let alice = Identity::from_files(folder.path("alice/cert.pem"), folder.path("alice/key.pem"));
    let builder = Connector::builder(Trust::from_file(folder.path("ca.pem")).unwrap());
    let builder = builder
        .sets(["ctidh-512".parse::<rustls_optls::nike::Set>().unwrap()])
        .resumption(false);
    let connector = builder
        .identity(alice.unwrap())
        .handshake_timeout(LONG)
        .build()
        .unwrap();
    for len in [10, 1 << 20] {
        let mut stream = secure(&connector, server.dial());
        let sending = thread::spawn(move || {
            io::copy(&mut io::repeat(7).take(len), &mut stream).unwrap();
            stream.conn.send_close_notify();
            stream.flush().unwrap();
            stream.sock.shutdown(Shutdown::Write).unwrap();
            stream
        });
        assert_eq!(
            io::copy(&mut backend.accept(), &mut io::sink()).unwrap(),
            len
        );
        sending.join().unwrap();
    }
}

#[test]
fn an_overdue_list_is_refused_unless_allowed() {
    let folder = Folder::new();
    let ca = folder.authority();
    let [start, end] = [120, 60].map(|age| SystemTime::now() - Duration::from_secs(age));
    let list = ca.revoke(&[], None, Validity::between(start, end).unwrap());
    std::fs::write(folder.path("crl.pem"), list.unwrap()).unwrap();

    let server = folder.serve("");
    let connect = server.connect("--ca ca.pem --set ctidh-512 --crl crl.pem");
    let allowed = folder
        .command(&format!("{connect} --allow-overdue-crl"))
        .output()
        .unwrap();
    assert!(allowed.status.success(), "{allowed:?}");
    assert!(String::from_utf8_lossy(&allowed.stderr).starts_with("warning: "));
    folder.fails(&connect, 1, "expired");
    folder.fails(&format!("{connect} --refuse-overdue-crl"), 1, "expired");
}

#[test]
fn nothing_is_open_to_other_machines_by_accident() {
    let folder = Folder::new();
    let alice = folder.issue_client("alice");
    let serve = "serve --cert cert.pem --key key.pem --listen 0.0.0.0:0";
    let tunnel = "tunnel localhost:1 --ca ca.pem --set ctidh-512 --listen 0.0.0.0:0";
    for open in [
        format!("{serve} --forward localhost:1"),
        format!("{tunnel} {alice}"),
    ] {
        folder.fails(&open, 2, "--allow-anyone");
        folder.start(&format!("{open} --allow-anyone"));
    }
    for harmless in [
        serve,
        tunnel,
        &format!("{serve} --forward localhost:1 --client-ca ca.pem"),
    ] {
        folder.start(harmless);
    }
}

#[test]
fn a_key_log_is_announced() {
    let folder = Folder::new();
    let logging = |arguments: &str| {
        let mut command = folder.command(arguments);
        command.env("SSLKEYLOGFILE", "secrets");
        command
    };
    let warning = "warning: SSLKEYLOGFILE is set, so whoever reads secrets";
    let server = Service::start(logging(SERVE));
    server.logs(warning);
    Service::start(logging(
        "tunnel localhost:1 --ca ca.pem --listen 127.0.0.1:0",
    ))
    .logs(warning);
    let connect = logging(&server.connect("--ca ca.pem --set ctidh-512")).output();
    assert!(String::from_utf8_lossy(&connect.unwrap().stderr).contains(warning));
}

#[test]
fn a_small_set_is_offered_only_when_it_is_named() {
    let folder = Folder::new();
    let server = folder.serve("");
    folder.fails(&server.connect("--ca ca.pem"), 1, "see --set");
}
