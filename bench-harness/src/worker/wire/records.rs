//! From one direction's bytes to its handshake messages.

use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::hkdf::{HKDF_SHA384, KeyType, Prk};

use super::Cursor;

const HANDSHAKE: u8 = 22;
const APPLICATION_DATA: u8 = 23;

pub(super) struct RawMessage {
    /// The handshake type, or `None` for application data.
    pub kind: Option<u8>,
    /// Empty for application data.
    pub body: Vec<u8>,
    /// The end of the record that completes it.
    pub end: usize,
}

/// Opens each record with whichever of the secrets fits, so it needs to know no protocol's key schedule.
pub(super) fn messages(bytes: &[u8], secrets: &[Vec<u8>]) -> Option<Vec<RawMessage>> {
    let mut keys: Vec<_> = secrets
        .iter()
        .map(|secret| TrafficKey::new(secret))
        .collect::<Option<_>>()?;
    let mut messages = Vec::new();
    let mut pending = Vec::new();
    let mut records = Cursor(bytes);
    while let Some(header) = records.0.get(..5)
        && let Some(payload) = records.take(3).and_then(|_| records.vector(2))
    {
        let end = bytes.len() - records.0.len();
        let (content_type, content) = match header[0] {
            APPLICATION_DATA => keys
                .iter_mut()
                .find_map(|key| key.open(header, payload.0))?,
            content_type => (content_type, payload.0.to_vec()),
        };
        match content_type {
            HANDSHAKE => pending.extend(content),
            APPLICATION_DATA => messages.push(RawMessage {
                kind: None,
                body: Vec::new(),
                end,
            }),
            _ => {}
        }
        while let [kind, rest @ ..] = &pending[..]
            && let Some(Cursor(body)) = Cursor(rest).vector(3)
        {
            messages.push(RawMessage {
                kind: Some(*kind),
                body: body.to_vec(),
                end,
            });
            pending.drain(..4 + body.len());
        }
    }
    Some(messages)
}

/// RFC 8446's record protection with TLS_AES_256_GCM_SHA384.
struct TrafficKey {
    key: LessSafeKey,
    iv: [u8; NONCE_LEN],
    sequence: u64,
}

impl TrafficKey {
    fn new(secret: &[u8]) -> Option<Self> {
        let key = UnboundKey::new(&AES_256_GCM, &expand_label::<32>(secret, b"tls13 key")?).ok()?;
        Some(Self {
            key: LessSafeKey::new(key),
            iv: expand_label(secret, b"tls13 iv")?,
            sequence: 0,
        })
    }

    fn open(&mut self, header: &[u8], payload: &[u8]) -> Option<(u8, Vec<u8>)> {
        let mut nonce = self.iv;
        nonce
            .iter_mut()
            .rev()
            .zip(self.sequence.to_le_bytes())
            .for_each(|(byte, count)| *byte ^= count);
        let mut buffer = payload.to_vec();
        let inner = self
            .key
            .open_in_place(
                Nonce::assume_unique_for_key(nonce),
                Aad::from(header),
                &mut buffer,
            )
            .ok()?;
        self.sequence += 1;
        let type_at = inner.iter().rposition(|&byte| byte != 0)?;
        Some((inner[type_at], inner[..type_at].to_vec()))
    }
}

fn expand_label<const LEN: usize>(secret: &[u8], label: &[u8]) -> Option<[u8; LEN]> {
    struct Length(usize);
    impl KeyType for Length {
        fn len(&self) -> usize {
            self.0
        }
    }

    let mut output = [0; LEN];
    let info = [&[0, LEN as u8, label.len() as u8], label, &[0]];
    let key = Prk::new_less_safe(HKDF_SHA384, secret);
    key.expand(&info, Length(LEN))
        .ok()?
        .fill(&mut output)
        .ok()?;
    Some(output)
}
