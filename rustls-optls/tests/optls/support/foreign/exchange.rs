//! The foreign peer's key shares.

use aws_lc_rs::agreement::{PrivateKey, UnparsedPublicKey, X25519, agree};
use rustls::crypto::aws_lc_rs::kx_group::{MLKEM768, X25519MLKEM768};
use rustls::crypto::{ActiveKeyExchange, CompletedKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup};
use rustls_optls::Exchange;

use super::{Foreign, Hooks};

pub(super) const EPHEMERAL_X25519: [u8; 32] = [0x17; 32];

pub(super) fn x25519_public(secret: &[u8; 32]) -> Vec<u8> {
    let key = PrivateKey::from_private_key(&X25519, secret).unwrap();
    key.compute_public_key().unwrap().as_ref().to_vec()
}

pub(super) fn x25519(secret: &[u8; 32], peer: &[u8]) -> Vec<u8> {
    let key = PrivateKey::from_private_key(&X25519, secret).unwrap();
    let peer = UnparsedPublicKey::new(&X25519, peer);
    agree(&key, peer, (), |secret| Ok(secret.to_vec())).unwrap()
}

pub(super) fn csidh(set: csidh_nike::ParameterSet, secret: &[u8], peer: &[u8]) -> Vec<u8> {
    let key = csidh_nike::SecretKey::from_bytes(set, secret).unwrap();
    let peer = csidh_nike::UnvalidatedPublicKey::from_bytes(set, peer).unwrap();
    // A dCTIDH share has no point seed.
    let peer = match set.name().starts_with("dctidh") {
        true => csidh_nike::Engine::default().validate_curve(&peer),
        false => peer.validate(),
    };
    let shared = key.shared_secret(&peer.unwrap());
    shared.unwrap().as_bytes().to_vec()
}

pub(super) fn mike(set: mike_nike::ParameterSet, secret: &[u8], peer: &[u8]) -> Vec<u8> {
    let key = mike_nike::SecretKey::from_bytes(set, secret).unwrap();
    let peer = mike_nike::PublicKey::from_bytes(set, peer).unwrap();
    let shared = key.derive(&peer.validate().unwrap());
    shared.unwrap().as_bytes().to_vec()
}

impl Foreign {
    /// rustls's own X25519MLKEM768 wherever the X25519 key is not needed again.
    fn kem(&self) -> Option<&'static dyn SupportedKxGroup> {
        let group = if self.hybrid {
            MLKEM768
        } else {
            X25519MLKEM768
        };
        (self.exchange == Exchange::MlKem).then_some(group)
    }

    fn has_own_x25519(&self) -> bool {
        self.hybrid || self.exchange == Exchange::X25519Csidh
    }

    fn whole_share(&self, kem: &[u8], with_csidh: bool) -> Vec<u8> {
        let mut share = kem.to_vec();
        if self.has_own_x25519() {
            share.extend(x25519_public(&EPHEMERAL_X25519));
        }
        if with_csidh {
            share.extend(&self.share);
        }
        (self.edit_share)(&mut share);
        share
    }

    /// Keeps the peer's keys, and returns the KEM's part. With X25519, that has `kem_len` bytes.
    fn split<'a>(&self, share: &'a [u8], kem_len: usize) -> &'a [u8] {
        let x25519_len = if self.has_own_x25519() { 32 } else { 0 };
        let (kem, keys) = share.split_at(self.kem().map_or(0, |_| kem_len - x25519_len));
        let (x25519, csidh) = keys.split_at(x25519_len);
        *self.peer_keys.lock().unwrap() = [x25519.to_vec(), csidh.to_vec()];
        kem
    }

    fn exchange_secret(&self, kem: Option<SharedSecret>) -> SharedSecret {
        let [peer_x25519, csidh] = &*self.peer_keys.lock().unwrap();
        let mut secret = kem
            .as_ref()
            .map_or(&[][..], |kem| kem.secret_bytes())
            .to_vec();
        if self.has_own_x25519() {
            secret.extend(x25519(&EPHEMERAL_X25519, peer_x25519));
        }
        if kem.is_none() {
            secret.extend(self.secret(&self.ephemeral, csidh));
        }
        secret.into()
    }
}

impl SupportedKxGroup for Hooks {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        let kem = self.0.kem().map(|group| group.start()).transpose()?;
        let share = self
            .0
            .whole_share(kem.as_ref().map_or(&[], |kem| kem.pub_key()), true);
        Ok(Box::new(Offered(*self, kem, share)))
    }

    fn start_and_complete(&self, share: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let key = self.0.split(share, 1216);
        let kem = self.0.kem().map(|group| group.start_and_complete(key));
        let (ciphertext, secret) = kem
            .transpose()?
            .map(|kem| (kem.pub_key, kem.secret))
            .unzip();
        let with_csidh =
            (self.0.sends_csidh_key).unwrap_or(secret.is_none() || self.0.demands_certificate);
        Ok(CompletedKeyExchange {
            group: self.name(),
            pub_key: self
                .0
                .whole_share(&ciphertext.unwrap_or_default(), with_csidh),
            secret: self.0.exchange_secret(secret),
        })
    }

    fn name(&self) -> NamedGroup {
        let first = match self.0.exchange {
            Exchange::MlKem => 0xfec0,
            Exchange::X25519Csidh => 0xfea0,
            _ => 0xfe80,
        };
        (first + self.0.set.id()).into()
    }
}

struct Offered(Hooks, Option<Box<dyn ActiveKeyExchange>>, Vec<u8>);

impl ActiveKeyExchange for Offered {
    fn complete(self: Box<Self>, share: &[u8]) -> Result<SharedSecret, Error> {
        let Self(Hooks(peer), kem, _) = *self;
        let ciphertext = peer.split(share, 1120);
        Ok(peer.exchange_secret(kem.map(|kem| kem.complete(ciphertext)).transpose()?))
    }

    fn pub_key(&self) -> &[u8] {
        &self.2
    }

    fn group(&self) -> NamedGroup {
        self.0.name()
    }
}
