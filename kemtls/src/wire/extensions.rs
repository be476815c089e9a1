//! The block of extensions that ends a hello, EncryptedExtensions or a certificate's entry.

use std::collections::BTreeMap;

use super::codec::{Reader, prefixed};
use crate::Error;

pub(super) const SERVER_NAME: u16 = 0;
pub(super) const SUPPORTED_GROUPS: u16 = 10;
pub(super) const SIGNATURE_ALGORITHMS: u16 = 13;
pub(super) const COMPRESS_CERTIFICATE: u16 = 27;
pub(super) const SUPPORTED_VERSIONS: u16 = 43;
pub(super) const SIGNATURE_ALGORITHMS_CERT: u16 = 50;
pub(super) const KEY_SHARE: u16 = 51;
pub(crate) const KNOWN_CERTIFICATE: u16 = 0xfff1;

pub(super) struct Extensions<'a>(BTreeMap<u16, &'a [u8]>);

impl<'a> Extensions<'a> {
    pub(super) fn read(reader: &mut Reader<'a>) -> Result<Self, Error> {
        let mut extensions = BTreeMap::new();
        for (kind, body) in reader.list::<2, _>(|list| Ok((list.u16()?, list.vector::<2>()?)))? {
            if extensions.insert(kind, body).is_some() {
                return Err(Error::IllegalParameter("repetition of an extension"));
            }
        }
        Ok(Self(extensions))
    }

    /// Reads the extensions of a hello, which before TLS 1.3 may be absent.
    pub(super) fn read_of_hello(reader: &mut Reader<'a>) -> Result<Self, Error> {
        if reader.is_empty() {
            return Err(Error::UnsupportedVersion);
        }
        Self::read(reader)
    }

    pub(super) fn optional<T>(
        &self,
        kind: u16,
        parse: impl FnOnce(&mut Reader<'a>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        (self.0.get(&kind))
            .map(|body| Reader::read_all("extension", body, parse))
            .transpose()
    }

    pub(super) fn required<T>(
        &self,
        kind: u16,
        parse: impl FnOnce(&mut Reader<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        (self.optional(kind, parse)?).ok_or(Error::MissingExtension(kind))
    }

    pub(super) fn allow_only(&self, allowed: &[u16]) -> Result<(), Error> {
        match self.0.keys().find(|kind| !allowed.contains(kind)) {
            Some(&kind) => Err(Error::UnsolicitedExtension(kind)),
            None => Ok(()),
        }
    }
}

/// Encodes the extensions that have a body.
pub(super) fn encode(extensions: &[(u16, Option<Vec<u8>>)]) -> Vec<u8> {
    let mut block = Vec::new();
    for (kind, body) in extensions {
        if let Some(body) = body {
            block.extend(kind.to_be_bytes());
            block.extend(prefixed::<2>(body));
        }
    }
    prefixed::<2>(&block)
}
