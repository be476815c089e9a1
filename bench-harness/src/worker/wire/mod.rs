//! Reads a finished handshake off the wire: what it negotiated, and what its bytes were for.
//!
//! One reader serves all three protocols, and takes no library's word for anything but the traffic secrets.

mod records;

use std::ops::RangeInclusive;

use bench_results::Flight;
use optls_files::x509::Certificate;
use rustls::compress::CertDecompressor;
use rustls_pq::{CertificateInfo, SignatureAlgorithm};
use serde::{Deserialize, Serialize};

use super::authorities::{PADDING, PADDING_OVERHEAD};
use super::zlib::Zlib;

const KEY_SHARE: usize = 51;
const PRE_SHARED_KEY: usize = 41;
/// KEMTLS-PDK's extension.
const KNOWN_CERTIFICATE: usize = 0xfff1;
/// A CertificateVerify with one of these schemes holds a MAC, which is no signature. Hybrid keys have the lower half.
const OPTLS_SCHEMES: RangeInclusive<u16> = 0xffa0..=0xffdf;

#[derive(Debug, Default)]
pub(super) struct Handshake {
    pub negotiated: Negotiated,
    /// Key shares.
    pub kex_bytes: usize,
    /// Certified keys, signatures, and ciphertexts to certified keys.
    pub auth_bytes: usize,
    pub client_messages: Vec<Message>,
    pub server_messages: Vec<Message>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Negotiated {
    pub cipher_suite: u16,
    pub group: u16,
    pub server_hellos: usize,
    /// The bytes of the client's key shares, and of the server's.
    pub shares: [usize; 2],
    pub resumed: bool,
    pub predistributed: bool,
    pub client: Proof,
    pub server: Proof,
}

/// How a side authenticated itself.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Proof {
    /// The bytes of the key and of the signature in each. ECDSA's signatures vary, and count as their longest.
    pub certificates: Vec<[usize; 2]>,
    pub padding_len: usize,
    pub is_compressed: bool,
    /// Of its CertificateVerify.
    pub scheme: Option<u16>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Message {
    pub name: String,
    /// How many bytes of its direction it takes to have it whole.
    pub end: usize,
}

pub(super) const FINISHED: &str = "Fin";

impl Handshake {
    /// `None` if a record does not open or a message is malformed.
    pub fn read(from_client: &[u8], from_server: &[u8], secrets: &[Vec<u8>]) -> Option<Self> {
        let mut handshake = Self::default();
        (handshake.client_messages, handshake.negotiated.client) =
            handshake.direction(from_client, secrets)?;
        (handshake.server_messages, handshake.negotiated.server) =
            handshake.direction(from_server, secrets)?;
        handshake.kex_bytes = handshake.negotiated.shares.iter().sum();
        Some(handshake)
    }

    fn direction(&mut self, bytes: &[u8], secrets: &[Vec<u8>]) -> Option<(Vec<Message>, Proof)> {
        let mut messages: Vec<Message> = Vec::new();
        let mut proof = Proof::default();
        for raw in records::messages(bytes, secrets)? {
            let body = Cursor(&raw.body);
            let name = match raw.kind {
                // The first record stands for a long reply.
                None if messages.iter().any(|it| it.name == Flight::DATA) => continue,
                None => Flight::DATA,
                Some(1) => self.client_hello(body).and(Some("CH"))?,
                Some(2) => self.server_hello(body).and(Some("SH"))?,
                Some(4) => "ticket",
                Some(8) => "EE",
                Some(11) => self.certificate(body, &mut proof).and(Some("Cert"))?,
                Some(13) => "CertReq",
                Some(15) => self.certificate_verify(body, &mut proof).and(Some("CV"))?,
                Some(20) => FINISHED,
                Some(25) => self.compressed(body, &mut proof).and(Some("Cert"))?,
                Some(30) => self.ciphertext(body).and(Some("CKC"))?,
                Some(_) => return None,
            };
            messages.push(Message {
                name: name.into(),
                end: raw.end,
            });
        }
        Some((messages, proof))
    }

    fn client_hello(&mut self, mut body: Cursor<'_>) -> Option<()> {
        body.skip_to_cipher_suites()?;
        let _cipher_suites = body.vector(2)?;
        let _compression = body.vector(1)?;
        for (kind, mut extension) in body.extensions()? {
            match kind {
                // The shares have the layout of extensions, with a group for a type.
                KEY_SHARE => {
                    for (_, share) in extension.extensions()? {
                        self.negotiated.shares[0] += share.0.len();
                    }
                }
                KNOWN_CERTIFICATE => self.ciphertext(extension)?,
                _ => {}
            }
        }
        Some(())
    }

    fn server_hello(&mut self, mut body: Cursor<'_>) -> Option<()> {
        body.skip_to_cipher_suites()?;
        self.negotiated.server_hellos += 1;
        self.negotiated.cipher_suite = body.number(2)? as u16;
        let _compression = body.take(1)?;
        for (kind, mut extension) in body.extensions()? {
            match kind {
                KEY_SHARE => {
                    self.negotiated.group = extension.number(2)? as u16;
                    // A HelloRetryRequest has no share.
                    self.negotiated.shares[1] +=
                        extension.vector(2).map_or(0, |share| share.0.len());
                }
                PRE_SHARED_KEY => self.negotiated.resumed = true,
                KNOWN_CERTIFICATE => self.negotiated.predistributed = true,
                _ => {}
            }
        }
        Some(())
    }

    fn certificate(&mut self, mut body: Cursor<'_>, proof: &mut Proof) -> Option<()> {
        let _context = body.vector(1)?;
        let mut entries = body.vector(3)?;
        while !entries.0.is_empty() {
            let der = entries.vector(3)?;
            let _extensions = entries.vector(2)?;
            let certificate = CertificateInfo::from_der(&der.0.into()).ok()?;
            self.auth_bytes += certificate.public_key.len + certificate.signature_len;
            let signature_len = match certificate.signature_algorithm.as_str() {
                "ecdsa-sha256" => SignatureAlgorithm::EcdsaP256.signature_len(),
                "ecdsa-sha384" => SignatureAlgorithm::EcdsaP384.signature_len(),
                _ => certificate.signature_len,
            };
            proof
                .certificates
                .push([certificate.public_key.len, signature_len]);
            let extensions = Certificate::parse(der.0)
                .ok()?
                .extensions
                .unwrap_or_default();
            for padding in extensions.iter().filter(|it| it.extn_id == PADDING) {
                proof.padding_len += PADDING_OVERHEAD + padding.extn_value.as_bytes().len();
            }
        }
        Some(())
    }

    fn compressed(&mut self, mut body: Cursor<'_>, proof: &mut Proof) -> Option<()> {
        let _algorithm = body.number(2)?;
        let mut expanded = vec![0; body.number(3)?];
        Zlib.decompress(body.vector(3)?.0, &mut expanded).ok()?;
        proof.is_compressed = true;
        self.certificate(Cursor(&expanded), proof)
    }

    fn certificate_verify(&mut self, mut body: Cursor<'_>, proof: &mut Proof) -> Option<()> {
        let scheme = *proof.scheme.insert(body.number(2)? as u16);
        if !OPTLS_SCHEMES.contains(&scheme) {
            self.auth_bytes += body.vector(2)?.0.len();
        }
        Some(())
    }

    fn ciphertext(&mut self, mut body: Cursor<'_>) -> Option<()> {
        let _context_or_hash = body.vector(1)?;
        let ciphertext = body.vector(2)?;
        self.auth_bytes += ciphertext.0.len();
        Some(())
    }
}

struct Cursor<'a>(&'a [u8]);

impl<'a> Cursor<'a> {
    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    fn number(&mut self, len: usize) -> Option<usize> {
        let bytes = self.take(len)?.iter();
        Some(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn vector(&mut self, length_len: usize) -> Option<Self> {
        let len = self.number(length_len)?;
        self.take(len).map(Cursor)
    }

    fn extensions(&mut self) -> Option<Vec<(usize, Self)>> {
        let mut list = self.vector(2)?;
        let mut extensions = Vec::new();
        while !list.0.is_empty() {
            extensions.push((list.number(2)?, list.vector(2)?));
        }
        Some(extensions)
    }

    fn skip_to_cipher_suites(&mut self) -> Option<()> {
        let _version_and_random = self.take(2 + 32)?;
        let _session_id = self.vector(1)?;
        Some(())
    }
}
