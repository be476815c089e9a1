//! Hybrid keys in `optls key` and `optls cert`.

use rustls_optls::{Identity, KeyKind};

use crate::Folder;

impl Folder {
    fn identity(&self, chain: &str, key: &str) -> Identity {
        Identity::from_pem(self.read(chain), self.read(key)).unwrap()
    }
}

#[test]
fn stored_files_give_the_stored_results() {
    let folder = Folder::with_data("hybrid");
    assert_eq!(folder.run("key public alice.pem"), folder.read("alice.pub"));
    assert_eq!(
        folder.run("key shared alice.pem bob.pub"),
        folder.read("shared.hex")
    );
    assert_eq!(
        folder.run("key shared alice.pem bob.pub --label stored"),
        folder.read("derived.hex")
    );
    let both = folder.read("alice.pem") + &folder.read("bob.pub");
    assert_eq!(
        folder.run_with_input("key shared - -", &both),
        folder.read("shared.hex")
    );
    let identity = folder.identity("cert.pem", "key.pem");
    assert_eq!(
        (identity.key_kind(), identity.set().name()),
        (KeyKind::Hybrid, "dctidh-2048")
    );
}

#[test]
fn two_hybrid_keys_agree_in_any_form_and_never_with_a_plain_one() {
    let folder = Folder::new();
    for (name, kind) in [("a", "--hybrid"), ("b", "--hybrid"), ("plain", "")] {
        folder.run(&format!("key new --set ctidh-512 {kind} --out {name}.pem"));
        folder.run(&format!("key public {name}.pem --out {name}.pub"));
    }
    folder.run("key public a.pem --hex --fault-checks --out a.hex");
    for file in ["a.pub", "a.hex --set ctidh-512"] {
        assert_eq!(
            folder.run(&format!("key check {file}")),
            "valid hybrid ctidh-512 public key\n"
        );
    }
    for label in ["", "--label x --length 40"] {
        let shared = |keys| folder.run(&format!("key shared {keys} {label}"));
        assert_eq!(shared("a.pem b.pub"), shared("b.pem a.hex"));
    }
    folder.refuses(
        "key shared a.pem plain.pub",
        1,
        "plain.pub: this is a plain key, not a hybrid",
    );
    folder.refuses(
        "key shared plain.pem a.hex",
        1,
        "a.hex: this is a hybrid key",
    );
    folder.refuses(
        "key public a.pem --set ctidh-1024",
        1,
        "ctidh-512, not ctidh-1024",
    );

    folder.write("zero.hex", "00".repeat(32) + &folder.read("a.hex")[64..]);
    for command in [
        "key check",
        "key shared b.pem",
        "cert new --out pki --public-key",
    ] {
        let cause = "zero.hex: invalid public key: its X25519 point has small order";
        folder.refuses(&format!("{command} zero.hex --set ctidh-512"), 1, cause);
    }
}

#[test]
fn a_hybrid_key_is_certified_shown_renewed_and_revoked() {
    let folder = Folder::new();
    folder.run("cert new --hybrid --set ctidh-512 --fallback --out pki");
    assert_eq!(
        folder.verify_server("pki/cert.pem", "pki/ca.pem", "localhost"),
        Ok(())
    );
    folder.run("key public pki/key.pem --out public.pem");
    let shown = folder.run("cert show pki/key.pem public.pem pki/cert.pem");
    assert_eq!(
        shown.matches("key        hybrid ctidh-512").count(),
        3,
        "{shown}"
    );

    let issue = "cert issue --ca pki --client --name alice --out alice --force";
    for (source, key) in [
        ("--key pki/key.pem", "pki/key.pem"),
        ("--public-key public.pem --hybrid", "pki/key.pem"),
        ("--hybrid --set ctidh-512", "alice/key.pem"),
    ] {
        folder.run(&format!("{issue} {source}"));
        assert_eq!(
            folder.identity("alice/cert.pem", key).key_kind(),
            KeyKind::Hybrid
        );
    }
    folder.run("cert revoke --ca pki --list crl.pem alice/cert.pem");

    folder.run("key new --set ctidh-512 --out plain.pem");
    folder.refuses(
        &format!("{issue} --hybrid --key plain.pem"),
        1,
        "plain.pem: --hybrid was given",
    );
    folder.refuses(
        &format!("{issue} --hybrid --algorithm p256"),
        2,
        "cannot be used with",
    );
}
