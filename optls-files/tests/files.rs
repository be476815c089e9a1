//! Reading files and pipes, and splitting them.

use std::io::{ErrorKind, Write};
use std::os::fd::AsRawFd;
use std::path::PathBuf;
use std::{fs, thread};

use optls_files::key::{Algorithm, BareSet, Role, StoredKey};
use optls_files::{Documents, Escaped, FileKind, FormatError, Reader, escaped, to_pem};

fn bodies(file: &[u8]) -> Result<Vec<Vec<u8>>, FormatError> {
    let documents = Documents::parse(file)?;
    Ok(documents
        .all()
        .iter()
        .map(|each| each.der().to_vec())
        .collect())
}

/// Three blocks whose lengths need each amount of padding.
fn sample() -> (String, Vec<Vec<u8>>) {
    let contents = Vec::from_iter((0..3).map(|index| vec![index; 47 + usize::from(index)]));
    let labels = ["CERTIFICATE", "PRIVATE KEY", "X509 CRL"].into_iter();
    (
        labels
            .zip(&contents)
            .map(|(label, der)| to_pem(label, der))
            .collect(),
        contents,
    )
}

#[test]
fn every_way_of_saving_gives_the_same_blocks() {
    let (file, contents) = sample();
    let expected = Ok(contents);
    for saved in [
        file.replace('\n', ""),
        file.replace('\n', "\r"),
        file.replace('\n', "\r\n\u{a0}\t"),
        file.replace('=', ""),
        file.replace("-----BEGIN", "\u{feff}Schlüssel - 1 --\n-----BEGIN"),
    ] {
        assert_eq!(bodies(saved.as_bytes()), expected, "{saved}");
        assert_eq!(
            bodies(&Vec::from_iter(
                saved.encode_utf16().flat_map(u16::to_be_bytes)
            )),
            expected
        );
    }
}

#[test]
fn damage_is_refused_or_hides_no_block() {
    let (file, _) = sample();
    let mut random = fastrand::Rng::with_seed(5);
    let mut refused = 0;
    for _ in 0..2000 {
        let mut damaged = file.clone().into_bytes();
        let place = random.usize(..file.len());
        damaged.splice(place..=place, vec![random.u8(..); random.usize(..3)]);
        match bodies(&damaged) {
            Ok(found) => assert_eq!(found.len(), 3, "{}", damaged.escape_ascii()),
            Err(_) => refused += 1,
        }
    }
    assert!((1000..1900).contains(&refused), "{refused}");
}

#[test]
fn a_file_that_has_lost_either_end_is_refused() {
    let (file, _) = sample();
    for cut in [
        &file[1..],
        &file[40..],
        &file[..file.len() - 2],
        &file[..file.len() - 40],
    ] {
        let error = bodies(cut.as_bytes()).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{error}");
    }
    let documents = Documents::parse(file.as_bytes()).unwrap();
    let unused = documents.unused(&[FileKind::Certificate, FileKind::SecretKey]);
    assert_eq!(unused, ["a revocation list in it is not used"]);
}

#[test]
fn text_as_long_as_a_hybrid_key_is_not_taken_for_a_raw_one() {
    let set = BareSet {
        id: 1,
        secret_len: 28,
        public_len: 264,
    };
    let find = |file: &[u8]| {
        StoredKey::find(Role::Secret, file, Some(set))
            .map(|key| (key.algorithm.hybrid, key.bytes.to_vec()))
    };
    assert_eq!(
        find(format!("\u{feff}{}\n", "ab".repeat(28)).as_bytes()),
        Ok((false, vec![0xab; 28]))
    );
    assert_eq!(find(&[b'z'; 60]), Err(FormatError::UnknownText));
    assert_eq!(find(&[0xab; 60]), Ok((true, vec![0xab; 60])));
}

#[test]
fn a_hybrid_key_has_the_number_of_its_set_plus_100() {
    for (hybrid, set_id, end) in [
        (false, 9, ".3054319.9"),
        (true, 0, ".3054319.100"),
        (true, 31, ".3054319.131"),
    ] {
        let algorithm = Algorithm { hybrid, set_id };
        assert!(algorithm.oid().to_string().ends_with(end));
        assert_eq!(Algorithm::from_oid(algorithm.oid()), Some(algorithm));
    }
}

#[test]
fn a_pipe_is_remembered_and_a_file_is_read_anew() {
    let contents = Vec::from_iter((0..100_000).map(|index| (index % 251) as u8));
    let (pipe, mut writer) = std::io::pipe().unwrap();
    let path = PathBuf::from(format!("/dev/fd/{}", pipe.as_raw_fd()));
    let mut reader = Reader::default();
    thread::scope(|scope| {
        let contents = &contents;
        scope.spawn(move || writer.write_all(contents).unwrap());
        for _ in 0..2 {
            assert!(reader.read(&path, contents.len()).unwrap().bytes() == contents);
        }
    });
    assert_eq!(
        reader.read(&path, 9).unwrap_err().cause.kind(),
        ErrorKind::FileTooLarge
    );

    let file = tempfile::NamedTempFile::new().unwrap();
    for version in ["first", "second"] {
        fs::write(&file, version).unwrap();
        assert_eq!(
            reader.read(file.path(), 6).unwrap().bytes(),
            version.as_bytes()
        );
    }
}

#[test]
fn an_endless_file_ends_at_the_limit() {
    let error = optls_files::read("/dev/zero".as_ref(), 50_000).unwrap_err();
    assert_eq!(
        error.to_string(),
        "cannot read /dev/zero: the file is too large: the limit is 50000 bytes"
    );
}

#[test]
fn only_what_could_steer_a_terminal_is_escaped() {
    assert_eq!(
        escaped("é \"a\\b\" \x1b[2J\u{9b}\u{202e}\n"),
        r#"é "a\b" \u{1b}[2J\u{9b}\u{202e}\n"#
    );
}

#[test]
fn text_of_several_lines_keeps_its_tabs_and_breaks() {
    let escaped = Escaped {
        text: "Zoë\t\\\u{1b}[2K\r\u{9b}\u{7f}\u{202e}\nnext",
        line_break: "\n  ",
    };
    let expected = "Zoë\t\\\\u{1b}[2K\\r\\u{9b}\\u{7f}\\u{202e}\n  next";
    assert_eq!(escaped.to_string(), expected);
}
