//! The certificate of an authority, and what it allows.

use std::time::SystemTime;

use der::asn1::OctetString;
use der::{Tag, Tagged};
use optls_files::x509::{Certificate, Signed, show_name};
use rustls::pki_types::CertificateDer;
use x509_cert::ext::pkix::{BasicConstraints, KeyUsages, SubjectKeyIdentifier};
use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::info::parse_certificate;
use super::validity::Validity;
use crate::{Error, provider};

#[derive(Debug, Clone)]
pub(super) struct Ancestor {
    pub(super) der: CertificateDer<'static>,
    signed: Signed,
    pub(super) content: Certificate,
}

impl Ancestor {
    pub(super) fn new(der: CertificateDer<'static>) -> Result<Self, Error> {
        let (signed, content) = parse_certificate(&der)?;
        Ok(Self {
            der,
            signed,
            content,
        })
    }

    pub(super) fn name(&self) -> String {
        show_name(&self.content.subject)
    }

    pub(super) fn key_id(&self) -> Option<OctetString> {
        Some(self.content.extension::<SubjectKeyIdentifier>().ok()??.0)
    }

    /// A CA's new key, certified by its old one, also has one name as subject and issuer, but is no root.
    pub(super) fn is_root(&self) -> bool {
        self.content.is_self_issued() && self.is_signed_by(self)
    }

    /// By the signature, or by the key identifiers where this build lacks its algorithm.
    pub(super) fn is_signed_by(&self, parent: &Self) -> bool {
        parent.has_signed(&self.signed).unwrap_or_else(|| {
            let both = self.content.issuer_key_id().zip(parent.key_id());
            both.is_none_or(|(named, actual)| named == actual)
        })
    }

    /// `None` if this build lacks the signature's algorithm.
    pub(super) fn has_signed(&self, signed: &Signed) -> Option<bool> {
        let algorithms = provider(&[]).signature_verification_algorithms.all;
        signed.is_by(&self.content.public_key, algorithms)
    }

    pub(super) fn check_is_authority(&self) -> Result<(), Error> {
        if self.content.version.is_none() {
            return Err(Error::Version1(self.name()));
        }
        if !self.content.is_authority() || !self.content.allows(KeyUsages::KeyCertSign) {
            return Err(Error::NotAnAuthority(self.name()));
        }
        Ok(())
    }

    pub(super) fn check_is_valid_now(&self) -> Result<(), Error> {
        let validity = Validity(self.content.validity);
        if !validity.contains(SystemTime::now()) {
            return Err(Error::NotValidNow {
                subject: self.name(),
                validity: validity.to_string(),
            });
        }
        Ok(())
    }

    /// Checks that `count` authorities may stand between it and a leaf.
    pub(super) fn check_room_for(&self, count: usize) -> Result<(), Error> {
        let constraints = self.content.extension::<BasicConstraints>().ok().flatten();
        match constraints.and_then(|constraints| constraints.path_len_constraint) {
            Some(limit) if count > limit.into() => Err(Error::PathTooLong(self.name())),
            _ => Ok(()),
        }
    }

    /// Why verifiers cannot read its key, if that is the elliptic-curve point `key` in another form.
    pub(super) fn unsupported_form_of(
        &self,
        key: &SubjectPublicKeyInfoOwned,
    ) -> Option<&'static str> {
        let own = &self.content.public_key;
        let [point, wanted] = [own, key].map(|key| key.subject_public_key.raw_bytes());
        // An encoded point is a byte for its form, x, and then y unless it is compressed.
        let same_x = own.algorithm.oid == key.algorithm.oid
            && point.len() > 1
            && wanted.get(1..)?.starts_with(&point[1..]);
        match own.algorithm.parameters.as_ref().filter(|_| same_x)?.tag() {
            Tag::Sequence => Some("explicit curve parameters"),
            Tag::ObjectIdentifier if point.len() < wanted.len() => Some("compressed points"),
            _ => None,
        }
    }
}
