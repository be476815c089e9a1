use std::fs;
use std::time::{Duration, SystemTime};

use rustls::client::WebPkiServerVerifier;
use rustls::client::danger::ServerCertVerifier;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer, UnixTime};
use rustls::server::WebPkiClientVerifier;
use rustls::{CertificateError, RootCertStore};
use rustls_pq::{Authority, CertificateInfo, KemSecretKey, KeyExchange, SigningKey, Validity};

use crate::Folder;

impl Folder {
    /// With an ML-DSA CA and a ctidh-512 server in `pki`.
    pub(crate) fn with_pki() -> Self {
        let folder = Self::new();
        folder.run("cert new --set ctidh-512 --name localhost --out pki");
        folder
    }

    fn pem<T: PemObject>(&self, name: &str) -> Vec<T> {
        let text = self.read(name);
        T::pem_slice_iter(text.as_bytes())
            .map(Result::unwrap)
            .collect()
    }

    pub(crate) fn leaf(&self, name: &str) -> CertificateInfo {
        CertificateInfo::from_der(&self.pem(name)[0]).unwrap()
    }

    fn roots(&self, name: &str) -> RootCertStore {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(self.pem(name));
        roots
    }

    pub(crate) fn verify_server(
        &self,
        chain: &str,
        ca: &str,
        name: &str,
    ) -> Result<(), rustls::Error> {
        let provider = rustls_pq::provider(KeyExchange::ALL).into();
        let verifier = WebPkiServerVerifier::builder_with_provider(self.roots(ca).into(), provider);
        let chain = self.pem::<CertificateDer>(chain);
        let name = name.try_into().unwrap();
        let verifier = verifier.build().unwrap();
        (verifier.verify_server_cert(&chain[0], &chain[1..], &name, &[], UnixTime::now())).map(drop)
    }

    pub(crate) fn exists(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }
}

#[test]
fn new_writes_a_ca_and_a_certificate_for_its_key() {
    let folder = Folder::new();
    let printed = folder.run("cert new --set ctidh-512 --name a.test,b.test --name ::1 --out x/y");
    assert_eq!(
        printed,
        "x/y/ca-key.pem\nx/y/ca.pem\nx/y/key.pem\nx/y/cert.pem\n"
    );
    for name in ["a.test", "b.test", "::1"] {
        assert_eq!(
            folder.verify_server("x/y/cert.pem", "x/y/ca.pem", name),
            Ok(())
        );
    }
    folder.run("key public x/y/key.pem --out public.pem");
    let leaf = folder.leaf("x/y/cert.pem");
    assert_eq!(folder.pem("public.pem").first(), Some(&leaf.public_key.der));
    assert_eq!(leaf.signature_algorithm, "mldsa44");

    #[cfg(unix)]
    for secret in ["x/y/key.pem", "x/y/ca-key.pem"] {
        use std::os::unix::fs::MetadataExt;
        let mode = fs::metadata(folder.0.path().join(secret)).unwrap().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
}

#[test]
fn other_algorithms_and_the_fallback() {
    let folder = Folder::new();
    folder.run("cert new --algorithm kyber512 --ca-algorithm falcon512 --fallback --out .");
    let key = KemSecretKey::from_der(&folder.pem("key.pem")[0]).unwrap();
    assert_eq!(
        folder.leaf("cert.pem").public_key.der,
        key.public_key().to_der()
    );
    assert_eq!(
        folder.verify_server("cert.pem", "ca.pem", "localhost"),
        Ok(())
    );

    let key = SigningKey::from_der(&folder.pem("fallback-key.pem")[0]).unwrap();
    let leaf = folder.leaf("fallback-cert.pem");
    assert_eq!(leaf.public_key.der, key.public_key());
    assert_eq!(
        [leaf.public_key.algorithm, leaf.signature_algorithm],
        ["p256", "ecdsa-sha256"]
    );
    assert_eq!(
        folder.verify_server("fallback-cert.pem", "fallback-ca.pem", "localhost"),
        Ok(())
    );
}

#[test]
fn nothing_is_overwritten_unasked_and_an_input_never() {
    let folder = Folder::new();
    folder.write("cert.pem", "precious");
    folder.refuses("cert new --set ctidh-512 --out .", 1, "--force");
    assert!(folder.read("cert.pem") == "precious" && !folder.exists("ca-key.pem"));

    folder.run("cert new --set ctidh-512 --out . --force");
    let key = folder.read("ca-key.pem");
    folder.refuses("cert ca --ca . --out . --force", 2, "is an input");
    assert_eq!(folder.read("ca-key.pem"), key);
}

#[test]
fn intermediates_chain_to_the_root_and_bound_their_leaves() {
    let folder = Folder::with_pki();
    folder.run("cert ca --ca pki --algorithm ed25519 --days 20 --out upper");
    folder.run("cert ca --ca upper/ca.pem --ca-key upper/ca-key.pem --name Lower --out lower");
    folder.run("cert issue --ca lower --set ctidh-512 --name site.test --out site");
    assert_eq!(folder.pem::<CertificateDer>("site/cert.pem").len(), 3);
    assert_eq!(
        folder.verify_server("site/cert.pem", "pki/ca.pem", "site.test"),
        Ok(())
    );
    let end = |name| folder.leaf(name).validity.not_after();
    assert_eq!(end("site/cert.pem"), end("upper/ca.pem"));
}

#[test]
fn a_supplied_key_is_certified_in_any_form_if_it_is_valid() {
    let folder = Folder::with_pki();
    folder.run("key public pki/key.pem --out public.pem");
    folder.run("key public pki/key.pem --hex --out public.hex");
    let issue = "cert issue --ca pki --name localhost --out site --force";
    for key in [
        "--public-key public.pem",
        "--public-key public.hex --set ctidh-512",
        "--key pki/key.pem",
    ] {
        assert_eq!(folder.run(&format!("{issue} {key}")), "site/cert.pem\n");
        assert_eq!(
            folder.leaf("site/cert.pem").public_key,
            folder.leaf("pki/cert.pem").public_key
        );
    }
    folder.write("zero.hex", "00".repeat(64));
    folder.refuses(
        &format!("{issue} --public-key zero.hex --set ctidh-512"),
        1,
        "zero.hex: invalid",
    );
    folder.refuses(
        &format!("{issue} --public-key public.pem --set ctidh-1024"),
        1,
        "ctidh-512",
    );
    folder.refuses(&format!("{issue} --public-key public.hex"), 1, "--set");
}

#[test]
fn a_client_is_accepted_until_it_is_revoked() {
    let folder = Folder::with_pki();
    let verdict = |client: &str| {
        let provider = rustls_pq::provider(KeyExchange::ALL).into();
        let verifier = WebPkiClientVerifier::builder_with_provider(
            folder.roots("pki/ca.pem").into(),
            provider,
        );
        let lists = folder.pem::<CertificateRevocationListDer>("crl.pem");
        let verifier = verifier.with_crls(lists).build().unwrap();
        verifier
            .verify_client_cert(&folder.pem(client)[0], &[], UnixTime::now())
            .err()
    };
    for name in ["alice", "bob"] {
        folder.run(&format!(
            "cert issue --ca pki --set ctidh-512 --client --name {name} --out {name}"
        ));
    }
    let revoked = Some(CertificateError::Revoked.into());
    folder.run("cert revoke --ca pki --list crl.pem alice/cert.pem");
    assert_eq!(
        [verdict("alice/cert.pem"), verdict("bob/cert.pem")],
        [revoked.clone(), None]
    );
    folder.run("cert revoke --ca pki --list crl.pem bob/cert.pem");
    assert_eq!(
        [verdict("alice/cert.pem"), verdict("bob/cert.pem")],
        [revoked.clone(), revoked]
    );
    assert_eq!(
        folder.run("cert show crl.pem").matches("revoked").count(),
        2
    );
    folder.refuses(
        "cert revoke --ca pki --list pki/ca.pem",
        1,
        "not a revocation list",
    );
    let root = "pki/ca.pem: this is the root's own certificate";
    folder.refuses("cert revoke --ca pki --list crl.pem pki/ca.pem", 1, root);
}

#[test]
fn show_describes_every_item_and_no_secret() {
    let folder = Folder::with_pki();
    folder.write(
        "all.pem",
        folder.read("pki/key.pem") + &folder.read("pki/cert.pem"),
    );
    let shown = folder.run("cert show all.pem");
    let start = "all.pem: a secret key\n  key        hybrid ctidh-512\nall.pem: a certificate\n  \
        subject    CN=localhost\n  names      localhost\n  role       server\n  \
        key        hybrid ctidh-512, 96 bytes\n";
    assert!(shown.starts_with(start), "{shown}");
    assert!(
        shown.contains("signature  mldsa44, 2420 bytes\n"),
        "{shown}"
    );
}

#[test]
fn files_are_read_as_people_save_them() {
    let folder = Folder::with_pki();
    let certificate = folder.read("pki/ca.pem");
    let key = folder.read("pki/ca-key.pem");
    let der = folder.pem::<CertificateDer>("pki/ca.pem").remove(0);
    let utf16 = format!("\u{feff}{certificate}");
    let hex = base16ct::upper::encode_string(&der);
    folder.write("saved", &certificate);
    let expected = folder.run("cert show saved");
    for saved in [
        format!("\u{feff}{}", certificate.replace('\n', "\r\n")).into_bytes(),
        format!("Our CA\n\n    {}", certificate.replace('\n', " \n    ")).into_bytes(),
        certificate.replace('\n', " ").into_bytes(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Vec::from_iter(hex.as_bytes().chunks(60)).join(&b'\n'),
        der.to_vec(),
    ] {
        folder.write("saved", saved);
        assert_eq!(folder.run("cert show saved"), expected);
    }
    folder.write("both.pem", [key.trim_end(), &certificate].concat());
    folder.run("cert issue --ca both.pem --algorithm ed25519 --name site.test --out site");
}

#[test]
fn the_wrong_file_is_told_for_what_it_is() {
    let folder = Folder::with_pki();
    folder.run("cert ca --out other");
    let block = |label| format!("-----BEGIN {label}-----\nAAAA\n-----END {label}-----\n");
    folder.write("encrypted", block("ENCRYPTED PRIVATE KEY"));
    folder.write("request", block("CERTIFICATE REQUEST"));
    folder.write("cut", &folder.read("pki/ca.pem")[..500]);
    folder.write("empty", "\n");
    folder.write("large", vec![b'a'; 3 << 20]);
    for (arguments, cause) in [
        (
            "--ca pki/key.pem",
            "this is a secret key, not a certificate",
        ),
        (
            "--ca pki --ca-key pki/ca.pem",
            "this is a certificate, not a secret key",
        ),
        (
            "--ca pki --ca-key pki/key.pem",
            "found a key of type x25519-nike",
        ),
        ("--ca pki --ca-key other/ca-key.pem", "does not belong"),
        ("--ca pki --ca-key encrypted", "encrypted with a password"),
        ("--ca pki --public-key request", "a certificate request"),
        (
            "--ca pki --public-key pki/key.pem",
            "this is a secret key, not a public key",
        ),
        ("--ca cut", "cut short"),
        ("--ca empty", "is empty"),
        ("--ca large", "too large"),
        ("--ca pki --name https://site.test", "neither a DNS name"),
    ] {
        folder.refuses(
            &format!("cert issue --name site.test --out site {arguments}"),
            1,
            cause,
        );
    }
    folder.refuses(
        "cert issue --ca pki --client --name a --name b --out site",
        2,
        "one --name",
    );
    folder.refuses("cert ca --ca-key pki/ca-key.pem --out site", 2, "--ca");
    assert!(!folder.exists("site"));
}

#[test]
fn an_expired_ca_signs_nothing() {
    let now = SystemTime::now();
    let day = Duration::from_secs(86_400);
    let key = SigningKey::generate(Default::default()).unwrap();
    let ca = Authority::root(
        key,
        "Old",
        Validity::between(now - 2 * day, now - day).unwrap(),
    );
    let ca = ca.unwrap();
    let folder = Folder::new();
    folder.write("ca.pem", ca.certificate());
    folder.write("ca-key.pem", ca.key().to_der().secret_der());
    folder.refuses(
        "cert issue --ca . --name site.test --out site",
        1,
        "valid only from",
    );
    assert!(folder.run("cert show ca.pem").contains("(expired)"));
}
