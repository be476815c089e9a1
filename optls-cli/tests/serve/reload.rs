//! SIGHUP.

use std::fs;
use std::io::Write;
use std::time::{Duration, SystemTime};

use rustix::process::Signal;
use rustls_pq::Leaf;

use crate::support::*;

fn reload(service: &Service) -> String {
    service.signal(Signal::HUP);
    service.logs("reload")
}

fn revoke(folder: &Folder, certificate: &str) {
    folder.succeeds(
        &format!("cert revoke --ca . --list crl.pem {certificate}"),
        "",
    );
}

/// A folder whose `crl.pem` revokes nobody who matters.
fn folder_with_list() -> Folder {
    let folder = Folder::new();
    folder.issue_client("nobody");
    revoke(&folder, "nobody/cert.pem");
    folder
}

#[test]
fn a_revoked_client_loses_its_connections_and_its_tickets() {
    let folder = folder_with_list();
    let backend = Backend::new();
    let server = folder.serve(&format!(
        "{} --client-ca ca.pem --crl crl.pem",
        backend.flag()
    ));
    let [alice, bob] =
        ["alice", "bob"].map(|name| folder.tunnel(&server, &folder.issue_client(name)));
    let mut of_alice = backend.open(&alice);
    let [full, resumed] = [backend.open(&bob), backend.open(&bob)];
    // The server has stopped reading this one, and must close it all the same.
    resumed.0.shutdown(std::net::Shutdown::Write).unwrap();

    revoke(&folder, "bob/cert.pem");
    assert_eq!(reload(&server).matches("CN=bob is now refused").count(), 2);
    for (mut near, mut far) in [full, resumed] {
        assert!(is_closed(&mut near) && is_closed(&mut far));
    }
    assert!(is_closed(&mut bob.dial()));
    bob.logs("CertificateRevoked");
    talk(&mut of_alice);
    backend.open(&alice);
}

#[test]
fn a_tunnel_leaves_a_revoked_server() {
    let folder = folder_with_list();
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let tunnel = folder.tunnel(&server, "--crl crl.pem");
    let mut ends = backend.open(&tunnel);
    assert!(reload(&tunnel).contains("reloaded"));
    talk(&mut ends);

    revoke(&folder, "cert.pem");
    tunnel.signal(Signal::HUP);
    tunnel.logs("the server is now refused");
    assert!(is_closed(&mut ends.0) && is_closed(&mut ends.1));
    assert!(is_closed(&mut tunnel.dial()));
    tunnel.logs("failed: invalid peer certificate: Revoked");
}

#[test]
fn a_tunnel_leaves_a_revoked_ordinary_server() {
    let folder = folder_with_list();
    let backend = Backend::new();
    folder.succeeds(
        "cert issue --ca . --algorithm p256 --name other --out other",
        "",
    );
    let flags = "--fallback-cert other/cert.pem --fallback-key other/key.pem";
    let server = folder.serve(&format!("{} {flags}", backend.flag()));
    let flags = "--name other --set ctidh-512 --ca ca.pem --crl crl.pem --allow-fallback";
    let tunnel = folder.start(&format!(
        "tunnel {} {flags} --listen 127.0.0.1:0",
        server.address
    ));
    let mut ends = backend.open(&tunnel);
    reload(&tunnel);
    talk(&mut ends);

    revoke(&folder, "other/cert.pem");
    tunnel.signal(Signal::HUP);
    assert!(is_closed(&mut ends.0) && is_closed(&mut tunnel.dial()));
    tunnel.logs("failed: invalid peer certificate: Revoked");
}

#[test]
fn a_broken_file_changes_nothing_and_a_mended_one_does() {
    let folder = Folder::new();
    folder.succeeds("ticket-keys new tickets.pem", "");
    let server = folder.serve("--ticket-keys tickets.pem");
    let connect = |name| server.connect(&format!("--ca ca.pem --set ctidh-512 --name {name}"));
    folder.succeeds(
        "cert issue --ca . --set ctidh-512 --name renamed --out new",
        "",
    );
    for name in ["cert.pem", "key.pem"] {
        fs::copy(folder.path("new").join(name), folder.path(name)).unwrap();
    }
    let keys = fs::read(folder.path("tickets.pem")).unwrap();
    fs::write(folder.path("tickets.pem"), &keys[..keys.len() / 2]).unwrap();
    assert!(reload(&server).contains("the old settings stay: tickets.pem"));
    folder.succeeds(&connect("localhost"), "200 OK");

    fs::write(folder.path("tickets.pem"), keys).unwrap();
    assert!(reload(&server).contains("reloaded"));
    folder.succeeds(&connect("renamed"), "200 OK");
}

#[test]
fn tickets_outlive_a_reload_and_a_rotation_but_not_their_keys() {
    let folder = Folder::new();
    folder.succeeds("ticket-keys new tickets.pem", "");
    let servers = [(); 2].map(|()| folder.serve("--ticket-keys tickets.pem"));
    let connector = folder.connector();
    let resumes_on = |server: &Service| {
        let mut stream = secure(&connector, server.dial());
        greeting(&mut stream).unwrap().contains("resumed")
    };
    assert!(!resumes_on(&servers[0]) && resumes_on(&servers[1]));
    folder.succeeds("ticket-keys rotate tickets.pem", "");
    reload(&servers[0]);
    assert!(resumes_on(&servers[0]) && resumes_on(&servers[1]));

    fs::remove_file(folder.path("tickets.pem")).unwrap();
    folder.succeeds("ticket-keys new tickets.pem", "");
    reload(&servers[0]);
    assert!(!resumes_on(&servers[0]));
}

#[test]
fn pipes_outlive_a_reload_which_names_them() {
    let folder = Folder::new();
    let serve = "exec \"$0\" serve --listen 127.0.0.1:0";
    for (files, pipe) in [
        ("--cert - --key - < <(cat key.pem cert.pem)", "-:"),
        ("--cert <(cat cert.pem) --key <(cat key.pem)", "/dev/fd/"),
    ] {
        let server = Service::start(folder.shell(&format!("{serve} {files}")));
        let log = reload(&server);
        assert!(
            log.contains(&format!("reloaded the files except {pipe}")),
            "{log}"
        );
        greeting(&mut secure(&folder.connector(), server.dial())).unwrap();
    }
}

#[test]
fn a_sighup_while_the_files_are_first_read_does_no_harm() {
    let folder = Folder::new();
    assert!(folder.shell("mkfifo pipe").status().unwrap().success());
    let tunnel = "tunnel localhost:1 --ca pipe --set ctidh-512 --listen 127.0.0.1:0";
    for (arguments, file) in [
        (&*SERVE.replace("key.pem", "pipe"), "key.pem"),
        (tunnel, "ca.pem"),
    ] {
        let service = Service::spawn(folder.command(arguments));
        // This returns once the command has opened the other end.
        let mut pipe = fs::File::create(folder.path("pipe")).unwrap();
        service.signal(Signal::HUP);
        pipe.write_all(&fs::read(folder.path(file)).unwrap())
            .unwrap();
        drop(pipe);
        service.ready().logs("reloaded the files except pipe");
    }
}

#[test]
fn a_tunnel_keeps_its_tickets_through_reloads_unless_its_certificate_changes() {
    let folder = folder_with_list();
    let backend = Backend::new();
    let flags = "--client-ca ca.pem --metrics 127.0.0.1:0";
    let server = folder.serve(&format!("{} {flags}", backend.flag()));
    let status = server.announced("metrics on ");
    let alice = folder.issue_client("alice");
    let tunnel = folder.tunnel(&server, &format!("{alice} --crl crl.pem --allow-fallback"));
    for _ in 0..5 {
        backend.open(&tunnel);
        revoke(&folder, "");
        tunnel.signal(Signal::HUP);
        tunnel.logs("reloaded");
    }
    assert_eq!(full_handshakes(&status), 1.0);

    fs::remove_dir_all(folder.path("alice")).unwrap();
    folder.issue_client("alice");
    tunnel.signal(Signal::HUP);
    tunnel.logs("reloaded");
    backend.open(&tunnel);
    assert_eq!(full_handshakes(&status), 2.0);
}

#[test]
fn a_tunnel_refuses_an_older_list() {
    let folder = folder_with_list();
    let older = fs::read(folder.path("crl.pem")).unwrap();
    revoke(&folder, "cert.pem");
    let server = folder.serve("");
    let tunnel = folder.tunnel(&server, "--crl crl.pem");
    fs::write(folder.path("crl.pem"), older).unwrap();
    assert!(reload(&tunnel).contains("the old settings stay"));
    read_to_reset(&mut tunnel.dial());
    tunnel.logs("Revoked");
}

#[test]
fn neither_command_reloads_a_certificate_that_cannot_work() {
    let folder = Folder::new();
    let backend = Backend::new();
    let server = folder.serve(&(backend.flag() + " --client-ca ca.pem"));
    let tunnel = folder.tunnel(&server, &folder.issue_client("alice"));
    let of_server = Leaf::server(["localhost"]).unwrap();
    let of_client = Leaf::client("alice").unwrap();
    let minutes = Duration::from_mins(30);
    for (service, name, right, wrong) in [
        (&server, "cert.pem", &of_server, &of_client),
        (&tunnel, "alice/cert.pem", &of_client, &of_server),
    ] {
        reissue(&folder, name, right.clone(), SystemTime::now() - minutes);
        assert!(reload(service).contains("the old settings stay"));
        reissue(&folder, name, wrong.clone(), SystemTime::now() + minutes);
        assert!(reload(service).contains("the old settings stay"));
    }
    backend.open(&tunnel);
}

/// Opens a connection under the certificate `name`, lets that expire, and has `judge` reload.
fn outlives_its_certificate(name: &str, leaf: &Leaf, judge: fn(&[Service; 2]) -> &Service) {
    let folder = folder_with_list();
    let backend = Backend::new();
    let at_tunnel = folder.issue_client("alice") + " --crl crl.pem";
    let at_server = backend.flag() + " --client-ca ca.pem --crl crl.pem";
    // A busy machine may need more time for the handshake.
    let (end, services, mut ends) = ([3, 10, 100].into_iter())
        .find_map(|seconds| {
            let end = SystemTime::now() + Duration::from_secs(seconds);
            reissue(&folder, name, leaf.clone(), end);
            let server = folder.serve(&at_server);
            let tunnel = folder.tunnel(&server, &at_tunnel);
            let near = tunnel.dial();
            until(|| backend.has_client() || near.take_error().unwrap().is_some());
            let far = backend.has_client().then(|| backend.accept())?;
            Some((end, [server, tunnel], (near, far)))
        })
        .unwrap();
    until(|| SystemTime::now() > end + Duration::from_secs(1));

    assert!(reload(judge(&services)).contains("reloaded"));
    talk(&mut ends);
    revoke(&folder, name);
    judge(&services).signal(Signal::HUP);
    judge(&services).logs("is now refused");
    read_to_reset(&mut ends.0);
}

#[test]
fn a_clients_expiry_closes_no_connection_but_its_revocation_then_does() {
    let leaf = Leaf::client("alice").unwrap();
    outlives_its_certificate("alice/cert.pem", &leaf, |[server, _]| server);
}

#[test]
fn a_servers_expiry_closes_no_connection_but_its_revocation_then_does() {
    let leaf = Leaf::server(["localhost"]).unwrap();
    outlives_its_certificate("cert.pem", &leaf, |[_, tunnel]| tunnel);
}

#[test]
fn a_certificate_that_expires_during_a_resumption_fails_no_request() {
    let folder = Folder::new();
    let backend = Backend::new();
    let leaf = Leaf::server(["localhost"]).unwrap();
    let end = SystemTime::now() + Duration::from_secs(15);
    reissue(&folder, "cert.pem", leaf.clone(), end);
    let server = folder.serve(&backend.flag());
    let tunnel = folder.tunnel(&server, "--metrics 127.0.0.1:0");
    let status = tunnel.announced("metrics on ");
    backend.open(&tunnel);
    until(|| metric(&status, "optls_connections_open") == 0.0);
    reissue(&folder, "cert.pem", leaf, end + Duration::from_mins(30));
    reload(&server);
    reload(&tunnel);

    until(|| SystemTime::now() > end - Duration::from_secs(1));
    server.signal(Signal::STOP);
    let near = tunnel.dial();
    until(|| SystemTime::now() > end + Duration::from_secs(1));
    server.signal(Signal::CONT);
    talk(&mut (near, backend.accept()));
}

#[test]
fn a_fallback_certificate_of_the_wrong_role_is_not_reloaded() {
    let folder = Folder::new();
    let issue = "cert issue --ca . --algorithm p256 --name localhost --out web --force";
    folder.succeeds(issue, "");
    let server = folder.serve("--fallback-cert web/cert.pem --fallback-key web/key.pem");
    folder.succeeds(&format!("{issue} --client"), "");
    assert!(reload(&server).contains("is not a server's"));
    folder.succeeds(issue, "");
    assert!(reload(&server).contains("reloaded"));
}
