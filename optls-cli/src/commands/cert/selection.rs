//! Which certificates `optls cert revoke` is to revoke.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use base16ct::lower::encode_string as hex;
use rustls::pki_types::CertificateDer;
use rustls_pq::{Authority, CertificateInfo, Validity};

use super::record::{Entry, INCOMPLETE, Record};
use super::signer::Signer;
use crate::documents::File;
use crate::output;

/// The content of a DER integer.
type Serial = Vec<u8>;

#[derive(clap::Args)]
pub struct Selection {
    /// The certificates to revoke. Of a chain, that is the leaf
    #[arg(value_name = "CERTIFICATE")]
    certificates: Vec<PathBuf>,
    /// Revoke the certificate with this serial number; may be repeated
    #[arg(long = "serial", value_name = "HEX", value_parser = parse_serial)]
    serials: Vec<Serial>,
    /// Revoke every unexpired certificate on record that has this name; may be repeated
    #[arg(long = "name", value_name = "NAME")]
    names: Vec<String>,
}

impl Selection {
    pub fn has_names(&self) -> bool {
        !self.names.is_empty()
    }

    pub fn in_files(&self, authority: &Authority) -> Result<Vec<Serial>> {
        let mut serials = Vec::new();
        for path in &self.certificates {
            for der in read_revocable(path, authority)? {
                serials.push(CertificateInfo::from_der(&der)?.serial_number);
            }
        }
        Ok(serials)
    }

    /// Those that are given by number or by name.
    pub fn on_record(&self, signer: &Signer) -> Result<Vec<Serial>> {
        for serial in &self.serials {
            check_serial(signer, serial)?;
        }
        let mut serials = self.serials.clone();
        if !self.has_names() {
            return Ok(serials);
        }
        if !signer.record.is_complete()? {
            output::note(format_args!(
                "warning: {INCOMPLETE}. --name misses those; revoke them by file or with --serial"
            ));
        }
        let entries = signer.record.entries()?;
        for name in &self.names {
            serials.extend(named(&entries, name.trim())?);
        }
        Ok(serials)
    }
}

/// Whoever has stolen the key of a revoked certificate can still use the others for that key.
pub fn warn_of_shared_keys(record: &Record, serials: &[Serial]) -> Result<()> {
    if serials.is_empty() {
        return Ok(());
    }
    let entries = record.entries()?;
    let revoked = (entries.iter()).filter(|entry| serials.contains(&entry.info.serial_number));
    let keys = Vec::from_iter(revoked.map(|entry| &entry.info.public_key));
    for entry in &entries {
        if !entry.is_revoked && !entry.has_expired() && keys.contains(&&entry.info.public_key) {
            output::note(format_args!(
                "warning: the certificate {} is for the same key, and stays valid",
                entry.serial()
            ));
        }
    }
    Ok(())
}

fn named(entries: &[Entry], name: &str) -> Result<Vec<Serial>> {
    let has_name = |entry: &&Entry| entry.names.iter().any(|own| own.is_spelt(name));
    let mut found = Vec::from_iter(entries.iter().filter(has_name));
    ensure!(
        !found.is_empty(),
        "no certificate on record has the name {name:?}; `optls cert list` shows them"
    );
    found.retain(|entry| !entry.has_expired());
    ensure!(
        !found.is_empty(),
        "every certificate on record with the name {name:?} has expired"
    );
    Ok(Vec::from_iter(
        found.iter().map(|entry| entry.info.serial_number.clone()),
    ))
}

/// A mistyped number would leave the certificate valid.
fn check_serial(signer: &Signer, serial: &[u8]) -> Result<()> {
    if signer.record.holds(serial) {
        return Ok(());
    }
    let shown = hex(serial);
    ensure!(
        serial != signer.certificate.serial_number,
        "{shown} is the serial number of the CA's own certificate, which it cannot revoke"
    );
    if signer.record.is_complete()? {
        bail!(
            "no certificate on record has the serial number {shown}; `optls cert list` shows them"
        );
    }
    output::note(format_args!(
        "warning: {INCOMPLETE}. Nothing confirms that {shown} is one of them"
    ));
    Ok(())
}

/// Takes our form, and OpenSSL's: `serial=4AF1`, `4a:f1` and `0x4af1`.
fn parse_serial(text: &str) -> Result<Serial> {
    // RFC 5280 allows 20 bytes, but some CAs give out more.
    const MAX_LEN: usize = 64;
    let digits = text.trim().trim_start_matches("serial=");
    let digits = digits.trim_start_matches("0x").replace(':', "");
    // The added zeros fill the first byte, and keep the number positive.
    let padded = "0".repeat(2 + digits.len() % 2) + &digits;
    let bytes = base16ct::mixed::decode_vec(padded).ok();
    let mut bytes = (bytes.filter(|_| !digits.is_empty()))
        .context("a serial number consists of hex digits, with or without colons")?;
    while let [0, ..0x80, ..] = bytes[..] {
        bytes.remove(0);
    }
    ensure!(
        bytes.len() <= MAX_LEN,
        "a serial number has at most {MAX_LEN} bytes"
    );
    Ok(bytes)
}

/// The certificates in a file that have issued none of the others.
fn read_revocable(path: &Path, authority: &Authority) -> Result<Vec<CertificateDer<'static>>> {
    let file = File::read(path)?;
    let mut certificates = file.certificates()?;
    let infos = Vec::from_iter(certificates.iter().flat_map(CertificateInfo::from_der));
    let has_issued = |ca: CertificateInfo| {
        (infos.iter()).any(|other| *other != ca && other.issuer == ca.subject)
    };
    certificates.retain(|der| !CertificateInfo::from_der(der).is_ok_and(has_issued));
    ensure!(
        !certificates.is_empty(),
        "{}: each certificate in it has issued another",
        path.display()
    );
    // A trial, so that a refusal names this file.
    file.blame(authority.revoke(&certificates, None, Validity::days(1)?))?;
    Ok(certificates)
}
