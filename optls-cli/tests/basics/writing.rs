//! A command's files change together or not at all. `.ci/checks/interruptions` kills commands at every step.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::{Command, Stdio};

use rustls::pki_types::PrivateKeyDer;
use rustls::pki_types::pem::PemObject;
use rustls_pq::SigningKey;

use crate::Folder;

const NEW: &str = "cert new --algorithm ed25519 --out pki";

impl Folder {
    /// Everything in `pki` but the CA's record, which must be files alone.
    fn snapshot(&self) -> BTreeMap<String, String> {
        let entries = fs::read_dir(self.0.path().join("pki")).unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        names
            .filter(|name| !name.starts_with("issued-"))
            .map(|name| (name.clone(), self.read(&format!("pki/{name}"))))
            .collect()
    }

    /// How many of the commands succeed when they all start together.
    pub fn race(&self, commands: &[String]) -> usize {
        let start = |arguments: &String| {
            let mut command = self.command(arguments);
            command
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap()
        };
        let children = Vec::from_iter(commands.iter().map(start));
        children
            .into_iter()
            .filter_map(|mut child| child.wait().unwrap().success().then_some(()))
            .count()
    }
}

#[test]
fn a_file_that_does_not_fit_leaves_the_old_ones() {
    let folder = Folder::new();
    folder.run(NEW);
    let before = folder.snapshot();
    // The key would fit into the limit, and the certificate does not.
    let script = format!("trap '' XFSZ; ulimit -f 2; exec \"$0\" {NEW} --force");
    let mut shell = Command::new("sh");
    shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_optls")])
        .current_dir(&folder.0);
    let output = shell.output().unwrap();
    assert!(
        String::from_utf8_lossy(&output.stderr).contains("cannot write the CA's record"),
        "{output:?}"
    );
    assert_eq!(folder.snapshot(), before);
}

#[test]
fn commands_at_once_leave_one_matching_set() {
    let folder = Folder::new();
    for (flag, winners) in [("", 1), ("--force", 6)] {
        assert_eq!(folder.race(&vec![format!("{NEW} {flag}"); 6]), winners);
        assert_eq!(folder.snapshot().len(), 4);
        assert_eq!(
            folder.verify_server("pki/cert.pem", "pki/ca.pem", "localhost"),
            Ok(())
        );
        for (key, certificate) in [
            ("pki/key.pem", "pki/cert.pem"),
            ("pki/ca-key.pem", "pki/ca.pem"),
        ] {
            let key = PrivateKeyDer::from_pem_slice(folder.read(key).as_bytes()).unwrap();
            assert_eq!(
                SigningKey::from_der(&key).unwrap().public_key(),
                folder.leaf(certificate).public_key.der
            );
        }
    }
}

#[test]
fn revocations_at_once_are_all_kept_and_so_is_the_mode() {
    let folder = Folder::new();
    folder.run(NEW);
    folder.run("cert revoke --ca pki --list pki/crl.pem");
    let list = folder.0.path().join("pki/crl.pem");
    fs::set_permissions(&list, Permissions::from_mode(0o640)).unwrap();
    let revocations = Vec::from_iter((0..6).map(|number| {
        folder.run(&format!(
            "cert issue --ca pki --algorithm ed25519 --name a.test --out {number}"
        ));
        format!("cert revoke --ca pki --list pki/crl.pem {number}/cert.pem")
    }));
    assert_eq!(folder.race(&revocations), 6);
    assert_eq!(
        folder
            .run("cert show pki/crl.pem")
            .matches("revoked")
            .count(),
        6
    );
    assert_eq!(list.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
