//! ClientHello and ServerHello.

use rustls::HandshakeType;

use super::Message;
use super::codec::{Reader, code_points, prefixed};
use super::extensions::{self, *};
use crate::Error;

const LEGACY_VERSION: [u8; 2] = [3, 3];
const TLS_1_3: u16 = 0x0304;
const NO_COMPRESSION: u8 = 0;
const HOST_NAME: u8 = 0;
const MAX_SESSION_ID_LEN: usize = 32;

pub(crate) struct ClientHello<'a> {
    pub(crate) random: [u8; 32],
    pub(crate) session_id: &'a [u8],
    pub(crate) suites: Vec<u16>,
    pub(crate) key_shares: Vec<KeyShare<'a>>,
    /// The KEMs that the server's certificate may be for.
    pub(crate) schemes: Vec<u16>,
    /// What the client can expand certificates with.
    pub(crate) compressions: Vec<u16>,
    pub(crate) known_certificate: Option<KnownCertificate<'a>>,
}

#[derive(Clone, Copy)]
pub(crate) struct KeyShare<'a> {
    pub(crate) group: u16,
    pub(crate) bytes: &'a [u8],
}

/// The offer of KEMTLS-PDK.
#[derive(Clone, Copy)]
pub(crate) struct KnownCertificate<'a> {
    pub(crate) fingerprint: &'a [u8],
    pub(crate) ciphertext: &'a [u8],
}

impl<'a> ClientHello<'a> {
    pub(crate) fn parse(message: &'a Message) -> Result<Self, Error> {
        message.read(HandshakeType::ClientHello, "ClientHello", |hello| {
            let _legacy_version = hello.u16()?;
            let random = hello.array()?;
            let session_id = hello.vector::<1>()?;
            hello.require(session_id.len() <= MAX_SESSION_ID_LEN)?;
            let suites = hello.list::<2, _>(Reader::u16)?;
            let compression = hello.vector::<1>()?;
            let found = Extensions::read_of_hello(hello)?;

            let versions = found.optional(SUPPORTED_VERSIONS, |r| r.list::<1, _>(Reader::u16))?;
            if !versions.is_some_and(|versions| versions.contains(&TLS_1_3)) {
                return Err(Error::UnsupportedVersion);
            }
            if compression != [NO_COMPRESSION] {
                return Err(Error::IllegalParameter("compression method"));
            }
            Ok(Self {
                random,
                session_id,
                suites,
                key_shares: found.required(KEY_SHARE, |r| r.list::<2, _>(KeyShare::read))?,
                schemes: found.required(SIGNATURE_ALGORITHMS, |r| r.list::<2, _>(Reader::u16))?,
                compressions: found
                    .optional(COMPRESS_CERTIFICATE, |r| r.list::<1, _>(Reader::u16))?
                    .unwrap_or_default(),
                known_certificate: found.optional(KNOWN_CERTIFICATE, |r| {
                    Ok(KnownCertificate {
                        fingerprint: r.vector::<1>()?,
                        ciphertext: r.vector::<2>()?,
                    })
                })?,
            })
        })
    }

    /// Our server has one certificate, so it reads neither `host` nor `chain_schemes`.
    pub(crate) fn encode(&self, host: Option<&str>, chain_schemes: &[u16]) -> Message {
        let host = host.map(|host| [vec![HOST_NAME], prefixed::<2>(host.as_bytes())].concat());
        let groups = Vec::from_iter(self.key_shares.iter().map(|share| share.group));
        let shares = Vec::from_iter(self.key_shares.iter().flat_map(KeyShare::encode));
        let known = self.known_certificate.map(|known| {
            let fingerprint = prefixed::<1>(known.fingerprint);
            [fingerprint, prefixed::<2>(known.ciphertext)].concat()
        });
        let compressions =
            (!self.compressions.is_empty()).then(|| code_points::<1>(&self.compressions));
        let extensions = extensions::encode(&[
            (SERVER_NAME, host.map(|host| prefixed::<2>(&host))),
            (SUPPORTED_VERSIONS, Some(code_points::<1>(&[TLS_1_3]))),
            (SUPPORTED_GROUPS, Some(code_points::<2>(&groups))),
            (SIGNATURE_ALGORITHMS, Some(code_points::<2>(&self.schemes))),
            (
                SIGNATURE_ALGORITHMS_CERT,
                Some(code_points::<2>(chain_schemes)),
            ),
            (COMPRESS_CERTIFICATE, compressions),
            (KEY_SHARE, Some(prefixed::<2>(&shares))),
            (KNOWN_CERTIFICATE, known),
        ]);
        Message::new(
            HandshakeType::ClientHello,
            &[
                &LEGACY_VERSION,
                &self.random,
                &prefixed::<1>(self.session_id),
                &code_points::<2>(&self.suites),
                &prefixed::<1>(&[NO_COMPRESSION]),
                &extensions,
            ],
        )
    }
}

pub(crate) struct ServerHello<'a> {
    pub(crate) random: [u8; 32],
    pub(crate) session_id: &'a [u8],
    pub(crate) suite: u16,
    pub(crate) key_share: KeyShare<'a>,
    /// The fingerprint that the client offered, if the server accepts KEMTLS-PDK.
    pub(crate) known_certificate: Option<&'a [u8]>,
}

impl<'a> ServerHello<'a> {
    pub(crate) fn parse(message: &'a Message) -> Result<Self, Error> {
        message.read(HandshakeType::ServerHello, "ServerHello", |hello| {
            let legacy_version = hello.array()?;
            let random = hello.array()?;
            let session_id = hello.vector::<1>()?;
            let suite = hello.u16()?;
            let compression = hello.array()?;
            let found = Extensions::read_of_hello(hello)?;

            let version = found.optional(SUPPORTED_VERSIONS, Reader::u16)?;
            if legacy_version != LEGACY_VERSION || version != Some(TLS_1_3) {
                return Err(Error::UnsupportedVersion);
            }
            if compression != [NO_COMPRESSION] {
                return Err(Error::IllegalParameter("compression method"));
            }
            found.allow_only(&[SUPPORTED_VERSIONS, KEY_SHARE, KNOWN_CERTIFICATE])?;
            Ok(Self {
                random,
                session_id,
                suite,
                key_share: found.required(KEY_SHARE, KeyShare::read)?,
                known_certificate: found.optional(KNOWN_CERTIFICATE, Reader::vector::<1>)?,
            })
        })
    }

    pub(crate) fn encode(&self) -> Message {
        let extensions = extensions::encode(&[
            (SUPPORTED_VERSIONS, Some(TLS_1_3.to_be_bytes().to_vec())),
            (KEY_SHARE, Some(self.key_share.encode())),
            (KNOWN_CERTIFICATE, self.known_certificate.map(prefixed::<1>)),
        ]);
        Message::new(
            HandshakeType::ServerHello,
            &[
                &LEGACY_VERSION,
                &self.random,
                &prefixed::<1>(self.session_id),
                &self.suite.to_be_bytes(),
                &[NO_COMPRESSION],
                &extensions,
            ],
        )
    }
}

impl<'a> KeyShare<'a> {
    fn read(reader: &mut Reader<'a>) -> Result<Self, Error> {
        let group = reader.u16()?;
        let bytes = reader.vector::<2>()?;
        Ok(Self { group, bytes })
    }

    fn encode(&self) -> Vec<u8> {
        [&self.group.to_be_bytes(), &*prefixed::<2>(self.bytes)].concat()
    }
}
