//! Text as editors and shells save it, and hex.

use subtle::{Choice, ConstantTimeEq, ConstantTimeGreater, ConstantTimeLess};

use crate::{Bytes, FormatError};

pub(crate) const WHITE_SPACE: &[u8] = b" \t\r\n\x0b\x0c";

/// The ASCII in `file`. PEM and hex need nothing else, so this also reads UTF-16 and drops byte-order marks.
pub(crate) fn ascii(file: &[u8]) -> Bytes {
    let mut text = Bytes::new(file.to_vec());
    text.retain(|byte| (1..0x80).contains(byte));
    text
}

/// Decodes hex in either case, with an optional `0x`, and any white space or colons. `None` if it is not hex.
pub(crate) fn decode_hex(text: &[u8]) -> Result<Option<Bytes>, FormatError> {
    let digits = without(text, &[WHITE_SPACE, b":"].concat());
    let digits = match digits.split_at_checked(2) {
        Some((start, rest)) if (start.ct_eq(b"0x") | start.ct_eq(b"0X")).into() => rest,
        _ => &digits,
    };
    // Padded, so that the decoder also judges the last digit of an odd number.
    let padded = Bytes::new([digits, &b"0"[..digits.len() % 2]].concat());
    let mut bytes = Bytes::new(vec![0; padded.len() / 2]);
    if digits.is_empty() || base16ct::mixed::decode(&*padded, &mut bytes).is_err() {
        return Ok(None);
    }
    if padded.len() != digits.len() {
        return Err(FormatError::malformed("hex", "an odd number of digits"));
    }
    Ok(Some(bytes))
}

/// Whether every byte after any byte-order mark lies between a tab and a tilde, as those of a raw key almost never do.
/// Takes constant time.
pub(crate) fn is_ascii_text(file: &[u8]) -> bool {
    let all_text = |bytes: &[u8]| {
        let each = bytes
            .iter()
            .map(|byte| !byte.ct_lt(&b'\t') & !byte.ct_gt(&b'~'));
        each.fold(Choice::from(1), |all, one| all & one)
    };
    let (start, rest) = file.split_at(file.len().min(3));
    ((all_text(start) | start.ct_eq("\u{feff}".as_bytes())) & all_text(rest)).into()
}

/// Whether `file` is UTF-16, or UTF-8 without control characters other than white space.
pub(crate) fn is_prose(file: &[u8]) -> bool {
    let printable = |c: char| !c.is_control() || c.is_ascii_whitespace();
    matches!(file, [0xff, 0xfe, ..] | [0xfe, 0xff, ..])
        || str::from_utf8(file).is_ok_and(|text| text.chars().all(printable))
}

/// Whether `file` holds nothing but white space and a byte-order mark.
pub(crate) fn is_blank(file: &[u8]) -> bool {
    ascii(file).trim_ascii().is_empty() && is_prose(file)
}

/// A copy of `text` without any of `separators`.
pub(crate) fn without(text: &[u8], separators: &[u8]) -> Bytes {
    // A plain search may compile to range checks, which would tell digits from letters.
    let is_separator = |byte: &u8| {
        separators
            .iter()
            .fold(Choice::from(0), |any, one| any | one.ct_eq(byte))
    };
    let mut kept = Bytes::new(text.to_vec());
    kept.retain(|byte| (!is_separator(byte)).into());
    kept
}
