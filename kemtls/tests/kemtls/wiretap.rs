//! Opening and sealing records with logged secrets, without the crate's record layer.

use std::collections::BTreeMap;
use std::sync::Mutex;

use aws_lc_rs::{aead, hkdf};

pub const CHANGE_CIPHER_SPEC: u8 = 20;
pub const ALERT: u8 = 21;
pub const HANDSHAKE: u8 = 22;
pub const DATA: u8 = 23;

/// A record's type and payload.
pub type Plain = (u8, Vec<u8>);

/// A key log for connections that use AES-256-GCM.
#[derive(Debug, Default)]
pub struct Wiretap(Mutex<BTreeMap<String, Vec<u8>>>);

impl rustls::KeyLog for Wiretap {
    fn log(&self, label: &str, _client_random: &[u8], secret: &[u8]) {
        self.0.lock().unwrap().insert(label.into(), secret.into());
    }
}

impl Wiretap {
    pub fn secrets(&self) -> BTreeMap<String, Vec<u8>> {
        self.0.lock().unwrap().clone()
    }

    /// The content of one of the first records under any logged secret, and the key that opened it.
    pub fn open(&self, record: &[u8]) -> Option<(Plain, Key)> {
        let secrets = self.secrets();
        let mut keys = (secrets.values()).flat_map(|s| (0..3).map(|n| Key::from_secret(s, n)));
        keys.find_map(|key| Some((key.open(record)?, key)))
    }

    /// Replaces `record` with what `edit` makes of its content, under the same protection.
    pub fn rewrite(&self, record: &[u8], edit: impl FnOnce(Plain) -> Vec<Plain>) -> Vec<u8> {
        if record[0] != DATA {
            let edited = edit((record[0], record[5..].to_vec()));
            return edited.iter().flat_map(unprotected).collect();
        }
        let (plain, mut key) = self.open(record).expect("the secret was logged");
        edit(plain).iter().flat_map(|new| key.seal(new)).collect()
    }
}

pub struct Key {
    pub key: aead::LessSafeKey,
    pub iv: Vec<u8>,
    pub sequence: u8,
}

impl Key {
    pub fn from_secret(secret: &[u8], sequence: u8) -> Self {
        let key = aead::UnboundKey::new(&aead::AES_256_GCM, &expand(secret, "key", 32)).unwrap();
        Self {
            key: aead::LessSafeKey::new(key),
            iv: expand(secret, "iv", 12),
            sequence,
        }
    }

    pub fn seal(&mut self, (kind, payload): &Plain) -> Vec<u8> {
        let mut inner = [&payload[..], &[*kind]].concat();
        let aad = aead::Aad::from(header(DATA, inner.len() + aead::MAX_TAG_LEN));
        (self
            .key
            .seal_in_place_append_tag(self.nonce(), aad, &mut inner))
        .unwrap();
        self.sequence += 1;
        unprotected(&(DATA, inner))
    }

    pub fn open(&self, record: &[u8]) -> Option<Plain> {
        let aad = aead::Aad::from(&record[..5]);
        let mut sealed = record[5..].to_vec();
        let inner = self
            .key
            .open_in_place(self.nonce(), aad, &mut sealed)
            .ok()?;
        let (kind, payload) = inner.split_last()?;
        Some((*kind, payload.to_vec()))
    }

    fn nonce(&self) -> aead::Nonce {
        let mut nonce: [u8; 12] = self.iv[..].try_into().unwrap();
        nonce[11] ^= self.sequence;
        aead::Nonce::assume_unique_for_key(nonce)
    }
}

/// HKDF-Expand-Label with SHA-384 and no context.
pub fn expand(secret: &[u8], label: &str, len: u8) -> Vec<u8> {
    let info: [&[u8]; 4] = [
        &[0, len, 6 + label.len() as u8],
        b"tls13 ",
        label.as_bytes(),
        &[0],
    ];
    let mut block = vec![0; 48];
    let secret = hkdf::Prk::new_less_safe(hkdf::HKDF_SHA384, secret);
    (secret
        .expand(&info, hkdf::HKDF_SHA384)
        .and_then(|okm| okm.fill(&mut block)))
    .unwrap();
    block.truncate(len.into());
    block
}

pub fn unprotected((kind, payload): &Plain) -> Vec<u8> {
    [&header(*kind, payload.len())[..], payload].concat()
}

pub fn records(mut flight: &[u8]) -> Vec<Vec<u8>> {
    let mut records = Vec::new();
    while let [_, _, _, high, low, ..] = *flight {
        let len = 5 + usize::from(u16::from_be_bytes([high, low]));
        records.push(flight.split_off(..len).unwrap().to_vec());
    }
    records
}

fn header(kind: u8, len: usize) -> [u8; 5] {
    let [high, low] = u16::try_from(len).unwrap().to_be_bytes();
    [kind, 3, 3, high, low]
}
