//! The peer's bytes, and the records in them.

use std::borrow::Cow;

use rustls::{AlertDescription, ContentType, InvalidMessage};

use crate::Error;

pub(crate) const RECORD_HEADER_LEN: usize = 5;
/// The most content in a record, and the most that protection may make of it (RFC 8446, section 5.2).
pub(crate) const MAX_PLAINTEXT_LEN: usize = 1 << 14;
pub(crate) const MAX_CIPHERTEXT_LEN: usize = MAX_PLAINTEXT_LEN + 256;
/// The most that a peer may send until the handshake is over, record headers included.
const MAX_HANDSHAKE_LEN: usize = 128 * 1024;
const FATAL: u8 = 2;

/// Everything that the peer has sent, and how much of it has been taken.
#[derive(Default)]
pub(crate) struct Inbox {
    bytes: Vec<u8>,
    taken: usize,
}

impl Inbox {
    pub fn push(&mut self, bytes: &[u8]) -> Result<(), Error> {
        // The read that crosses the limit may also end the handshake.
        if self.bytes.len() >= MAX_HANDSHAKE_LEN {
            return Err(Error::TooLarge {
                limit: MAX_HANDSHAKE_LEN,
            });
        }
        self.bytes.extend_from_slice(bytes);
        Ok(())
    }

    pub fn has_bytes(&self) -> bool {
        !self.bytes.is_empty()
    }

    /// The next record with its header, once it is whole. A bad header is an error at once.
    pub fn next_record(&mut self) -> Result<Option<&[u8]>, Error> {
        let rest = &self.bytes[self.taken..];
        let Some(record) = first_record(rest)? else {
            return Ok(None);
        };
        self.taken += record.len();
        Ok(Some(record))
    }

    pub fn take_rest(&mut self) -> &[u8] {
        let start = std::mem::replace(&mut self.taken, self.bytes.len());
        &self.bytes[start..]
    }

    pub fn taken(&self) -> &[u8] {
        &self.bytes[..self.taken]
    }

    /// Makes every byte new again, for another run of rustls.
    pub fn rewind(&mut self) {
        self.taken = 0;
    }

    pub fn waiting_alert(&self) -> Option<AlertDescription> {
        fatal_alert(&self.bytes[self.taken..])
    }
}

/// The fatal alert that `records` hold in the clear, first or behind a ChangeCipherSpec.
pub(crate) fn fatal_alert(records: &[u8]) -> Option<AlertDescription> {
    match *records {
        [21, _, _, 0, 2, FATAL, alert, ..]
        | [20, _, _, 0, 1, 1, 21, _, _, 0, 2, FATAL, alert, ..] => Some(alert.into()),
        _ => None,
    }
}

fn first_record(bytes: &[u8]) -> Result<Option<&[u8]>, rustls::Error> {
    let &[kind, major, _, high, low, ..] = bytes else {
        return Ok(None);
    };
    let limit = match ContentType::from(kind) {
        ContentType::ApplicationData => MAX_CIPHERTEXT_LEN,
        ContentType::Handshake | ContentType::Alert | ContentType::ChangeCipherSpec => {
            MAX_PLAINTEXT_LEN
        }
        _ => return Err(InvalidMessage::InvalidContentType.into()),
    };
    if major != 3 {
        return Err(InvalidMessage::UnknownProtocolVersion.into());
    }
    let len = usize::from(u16::from_be_bytes([high, low]));
    if len > limit {
        return Err(rustls::Error::PeerSentOversizedRecord);
    }
    Ok(bytes.get(..RECORD_HEADER_LEN + len))
}

/// The record of a fatal alert, for use before there are keys.
pub(crate) fn clear_alert(alert: AlertDescription) -> [u8; 7] {
    [ContentType::Alert.into(), 3, 3, 0, 2, FATAL, alert.into()]
}

/// The contents of the whole `records` in the clear, joined. Those of a single record are not copied.
pub(crate) fn contents(mut records: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    let mut contents = Cow::Borrowed(&[][..]);
    while let Some(record) = first_record(records)? {
        records = &records[record.len()..];
        let content = &record[RECORD_HEADER_LEN..];
        if contents.is_empty() {
            contents = content.into();
        } else {
            contents.to_mut().extend_from_slice(content);
        }
    }
    Ok(contents)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_contents_of_several_records_are_copied() {
        let records = [22, 3, 3, 0, 2, 1, 2, 22, 3, 3, 0, 1, 3, 22, 3, 3, 0, 9, 4];
        assert!(matches!(contents(&records[..7]), Ok(Cow::Borrowed([1, 2]))));
        assert_eq!(*contents(&records).unwrap(), [1, 2, 3]);
        assert!(contents(&[0; 5]).is_err());
    }
}
