//! Key and certificate files as people save them.

use std::fs;

use rustls_optls::{ConfigError, Identity, TicketKeys, Trust};

use crate::support::{pki::CA, warnings};

const CERTIFICATE: &str = include_str!("../fixtures/cert.pem");
const KEY: &str = include_str!("../fixtures/key.pem");

fn load(chain: impl AsRef<[u8]>, key: impl AsRef<[u8]>) -> Result<Identity, ConfigError> {
    let folder = tempfile::tempdir().unwrap();
    let [chain_path, key_path] = ["chain", "key"].map(|name| folder.path().join(name));
    fs::write(&chain_path, chain).unwrap();
    fs::write(&key_path, key).unwrap();
    Identity::from_files(chain_path, key_path)
}

#[test]
fn every_usual_form_gives_the_same_chain() {
    let expected = load(CERTIFICATE, KEY).unwrap();
    let both = format!("{KEY}{CERTIFICATE}");
    let utf16 = format!("\u{feff}{both}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    for file in [
        both.replace('\n', "\r\n").into_bytes(),
        both.replace('\n', " \n  ").into_bytes(),
        format!("\u{feff}{CERTIFICATE}{KEY}").into_bytes(),
        format!("Schlüssel für localhost\n\n{}", both.trim_end()).into_bytes(),
        utf16,
    ] {
        assert_eq!(load(&file, &file).unwrap().chain(), expected.chain());
    }
    assert_eq!(
        load(&expected.chain()[0], KEY).unwrap().chain(),
        expected.chain()
    );
}

#[test]
fn a_wrong_file_is_named_with_what_it_is() {
    for (chain, key, expected) in [
        (KEY, KEY, "chain: this is a secret key, not a certificate"),
        (
            CERTIFICATE,
            CERTIFICATE,
            "key: this is a certificate, not a secret key",
        ),
        (&CERTIFICATE[..200], KEY, "cut short"),
        (
            &CERTIFICATE.replacen("MII", "M!I", 1),
            KEY,
            "invalid Base64",
        ),
        ("\n", KEY, "empty"),
        ("hello", KEY, "no certificate, key or revocation list"),
        (&" ".repeat((2 << 20) + 1), KEY, "limit"),
    ] {
        let message = load(chain, key).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    let missing = Trust::from_file("no such file").unwrap_err().to_string();
    assert!(missing.starts_with("no such file: "), "{missing}");
}

#[test]
fn seeded_damage_is_read_or_blamed_on_the_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut state = 0x9e37_79b9_7f4a_7c15_u64;
    let mut below = |bound: usize| {
        state ^= state << 13;
        state ^= state >> 7;
        state ^= state << 17;
        state as usize % bound
    };
    let mut refused = 0;
    for _ in 0..500 {
        let mut bytes = CERTIFICATE.as_bytes().to_vec();
        let at = below(bytes.len());
        match below(3) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, below(256) as u8),
            _ => bytes[at] = below(256) as u8,
        }
        fs::write(&file, bytes).unwrap();
        if let Err(error) = Trust::from_file(&file) {
            assert!(matches!(error, ConfigError::File { .. }), "{error}");
            refused += 1;
        }
    }
    assert!(refused > 200, "{refused}");
}

#[test]
fn what_a_file_of_roots_leaves_unused_gives_a_warning() {
    use rustls::crypto::aws_lc_rs::default_provider;

    // OpenSSL's trust settings, with serverAuth among the rejected purposes.
    let no_servers = [0x30, 12, 0xa0, 10, 0x06, 8, 0x2b, 6, 1, 5, 5, 7, 3, 1];
    let rejected = optls_files::to_pem(
        "TRUSTED CERTIFICATE",
        &[CA.certificate(), &no_servers[..]].concat(),
    );
    let (trust, warned) =
        warnings::during(|| Trust::from_pem(rejected + CERTIFICATE + KEY).unwrap());
    assert_eq!(warned, "<roots>: a secret key in it is not used\n");

    let provider = default_provider().into();
    let (_, for_clients) = warnings::during(|| trust.client_verifier(&provider, true).unwrap());
    let (_, for_servers) = warnings::during(|| trust.server_verifier(&provider).unwrap());
    assert_eq!(for_clients, "");
    assert!(
        for_servers.contains("\"CN=Test CA\" reject it for TLS servers"),
        "{for_servers}"
    );
}

#[test]
fn a_secret_that_others_can_read_gives_a_warning() {
    use std::os::unix::fs::PermissionsExt;

    let file = tempfile::NamedTempFile::new().unwrap();
    let identity = || drop(Identity::from_files(&file, &file).unwrap());
    let ticket_keys = || drop(TicketKeys::from_file(&file).unwrap());
    let secrets: [(String, &dyn Fn()); 2] = [
        (format!("{CERTIFICATE}{KEY}"), &identity),
        (
            TicketKeys::generate().unwrap().to_pem().to_string(),
            &ticket_keys,
        ),
    ];
    for (contents, load) in secrets {
        fs::write(&file, contents).unwrap();
        for (mode, warns) in [(0o640, false), (0o644, true)] {
            fs::set_permissions(&file, fs::Permissions::from_mode(mode)).unwrap();
            let ((), warned) = warnings::during(load);
            assert_eq!(warned.contains("others can read"), warns, "{warned}");
        }
    }
}
