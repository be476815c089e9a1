//! MIKE in `optls key`, `optls cert` and `optls speed`.

use rustls_optls::nike::{Backend, Set};
use serde_json::Value;

use crate::Folder;

/// The keys and the secret of RFC 7748, section 6.1.
const X25519_SECRET: &str = "77076d0a7318a57d3c16c17251b26645df4c2f87ebc0992ab177fba51db92c2a";
const X25519_PEER: &str = "de9edb7d7b7dc1b4d35b61c2ece435373f8343c85b78674dadfc7e146f882b4f";
const X25519_SHARED: &str = "4a5d9d5ba4ce2de1728e3bf480350f25e07e21c947d19e3376f09b3c1e161742";

fn vectors(set: &str) -> Value {
    let file = include_str!("../../../mike-nike/tests/mike/vectors.json");
    serde_json::from_str::<Value>(file).unwrap()[set].take()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

impl Folder {
    /// Writes `NAME.hex` and `NAME.raw`.
    fn write_bare(&self, name: &str, digits: &str) {
        self.write(&format!("{name}.hex"), format!("{digits}\r\n"));
        let bytes = base16ct::lower::decode_vec(digits).unwrap();
        self.write(&format!("{name}.raw"), bytes);
    }
}

#[test]
fn bare_keys_of_each_set_and_kind_give_the_known_answers() {
    let folder = Folder::new();
    let sets = Vec::from_iter(Set::all().filter(|set| set.name().starts_with("mike")));
    assert!(sets.iter().map(|set| set.id()).eq(19..=24));
    for set in sets {
        let vectors = vectors(set.name());
        let secret = text(&vectors["alice"]["secret"]);
        let peer = text(&vectors["bob"]["public"]);
        let shared = text(&vectors["shared"]);
        folder.write_bare("plain", secret);
        folder.write_bare("plain-peer", peer);
        folder.write_bare("hybrid", &format!("{X25519_SECRET}{secret}"));
        folder.write_bare("hybrid-peer", &format!("{X25519_PEER}{peer}"));

        let run = |arguments: &str| folder.run(&format!("key {arguments} --set {set}"));
        let public = run("public plain.hex --hex");
        assert_eq!(public.trim(), text(&vectors["alice"]["public"]));
        assert_eq!(run("shared plain.raw plain-peer.hex").trim(), shared);
        assert_eq!(
            run("shared hybrid.hex hybrid-peer.raw").trim(),
            format!("{X25519_SHARED}{shared}")
        );

        // Secret and public keys of either kind have four different lengths.
        for kind in ["plain", "hybrid"] {
            let check = format!("key check {kind}.raw --set {set}");
            folder.refuses(&check, 1, "this is a secret key");
            let public = format!("key public {kind}-peer.raw --set {set}");
            folder.refuses(&public, 1, "this is a public key");
        }
    }
}

#[test]
fn new_keys_agree_on_each_back_end_and_with_fault_checks() {
    let set: Set = "mike-fast-1".parse().unwrap();
    for kind in ["", "--hybrid"] {
        let folder = Folder::new();
        for name in ["a", "b"] {
            folder.run(&format!("key new --set {set} {kind} --out {name}.pem"));
            folder.run(&format!("key public {name}.pem --out {name}.pub"));
        }
        let verdict = folder.run("key check a.pub");
        assert!(verdict.ends_with("mike-fast-1 public key\n"), "{verdict}");
        let derived = folder.run("key shared a.pem b.pub --label x");
        assert_ne!(derived, folder.run("key shared a.pem b.pub --label y"));
        for backend in Backend::all() {
            let shared =
                format!("key shared b.pem a.pub --label x --fault-checks --backend {backend}");
            if set.backends().contains(&backend) {
                assert_eq!(folder.run(&shared), derived);
            } else {
                folder.refuses(&shared, 1, "back end is not available");
            }
        }
    }
}

#[test]
fn invalid_keys_are_neither_used_nor_certified() {
    let folder = Folder::new();
    let vectors = vectors("mike-fast-1");
    folder.write("own.hex", text(&vectors["alice"]["secret"]));
    for key in vectors["invalid"].as_object().unwrap().values() {
        folder.write("bad.hex", text(key));
        for command in [
            "key check",
            "key shared own.hex",
            "cert new --out pki --public-key",
        ] {
            let arguments = format!("{command} bad.hex --set mike-fast-1");
            folder.refuses(&arguments, 1, "bad.hex: invalid public key: ");
        }
    }
    folder.write("zero.hex", "00".repeat(29));
    folder.refuses("key public zero.hex --set mike-fast-1", 1, "3 modulo 8");
}

#[test]
fn a_certificate_holds_it_only_beside_x25519() {
    let folder = Folder::new();
    let holds_hybrid_key = || {
        let shown = folder.run("cert show pki/cert.pem");
        assert!(shown.contains("hybrid mike-fast-1"), "{shown}");
    };
    // A folder keeps its set, and its kind of key if the set has that kind.
    folder.run("cert new --set ctidh-512 --plain --out pki");
    folder.run("cert new --set mike-fast-1 --out pki --force");
    holds_hybrid_key();
    folder.run("cert new --out pki --force");
    holds_hybrid_key();

    folder.run("key new --set mike-fast-1 --out plain.pem");
    folder.run("key public plain.pem --out plain.pub");
    let cause = "a certificate holds a key of mike-fast-1 only beside X25519";
    folder.refuses("cert new --plain --out pki --force", 1, cause);
    for (source, file) in [
        ("--set mike-fast-1 --plain", ""),
        ("--key plain.pem", "plain.pem: "),
        ("--public-key plain.pub", "plain.pub: "),
    ] {
        let issue = format!("cert issue --ca pki --name a --out a {source}");
        folder.refuses(&issue, 1, &format!("{file}{cause}"));
    }
    holds_hybrid_key();
}

#[test]
fn speed_times_it() {
    let json = Folder::new().run("speed --set mike-fast-1 --runs 2 --json");
    let report: Value = serde_json::from_str(&json).unwrap();
    let rows = report["sets"][0]["operations"].as_array().unwrap();
    let derivation = rows.iter().find(|row| row["operation"] == "derivation");
    assert!(derivation.unwrap()["median_s"].as_f64().unwrap() > 0.0);
}
