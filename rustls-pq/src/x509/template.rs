//! Assembling and signing a certificate.
//!
//! `x509-cert`'s own builder needs a signer of the RustCrypto traits, with an algorithm that is fixed at compile time.

use aws_lc_rs::digest;
use der::asn1::{Any, BitString, OctetString, Utf8StringRef};
use der::oid::AssociatedOid;
use der::oid::db::rfc4519::COMMON_NAME;
use der::{Decode, Encode, Tag};
use optls_files::x509::{Certificate, Signed};
use rustls::pki_types::CertificateDer;
use x509_cert::Version;
use x509_cert::attr::AttributeTypeAndValue;
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::{AuthorityKeyIdentifier, SubjectKeyIdentifier};
use x509_cert::name::RelativeDistinguishedName;
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use crate::{Error, SigningKey, Validity};

/// Everything that a certificate says about its subject.
pub(super) struct Template {
    pub(super) subject: Any,
    pub(super) public_key: SubjectPublicKeyInfoOwned,
    pub(super) validity: Validity,
    pub(super) extensions: Vec<Extension>,
}

/// Who signs a certificate or a revocation list.
#[derive(Debug)]
pub(super) struct Issuer {
    pub(super) name: Any,
    pub(super) key_id: OctetString,
    pub(super) key: SigningKey,
}

impl Issuer {
    pub(super) fn certify(&self, template: Template) -> Result<CertificateDer<'static>, Error> {
        let serial_number = random_serial_number()?;
        let certificate = self.sign(|algorithm| {
            let mut extensions = template.extensions;
            let subject_key_id = SubjectKeyIdentifier(key_id(&template.public_key));
            extensions.push(extension(false, &subject_key_id)?);
            extensions.push(self.key_id_extension()?);
            Ok(Certificate {
                version: Some(Version::V3 as u8),
                serial_number: Any::new(Tag::Integer, serial_number)?,
                algorithm,
                issuer: self.name.clone(),
                validity: template.validity.0,
                subject: template.subject,
                public_key: template.public_key,
                issuer_id: None,
                subject_id: None,
                extensions: Some(extensions),
            })
        });
        certificate.map(Into::into)
    }

    /// Signs what `content` makes. X.509 names the algorithm both inside and outside the content.
    pub(super) fn sign<T: Encode>(
        &self,
        content: impl FnOnce(Any) -> der::Result<T>,
    ) -> Result<Vec<u8>, Error> {
        let (signer, identifier) = self.key.x509_signer()?;
        let algorithm = Any::new(Tag::Sequence, identifier.as_ref()).map_err(encoding_failed)?;
        let content = content(algorithm.clone())
            .and_then(|content| content.to_der())
            .map_err(encoding_failed)?;
        let signature = signer
            .sign(&content)
            .map_err(|_| Error::Crypto("signing"))?;
        let signed = Signed {
            content: Any::from_der(&content).map_err(encoding_failed)?,
            algorithm,
            signature: BitString::from_bytes(&signature).map_err(encoding_failed)?,
        };
        signed.to_der().map_err(encoding_failed)
    }

    pub(super) fn key_id_extension(&self) -> der::Result<Extension> {
        let identifier = AuthorityKeyIdentifier {
            key_identifier: Some(self.key_id.clone()),
            ..Default::default()
        };
        extension(false, &identifier)
    }
}

pub(super) fn common_name(name: &str) -> Result<Any, Error> {
    // RFC 5280's ub-common-name.
    const MAX_CHARACTERS: usize = 64;
    if name.trim().is_empty()
        || name.chars().count() > MAX_CHARACTERS
        || name.contains(char::is_control)
    {
        return Err(Error::InvalidCommonName(name.to_owned()));
    }
    let encode = || {
        let attribute = AttributeTypeAndValue {
            oid: COMMON_NAME,
            value: Any::encode_from(&Utf8StringRef::new(name)?)?,
        };
        Any::encode_from(&vec![RelativeDistinguishedName::try_from(vec![attribute])?])
    };
    encode().map_err(encoding_failed)
}

pub(super) fn extension<T>(critical: bool, value: &T) -> der::Result<Extension>
where
    T: AssociatedOid + Encode,
{
    Ok(Extension {
        extn_id: T::OID,
        critical,
        extn_value: OctetString::new(value.to_der()?)?,
    })
}

/// RFC 7093's first method: the leftmost 160 bits of the key's SHA-256.
pub(super) fn key_id(key: &SubjectPublicKeyInfoOwned) -> OctetString {
    let hash = digest::digest(&digest::SHA256, key.subject_public_key.raw_bytes());
    OctetString::new(&hash.as_ref()[..160 / 8]).expect("20 bytes fit an OCTET STRING")
}

pub(super) fn encoding_failed(_: der::Error) -> Error {
    Error::Crypto("DER encoding")
}

fn random_serial_number() -> Result<[u8; 16], Error> {
    let mut bytes = [0; 16];
    aws_lc_rs::rand::fill(&mut bytes).map_err(|_| Error::Crypto("drawing a serial number"))?;
    // Positive and of full length, so that the size of a certificate does not vary.
    bytes[0] = bytes[0] & 0x3f | 0x40;
    Ok(bytes)
}
