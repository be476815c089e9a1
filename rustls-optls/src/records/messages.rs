//! The few fields of handshake messages that are needed before rustls reads them.
//!
//! Nothing is decided here. rustls parses each message in full afterwards, and the hooks refuse to answer if it
//! sees anything else than was seen here.

use rustls::pki_types::CertificateDer;
use rustls::{HandshakeType, NamedGroup, SignatureScheme};

pub(crate) const MESSAGE_HEADER_LEN: usize = 4;

const SIGNATURE_ALGORITHMS: u16 = 13;
const PRE_SHARED_KEY: u16 = 41;
const SUPPORTED_VERSIONS: u16 = 43;
const CERTIFICATE_AUTHORITIES: u16 = 47;
const KEY_SHARE: u16 = 51;
const TLS_1_3: u16 = 0x0304;

pub(crate) enum Message {
    /// A HelloRetryRequest that names a group.
    Retry(NamedGroup),
    ServerHello(ServerHello),
    CertificateRequest(CertificateRequest),
    /// A chain that is not empty.
    Certificate(Vec<CertificateDer<'static>>),
}

#[derive(Default)]
pub(crate) struct ClientHello {
    pub offers_tls13: bool,
    pub offers_ticket: bool,
    pub share_groups: Vec<NamedGroup>,
}

pub(crate) struct ServerHello {
    pub group: NamedGroup,
    pub share: Vec<u8>,
    pub resumes: bool,
}

#[derive(Default)]
pub(crate) struct CertificateRequest {
    pub schemes: Vec<SignatureScheme>,
    /// The names of the CAs that the server trusts.
    pub authorities: Vec<Vec<u8>>,
}

/// The length of the message that `bytes` start with, header included.
pub(crate) fn declared_len(bytes: &[u8]) -> Option<usize> {
    Some(MESSAGE_HEADER_LEN + Reader(bytes.get(1..)?).number(3)?)
}

/// Takes the first message off `bytes`, if it is whole.
pub(crate) fn split_off<'a>(bytes: &mut &'a [u8]) -> Option<(HandshakeType, &'a [u8])> {
    let message = bytes.split_off(..declared_len(bytes)?)?;
    Some((message[0].into(), &message[MESSAGE_HEADER_LEN..]))
}

impl Message {
    /// `None` for any other message, or a malformed one.
    pub fn read(kind: HandshakeType, body: &[u8]) -> Option<Self> {
        match kind {
            HandshakeType::ServerHello => server_hello(Reader(body)),
            HandshakeType::CertificateRequest => certificate_request(Reader(body)),
            HandshakeType::Certificate => certificate(Reader(body)),
            _ => None,
        }
    }
}

impl ClientHello {
    /// Reads the hello that `messages` start with.
    pub fn read(mut messages: &[u8]) -> Option<Self> {
        let (HandshakeType::ClientHello, body) = split_off(&mut messages)? else {
            return None;
        };
        let mut body = Reader(body);
        body.skip_hello_start()?;
        let _cipher_suites = body.vector(2)?;
        let _compression = body.vector(1)?;
        let mut hello = Self::default();
        if body.0.is_empty() {
            return Some(hello);
        }
        for (kind, mut extension) in body.tagged()? {
            match kind {
                SUPPORTED_VERSIONS => {
                    let versions = extension.vector(1)?.items(Reader::u16)?;
                    hello.offers_tls13 = versions.contains(&TLS_1_3);
                }
                PRE_SHARED_KEY => hello.offers_ticket = true,
                KEY_SHARE => {
                    let shares = extension.tagged()?.into_iter();
                    hello.share_groups = shares.map(|(group, _)| group.into()).collect();
                }
                _ => {}
            }
        }
        Some(hello)
    }
}

fn server_hello(mut body: Reader<'_>) -> Option<Message> {
    body.skip_hello_start()?;
    let _cipher_suite_and_compression = body.take(3)?;
    let extensions = body.tagged()?;
    let find = |wanted| Some(extensions.iter().find(|(kind, _)| *kind == wanted)?.1);
    let mut key_share = find(KEY_SHARE)?;
    let group = key_share.u16()?.into();
    if key_share.0.is_empty() {
        return Some(Message::Retry(group));
    }
    Some(Message::ServerHello(ServerHello {
        group,
        share: key_share.vector(2)?.0.to_vec(),
        resumes: find(PRE_SHARED_KEY).is_some(),
    }))
}

fn certificate_request(mut body: Reader<'_>) -> Option<Message> {
    let _context = body.vector(1)?;
    let mut request = CertificateRequest::default();
    for (kind, mut extension) in body.tagged()? {
        match kind {
            SIGNATURE_ALGORITHMS => {
                let schemes = extension.vector(2)?;
                request.schemes = schemes.items(|list| Some(list.u16()?.into()))?;
            }
            CERTIFICATE_AUTHORITIES => {
                let names = extension.vector(2)?;
                request.authorities = names.items(|list| Some(list.vector(2)?.0.to_vec()))?;
            }
            _ => {}
        }
    }
    Some(Message::CertificateRequest(request))
}

fn certificate(mut body: Reader<'_>) -> Option<Message> {
    let _context = body.vector(1)?;
    let chain = body.vector(3)?.items(|entries| {
        let der = entries.vector(3)?;
        let _extensions = entries.vector(2)?;
        Some(der.0.to_vec().into())
    })?;
    (!chain.is_empty()).then_some(Message::Certificate(chain))
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    fn number(&mut self, len: usize) -> Option<usize> {
        let bytes = self.take(len)?.iter();
        Some(bytes.fold(0, |number, &byte| number << 8 | usize::from(byte)))
    }

    fn u16(&mut self) -> Option<u16> {
        Some(u16::from_be_bytes(self.take(2)?.try_into().ok()?))
    }

    /// Bytes behind their length, which takes `length_len` bytes.
    fn vector(&mut self, length_len: usize) -> Option<Self> {
        let len = self.number(length_len)?;
        self.take(len).map(Reader)
    }

    fn items<T>(mut self, read: impl Fn(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let mut items = Vec::new();
        while !self.0.is_empty() {
            items.push(read(&mut self)?);
        }
        Some(items)
    }

    /// A list of extensions or of key shares, which have one layout.
    fn tagged(&mut self) -> Option<Vec<(u16, Self)>> {
        let list = self.vector(2)?;
        list.items(|list| Some((list.u16()?, list.vector(2)?)))
    }

    fn skip_hello_start(&mut self) -> Option<()> {
        let _version_and_random = self.take(2 + 32)?;
        let _session_id = self.vector(1)?;
        Some(())
    }
}
