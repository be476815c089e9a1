//! PEM. `pem-rfc7468` reads only the strict form, so each block is first cut out and its white space restored.

use pem_rfc7468::{BASE64_WRAP_WIDTH, LineEnding};

use crate::{Bytes, FormatError, text};

const BEGIN: &[u8] = b"-----BEGIN ";
const END: &[u8] = b"-----END ";
const DASHES: &[u8] = b"-----";

/// One PEM block, as RFC 7468 writes it. The result is the only copy left in memory.
///
/// # Panics
///
/// If RFC 7468 does not allow `label`.
pub fn to_pem(label: &'static str, der: &[u8]) -> String {
    pem_rfc7468::encode_string(label, LineEnding::LF, der).expect("the label is a valid one")
}

/// The label and the DER of every block of `text`.
pub(crate) fn blocks(mut text: &[u8]) -> Result<Vec<(String, Bytes)>, FormatError> {
    let cut = || malformed("a BEGIN or END line is missing or damaged; is the file cut short?");
    let mut blocks = Vec::new();
    loop {
        let (prose, block) = split_at(text, BEGIN).unzip();
        if split_at(prose.unwrap_or(text), END).is_some() {
            return Err(cut());
        }
        let Some(block) = block else {
            return Ok(blocks);
        };
        let (label, rest) = split_at(block, DASHES).ok_or_else(cut)?;
        let (body, rest) = split_at(rest, DASHES).ok_or_else(cut)?;
        let rest = (rest.strip_prefix(b"END ")).and_then(|rest| rest.strip_prefix(label));
        text = (rest.and_then(|rest| rest.strip_prefix(DASHES))).ok_or_else(cut)?;
        // This is how OpenSSL's traditional forms of a key say that they are encrypted.
        blocks.push(match split_at(body, b"-Type: 4,ENCRYPTED") {
            Some(_) => ("ENCRYPTED PRIVATE KEY".into(), Bytes::default()),
            None => (String::from_utf8_lossy(label).into(), decode(body)?),
        });
    }
}

fn decode(body: &[u8]) -> Result<Bytes, FormatError> {
    let mut der = Bytes::new(vec![0; body.len()]);
    let len = match pem_rfc7468::decode(&strict_form(body), &mut der) {
        Ok((_, decoded)) => decoded.len(),
        Err(_) if split_at(body, br"\n").is_some() => {
            return Err(malformed(
                r"it holds a literal \n in place of each line break",
            ));
        }
        Err(_) => return Err(malformed("invalid Base64")),
    };
    der.truncate(len);
    Ok(der)
}

/// A block with the digits of `body`, padded and in lines of 64.
fn strict_form(body: &[u8]) -> Bytes {
    let digits = text::without(body, text::WHITE_SPACE);
    let padding = &b"==="[..digits.len().next_multiple_of(4) - digits.len()];
    // Never outgrown, so no reallocation leaves a copy behind.
    let mut block = Bytes::new(Vec::with_capacity(2 * digits.len() + 64));
    block.extend(b"-----BEGIN DATA-----");
    for line in digits.chunks(BASE64_WRAP_WIDTH) {
        block.push(b'\n');
        block.extend(line);
    }
    block.extend(padding);
    block.extend(b"\n-----END DATA-----");
    block
}

/// The text before and after the first `marker`. That starts with no digit of Base64, so no branch tells digits apart.
fn split_at<'a>(text: &'a [u8], marker: &[u8]) -> Option<(&'a [u8], &'a [u8])> {
    let mut starts = (0..text.len()).filter(|&at| text[at] == marker[0]);
    starts.find_map(|at| Some((&text[..at], text[at..].strip_prefix(marker)?)))
}

fn malformed(cause: &str) -> FormatError {
    FormatError::malformed("PEM", cause)
}
