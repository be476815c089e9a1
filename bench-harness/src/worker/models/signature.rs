//! A signature that follows from the public key and the message.

use der::Tag;
use der::asn1::Any;
use itertools::Itertools;
use rustls::crypto::WebPkiSupportedAlgorithms;
use rustls::pki_types::{AlgorithmIdentifier, InvalidSignature, SignatureVerificationAlgorithm};
use rustls::sign::{Signer, SigningKey};
use rustls::{SignatureAlgorithm, SignatureScheme};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::{Outcome, expand, identifier, key_info, spend};
use crate::recipe::NumberedModel;

#[derive(Clone, Debug)]
pub struct Key {
    pub algorithm: NumberedModel,
    pub public_key: Vec<u8>,
}

#[derive(Debug)]
struct Verifier {
    algorithm: NumberedModel,
    identifier: AlgorithmIdentifier,
}

/// Of those for private use.
pub fn scheme(algorithm: NumberedModel) -> SignatureScheme {
    (0xfe10 + u16::from(algorithm.number)).into()
}

/// `table` with these algorithms too. rustls wants static tables, so a few hundred bytes are never freed.
pub fn added_to(
    mut table: WebPkiSupportedAlgorithms,
    algorithms: impl Iterator<Item = NumberedModel>,
) -> WebPkiSupportedAlgorithms {
    for algorithm in algorithms.unique_by(|algorithm| algorithm.number) {
        let identifier = identifier(algorithm.number).to_vec().leak();
        let verifier: &dyn SignatureVerificationAlgorithm = Box::leak(Box::new(Verifier {
            algorithm,
            identifier: AlgorithmIdentifier::from_slice(identifier),
        }));
        let verifiers = &*vec![verifier].leak();
        table.all = [table.all, verifiers].concat().leak();
        table.mapping = [table.mapping, &[(scheme(algorithm), verifiers)]]
            .concat()
            .leak();
    }
    table
}

impl Key {
    pub fn info(&self) -> Outcome<SubjectPublicKeyInfoOwned> {
        key_info(self.algorithm.number, &self.public_key)
    }

    /// How a certificate names the algorithm.
    pub fn identifier(&self) -> der::Result<Any> {
        Any::new(Tag::Sequence, identifier(self.algorithm.number))
    }
}

impl SigningKey for Key {
    fn choose_scheme(&self, offered: &[SignatureScheme]) -> Option<Box<dyn Signer>> {
        (offered.contains(&self.scheme())).then(|| Box::new(self.clone()) as _)
    }

    fn algorithm(&self) -> SignatureAlgorithm {
        SignatureAlgorithm::Unknown(u8::MAX)
    }
}

impl Signer for Key {
    fn sign(&self, message: &[u8]) -> Result<Vec<u8>, rustls::Error> {
        let model = self.algorithm.model;
        let sign = || expand(&[&self.public_key, message], model.signature);
        Ok(spend(model.sign_s, sign))
    }

    fn scheme(&self) -> SignatureScheme {
        scheme(self.algorithm)
    }
}

impl SignatureVerificationAlgorithm for Verifier {
    fn verify_signature(
        &self,
        public_key: &[u8],
        message: &[u8],
        signature: &[u8],
    ) -> Result<(), InvalidSignature> {
        let model = self.algorithm.model;
        let verify = || signature == expand(&[public_key, message], model.signature);
        (spend(model.verify_s, verify).then_some(())).ok_or(InvalidSignature)
    }

    fn public_key_alg_id(&self) -> AlgorithmIdentifier {
        self.identifier
    }

    fn signature_alg_id(&self) -> AlgorithmIdentifier {
        self.identifier
    }
}
