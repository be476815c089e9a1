//! `tunnel --stdio`.

use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::process::{Child, Stdio};
use std::thread;

use crate::support::*;

const FLAGS: &str = "--stdio --name localhost --set ctidh-512 --timeout 5m";

fn start(folder: &Folder, server: &Service) -> Child {
    let mut command = folder.command(&format!("tunnel {} {FLAGS} --ca ca.pem", server.address));
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command.stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn any_bytes_go_both_ways() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let mut tunnel = start(&folder, &server);
    let mut input = tunnel.stdin.take().unwrap();
    let bytes = Vec::from_iter((0..2 << 20).map(|_| fastrand::u8(..)));
    let output = thread::scope(|threads| {
        let bytes = &bytes;
        threads.spawn(move || input.write_all(bytes).unwrap());
        threads.spawn(|| {
            let far = backend.accept();
            io::copy(&mut &far, &mut &far).unwrap();
        });
        tunnel.wait_with_output().unwrap()
    });
    assert!(output.status.success() && output.stderr.is_empty());
    assert!(output.stdout == bytes);
}

#[test]
fn input_goes_on_after_the_output_has_ended() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let mut tunnel = start(&folder, &server);
    let mut far = backend.accept();
    far.write_all(b"early").unwrap();
    far.shutdown(Shutdown::Write).unwrap();
    let output = io::read_to_string(tunnel.stdout.take().unwrap());
    assert_eq!(output.unwrap(), "early");
    tunnel.stdin.take().unwrap().write_all(b"late").unwrap();
    assert_eq!(io::read_to_string(far).unwrap(), "late");
    assert!(tunnel.wait().unwrap().success());
}

#[test]
fn the_page_answers_a_request_that_ends_its_input() {
    let folder = Folder::new();
    let server = folder.serve("");
    let mut tunnel = start(&folder, &server);
    let request = b"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
    tunnel.stdin.take().unwrap().write_all(request).unwrap();
    let output = tunnel.wait_with_output().unwrap();
    assert!(output.status.success(), "{output:?}");
    assert!(output.stdout.ends_with(b"anonymous.\n"));
}

#[test]
fn a_cut_is_a_failure_even_while_the_input_stays_open() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let mut tunnel = start(&folder, &server);
    let _input = tunnel.stdin.take();
    let mut far = backend.accept();
    far.write_all(b"half").unwrap();
    let output = tunnel.stdout.as_mut().unwrap();
    output.read_exact(&mut [0; 4]).unwrap();
    reset(far);
    let output = tunnel.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(output.stderr.starts_with(b"error: "));
}

#[test]
fn what_cannot_work_with_it_is_explained() {
    let folder = Folder::new();
    for (flags, status, cause) in [
        ("--ca -", 2, "takes standard input"),
        ("--ca /dev/stdin", 2, "takes standard input"),
        ("--ca ca.pem --listen 127.0.0.1:0", 2, "cannot be used with"),
        (
            "--ca ca.pem --metrics 127.0.0.1:0",
            2,
            "cannot be used with",
        ),
        ("--ca ca.pem", 1, "cannot connect to unix:none"),
    ] {
        folder.fails(&format!("tunnel unix:none {FLAGS} {flags}"), status, cause);
    }
}
