//! `optls cert renew`.

use std::fs;
use std::time::Duration;

use crate::Folder;
use crate::record::REVOKE;

const RENEW: &str = "cert renew alice --ca pki";

#[test]
fn all_stays_but_the_key_and_the_dates() {
    let folder = Folder::with_ca();
    for options in [
        "--set ctidh-512 --name a.test,*.b.test,192.0.2.1,spiffe://a.test/web",
        "--set ctidh-512 --plain --client --name Alice",
        "--set mike-rigorous-1 --client --name spiffe://a.test/alice",
        "--algorithm mlkem512 --name a.test",
    ] {
        let issue = "cert issue --ca pki --out alice --force --lifetime 10m";
        folder.run(&format!("{issue} {options}"));
        let old = folder.leaf("alice/cert.pem");
        let kind = folder.key_in("alice/key.pem");
        folder.run(RENEW);
        let new = folder.leaf("alice/cert.pem");
        assert_eq!(folder.key_in("alice/key.pem"), kind);
        assert_ne!(new.public_key, old.public_key);
        assert_eq!(new.validity.lifetime(), Duration::from_mins(10));
        assert_eq!(
            new.names.join(",").contains("spiffe://"),
            options.contains("spiffe://")
        );
        assert_eq!(
            (new.subject, new.names, new.roles),
            (old.subject, old.names, old.roles)
        );
    }
}

#[test]
fn a_plain_key_becomes_hybrid_on_request() {
    let folder = Folder::with_ca();
    for (name, kind) in [("alice", "plain"), ("bob", "plain"), ("carol", "hybrid")] {
        let issue = "cert issue --ca pki --client --set ctidh-512";
        folder.run(&format!("{issue} --{kind} --name {name} --out {name}"));
    }
    let old = folder.leaf("alice/cert.pem");
    folder.run(&format!("{RENEW} --hybrid"));
    assert_eq!(
        folder.key_in("alice/key.pem"),
        folder.key_in("carol/key.pem")
    );
    let new = folder.leaf("alice/cert.pem");
    assert_eq!((new.names, new.roles), (old.names, old.roles));

    fs::remove_file(folder.0.path().join("bob/key.pem")).unwrap();
    folder.refuses("cert renew bob --ca pki --hybrid", 1, "does not exist");
}

#[test]
fn a_certificate_that_is_overwritten_can_still_be_revoked_by_name() {
    for (place, issue) in [
        ("site", "cert issue --ca pki --out site"),
        ("pki", "cert new --out pki"),
    ] {
        let folder = Folder::with_ca();
        let issue = format!("{issue} --set ctidh-512 --name a.test --force");
        folder.run(&issue);
        let old = folder.serial(place);
        folder.forget();
        folder.run(&issue);
        folder.run(&format!("{REVOKE} --new-list --name a.test"));
        assert_eq!(folder.state(&old), "revoked", "{issue}");
    }
}

#[test]
fn nothing_happens_until_it_is_due() {
    let folder = Folder::with_ca();
    folder.client("alice", "--out alice --days 40");
    let serial = folder.serial("alice");
    assert_eq!(folder.run(&format!("{RENEW} --within 30d")), "");
    assert_eq!(folder.serial("alice"), serial);
    folder.run(&format!("{RENEW} --within 41d --days 5000"));
    assert_ne!(folder.serial("alice"), serial);
    folder.refuses(&format!("{RENEW} --within 20y"), 1, "takes a new CA");
    folder.refuses(&format!("{RENEW} --within 30"), 2, "unit needed");
}

#[test]
fn the_key_stays_on_request_or_if_it_is_elsewhere() {
    let folder = Folder::with_ca();
    folder.client("alice", "--out alice");
    let first = folder.leaf("alice/cert.pem");
    assert_eq!(
        folder.run(&format!("{RENEW} --reuse-key")),
        "alice/cert.pem\n"
    );
    folder.client("bob", "--out bob");
    folder.write("alice/key.pem", folder.read("bob/key.pem"));
    folder.refuses(RENEW, 1, "is not the certificate's key");
    fs::remove_file(folder.0.path().join("alice/key.pem")).unwrap();
    assert_eq!(folder.run(RENEW), "alice/cert.pem\n");
    assert_eq!(folder.leaf("alice/cert.pem").public_key, first.public_key);
    let notes = folder.notes(&format!("{REVOKE} alice/cert.pem"));
    assert_eq!(notes.matches("same key, and stays valid").count(), 2);

    folder.write(
        "bob/cert.pem",
        folder.read("bob/cert.pem") + &folder.read("bob/key.pem"),
    );
    folder.refuses("cert renew bob --ca pki", 1, "would lose the rest");
    folder.refuses("cert renew bob/cert.pem --ca pki", 1, "is not a folder");
}

#[test]
fn a_fallback_is_renewed_by_its_own_ca() {
    let folder = Folder::new();
    folder.run("cert new --algorithm ed25519 --fallback --out pki");
    let written = folder.run("cert renew pki --ca pki");
    assert!(written.ends_with("pki/fallback-key.pem\npki/fallback-cert.pem\n"));
    let verified =
        folder.verify_server("pki/fallback-cert.pem", "pki/fallback-ca.pem", "localhost");
    assert_eq!(verified, Ok(()));
    fs::remove_file(folder.0.path().join("pki/fallback-ca-key.pem")).unwrap();
    let notes = folder.notes("cert renew pki --ca pki");
    assert!(notes.contains("fallback-cert.pem is not renewed"));
}

#[test]
fn a_revoked_or_foreign_certificate_is_not_renewed() {
    let folder = Folder::new();
    for ca in ["pki", "namesake"] {
        folder.run(&format!(
            "cert ca --algorithm ed25519 --name Root --out {ca}"
        ));
    }
    folder.client("alice", "--out expired --lifetime 1s");
    folder.client("alice", "--out alice");
    folder.wait_for_expiry("expired");
    folder.refuses("cert renew alice --ca namesake", 1, "not issued by this CA");
    folder.run(&format!("{REVOKE} --name alice"));
    folder.refuses(RENEW, 1, "has revoked it");
    folder.refuses("cert renew expired --ca pki", 1, "revoked a later");
    let moved = "cert renew alice --ca namesake --previous-ca pki";
    folder.refuses(moved, 1, "has revoked it");
}

#[test]
fn a_ca_from_before_the_record_must_first_see_its_list() {
    let folder = Folder::with_ca();
    folder.client("alice", "--out alice");
    folder.client("bob", "--out bob");
    folder.run(&format!("{REVOKE} bob/cert.pem"));
    folder.forget();
    folder.refuses(RENEW, 1, "--ca-key pki/ca-key.pem --list FILE");
    folder.run(REVOKE);
    folder.refuses("cert renew bob --ca pki", 1, "has revoked it");
    let old = folder.serial("alice");
    folder.run(RENEW);
    folder.run(&format!("{REVOKE} --name alice"));
    assert_eq!(folder.state(&old), "revoked");
}

#[test]
fn no_renewal_escapes_a_revocation_by_name() {
    let folder = Folder::with_ca();
    folder.client("alice", "--out alice");
    let mut commands = vec![RENEW.to_owned(); 6];
    commands.insert(3, format!("{REVOKE} --name alice"));
    folder.race(&commands);
    assert_eq!(folder.state(&folder.serial("alice")), "revoked");
}
