//! Files from other tools, and pipes.

use std::io::Write;
use std::process::{Command, Stdio};
use std::{fs, thread};

use rustls::crypto::aws_lc_rs::default_provider;
use rustls_optls::Trust;

use crate::Folder;

const ISSUE: &str = "cert issue --algorithm ed25519 --name site.test --out site --force";

impl Folder {
    /// With a copy of the files in a folder of `tests/data`.
    pub(crate) fn with_data(part: &str) -> Self {
        let folder = Self::new();
        for entry in
            fs::read_dir(format!("{}/tests/data/{part}", env!("CARGO_MANIFEST_DIR"))).unwrap()
        {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
            }
        }
        folder
    }

    #[track_caller]
    pub(crate) fn run_with_input(&self, arguments: &str, input: &str) -> String {
        let mut command = self.command(arguments);
        let mut child = (command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()).unwrap();
        child
            .stdin
            .take()
            .unwrap()
            .write_all(input.as_bytes())
            .unwrap();
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{arguments}: {output:?}");
        String::from_utf8(output.stdout).unwrap()
    }
}

#[test]
fn a_file_that_cannot_be_used_is_named_with_the_reason() {
    let folder = Folder::with_data("");
    folder.write(
        "escaped.pem",
        folder.read("ca-with-key.pem").replace('\n', r"\n"),
    );
    for (file, cause) in [
        (
            "ca.p12",
            "ca.p12: this is a PKCS#12 archive, not a certificate; `openssl pkcs12",
        ),
        (
            "ca.p7b",
            "ca.p7b: this is a PKCS#7 bundle, not a certificate; `openssl pkcs7",
        ),
        ("ca-der.p7b", "ca-der.p7b: this is a PKCS#7 bundle"),
        (
            "request.pem",
            "request.pem: this is a certificate request, not a certificate; `openssl req",
        ),
        (
            "version1-with-key.pem",
            "is of version 1, so it has no basic constraints",
        ),
        (
            "explicit-curve-with-key.pem",
            "explicit curve parameters are not supported",
        ),
        (
            "escaped.pem",
            r"escaped.pem: malformed PEM: it holds a literal \n",
        ),
    ] {
        folder.refuses(&format!("{ISSUE} --ca {file}"), 1, cause);
    }
    let version1 = "version1.crl.pem: the revocation list is of version 1";
    for (arguments, cause) in [
        (
            "cert show ca.p12",
            "ca.p12: this is a PKCS#12 archive; `openssl pkcs12",
        ),
        ("cert show escaped.pem", r"a literal \n"),
        ("cert show version1.crl.pem", version1),
        (
            "cert revoke --ca ca-with-key.pem --list version1.crl.pem",
            version1,
        ),
        (
            "connect localhost:1 --ca ca-with-key.pem --crl version1.crl.pem",
            version1,
        ),
        (
            "cert new --name *.localhost --out site",
            "two labels after it",
        ),
    ] {
        folder.refuses(arguments, 1, cause);
    }
    assert!(folder.run("cert show request.pem").contains("openssl req"));
}

#[test]
fn a_trusted_certificate_is_a_root_for_what_its_settings_allow() {
    let folder = Folder::with_data("");
    let provider = default_provider().into();
    for (file, allowed, shown) in [
        (
            "trusted-for-servers.pem",
            (true, false),
            "rejected   as a root for TLS clients\n",
        ),
        (
            "rejected-for-servers.pem",
            (false, true),
            "rejected   as a root for TLS servers\n",
        ),
    ] {
        let trust = Trust::from_pem(folder.read(file)).unwrap();
        let servers = trust.server_verifier(&provider).is_ok();
        assert_eq!(
            (servers, trust.client_verifier(&provider, true).is_ok()),
            allowed
        );
        assert!(folder.run(&format!("cert show {file}")).ends_with(shown));
    }
    folder.refuses(
        "connect localhost:1 --ca trusted-for-mail.pem",
        1,
        "reject it for TLS",
    );
    folder.run(&format!(
        "{ISSUE} --ca trusted-for-servers.pem --ca-key ca-with-key.pem"
    ));
    assert_eq!(
        folder.verify_server("site/cert.pem", "ca-with-key.pem", "site.test"),
        Ok(())
    );
}

#[test]
fn an_unused_block_gives_a_warning() {
    let folder = Folder::with_data("");
    folder.write(
        "mixed.pem",
        folder.read("ca-with-key.pem") + &folder.read("ca.p7b"),
    );
    let output = folder
        .command(&format!("{ISSUE} --ca mixed.pem"))
        .output()
        .unwrap();
    let warning = "warning: mixed.pem: a PKCS#7 bundle in it is not used";
    assert!(
        output.status.success() && String::from_utf8_lossy(&output.stderr).contains(warning),
        "{output:?}"
    );
}

#[test]
fn a_pipe_is_read_once_whatever_names_it() {
    let folder = Folder::with_data("");
    let both = folder.read("ca-with-key.pem");
    for ca in [
        "-",
        "- --ca-key -",
        "/dev/stdin --ca-key -",
        "ca-with-key.pem --ca-key -",
    ] {
        folder.run_with_input(&format!("{ISSUE} --ca {ca} --ca-record ."), &both);
        folder.run_with_input(
            &format!("cert revoke --list crl.pem site/cert.pem --ca {ca} --ca-record ."),
            &both,
        );
    }
    assert_eq!(
        folder.run("cert show crl.pem").matches("revoked").count(),
        4
    );

    let mut homeless = folder.command("cert revoke --list crl.pem --ca -");
    let key = fs::File::open(folder.0.path().join("ca-with-key.pem")).unwrap();
    let message = homeless.stdin(key).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&message).contains("name one with --ca-record"));

    let pipe = folder.0.path().join("pipe");
    assert!(
        Command::new("mkfifo")
            .arg(&pipe)
            .status()
            .unwrap()
            .success()
    );
    for ca in ["pipe", "pipe --ca-key ./pipe"] {
        thread::scope(|scope| {
            scope.spawn(|| fs::write(&pipe, &both).unwrap());
            folder.run(&format!(
                "cert revoke --list crl.pem --ca {ca} --ca-record ."
            ));
        });
    }
    folder.refuses(
        "cert revoke --ca ca-with-key.pem --list pipe",
        1,
        "not a regular file",
    );
}

#[test]
fn the_lowest_certificate_of_a_reversed_chain_is_the_one_revoked() {
    let folder = Folder::with_data("");
    folder.run(&format!("{ISSUE} --ca ca-with-key.pem"));
    folder.write(
        "reversed.pem",
        folder.read("ca-with-key.pem") + &folder.read("site/cert.pem"),
    );
    folder.run("cert revoke --ca ca-with-key.pem --list crl.pem reversed.pem");
    let serial = base16ct::lower::encode_string(&folder.leaf("site/cert.pem").serial_number);
    assert!(
        folder
            .run("cert show crl.pem")
            .ends_with(&format!("revoked    {serial}\n"))
    );
}
