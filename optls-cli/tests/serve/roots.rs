//! Changing the root, by the steps of docs/certificates.md.

use std::fs;

use rustix::process::Signal;

use crate::support::*;

const ALICE: &str = "spiffe://example.org/alice";

#[test]
fn the_root_changes_with_no_outage_and_no_revocation_lost() {
    let folder = Folder::new();
    let run = |arguments: &str| folder.succeeds(arguments, "");
    let trust = |cas: &[&str]| {
        let read = |ca, name| fs::read_to_string(folder.path(ca).join(name)).unwrap();
        let files = cas
            .iter()
            .map(|ca| read(ca, "ca.pem") + &read(ca, "crl.pem"));
        fs::write(folder.path("next.pem"), String::from_iter(files)).unwrap();
        fs::rename(folder.path("next.pem"), folder.path("trusted.pem")).unwrap();
    };
    let issue = "cert issue --ca . --set ctidh-512";
    run(&format!(
        "{issue} --name localhost,spiffe://example.org/web --out site"
    ));
    for out in ["alice", "straggler"] {
        run(&format!("{issue} --client --name {ALICE} --out {out}"));
    }
    folder.issue_client("bob");
    run("cert revoke --ca . --list crl.pem --name bob");
    trust(&["."]);

    let backend = Backend::new();
    let server = folder.start(&format!(
        "serve --cert site/cert.pem --key site/key.pem --listen 127.0.0.1:0 --timeout 5m {} \
         --client-ca trusted.pem --allow-name {ALICE} --allow-name bob",
        backend.flag()
    ));
    let tunnel = |name: &str| {
        folder.start(&format!(
            "tunnel {} --name localhost --ca trusted.pem --listen 127.0.0.1:0 --timeout 5m \
             --cert {name}/cert.pem --key {name}/key.pem",
            server.address
        ))
    };
    let alice = tunnel("alice");
    let is_refused = |name| is_closed(&mut tunnel(name).dial()) && !backend.has_client();
    let check = || {
        for service in [&server, &alice] {
            service.signal(Signal::HUP);
            service.logs("reloaded");
        }
        backend.open(&alice);
        // This one has no ticket.
        backend.open(&tunnel("alice"));
        assert!(is_refused("bob"));
    };
    let mut lasting = backend.open(&alice);

    run("cert ca --out new");
    run("cert revoke --ca new --list new/crl.pem");
    trust(&[".", "new"]);
    check();
    let renew = |name| format!("cert renew {name} --ca new --previous-ca . --within 30d");
    for name in ["site", "alice"] {
        folder.succeeds(&renew(name), "cert.pem");
        check();
        assert_eq!(run(&renew(name)), "");
    }
    folder.fails(&renew("bob"), 1, "has revoked it");
    talk(&mut lasting);
    backend.open(&tunnel("straggler"));
    let mut recent = backend.open(&alice);

    trust(&["new"]);
    check();
    talk(&mut recent);
    assert!(is_refused("straggler") && is_closed(&mut lasting.0));

    run(&format!(
        "cert revoke --ca new --list new/crl.pem --name {ALICE}"
    ));
    trust(&["new"]);
    server.signal(Signal::HUP);
    assert!(is_closed(&mut recent.0) && is_refused("alice"));
}
