use base64ct::{Base64, Encoding};
use csidh_nike::{
    Error, FileKind, FormatError, KeyDefect, MAX_KEY_FILE_LEN, ParameterSet, SecretKey,
    UnvalidatedPublicKey,
};

use crate::support::{Vectors, fixture, small_set};

#[test]
fn the_released_formats_are_read_and_written_unchanged() {
    for vectors in ["ctidh-512", "dcsidh-2048", "dctidh-2048"].map(Vectors::of) {
        let pem = fixture(&format!("{}.secret.pem", vectors.set));
        let secret = SecretKey::decode(pem.as_bytes(), None).unwrap();
        assert_eq!(
            (secret.set(), secret.as_bytes()),
            (vectors.set, &*vectors.alice.secret)
        );
        assert_eq!(*secret.to_pkcs8_pem(), pem);
        assert_eq!(*secret.to_pkcs8_der(), der_of(&pem));

        let pem = fixture(&format!("{}.public.pem", vectors.set));
        let public = vectors.public_key(&vectors.alice);
        assert!(public == UnvalidatedPublicKey::decode(pem.as_bytes(), None).unwrap());
        assert!(public == UnvalidatedPublicKey::from_spki_der(&der_of(&pem)).unwrap());
        assert_eq!(public.to_spki_pem(), pem);
    }
}

#[test]
fn keys_are_read_as_people_save_them() {
    let alice = Vectors::of(small_set()).alice;
    for (form, file, set) in forms(&fixture("ctidh-512.secret.pem"), &alice.secret) {
        let key = SecretKey::decode(&file, set).unwrap_or_else(|error| panic!("{form}: {error}"));
        assert_eq!(key.as_bytes(), alice.secret, "{form}");
    }
    for (form, file, set) in forms(&fixture("ctidh-512.public.pem"), &alice.public) {
        let key = UnvalidatedPublicKey::decode(&file, set);
        assert_eq!(key.unwrap().as_bytes(), alice.public, "{form}");
    }
}

#[test]
fn a_raw_key_may_look_like_the_start_of_something_else() {
    let set = small_set();
    let starts: [&[u8]; 5] = [b"\xff\xfe", b"\xfe\xff", b"\n", b"\0", b"\xff\xfe\x09"];
    for start in starts {
        let mut raw = vec![0; set.secret_key_len()];
        raw[..start.len()].copy_from_slice(start);
        assert_eq!(SecretKey::decode(&raw, Some(set)).unwrap().as_bytes(), raw);
    }
}

#[test]
fn other_files_of_a_keys_length_do_not_pass_for_a_raw_key() {
    let set: ParameterSet = "dcsidh-9216".parse().unwrap();
    let refusal = |file: &[u8]| {
        assert_eq!(file.len(), set.secret_key_len());
        SecretKey::decode(file, Some(set)).unwrap_err()
    };
    let mut ed25519 = hex::decode("302e020100300506032b657004220420").unwrap();
    ed25519.extend([0xaa; 32]);
    assert_eq!(
        refusal(&ed25519),
        FormatError::OtherAlgorithm("1.3.101.112".into()).into()
    );
    let (expected, found) = (48, 24);
    assert_eq!(
        refusal(&b"5e".repeat(24)),
        Error::SecretKeyLength { expected, found }
    );
}

#[test]
fn the_wrong_kind_of_file_is_named() {
    let (secret, public) = (
        fixture("ctidh-512.secret.pem"),
        fixture("ctidh-512.public.pem"),
    );
    let certificate = fixture("ed25519.certificate.pem");
    let relabelled = |label| secret.replace("PRIVATE KEY", label);
    let bare_public = Vectors::of(small_set()).alice.public;
    let rsa = FileKind::OtherPem("RSA PRIVATE KEY".into());
    let cases: [(Vec<u8>, _); 7] = [
        (der_of(&public), FileKind::PublicKey),
        (public.into(), FileKind::PublicKey),
        (hex::encode(bare_public).into(), FileKind::PublicKey),
        (der_of(&certificate), FileKind::Certificate),
        (certificate.clone().into(), FileKind::Certificate),
        (
            relabelled("ENCRYPTED PRIVATE KEY").into(),
            FileKind::EncryptedSecretKey,
        ),
        ((certificate + &relabelled("RSA PRIVATE KEY")).into(), rsa),
    ];
    for (file, found) in cases {
        let expected = FileKind::SecretKey;
        assert_eq!(
            refusal(file),
            FormatError::WrongKind { expected, found }.into()
        );
    }

    let public_refusal =
        |pem: String| UnvalidatedPublicKey::decode(pem.as_bytes(), None).unwrap_err();
    assert_eq!(
        public_refusal(secret).to_string(),
        "this is a secret key, not a public key"
    );
    let ed25519 = FormatError::OtherAlgorithm("1.3.101.112".into());
    assert_eq!(
        public_refusal(fixture("ed25519.public.pem")),
        ed25519.into()
    );
}

#[test]
fn damaged_files_are_refused_with_the_cause() {
    let pem = fixture("ctidh-512.secret.pem");
    let der = der_of(&pem);
    let hex = hex::encode(Vectors::of(small_set()).alice.secret);
    let cases: [(Vec<u8>, _); 13] = [
        (vec![], "empty"),
        ("\u{feff} \r\n".into(), "empty"),
        ("ssh-ed25519 AAAA".into(), "neither PEM nor hex"),
        (pem[..pem.len() - 10].into(), "cut short"),
        (pem[..20].into(), "cut short"),
        (pem.replacen("\nM", "\n!", 1).into(), "invalid Base64"),
        (pem.repeat(2).into(), "more than one key"),
        (der[..der.len() - 1].into(), "malformed DER"),
        ([&der[..], b"\0"].concat(), "malformed DER"),
        (hex[1..].into(), "odd number of digits"),
        (hex[2..].into(), "73 bytes, not 74"),
        (
            hex.replacen("04", "7f", 1).into(),
            "outside the set's bounds",
        ),
        (vec![b' '; MAX_KEY_FILE_LEN + 1], "too large"),
    ];
    for (file, cause) in cases {
        let message = refusal(file).to_string();
        assert!(message.contains(cause), "{message:?} lacks {cause:?}");
    }
}

#[test]
fn a_bare_key_needs_its_set_and_a_named_set_must_agree() {
    let public = Vectors::of(small_set()).alice.public;
    for bare in [hex::encode(&public).as_bytes(), &public] {
        let refusal = UnvalidatedPublicKey::decode(bare, None);
        assert_eq!(refusal, Err(FormatError::SetNeeded.into()));
    }

    let (expected, found) = ("ctidh-1024".parse().unwrap(), small_set());
    let pem = fixture("ctidh-512.public.pem");
    let refusal = UnvalidatedPublicKey::decode(pem.as_bytes(), Some(expected));
    assert_eq!(refusal, Err(Error::SetMismatch { expected, found }));
}

#[test]
fn der_with_parameters_spare_bits_or_another_sets_length_is_refused() {
    let der = der_of(&fixture("ctidh-512.public.pem"));
    let algorithm_end = 4 + usize::from(der[3]);
    let refusal = |edit: &dyn Fn(&mut Vec<u8>)| {
        let mut der = der.clone();
        edit(&mut der);
        UnvalidatedPublicKey::from_spki_der(&der).unwrap_err()
    };

    let with_null = refusal(&|der| {
        der.splice(algorithm_end..algorithm_end, [5, 0]);
        der[1] += 2;
        der[3] += 2;
    });
    assert!(with_null.to_string().contains("takes no parameters"));
    let spare_bits = refusal(&|der| {
        der[algorithm_end + 2] = 1;
        *der.last_mut().unwrap() = 0;
    });
    assert!(spare_bits.to_string().contains("whole number of bytes"));
    let (expected, found) = (128, 64);
    let as_ctidh_1024 = refusal(&|der| der[algorithm_end - 1] = 2);
    assert_eq!(as_ctidh_1024, KeyDefect::Length { expected, found }.into());
}

#[test]
fn a_mutated_file_gives_an_error_or_a_key_that_survives_a_round_trip() {
    let alice = Vectors::of(small_set()).alice;
    let mut originals = forms(&fixture("ctidh-512.secret.pem"), &alice.secret);
    originals.extend(forms(&fixture("ctidh-512.public.pem"), &alice.public));
    let mut rng = fastrand::Rng::with_seed(2);
    let (mut accepted, mut refused) = (0, 0);
    for _ in 0..5000 {
        let (_, mut file, set) = rng.choice(&originals).unwrap().clone();
        let (start, byte) = (rng.usize(..file.len()), rng.u8(..));
        match rng.u8(..4) {
            0 => file[start] = byte,
            1 => file.insert(start, byte),
            2 => file.truncate(start),
            _ => drop(file.drain(start..rng.usize(start..=file.len()))),
        }
        if let Ok(key) = UnvalidatedPublicKey::decode(&file, set) {
            assert_eq!(key.as_bytes().len(), key.set().public_key_len());
        }
        let Ok(key) = SecretKey::decode(&file, set) else {
            refused += 1;
            continue;
        };
        let again = SecretKey::decode(key.to_pkcs8_pem().as_bytes(), None).unwrap();
        assert_eq!((again.set(), again.as_bytes()), (key.set(), key.as_bytes()));
        accepted += 1;
    }
    assert!(accepted > 50 && refused > 50, "{accepted}, {refused}");
}

/// One key in many forms, each with the set that it needs.
fn forms(pem: &str, bare: &[u8]) -> Vec<(&'static str, Vec<u8>, Option<ParameterSet>)> {
    let certificate = fixture("ed25519.certificate.pem");
    let utf16 = |text: &str, unit: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(unit)
            .collect()
    };
    let joined = |len, gap| Vec::from_iter(bare.chunks(len).map(hex::encode)).join(gap);
    let named: [(_, Vec<u8>); 11] = [
        ("CRLF", pem.replace('\n', "\r\n").into()),
        ("CR", pem.replace('\n', "\r").into()),
        ("byte-order mark", format!("\u{feff}{pem}").into()),
        ("UTF-16LE", utf16(pem, u16::to_le_bytes)),
        ("UTF-16BE", utf16(pem, u16::to_be_bytes)),
        (
            "text around",
            [b"Cl\xe9 du serveur\n", pem.as_bytes(), b"bye"].concat(),
        ),
        ("indented", pem.replace('\n', " \n\t").into()),
        ("one line", pem.replace('\n', "").into()),
        (
            "inside a chain",
            format!("{certificate}{pem}{certificate}").into(),
        ),
        ("DER", der_of(pem)),
        ("DER in hex", hex::encode(der_of(pem)).into()),
    ];
    let unnamed: [(_, Vec<u8>); 6] = [
        ("raw", bare.into()),
        ("upper-case hex", hex::encode_upper(bare).into()),
        ("0x", format!("0x{}\n", hex::encode(bare)).into()),
        (
            "wrapped hex",
            format!("\u{feff}{}", joined(30, "\r\n")).into(),
        ),
        ("colons", joined(1, ":").into()),
        ("hex in UTF-16", utf16(&hex::encode(bare), u16::to_le_bytes)),
    ];
    let named = named.map(|(form, file)| (form, file, None));
    let unnamed = unnamed.map(|(form, file)| (form, file, Some(small_set())));
    [&named[..], &unnamed].concat()
}

fn der_of(pem: &str) -> Vec<u8> {
    let body: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
    Base64::decode_vec(&body).unwrap()
}

fn refusal(file: Vec<u8>) -> Error {
    SecretKey::decode(&file, Some(small_set())).unwrap_err()
}
