//! The encoding of handshake messages. Nothing here holds a secret or a state.

mod codec;
mod compression;
mod extensions;
mod hello;

use rustls::HandshakeType;
use rustls::pki_types::CertificateDer;

use crate::{Error, MAX_MESSAGE_LEN};
pub(crate) use codec::prefixed;
use codec::{Reader, length};
pub(crate) use extensions::KNOWN_CERTIFICATE;
use extensions::{Extensions, SERVER_NAME, SUPPORTED_GROUPS};
pub(crate) use hello::{ClientHello, KeyShare, KnownCertificate, ServerHello};

/// ClientKemCiphertext, numbered as in the AuthKEM draft.
const KEM_CIPHERTEXT: HandshakeType = HandshakeType::Unknown(30);
const HEADER_LEN: usize = 4;
const EMPTY_CONTEXT: [u8; 1] = [0];
const NO_EXTENSIONS: [u8; 2] = [0, 0];

/// A whole handshake message, with its type and length.
#[derive(Debug)]
pub(crate) struct Message(Vec<u8>);

impl Message {
    /// Takes the first message off `buffer`, if all of it has arrived.
    pub(crate) fn take(buffer: &mut Vec<u8>) -> Result<Option<Self>, Error> {
        let Some(&[_kind, len @ ..]) = buffer.first_chunk::<HEADER_LEN>() else {
            return Ok(None);
        };
        match HEADER_LEN + length(len) {
            len if len > MAX_MESSAGE_LEN => Err(Error::MessageTooLarge(len)),
            len if len > buffer.len() => Ok(None),
            len => Ok(Some(Self(buffer.drain(..len).collect()))),
        }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    pub(crate) fn kind(&self) -> HandshakeType {
        self.0[0].into()
    }

    pub(crate) fn encrypted_extensions() -> Self {
        Self::new(HandshakeType::EncryptedExtensions, &[&NO_EXTENSIONS])
    }

    pub(crate) fn parse_encrypted_extensions(&self) -> Result<(), Error> {
        let kind = HandshakeType::EncryptedExtensions;
        self.read(kind, "EncryptedExtensions", Extensions::read)?
            .allow_only(&[SERVER_NAME, SUPPORTED_GROUPS])
    }

    pub(crate) fn certificate(chain: &[CertificateDer<'_>]) -> Result<Self, Error> {
        const LENGTH_LEN: usize = 3;
        let entry_len = |der: &CertificateDer<'_>| LENGTH_LEN + der.len() + NO_EXTENSIONS.len();
        let entries_len: usize = chain.iter().map(entry_len).sum();
        let len = HEADER_LEN + EMPTY_CONTEXT.len() + LENGTH_LEN + entries_len;
        if len > MAX_MESSAGE_LEN {
            return Err(Error::MessageTooLarge(len));
        }
        let entry = |der: &CertificateDer<'_>| [&*prefixed::<3>(der), &NO_EXTENSIONS].concat();
        let entries = prefixed::<3>(&Vec::from_iter(chain.iter().flat_map(entry)));
        Ok(Self::new(
            HandshakeType::Certificate,
            &[&EMPTY_CONTEXT, &entries],
        ))
    }

    /// The chain, which is not empty.
    pub(crate) fn parse_certificate(&self) -> Result<Vec<CertificateDer<'static>>, Error> {
        self.read(HandshakeType::Certificate, "Certificate", |body| {
            read_empty_context(body)?;
            let chain = body.list::<3, _>(|entry| {
                let der = entry.vector::<3>()?;
                Extensions::read(entry)?.allow_only(&[])?;
                Ok(der.to_vec().into())
            })?;
            body.require(!chain.is_empty())?;
            Ok(chain)
        })
    }

    pub(crate) fn kem_ciphertext(ciphertext: &[u8]) -> Self {
        Self::new(
            KEM_CIPHERTEXT,
            &[&EMPTY_CONTEXT, &prefixed::<2>(ciphertext)],
        )
    }

    pub(crate) fn parse_kem_ciphertext(&self) -> Result<&[u8], Error> {
        self.read(KEM_CIPHERTEXT, "ClientKemCiphertext", |body| {
            read_empty_context(body)?;
            body.vector::<2>()
        })
    }

    pub(crate) fn finished(mac: &[u8]) -> Self {
        Self::new(HandshakeType::Finished, &[mac])
    }

    pub(crate) fn parse_finished(&self) -> Result<&[u8], Error> {
        self.body(HandshakeType::Finished)
    }

    /// A KeyUpdate that asks for none in return.
    pub(crate) fn key_update() -> Self {
        Self::new(HandshakeType::KeyUpdate, &[&[0]])
    }

    /// Whether the peer asks for an update in return.
    pub(crate) fn parse_key_update(&self) -> Result<bool, Error> {
        match self.read(HandshakeType::KeyUpdate, "KeyUpdate", Reader::array)? {
            [0] => Ok(false),
            [1] => Ok(true),
            _ => Err(Error::IllegalParameter("request in KeyUpdate")),
        }
    }

    fn new(kind: HandshakeType, fields: &[&[u8]]) -> Self {
        Self([vec![kind.into()], prefixed::<3>(&fields.concat())].concat())
    }

    fn body(&self, expected: HandshakeType) -> Result<&[u8], Error> {
        if self.0[0] != u8::from(expected) {
            return Err(Error::UnexpectedMessage(self.kind()));
        }
        Ok(&self.0[HEADER_LEN..])
    }

    fn read<'a, T>(
        &'a self,
        expected: HandshakeType,
        name: &'static str,
        parse: impl FnOnce(&mut Reader<'a>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        Reader::read_all(name, self.body(expected)?, parse)
    }
}

fn read_empty_context(body: &mut Reader<'_>) -> Result<(), Error> {
    match body.vector::<1>()? {
        [] => Ok(()),
        _ => Err(Error::IllegalParameter("request context")),
    }
}
