//! NIST's third-round Kyber, from PQClean, under oqs-provider's code points.

use der::asn1::ObjectIdentifier;
use pqcrypto_traits::kem::{Ciphertext, PublicKey, SecretKey};
use rustls::crypto::SharedSecret;
use zeroize::Zeroizing;

use super::{Backend, Parameters};

pub(super) static KYBER_512: Parameters = Parameters {
    oid: ObjectIdentifier::new_unwrap("1.3.6.1.4.1.2.267.8.2.2"),
    group: 0x023a,
    scheme: 0xffe0,
    rank: 2,
    backend: &Kyber {
        keypair: pqcrypto_kyber::kyber512::keypair,
        encapsulate: pqcrypto_kyber::kyber512::encapsulate,
        decapsulate: pqcrypto_kyber::kyber512::decapsulate,
    },
};

pub(super) static KYBER_768: Parameters = Parameters {
    oid: ObjectIdentifier::new_unwrap("1.3.6.1.4.1.2.267.8.3.3"),
    group: 0x023c,
    scheme: 0xffe1,
    rank: 3,
    backend: &Kyber {
        keypair: pqcrypto_kyber::kyber768::keypair,
        encapsulate: pqcrypto_kyber::kyber768::encapsulate,
        decapsulate: pqcrypto_kyber::kyber768::decapsulate,
    },
};

/// Each size has types of its own in `pqcrypto`.
struct Kyber<Public, Secret, Sealed, Shared> {
    keypair: fn() -> (Public, Secret),
    encapsulate: fn(&Public) -> (Shared, Sealed),
    decapsulate: fn(&Sealed, &Secret) -> Shared,
}

impl<Public, Secret, Sealed, Shared> Backend for Kyber<Public, Secret, Sealed, Shared>
where
    Public: PublicKey + Clone,
    Secret: SecretKey + Clone,
    Sealed: Ciphertext + Copy,
    Shared: pqcrypto_traits::kem::SharedSecret,
{
    fn generate(&self) -> Option<Zeroizing<Vec<u8>>> {
        Some(Zeroizing::new((self.keypair)().1.as_bytes().to_vec()))
    }

    fn encapsulate(&self, public_key: &[u8]) -> Option<(Vec<u8>, SharedSecret)> {
        let (secret, ciphertext) = (self.encapsulate)(&Public::from_bytes(public_key).ok()?);
        Some((ciphertext.as_bytes().to_vec(), secret.as_bytes().into()))
    }

    fn decapsulate(&self, secret_key: &[u8], ciphertext: &[u8]) -> Option<SharedSecret> {
        let ciphertext = Sealed::from_bytes(ciphertext).ok()?;
        let secret = (self.decapsulate)(&ciphertext, &Secret::from_bytes(secret_key).ok()?);
        Some(secret.as_bytes().into())
    }
}
