//! Reloads without a signal.

use std::os::unix::fs::symlink;
use std::time::{Duration, SystemTime};
use std::{fs, thread};

use rustls_pq::Leaf;

use crate::support::*;

fn watching(arguments: &str) -> String {
    arguments.replace("--no-watch", "")
}

fn issue_server(folder: &Folder, name: &str) {
    let issue = format!("cert issue --ca . --set ctidh-512 --name {name} --out {name}");
    folder.succeeds(&issue, "");
}

fn assert_named(folder: &Folder, server: &Service, name: &str) {
    let connect = server.connect(&format!("--ca ca.pem --set ctidh-512 --name {name}"));
    folder.succeeds(&connect, "200 OK");
}

#[test]
fn half_a_pair_changes_nothing_and_is_logged_once() {
    let folder = Folder::new();
    issue_server(&folder, "new");
    let server = folder.start(&(watching(SERVE) + " --metrics 127.0.0.1:0"));
    let status = server.announced("metrics on ");
    let unwatched = folder.serve("");
    let copy = |name| fs::copy(folder.path("new").join(name), folder.path(name)).unwrap();
    copy("cert.pem");
    server.logs("the old settings stay");
    copy("cert.pem");
    thread::sleep(Duration::from_secs(3));
    assert_named(&folder, &server, "localhost");
    assert_eq!(metric(&status, "optls_last_reload_successful"), 0.0);

    copy("key.pem");
    assert_eq!(server.logs("reloaded"), "reloaded the files\n");
    assert_named(&folder, &server, "new");
    assert_eq!(metric(&status, "optls_last_reload_successful"), 1.0);
    assert_named(&folder, &unwatched, "localhost");
    assert_eq!(unwatched.unread_log(), [""; 0]);
}

#[test]
fn a_certificate_that_comes_early_is_taken_once_it_is_valid() {
    let folder = Folder::new();
    let server = folder.start(&watching(SERVE));
    // It is valid for an hour.
    let end = SystemTime::now() + Duration::from_hours(1) + Duration::from_secs(5);
    reissue(&folder, "cert.pem", Leaf::server(["early"]).unwrap(), end);
    server.logs("reloaded");
    assert_named(&folder, &server, "early");
}

#[test]
fn a_swapped_link_is_followed_and_a_pipe_left_alone() {
    let folder = Folder::new();
    // As Kubernetes lays out a volume.
    let publish = |name| {
        issue_server(&folder, name);
        symlink(name, folder.path("..draft")).unwrap();
        fs::rename(folder.path("..draft"), folder.path("..data")).unwrap();
    };
    publish("old");
    symlink("..data/cert.pem", folder.path("tls.crt")).unwrap();
    symlink("..data/key.pem", folder.path("tls.key")).unwrap();
    let files = "--cert tls.crt --key tls.key --ticket-keys <(cat tickets.pem)";
    folder.succeeds("ticket-keys new tickets.pem", "");
    let serve = format!("exec \"$0\" serve {files} --listen 127.0.0.1:0 --timeout 5m");
    let server = Service::start(folder.shell(&serve));
    publish("new");
    fs::remove_dir_all(folder.path("old")).unwrap();
    server.logs("reloaded the files except /dev/fd/");
    assert_named(&folder, &server, "new");
}

#[test]
fn a_new_list_reaches_a_tunnel_even_while_its_files_never_rest() {
    let folder = Folder::new();
    folder.succeeds("cert revoke --ca . --list crl.pem", "");
    let backend = Backend::new();
    let server = folder.serve(&backend.flag());
    let flags = "--name localhost --ca ca.pem --crl crl.pem --set ctidh-512 --listen 127.0.0.1:0";
    let tunnel = folder.start(&format!("tunnel {} {flags}", server.address));
    let (_near, far) = backend.open(&tunnel);
    folder.succeeds("cert revoke --ca . --list crl.pem cert.pem", "");
    far.set_nonblocking(true).unwrap();
    until(|| {
        fs::copy(folder.path("ca.pem"), folder.path("draft")).unwrap();
        fs::rename(folder.path("draft"), folder.path("ca.pem")).unwrap();
        is_closed(&mut &far)
    });
    tunnel.logs("the server is now refused");
}
