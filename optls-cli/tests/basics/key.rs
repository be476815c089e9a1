use std::fs::{self, File};

use serde_json::Value;

use crate::Folder;

#[test]
fn two_new_keys_of_the_default_set_agree() {
    let folder = Folder::new();
    for name in ["alice", "bob"] {
        folder.run(&format!("key new --out {name}.pem"));
        folder.run(&format!("key public {name}.pem --out {name}.pub"));
    }
    let default = csidh_nike::ParameterSet::default();
    assert_eq!(
        folder.run("key check bob.pub"),
        format!("valid {default} public key\n")
    );
    let secret = folder.run("key shared alice.pem bob.pub");
    assert_eq!(secret.trim().len(), 2 * default.shared_secret_len());
    assert_eq!(
        secret,
        folder.run("key shared bob.pem alice.pub --threads 1")
    );
}

#[test]
fn bare_keys_give_the_known_answers() {
    let (folder, vectors) = with_vectors();
    let public = folder.run("key public --set ctidh-512 alice.secret --hex --backend portable");
    assert_eq!(public, line(&vectors["alice"]["public"]));
    let shared = "key shared --set CTIDH-512 alice.secret bob.public";
    assert_eq!(folder.run(shared), line(&vectors["shared"]));

    assert_eq!(
        folder.run(&format!("{shared} --fault-checks")),
        line(&vectors["shared"])
    );

    let derivations = read_json("csidh-nike/tests/fixtures/key-derivation.json");
    let derived = folder.run(&format!("{shared} --label example --length 16"));
    assert_eq!(derived, line(&derivations[0]["cases"][2]["key"]));
}

#[test]
fn a_key_can_come_from_standard_input() {
    let (folder, vectors) = with_vectors();
    let input = File::open(folder.0.path().join("bob.public")).unwrap();
    let mut command = folder.command("key shared --set ctidh-512 alice.secret -");
    let output = command.stdin(input).output().unwrap();
    assert_eq!(output.stdout, line(&vectors["shared"]).as_bytes());
}

#[test]
fn invalid_public_keys_give_no_secret() {
    let (folder, vectors) = with_vectors();
    for key in vectors["invalid_public"].as_object().unwrap().values() {
        folder.write("peer", line(key));
        let cause = "peer: invalid public key: it";
        folder.refuses("key check --set ctidh-512 peer", 1, cause);
        folder.refuses("key shared --set ctidh-512 alice.secret peer", 1, cause);
    }
}

#[test]
fn a_wrong_file_is_named_with_what_is_wrong() {
    let (folder, _) = with_vectors();
    folder.run("key new --set ctidh-512 --out a.pem");
    folder.run("key new --set ctidh-1024 --out b.pem");
    folder.run("key public b.pem --out b.pub");
    folder.write("huge", vec![b'0'; csidh_nike::MAX_KEY_FILE_LEN + 1]);
    for (arguments, cause) in [
        (
            "key check a.pem",
            "a.pem: this is a secret key, not a public key",
        ),
        ("key shared b.pub b.pem", "b.pub: this is a public key"),
        ("key shared a.pem b.pub", "ctidh-1024, not ctidh-512"),
        ("key check bob.public", "--set"),
        ("key check missing", "cannot read missing"),
        ("key check .", "cannot read ."),
        ("key check huge", "huge: the file is too large"),
    ] {
        folder.refuses(arguments, 1, cause);
    }
}

#[test]
fn a_file_is_replaced_only_with_force_and_never_by_its_own_public_key() {
    let folder = Folder::new();
    folder.run("key new --set ctidh-512 --out key.pem");
    let first = folder.read("key.pem");
    folder.refuses("key new --out key.pem", 1, "--force");
    folder.refuses(
        "key public key.pem --out ./key.pem --force",
        2,
        "the secret key itself",
    );
    folder.refuses("key new --out . --force", 1, "not a regular file");
    folder.refuses(
        "key new --out missing/key.pem",
        1,
        "cannot write missing/key.pem",
    );
    assert_eq!(folder.read("key.pem"), first);

    folder.run("key new --set ctidh-512 --out key.pem --force");
    assert_ne!(folder.read("key.pem"), first);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
#[cfg(unix)]
fn only_its_owner_can_read_a_secret_file_and_links_are_not_followed() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new();
    let path = |name| folder.0.path().join(name);
    folder.write("replaced.pem", "readable by all");
    for name in ["new.pem", "replaced.pem"] {
        folder.run(&format!("key new --out {name} --force"));
        assert_eq!(
            path(name).metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }

    symlink("elsewhere", path("link.pem")).unwrap();
    folder.refuses("key new --out link.pem --force", 1, "not a regular file");
    assert!(!path("elsewhere").exists());
}

/// A folder with the keys of the ctidh-512 vectors, in hex.
fn with_vectors() -> (Folder, Value) {
    let (folder, vectors) = (Folder::new(), read_json("testdata/vectors/ctidh-512.json"));
    folder.write("alice.secret", line(&vectors["alice"]["secret"]));
    folder.write("bob.public", line(&vectors["bob"]["public"]));
    (folder, vectors)
}

fn read_json(path: &str) -> Value {
    let path = format!("{}/../{path}", env!("CARGO_MANIFEST_DIR"));
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}

fn line(hex: &Value) -> String {
    format!("{}\n", hex.as_str().unwrap())
}

#[test]
fn a_secret_key_that_others_can_read_gives_a_warning() {
    let folder = Folder::with_ca();
    folder.run("key new --set ctidh-512 --out key.pem");
    folder.run("key public key.pem --out key.pub");
    for (mode, is_exposed) in [(0o640, false), (0o644, true)] {
        let mode = std::os::unix::fs::PermissionsExt::from_mode(mode);
        fs::set_permissions(folder.0.path().join("key.pem"), mode).unwrap();
        for command in [
            "key public key.pem",
            "key shared key.pem key.pub",
            "cert issue --ca pki --name a.test --key key.pem --out site --force",
        ] {
            let warning = "key.pem holds a secret that others can read";
            assert_eq!(folder.notes(command).contains(warning), is_exposed);
        }
    }
}
