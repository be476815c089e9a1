//! What a CA remembers, and revoking by it.

use std::fs;
use std::path::PathBuf;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use crate::Folder;

pub const REVOKE: &str = "cert revoke --ca pki --list crl.pem";

impl Folder {
    pub fn with_ca() -> Self {
        let folder = Self::new();
        folder.run("cert ca --algorithm ed25519 --out pki");
        folder
    }

    pub fn client(&self, name: &str, options: &str) {
        self.run(&format!(
            "cert issue --ca pki --algorithm ed25519 --client --name {name} {options}"
        ));
    }

    pub fn serial(&self, folder: &str) -> String {
        base16ct::lower::encode_string(&self.leaf(&format!("{folder}/cert.pem")).serial_number)
    }

    /// The state that the CA in `pki` lists for the certificate with this number.
    #[track_caller]
    pub fn state(&self, serial: &str) -> String {
        let table = self.run("cert list --ca pki");
        let row = table.lines().find_map(|line| line.strip_prefix(serial));
        row.expect(&table).split_whitespace().next().unwrap().into()
    }

    /// The standard error of a command that must succeed.
    #[track_caller]
    pub fn notes(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{arguments}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn wait_for_expiry(&self, folder: &str) {
        let validity = self.leaf(&format!("{folder}/cert.pem")).validity;
        while validity.contains(SystemTime::now()) {
            sleep(Duration::from_millis(50));
        }
    }

    /// Leaves of the CA what a release would have written.
    pub fn forget(&self) {
        fs::remove_dir_all(self.in_pki("issued-").unwrap()).unwrap();
        (self.in_pki("last-list-").into_iter()).for_each(|copy| fs::remove_file(copy).unwrap());
    }

    fn in_pki(&self, prefix: &str) -> Option<PathBuf> {
        let mut entries = fs::read_dir(self.0.path().join("pki")).unwrap().flatten();
        let entry = entries.find(|it| it.file_name().to_string_lossy().starts_with(prefix));
        Some(entry?.path())
    }
}

#[test]
fn the_list_has_every_certificate_with_its_state() {
    let folder = Folder::with_ca();
    folder.client("brief", "--out brief --lifetime 1s");
    folder.client("spiffe://example.org/alice", "--out alice");
    folder.client("bob\u{202e}", "--out bob");
    folder.run("cert ca --algorithm ed25519 --ca pki --name Issuing --out issuing");
    folder.run(&format!("{REVOKE} bob/cert.pem"));
    let again = "cert issue --ca pki --algorithm ed25519 --name refused.test --out bob";
    folder.refuses(again, 1, "exists");
    folder.wait_for_expiry("brief");

    let states = ["brief", "alice", "bob"].map(|name| folder.state(&folder.serial(name)));
    assert_eq!(states, ["expired", "valid", "revoked"]);
    let table = folder.run("cert list --ca pki");
    assert!(table.contains("client  spiffe://example.org/alice\n"));
    assert!(table.contains("CA      Issuing\n"), "{table}");
    assert!(table.contains("bob\\u{202e}"), "{table}");
    assert!(!table.contains("refused.test"));
    assert_eq!(folder.notes("cert list --ca pki"), "");
    folder.refuses(&format!("{REVOKE} --name brief"), 1, "has expired");
}

#[test]
fn commands_at_once_are_all_on_record() {
    let folder = Folder::with_ca();
    folder.forget();
    let issue = |out| format!("cert issue --ca pki --algorithm ed25519 --name a.test --out {out}");
    assert_eq!(folder.race(&Vec::from_iter((0..6).map(issue))), 6);
    folder.run(&format!("{REVOKE} --name a.test"));
    assert_eq!(folder.revoked("crl.pem"), 6);
}

#[test]
fn a_name_revokes_all_that_have_it() {
    let folder = Folder::with_ca();
    folder.client("alice", "--out alice");
    folder.client("alice.b", "--out other");
    let first = folder.serial("alice");
    folder.run("cert renew alice --ca pki");
    let mistyped = format!("{REVOKE} --name alice --name alicia");
    folder.refuses(&mistyped, 1, "has the name \"alicia\"");
    assert!(!folder.exists("crl.pem"));

    assert_eq!(folder.notes(&format!("{REVOKE} --name ALICE")), "");
    let states = [first, folder.serial("alice"), folder.serial("other")];
    let states = states.map(|serial| folder.state(&serial));
    assert_eq!(states, ["revoked", "revoked", "valid"]);
}

#[test]
fn a_serial_number_may_be_spelt_as_openssl_does() {
    let folder = Folder::with_ca();
    let spellings: [fn(&str) -> String; 4] = [
        str::to_owned,
        |hex| format!("serial={}", hex.to_uppercase()),
        |hex| format!("0x00{hex}"),
        |hex| Vec::from_iter((0..32).step_by(2).map(|at| &hex[at..at + 2])).join(":"),
    ];
    for spell in spellings {
        folder.client("alice", "--out alice --force");
        let serial = folder.serial("alice");
        folder.run(&format!("{REVOKE} --serial {}", spell(&serial)));
        assert_eq!(folder.state(&serial), "revoked");
    }
    folder.refuses(&format!("{REVOKE} --serial 4a"), 1, "serial number 4a");
    for (serial, cause) in [("4g", "hex"), (":", "hex"), (&"1".repeat(129), "64 bytes")] {
        folder.refuses(&format!("{REVOKE} --serial {serial}"), 2, cause);
    }
    assert_eq!(folder.revoked("crl.pem"), 4);
}

#[test]
fn a_ca_from_before_the_record_says_what_it_may_miss() {
    let folder = Folder::with_ca();
    folder.client("alice", "--out old");
    folder.forget();
    let by_name = format!("{REVOKE} --name alice");
    folder.refuses(&by_name, 1, "are not on record");
    folder.client("alice", "--out new");
    let by_serial = format!("{REVOKE} --serial {} --serial F01", folder.serial("old"));
    for command in ["cert list --ca pki", &by_name, &by_serial] {
        assert!(folder.notes(command).contains("are not on record"));
    }
    folder.run(&format!("{REVOKE} --serial 80"));
    let list = folder.run("cert show crl.pem");
    assert!(
        list.contains(" 0f01\n") && list.contains(" 0080\n"),
        "{list}"
    );
    assert_eq!(folder.revoked("crl.pem"), 4);
}

#[test]
fn nothing_is_issued_that_cannot_be_recorded() {
    let folder = Folder::with_ca();
    let issue = "cert issue --algorithm ed25519 --name a.test --out site";
    let header = folder.in_pki("issued-").unwrap().join("record.json");
    for (contents, cause) in [("{\"format\":2}", "of format 2"), ("{", "is damaged")] {
        fs::write(&header, contents).unwrap();
        folder.refuses(&format!("{issue} --ca pki"), 1, cause);
        folder.refuses("cert list --ca pki", 1, cause);
    }
    let elsewhere = format!("{issue} --ca pki --ca-record nowhere");
    folder.refuses(&elsewhere, 1, "nowhere is not a folder");
    assert!(!folder.exists("site/cert.pem"));
}

#[test]
fn a_lifetime_may_be_of_any_unit() {
    let folder = Folder::with_ca();
    folder.client("alice", "--out alice --lifetime 90s");
    let lifetime = folder.leaf("alice/cert.pem").validity.lifetime();
    assert_eq!(lifetime, Duration::from_secs(90));
    folder.run(&format!("{REVOKE} --lifetime 1s"));
    sleep(Duration::from_secs(1));
    assert!(folder.run("cert show crl.pem").contains("(expired)"));
    for (value, cause) in [
        ("30", "unit needed"),
        ("0s", "between a second"),
        ("101y", "36525 days"),
        ("1h --days 1", "cannot be used with"),
    ] {
        folder.refuses(&format!("{REVOKE} --lifetime {value}"), 2, cause);
    }
}
