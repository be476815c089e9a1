//! What a CA's files admit, and what no command may lose.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::Folder;

const QUICK: &str = "--algorithm ed25519";

impl Folder {
    pub fn key_in(&self, name: &str) -> String {
        let shown = self.run(&format!("cert show {name}"));
        let line = shown.lines().find_map(|line| line.strip_prefix("  key"));
        line.unwrap().trim().into()
    }

    pub fn revoked(&self, list: &str) -> usize {
        self.run(&format!("cert show {list}"))
            .matches("revoked")
            .count()
    }
}

#[test]
fn a_new_key_is_hybrid_and_a_reissued_one_is_like_the_old() {
    let folder = Folder::new();
    folder.run("cert new --set ctidh-512 --out pki");
    assert_eq!(folder.key_in("pki/key.pem"), "hybrid ctidh-512");
    let issue = "cert issue --ca pki --name localhost --out site --force";
    for (flags, expected) in [
        ("--set ctidh-512", "hybrid ctidh-512"),
        ("", "hybrid ctidh-512"),
        ("--plain", "ctidh-512"),
        ("", "ctidh-512"),
        ("--set ctidh-1024", "ctidh-1024"),
        ("--algorithm p256", "p256"),
        ("", "p256"),
        ("--algorithm mlkem512", "mlkem512"),
        ("", "mlkem512"),
        ("--set ctidh-512", "hybrid ctidh-512"),
        ("--plain", "ctidh-512"),
    ] {
        folder.run(&format!("{issue} {flags}"));
        assert_eq!(folder.key_in("site/key.pem"), expected, "{flags}");
    }
    fs::remove_file(folder.0.path().join("site/cert.pem")).unwrap();
    let key = folder.0.path().join("site/key.pem");
    fs::set_permissions(&key, Permissions::from_mode(0o640)).unwrap();
    folder.run(issue);
    assert_eq!(folder.key_in("site/key.pem"), "ctidh-512");
    assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o640);
    folder.refuses(
        &format!("{issue} --plain --key pki/key.pem"),
        1,
        "no plain key",
    );
}

#[test]
fn an_intermediates_file_trusts_only_what_it_issued() {
    let folder = Folder::new();
    folder.run(&format!("cert ca {QUICK} --out root"));
    for (parent, ca) in [("root", "a"), ("root", "b"), ("a", "below-a")] {
        folder.run(&format!("cert ca {QUICK} --ca {parent} --out {ca}"));
        folder.run(&format!(
            "cert issue {QUICK} --ca {ca} --name site.test --out {ca}"
        ));
    }
    let admits = |ca: &str, site: &str| {
        (folder.verify_server(
            &format!("{site}/cert.pem"),
            &format!("{ca}/ca.pem"),
            "site.test",
        ))
        .is_ok()
    };
    assert!(admits("a", "a") && admits("a", "below-a") && !admits("a", "b"));
    assert!(!admits("below-a", "a"));
    assert!(admits("root", "a") && admits("root", "b") && admits("root", "below-a"));

    let both = folder.read("below-a/ca.pem") + &folder.read("below-a/ca-key.pem");
    folder.run_with_input(
        &format!("cert issue {QUICK} --ca - --ca-record below-a --name site.test --out piped"),
        &both,
    );
    assert!(admits("root", "piped"));

    // A bundle still trusts its root, and says so.
    folder.write(
        "a/ca.pem",
        folder.read("a/ca.pem") + &folder.read("root/ca.pem"),
    );
    assert!(admits("a", "b"));
    folder.refuses(
        "connect unix:nowhere --name site.test --ca a/ca.pem",
        1,
        "a/ca.pem: this trusts all that",
    );
}

#[test]
fn only_its_own_flag_replaces_a_ca() {
    let folder = Folder::new();
    let new = format!("cert new {QUICK} --fallback --out pki");
    folder.run(&new);
    let cas = || {
        ["ca", "ca-key", "fallback-ca", "fallback-ca-key"]
            .map(|name| folder.read(&format!("pki/{name}.pem")))
    };
    let before = cas();
    let old_leaf = folder.read("pki/cert.pem");
    folder.refuses(&new, 1, "pki/key.pem exists");
    folder.run(&format!("{new} --force"));
    assert_ne!(folder.read("pki/cert.pem"), old_leaf);
    assert_eq!(
        folder.verify_server("pki/cert.pem", "pki/ca.pem", "localhost"),
        Ok(())
    );

    for command in [
        &format!("{new} --ca-algorithm p256"),
        "cert ca --out pki",
        "key new --set ctidh-512 --out pki/ca-key.pem",
        "key new --set ctidh-512 --out pki/ca.pem",
        "ticket-keys new pki/fallback-ca-key.pem",
    ] {
        folder.refuses(&format!("{command} --force"), 1, "--replace-ca");
    }
    assert_eq!(cas(), before);

    // Its key belongs on another machine.
    fs::remove_file(folder.0.path().join("pki/ca-key.pem")).unwrap();
    folder.refuses(&format!("{new} --force"), 1, "--replace-ca");
    folder.run("cert ca --out pki --replace-ca");
    assert_ne!(cas()[0], before[0]);
}

#[test]
fn no_missing_or_outdated_list_is_continued() {
    let folder = Folder::new();
    folder.run(&format!("cert new {QUICK} --out pki"));
    let revoke = "cert revoke --ca pki --list";
    folder.run(&format!("{revoke} crl.pem"));
    folder.write("backup.pem", folder.read("crl.pem"));
    folder.run(&format!("{revoke} crl.pem pki/cert.pem"));

    folder.refuses(&format!("{revoke} clr.pem"), 1, "this CA has issued a list");
    folder.refuses(&format!("{revoke} backup.pem"), 1, "not the last list");
    folder.refuses(
        "cert revoke --ca pki/ca.pem --ca-key pki/ca-key.pem --list clr.pem",
        1,
        "has issued a list",
    );
    assert!(!folder.exists("clr.pem"));

    // The message says how to get the list back.
    fs::remove_file(folder.0.path().join("crl.pem")).unwrap();
    let message = folder
        .command(&format!("{revoke} crl.pem"))
        .output()
        .unwrap()
        .stderr;
    let message = String::from_utf8(message).unwrap();
    let copy = message
        .split_once("`cp ")
        .unwrap()
        .1
        .split_once(" crl.pem`")
        .unwrap()
        .0;
    folder.write("crl.pem", folder.read(copy));
    folder.run(&format!("{revoke} crl.pem"));
    assert_eq!(folder.revoked("crl.pem"), 1);

    folder.run(&format!("{revoke} fresh.pem --new-list"));
    assert_eq!(folder.revoked("fresh.pem"), 0);
    folder.run("cert ca --out pki --replace-ca");
    folder.run(&format!("{revoke} first.pem"));
}

#[test]
fn every_leaf_of_a_file_is_revoked() {
    let folder = Folder::new();
    folder.run(&format!("cert new {QUICK} --out pki"));
    folder.run(&format!(
        "cert issue {QUICK} --ca pki --name site.test --out site"
    ));
    folder.write(
        "both.pem",
        folder.read("pki/cert.pem") + &folder.read("site/cert.pem"),
    );
    folder.run("cert revoke --ca pki --list crl.pem both.pem");
    assert_eq!(folder.revoked("crl.pem"), 2);
}
