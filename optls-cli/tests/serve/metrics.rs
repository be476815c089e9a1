//! `--metrics`.

use std::io::{self, Write};
use std::net::TcpStream;

use rustix::process::Signal;

use crate::support::*;

#[test]
fn every_metric_has_help_and_counters_start_at_zero() {
    let folder = Folder::new();
    let server = folder.serve("--metrics 127.0.0.1:0");
    let tunnel = folder.tunnel(&server, "--metrics 127.0.0.1:0");
    for status in [&server, &tunnel].map(|service| service.announced("metrics on ")) {
        let page = http_get(&status, "/metrics");
        for kind in page.lines().filter_map(|line| line.strip_prefix("# TYPE ")) {
            let (name, _) = kind.split_once(' ').unwrap();
            assert!(page.contains(&format!("# HELP {name} ")), "{page}");
        }
        for name in [
            "connections",
            "connection_failures",
            "reload_failures",
            "connection_bytes",
            "access_log_lost_lines",
            "handshakes",
            "handshake_failures",
        ] {
            assert_eq!(metric(&status, &format!("optls_{name}_total")), 0.0);
        }
    }
}

#[test]
fn a_health_check_may_come_with_a_proxy_header() {
    let folder = Folder::new();
    let server = folder.serve("--accept-proxy --metrics 127.0.0.1:0");
    let status = server.announced("metrics on ");
    for header in [
        "",
        "PROXY TCP4 192.0.2.1 192.0.2.2 5 6\r\n",
        "\r\n\r\n\0\r\nQUIT\n\x20\0\0\0",
    ] {
        let mut stream = TcpStream::connect(&status).unwrap();
        let request = format!("{header}GET /health HTTP/1.0\r\n\r\n");
        stream.write_all(request.as_bytes()).unwrap();
        let reply = io::read_to_string(stream).unwrap();
        assert!(reply.starts_with("HTTP/1.0 200"), "{reply}");
    }
}

#[test]
fn silent_clients_do_not_block_the_port() {
    let folder = Folder::new();
    let server = folder.serve("--metrics 127.0.0.1:0");
    let status = server.announced("metrics on ");
    let _silent = [(); 50].map(|()| TcpStream::connect(&status).unwrap());
    assert!(http_get(&status, "/health").starts_with("HTTP/1.0 200"));
}

#[test]
fn a_successor_takes_both_ports_while_the_old_process_drains() {
    let folder = Folder::new();
    let backend = Backend::new();
    // No other test takes ports on this address.
    let serve = |listen: &str, status: &str| {
        let flags = format!("{} --grace-period 1h --metrics {status}", backend.flag());
        folder.start(&format!("{} {flags}", SERVE.replace("127.0.0.1:0", listen)))
    };
    let old = serve("127.0.0.77:0", "127.0.0.77:0");
    let status = old.announced("metrics on ");
    let tunnel = folder.tunnel(&old, "");
    let mut open = backend.open(&tunnel);
    old.signal(Signal::TERM);
    until(|| {
        [&old.address, &status]
            .iter()
            .all(|port| TcpStream::connect(port).is_err())
    });

    let _new = serve(&old.address, &status);
    assert!(http_get(&status, "/health").starts_with("HTTP/1.0 200"));
    let _probe = backend.accept();
    backend.open(&tunnel);
    talk(&mut open);
}
