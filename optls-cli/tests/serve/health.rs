//! `/health`.

use std::io::{self, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixListener;
use std::time::{Duration, Instant, SystemTime};

use rustix::process::Signal;
use rustls_pq::Leaf;

use crate::support::*;

const METRICS: &str = "--metrics 127.0.0.1:0";

#[track_caller]
fn until_health(status: &str, code: u16, text: &str) {
    until(|| {
        let reply = http_get(status, "/health");
        reply.starts_with(&format!("HTTP/1.0 {code}")) && reply.contains(text)
    });
}

#[test]
fn health_follows_the_next_hop() {
    let folder = Folder::new();
    let server = folder.serve(&format!("--forward unix:backend.sock {METRICS}"));
    let tunnel = folder.tunnel(&server, METRICS);
    let [of_server, of_tunnel] = [&server, &tunnel].map(|it| it.announced("metrics on "));
    until_health(&of_server, 503, "cannot connect to unix:backend.sock");
    let _backend = UnixListener::bind(folder.path("backend.sock")).unwrap();
    until_health(&of_server, 200, "ok");

    until_health(&of_tunnel, 200, "ok");
    until(|| metric(&of_server, "optls_empty_connections_total") > 0.0);
    assert_eq!(metric(&of_server, "failures_total"), 0.0);
    drop(server);
    until_health(&of_tunnel, 503, "Connection refused");
}

#[test]
fn a_probe_sends_only_a_header_without_a_client() {
    let folder = Folder::new();
    let backend = Backend::new();
    for (flag, expected) in [
        ("", ""),
        ("--send-proxy v1", "PROXY UNKNOWN\r\n"),
        ("--send-proxy v2", "\r\n\r\n\0\r\nQUIT\n\x20\0\0\0"),
    ] {
        let server = folder.serve(&format!("{} {METRICS} {flag}", backend.flag()));
        assert!(!backend.has_client());
        until_health(&server.announced("metrics on "), 200, "ok");
        assert_eq!(io::read_to_string(backend.accept()).unwrap(), expected);
    }
}

#[test]
fn a_flood_of_checks_costs_the_backend_one_connection_a_second() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&format!("{} {METRICS}", backend.flag()));
    let status = server.announced("metrics on ");
    let start = Instant::now();
    for _ in 0..100 {
        let mut impatient = TcpStream::connect(&status).unwrap();
        impatient
            .write_all(b"GET /health HTTP/1.0\r\n\r\n")
            .unwrap();
        drop(impatient);
        until_health(&status, 200, "ok");
    }
    let mut probes = 0;
    while backend.has_client() {
        backend.accept();
        probes += 1;
    }
    assert!((1..=start.elapsed().as_secs() + 1).contains(&probes));
}

#[test]
fn an_expired_certificate_is_unhealthy_until_it_is_renewed() {
    let folder = Folder::new();
    let alice = folder.issue_client("alice");
    let issue = "cert issue --ca . --algorithm p256 --name localhost --out web";
    folder.succeeds(issue, "");
    let of_server = Leaf::server(["localhost"]).unwrap();
    let of_client = Leaf::client("alice").unwrap();
    let minutes = Duration::from_mins(30);
    let fallback = "--fallback-cert web/cert.pem --fallback-key web/key.pem";
    let server = folder.serve("");
    for (name, leaf) in [
        ("cert.pem", &of_server),
        ("web/cert.pem", &of_server),
        ("alice/cert.pem", &of_client),
    ] {
        reissue(&folder, name, leaf.clone(), SystemTime::now() - minutes);
        let service = match name {
            "alice/cert.pem" => folder.tunnel(&server, &format!("{alice} {METRICS}")),
            _ => folder.serve(&format!("{fallback} {METRICS}")),
        };
        let status = service.announced("metrics on ");
        until_health(&status, 503, "our certificate expired at 2");
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs_f64();
        assert!(metric(&status, "optls_certificate_expiry") < now);

        reissue(&folder, name, leaf.clone(), SystemTime::now() + minutes);
        service.signal(Signal::HUP);
        until_health(&status, 200, "ok");
    }
}
