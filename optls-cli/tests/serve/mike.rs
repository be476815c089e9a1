//! MIKE in `serve`, `connect` and `tunnel`.

use crate::support::*;

fn folder() -> Folder {
    let folder = Folder::new();
    folder.succeeds("cert new --set mike-fast-1 --out . --force", "");
    folder
}

#[test]
fn it_is_offered_only_when_it_is_named_and_only_beside_x25519() {
    let folder = folder();
    let server = folder.serve("");
    folder.fails(&server.connect("--ca ca.pem"), 1, "only if --set names");

    folder.succeeds("key public key.pem --out pin.pem", "");
    for trust in ["--ca ca.pem", "--pin pin.pem"] {
        let connect = server.connect(&format!("{trust} --set mike-fast-1"));
        let shown = folder.succeeds(&connect, "exchange: mlkem\nkey: hybrid");
        assert!(shown.contains("mike-fast-1"), "{shown}");
    }

    let connect = server.connect("--ca ca.pem --set mike-fast-1");
    for command in [SERVE, &connect] {
        let cause = "mike-fast-1 is used only beside X25519";
        folder.fails(&format!("{command} --exchange csidh"), 1, cause);
    }
}

#[test]
fn a_tunnel_presents_a_client_certificate() {
    let folder = folder();
    let issue = "cert issue --ca . --client --set mike-fast-1 --name alice --out alice";
    folder.succeeds(issue, "");
    let alice = "--cert alice/cert.pem --key alice/key.pem";
    let backend = Backend::new();
    let server = folder.serve(&format!("{} --client-ca ca.pem", backend.flag()));
    backend.open(&folder.tunnel(&server, &format!("{alice} --set mike-fast-1")));

    let unnamed = server.connect(&format!("--ca ca.pem {alice}"));
    folder.fails(
        &unnamed,
        1,
        "mike-fast-1, which we offer only if it is named",
    );
}
