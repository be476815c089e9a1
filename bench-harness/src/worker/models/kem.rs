//! A KEM whose secret is the hash of its ciphertext.

use bench_results::KemModel;
use kemtls::StandIn;
use rustls::crypto::{ActiveKeyExchange, CompletedKeyExchange, SharedSecret, SupportedKxGroup};
use rustls::{Error, NamedGroup};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::{Outcome, hash, key_info, noise, spend};

/// Of those for private use.
pub const GROUP: u16 = 0xfe70;
/// Above those of the signatures.
const OID_NUMBER: u8 = 100;

#[derive(Clone, Copy, Debug)]
pub struct Kem(pub KemModel);

struct Share {
    kem: Kem,
    public_key: Vec<u8>,
}

impl Kem {
    pub fn key_info(self) -> Outcome<SubjectPublicKeyInfoOwned> {
        key_info(OID_NUMBER, &noise(self.0.public_key))
    }
}

impl StandIn for Kem {
    fn encapsulate(&self) -> (Vec<u8>, SharedSecret) {
        spend(self.0.encapsulate_s, || {
            let ciphertext = noise(self.0.ciphertext);
            let secret = hash(&[&ciphertext]).as_ref().into();
            (ciphertext, secret)
        })
    }

    fn decapsulate(&self, ciphertext: &[u8]) -> SharedSecret {
        spend(self.0.decapsulate_s, || hash(&[ciphertext]).as_ref().into())
    }
}

impl SupportedKxGroup for Kem {
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, Error> {
        Ok(Box::new(Share {
            kem: *self,
            public_key: spend(self.0.keygen_s, || noise(self.0.public_key)),
        }))
    }

    fn start_and_complete(&self, _: &[u8]) -> Result<CompletedKeyExchange, Error> {
        let (pub_key, secret) = self.encapsulate();
        Ok(CompletedKeyExchange {
            group: GROUP.into(),
            pub_key,
            secret,
        })
    }

    fn name(&self) -> NamedGroup {
        GROUP.into()
    }
}

impl ActiveKeyExchange for Share {
    fn complete(self: Box<Self>, ciphertext: &[u8]) -> Result<SharedSecret, Error> {
        Ok(self.kem.decapsulate(ciphertext))
    }

    fn pub_key(&self) -> &[u8] {
        &self.public_key
    }

    fn group(&self) -> NamedGroup {
        GROUP.into()
    }
}
