//! Certificate revocation lists.

use der::asn1::{Any, Int, OctetString, Uint};
use der::oid::db::rfc5280::{ID_CE_DELTA_CRL_INDICATOR, ID_CE_ISSUING_DISTRIBUTION_POINT};
use der::{Decode, Tag};
use optls_files::x509::{Entry, RevocationList, Signed, show_name};
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer};
use x509_cert::Version;
use x509_cert::ext::Extension;
use x509_cert::ext::pkix::{CrlNumber, KeyUsages};
use x509_cert::time::Time;

use super::info::parse_certificate;
use super::template::extension;
use super::validity::Validity;
use crate::{Authority, Error, MAX_REVOCATION_LIST_LEN};

const WHAT: &str = "revocation list";

impl Authority {
    /// Signs a list that revokes `certificates`, and everything on the `earlier` list.
    ///
    /// The end of `validity` is the time by which the next list is due.
    ///
    /// ```
    /// use rustls_pq::{Authority, Leaf, RevocationListInfo, SigningKey, Validity};
    ///
    /// let ca = Authority::generate(Default::default(), "Example CA")?;
    /// let key = SigningKey::generate(Default::default())?;
    /// let chain = ca.issue(&Leaf::client("alice")?, &key.public_key())?;
    /// let list = ca.revoke(&chain[..1], None, Validity::days(7)?)?;
    /// assert_eq!(RevocationListInfo::from_der(&list)?.serial_numbers.len(), 1);
    /// # Ok::<(), rustls_pq::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// - [`Error::NotValidNow`] if the authority has expired or is not yet valid.
    /// - [`Error::RevocationNotAllowed`] if its key usage does not let it sign lists.
    /// - [`Error::OtherIssuer`] if another authority issued a certificate or `earlier`.
    /// - [`Error::RevokingRoot`] if a certificate is the root's own, which no verifier would look up.
    /// - [`Error::Malformed`] if a certificate or `earlier` is damaged, and [`Error::Version1List`] if `earlier` is of
    ///   version 1.
    /// - [`Error::PartialList`] if `earlier` is a delta list, or covers only some certificates.
    /// - [`Error::TooLarge`] if a certificate, `earlier` or the new list is above its size limit.
    /// - [`Error::Crypto`] if signing fails.
    pub fn revoke(
        &self,
        certificates: &[CertificateDer<'_>],
        earlier: Option<&CertificateRevocationListDer<'_>>,
        validity: Validity,
    ) -> Result<CertificateRevocationListDer<'static>, Error> {
        let serial_numbers = certificates.iter().map(|der| self.revocable(der));
        let serial_numbers = serial_numbers.collect::<Result<Vec<_>, _>>()?;
        self.revoke_serial_numbers(&serial_numbers, earlier, validity)
    }

    /// Does what [`revoke`](Self::revoke) does, for certificates that are not at hand.
    ///
    /// Each number is as in [`CertificateInfo`](crate::CertificateInfo). Nothing shows that this authority gave it out.
    ///
    /// # Errors
    ///
    /// Those of [`revoke`](Self::revoke) that concern the authority or a list, and [`Error::Malformed`] if a number is
    /// not the content of a DER integer.
    pub fn revoke_serial_numbers(
        &self,
        serial_numbers: &[Vec<u8>],
        earlier: Option<&CertificateRevocationListDer<'_>>,
        validity: Validity,
    ) -> Result<CertificateRevocationListDer<'static>, Error> {
        let own = &self.lineage[0];
        own.check_is_valid_now()?;
        if !own.content.allows(KeyUsages::CRLSign) {
            return Err(Error::RevocationNotAllowed);
        }
        let (mut entries, number) = match earlier {
            Some(earlier) => self.continue_from(earlier)?,
            None => (Vec::new(), 1),
        };
        for bytes in serial_numbers {
            let serial_number = Any::new(Tag::Integer, bytes.as_slice())
                .and_then(|number| number.decode_as::<Int>().map(|_| number))
                .map_err(|cause| Error::malformed("serial number", cause))?;
            if !entries.iter().any(|old| old.serial_number == serial_number) {
                entries.push(Entry {
                    serial_number,
                    date: validity.0.not_before,
                    extensions: None,
                });
            }
        }

        let list = self.issuer.sign(|algorithm| {
            let number = CrlNumber(Uint::new(&number.to_be_bytes())?);
            Ok(RevocationList {
                version: Some(Version::V2 as u8),
                algorithm,
                issuer: self.issuer.name.clone(),
                this_update: validity.0.not_before,
                next_update: Some(validity.0.not_after),
                entries: (!entries.is_empty()).then_some(entries),
                extensions: Some(vec![
                    self.issuer.key_id_extension()?,
                    extension(false, &number)?,
                ]),
            })
        })?;
        Error::check_size(WHAT, list.len(), MAX_REVOCATION_LIST_LEN)?;
        Ok(list.into())
    }

    /// The serial number of a certificate that belongs on this authority's list.
    fn revocable(&self, der: &[u8]) -> Result<Vec<u8>, Error> {
        let (_, certificate) = parse_certificate(der)?;
        let key_id = certificate.issuer_key_id();
        self.check_issued("certificate", &certificate.issuer, key_id)?;
        let own_key = &self.lineage[0].content.public_key;
        if certificate.is_self_issued() && certificate.public_key == *own_key {
            return Err(Error::RevokingRoot);
        }
        Ok(certificate.serial_number.value().to_vec())
    }

    /// The entries of `list`, and the number of the list after it.
    fn continue_from(&self, der: &[u8]) -> Result<(Vec<Entry>, u128), Error> {
        let (signed, list) = parse(der)?;
        self.check_issued(WHAT, &list.issuer, list.issuer_key_id())?;
        // Signing a damaged list anew would lift the revocations that the damage has hit.
        if self.lineage[0].has_signed(&signed) == Some(false) {
            return Err(malformed("its signature is wrong; is the file damaged?"));
        }
        // The new list claims to be complete, and so would lift all that this one leaves to others.
        if list.extensions.iter().flatten().any(may_narrow) {
            return Err(Error::PartialList);
        }
        let next = number(&list)?.unwrap_or(0).saturating_add(1);
        Ok((list.entries.unwrap_or_default(), next))
    }

    /// Catches a mix-up of files, also between two authorities of the same name.
    fn check_issued(
        &self,
        what: &'static str,
        issuer: &Any,
        key_id: Option<OctetString>,
    ) -> Result<(), Error> {
        if *issuer != self.issuer.name || key_id.is_some_and(|id| id != self.issuer.key_id) {
            return Err(Error::OtherIssuer(what));
        }
        Ok(())
    }
}

/// What a revocation list claims.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct RevocationListInfo {
    /// The authority that signed, in the form of [`CertificateInfo::subject`](crate::CertificateInfo::subject).
    pub issuer: String,
    /// From the list's date until the next one is due, or the year 9999 if it does not say.
    pub validity: Validity,
    /// Its number, if it has one. A CA's later lists have higher ones.
    pub number: Option<u128>,
    /// The serial numbers of the revoked certificates, big-endian.
    pub serial_numbers: Vec<Vec<u8>>,
}

impl RevocationListInfo {
    /// Parses a list of at most [`MAX_REVOCATION_LIST_LEN`] bytes, without verifying it.
    ///
    /// # Errors
    ///
    /// [`Error::TooLarge`] if it is larger, [`Error::Version1List`] if it is of version 1, and [`Error::Malformed`] if
    /// it cannot be parsed.
    pub fn from_der(der: &CertificateRevocationListDer<'_>) -> Result<Self, Error> {
        let (_, list) = parse(der)?;
        let end = list.next_update.unwrap_or(Time::INFINITY);
        Ok(Self {
            issuer: show_name(&list.issuer),
            validity: Validity(x509_cert::time::Validity::new(list.this_update, end)),
            number: number(&list).unwrap_or(None),
            serial_numbers: list.serial_numbers().map(Vec::from).collect(),
        })
    }
}

fn parse(der: &[u8]) -> Result<(Signed, RevocationList), Error> {
    Error::check_size(WHAT, der.len(), MAX_REVOCATION_LIST_LEN)?;
    let signed = Signed::from_der(der).map_err(malformed)?;
    let list: RevocationList = signed.content.decode_as().map_err(malformed)?;
    list.version.ok_or(Error::Version1List)?;
    Ok((signed, list))
}

fn number(list: &RevocationList) -> Result<Option<u128>, Error> {
    let number = list.extension::<CrlNumber>().map_err(malformed)?;
    let number = number.map(|number| Any::encode_from(&number.0)?.decode_as());
    number.transpose().map_err(malformed)
}

fn may_narrow(extension: &Extension) -> bool {
    let known = [ID_CE_DELTA_CRL_INDICATOR, ID_CE_ISSUING_DISTRIBUTION_POINT];
    extension.critical || known.contains(&extension.extn_id)
}

fn malformed(cause: impl ToString) -> Error {
    Error::malformed(WHAT, cause)
}
