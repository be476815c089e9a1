//! A case's certificate authorities.
//!
//! rustls-pq issues every certificate, with Ed25519 in the place of a model. Each is then amended, and signed again.

use der::asn1::{BitString, ObjectIdentifier, OctetString};
use der::{Any, Decode, Encode};
use optls_files::x509::{Certificate, Signed};
use rustls::SignatureScheme;
use rustls::sign::Signer;
use rustls_pq::{Authority, Leaf, SignatureAlgorithm, SigningKey, Validity};
use x509_cert::ext::Extension;
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::Outcome;
use super::models::{noise, signature};
use crate::recipe::{Algorithm, Recipe};

/// An extension that means nothing, under an experimental arc.
pub(super) const PADDING: ObjectIdentifier =
    ObjectIdentifier::new_unwrap("1.3.9999.99.2.1.1.1.1.1");
/// What DER puts around the value of that extension.
pub(super) const PADDING_OVERHEAD: usize = 20;

pub(super) struct Authorities {
    /// From the one that peers trust, down to the one that issues leaves.
    levels: Vec<Level>,
    padding_len: usize,
}

struct Level {
    authority: Authority,
    model: Option<signature::Key>,
}

/// A key to certify.
#[derive(Clone)]
pub(super) struct Subject {
    /// A SubjectPublicKeyInfo, from whose kind the key usage follows.
    pub public_key: Vec<u8>,
    /// What replaces it in the certificate.
    pub modelled_key: Option<SubjectPublicKeyInfoOwned>,
}

impl Authorities {
    pub fn generate(recipe: &Recipe) -> Outcome<Self> {
        /// A trusted key never travels, and a real one may be too large for any certificate.
        const TRUSTED_KEY_LEN: usize = 32;
        let mut levels: Vec<Level> = Vec::new();
        for (depth, &algorithm) in recipe.authorities.iter().enumerate() {
            let real = algorithm.real().unwrap_or(SignatureAlgorithm::Ed25519);
            let authority = match levels.last() {
                None => Authority::generate(real, "Root")?,
                Some(above) => above.authority.intermediate(
                    SigningKey::generate(real)?,
                    &format!("Intermediate {depth}"),
                    Validity::days(365)?,
                )?,
            };
            let model = match algorithm {
                Algorithm::Real(_) => None,
                Algorithm::Modelled(algorithm) => Some(signature::Key {
                    algorithm,
                    public_key: noise(match depth > recipe.trusted_depth() {
                        true => algorithm.model.public_key,
                        false => TRUSTED_KEY_LEN,
                    }),
                }),
            };
            levels.push(Level { authority, model });
        }
        Ok(Self {
            levels: levels.split_off(recipe.trusted_depth()),
            padding_len: recipe.padding_len,
        })
    }

    /// The certificate that peers trust. Nobody verifies its signature.
    pub fn anchor(&self) -> Outcome<Vec<u8>> {
        let (mut signed, content) = self.levels[0].certificate()?;
        signed.content = Any::encode_from(&content)?;
        Ok(signed.to_der()?)
    }

    /// The chain to send, with the leaf first.
    pub fn issue(&self, leaf: &Leaf, subject: Subject) -> Outcome<Vec<Vec<u8>>> {
        let issuer = &self.levels[self.levels.len() - 1];
        let issued = issuer.authority.issue(leaf, &subject.public_key.into())?;
        let (signed, mut content) = open(&issued[0], subject.modelled_key)?;
        if self.padding_len > 0 {
            content.extensions.get_or_insert_default().push(Extension {
                extn_id: PADDING,
                critical: false,
                extn_value: OctetString::new(noise(self.padding_len - PADDING_OVERHEAD))?,
            });
        }
        let mut chain = vec![issuer.sign(signed, content)?];
        for pair in self.levels.windows(2).rev() {
            let (signed, content) = pair[1].certificate()?;
            chain.push(pair[0].sign(signed, content)?);
        }
        Ok(chain)
    }
}

impl Level {
    fn certificate(&self) -> Outcome<(Signed, Certificate)> {
        let key = self.model.as_ref().map(signature::Key::info).transpose()?;
        open(self.authority.certificate(), key)
    }

    fn sign(&self, mut signed: Signed, mut content: Certificate) -> Outcome<Vec<u8>> {
        let signer = match &self.model {
            Some(key) => {
                signed.algorithm = key.identifier()?;
                content.algorithm = key.identifier()?;
                Box::new(key.clone())
            }
            None => real_signer(self.authority.key())?,
        };
        signed.content = Any::encode_from(&content)?;
        signed.signature = BitString::from_bytes(&signer.sign(&content.to_der()?)?)?;
        Ok(signed.to_der()?)
    }
}

/// RSA signs certificates with another scheme than handshakes.
fn real_signer(key: &SigningKey) -> Outcome<Box<dyn Signer>> {
    let schemes = SignatureAlgorithm::ALL
        .iter()
        .map(|algorithm| algorithm.scheme());
    let mut schemes = [SignatureScheme::RSA_PKCS1_SHA256]
        .into_iter()
        .chain(schemes);
    let signer = schemes.find_map(|scheme| key.to_rustls().choose_scheme(&[scheme]));
    Ok(signer.ok_or("the authority's key has no scheme")?)
}

/// A certificate's parts, with `key` in the place of its own.
fn open(der: &[u8], key: Option<SubjectPublicKeyInfoOwned>) -> Outcome<(Signed, Certificate)> {
    let signed = Signed::from_der(der)?;
    let mut content: Certificate = signed.content.decode_as()?;
    content.public_key = key.unwrap_or(content.public_key);
    Ok((signed, content))
}
