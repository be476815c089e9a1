//! `optls connect`, against `optls serve` and against servers that misbehave.

use std::io::{self, Write};
use std::net::TcpListener;
use std::process::Command;
use std::thread;

use rustls_optls::{Acceptor, Identity};

use crate::support::*;

#[test]
fn connect_finds_the_set_prints_the_times_and_resumes() {
    let folder = Folder::new();
    let server = folder.serve("");
    let sets = "--set ctidh-1024 --set ctidh-512";
    let text = folder.succeeds(
        &server.connect(&format!("--ca ca.pem {sets} --count 2")),
        "200 OK",
    );
    for expected in [
        "Hello over OPTLS with ctidh-512. You are anonymous.",
        "server: authenticated by a MAC",
        "retry: ",
        "  authentication",
        "negotiated: OPTLS with ctidh-512, resumed",
    ] {
        assert!(text.contains(expected), "{text}");
    }
    let known =
        server.connect("--ca ca.pem --set ctidh-512 --count 2 --no-resumption --fault-checks");
    assert_eq!(folder.succeeds(&known, "").matches("by a MAC").count(), 2);
}

#[test]
fn connect_refuses_what_it_was_not_told_to_trust() {
    let folder = Folder::new();
    let server = folder.serve("--fallback-cert fallback-cert.pem --fallback-key fallback-key.pem");
    let connect = |options: &str| server.connect(&format!("--set ctidh-512 {options}"));
    folder.fails(&connect("--ca fallback-ca.pem"), 1, "UnknownIssuer");
    folder.fails(
        &connect("--ca ca.pem --name example.com"),
        1,
        "not valid for name",
    );

    folder.succeeds("key new --hybrid --set ctidh-512 --out other.pem", "");
    for (key, pin) in [("key.pem", "right.pem"), ("other.pem", "wrong.pem")] {
        let public = folder.succeeds(&format!("key public {key}"), "PUBLIC KEY");
        std::fs::write(folder.path(pin), public).unwrap();
    }
    folder.succeeds(&connect("--pin right.pem"), "by a MAC");
    folder.fails(&connect("--ca ca.pem --pin wrong.pem"), 1, "pinned");

    let other_set = server.connect("--ca fallback-ca.pem --set ctidh-1024");
    folder.fails(&other_set, 1, "--allow-fallback");
    folder.succeeds(
        &format!("{other_set} --allow-fallback"),
        "negotiated: ordinary TLS",
    );
}

#[test]
fn a_client_needs_a_certificate_that_is_not_revoked() {
    let folder = Folder::new();
    for name in ["alice", "bob"] {
        folder.succeeds(
            &format!("cert issue --ca . --client --set ctidh-512 --name {name} --out {name}"),
            "",
        );
    }
    folder.succeeds("cert revoke --ca . --list crl.pem bob/cert.pem", "");
    let server = folder.serve("--client-ca ca.pem --crl crl.pem --fault-checks");
    let connect = |name| {
        server.connect(&format!(
            "--ca ca.pem --cert {name}/cert.pem --key {name}/key.pem"
        ))
    };
    folder.succeeds(&connect("alice"), "You are authenticated by a MAC");
    folder.fails(&connect("bob"), 1, "CertificateRevoked");
    folder.fails(
        &server.connect("--ca ca.pem --set ctidh-512"),
        1,
        "CertificateRequired",
    );
}

#[test]
fn wrong_files_and_arguments_are_explained() {
    let folder = Folder::new();
    folder.succeeds("key new --set ctidh-512 --out other.pem", "");
    for (arguments, status, expected) in [
        (
            "serve --cert cert.pem --key other.pem",
            1,
            "does not belong",
        ),
        (
            "serve --cert cert.pem --key cert.pem",
            1,
            "this is a certificate",
        ),
        ("serve --cert ca.pem --key key.pem", 1, "not one for OPTLS"),
        (&format!("{SERVE} --cert cert.pem"), 2, "one --key for each"),
        (
            &format!("{SERVE} --fallback-cert cert.pem --fallback-key key.pem"),
            1,
            "not an ordinary",
        ),
        (
            "serve --cert cert.pem --key key.pem --listen 8443",
            2,
            "expected HOST:PORT",
        ),
        ("connect localhost --ca ca.pem", 2, "HOST:PORT"),
        ("connect localhost:1", 2, "--ca"),
        (
            "connect localhost:1 --ca ca.pem --path x",
            2,
            "starts with /",
        ),
        ("connect localhost:1 --ca missing.pem", 1, "missing.pem"),
    ] {
        folder.fails(arguments, status, expected);
    }
}

#[derive(Clone, Copy)]
enum Ending {
    Clean,
    WithoutCloseNotify,
    Never,
}

/// Answers one request with `reply`. Returns the arguments with which `connect` asks for it.
fn answer_once(folder: &Folder, reply: &'static str, ending: Ending) -> String {
    let identity = Identity::from_files(folder.path("cert.pem"), folder.path("key.pem"));
    let acceptor = Acceptor::builder(identity.unwrap()).background_refill(false);
    let acceptor = acceptor.handshake_timeout(LONG).build().unwrap();
    let port = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = port.local_addr().unwrap();
    thread::spawn(move || {
        let socket = port.accept().unwrap().0;
        let mut stream = acceptor.accept_blocking(socket, None).unwrap();
        read_until(&mut stream, "\r\n\r\n").unwrap();
        stream.write_all(reply.as_bytes()).unwrap();
        match ending {
            Ending::Clean => stream.conn.send_close_notify(),
            Ending::WithoutCloseNotify => {}
            Ending::Never => assert!(is_closed(&mut stream)),
        }
        let _ = stream.flush();
    });
    format!("connect {address} --name localhost --ca ca.pem --set ctidh-512")
}

#[test]
fn a_whole_reply_is_kept_and_a_cut_or_stalled_one_is_an_error() {
    let folder = Folder::new();
    let whole = "HTTP/1.0 200 OK\r\nContent-Length: 5\r\n\r\nwhole";
    for ending in [Ending::WithoutCloseNotify, Ending::Never] {
        folder.succeeds(&answer_once(&folder, whole, ending), "whole\n\nnegotiated");
    }
    let cut = &whole[..whole.len() - 1];
    let connect = answer_once(&folder, cut, Ending::WithoutCloseNotify);
    folder.fails(&connect, 1, "ends after 42 of its 43 bytes");
    let connect = answer_once(&folder, cut, Ending::Never);
    folder.fails(&format!("{connect} --timeout 3s"), 1, "timed out");

    let no_length = "HTTP/1.0 200 OK\r\n\r\nso far";
    folder.succeeds(&answer_once(&folder, no_length, Ending::Clean), "so far\n");
    for (reply, ending, cause) in [
        (no_length, Ending::WithoutCloseNotify, "was cut"),
        (&whole[..20], Ending::Clean, "ends within its header"),
        ("", Ending::Clean, "without a reply"),
    ] {
        folder.fails(&answer_once(&folder, reply, ending), 1, cause);
    }
}

#[test]
fn a_reply_cannot_steer_a_terminal_and_reaches_a_pipe_unchanged() {
    let folder = Folder::new();
    let forged = "hi\r\nnegotiated: forged\u{1b}[8m";
    folder.succeeds(&answer_once(&folder, forged, Ending::Clean), forged);

    let connect = answer_once(&folder, forged, Ending::Clean);
    let on_terminal = Command::new("script")
        .args(["--quiet", "--return", "--command"])
        .args([&format!("'{OPTLS}' {connect}"), "/dev/null"])
        .current_dir(folder.path("."))
        .output()
        .expect("this test needs `script`, from util-linux");
    let screen = String::from_utf8(on_terminal.stdout).unwrap();
    assert!(
        screen.contains("< negotiated: forged\\u{1b}[8m"),
        "{screen}"
    );
    assert!(!screen.contains('\u{1b}'), "{screen}");
    assert_eq!(screen.matches("\nnegotiated").count(), 1, "{screen}");
}

#[test]
fn names_in_messages_are_escaped() {
    let folder = Folder::new();
    folder.fails("connect localhost:1 --ca \u{1b}[2J", 1, "\\u{1b}[2J");
    let usage = folder.command("connect \u{9b}2J").output().unwrap();
    assert!(!String::from_utf8_lossy(&usage.stderr).contains('\u{9b}'));
}

#[test]
fn an_address_in_brackets_is_a_name() {
    let folder = Folder::new();
    folder.succeeds("cert issue --ca . --set ctidh-512 --name ::1 --out six", "");
    let server = folder.start("serve --cert six/cert.pem --key six/key.pem --listen unix:socket");
    let connect = format!("connect {} --ca ca.pem --set ctidh-512", server.address);
    folder.succeeds(&format!("{connect} --name [::1]"), "200 OK");
    folder.fails(&connect, 2, "--name");
}

#[test]
fn connect_ends_its_connection_cleanly() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let service = thread::spawn(move || {
        let mut client = backend.accept();
        read_until(&mut client, "\r\n\r\n")?;
        client.write_all(b"HTTP/1.1 204 No Content\r\n\r\n")?;
        io::read_to_string(client)
    });
    folder.succeeds(
        &server.connect("--ca ca.pem --set ctidh-512"),
        "204 No Content",
    );
    // Without close_notify, the service would get a reset.
    assert_eq!(service.join().unwrap().unwrap(), "");
}
