//! The existing authority that a command signs with.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use optls_files::FileKind;
use rustls::pki_types::CertificateDer;
use rustls_pq::{Authority, CertificateInfo, Validity};

use super::folder::CA;
use crate::documents::File;
use crate::files::{CA_KEY, Lock};
use crate::output;

/// Where an existing authority is kept.
#[derive(clap::Args)]
pub struct Location {
    /// The CA that signs: its certificate, or a folder with ca.pem
    #[arg(long, value_name = "PATH")]
    ca: PathBuf,
    /// Its secret key [default: in the same file, or else ca-key.pem beside it]
    #[arg(long, value_name = "FILE", requires = "ca")]
    ca_key: Option<PathBuf>,
}

/// An existing authority whose certificate holds now.
pub struct Signer {
    pub authority: Authority,
    pub certificate: CertificateInfo,
    certificate_file: PathBuf,
    key_file: PathBuf,
}

impl Location {
    pub fn load(self) -> Result<Signer> {
        let path = if self.ca.is_dir() {
            self.ca.join(CA)
        } else {
            self.ca
        };
        let is_pipe = path == *"-" || path.metadata().is_ok_and(|file| !file.is_file());
        // A command that is replacing the CA must finish first. A folder that cannot be locked can still be read.
        let _lock = (self.ca_key.is_none() && !is_pipe).then(|| Lock::for_file(&path));
        Signer::read(&path, self.ca_key.as_deref())
    }
}

impl Signer {
    pub fn read(certificate_file: &Path, key_file: Option<&Path>) -> Result<Self> {
        let bundle = File::read(certificate_file)?;
        let mut certificates = bundle.certificates()?;
        let key_file = key_file.map_or_else(|| key_file_for(bundle), File::read)?;
        let key = key_file.signing_key()?;
        if let Some(warning) = &key_file.exposure {
            output::note(format_args!("warning: {warning}"));
        }
        // The CAs above it are kept with its key.
        let is_other = |der: &CertificateDer<'_>| {
            CertificateInfo::from_der(der).is_ok_and(|info| info.public_key.der != key.public_key())
        };
        let with_key = key_file.documents.of_kind(FileKind::Certificate);
        let with_key = with_key.map(|each| each.der().to_vec().into());
        if key_file.path != certificate_file {
            certificates.extend(with_key.filter(is_other));
        }
        let authority = Authority::load(&certificates, key).with_context(|| {
            let mut files = vec![
                certificate_file.to_string_lossy(),
                key_file.path.to_string_lossy(),
            ];
            files.dedup();
            format!("cannot sign with {}", files.join(" and "))
        })?;
        Ok(Self {
            certificate: CertificateInfo::from_der(authority.certificate())?,
            authority,
            certificate_file: certificate_file.to_owned(),
            key_file: key_file.path,
        })
    }

    /// `days` from now, or less if the authority ends sooner.
    pub fn validity_for(&self, days: u32) -> Result<Validity> {
        let wanted = Validity::days(days)?;
        let end = self.certificate.validity.not_after();
        if wanted.not_after() <= end {
            return Ok(wanted);
        }
        let shortened = Validity::between(wanted.not_before(), end)?;
        output::note(format_args!(
            "note: valid from {shortened}, when the CA's certificate ends"
        ));
        Ok(shortened)
    }

    /// Its key's file, and its certificate's.
    pub fn files(&self) -> [&Path; 2] {
        [&self.key_file, &self.certificate_file]
    }
}

/// The certificate's own file if it holds a key, and else the key file beside it.
fn key_file_for(bundle: File) -> Result<File> {
    let holds = |kind| bundle.documents.of_kind(kind).next().is_some();
    let beside = bundle.path.with_file_name(CA_KEY);
    if holds(FileKind::SecretKey) || (holds(FileKind::EncryptedSecretKey) && !beside.exists()) {
        return Ok(bundle);
    }
    File::read(&beside).with_context(|| {
        format!(
            "{} holds no secret key, and no --ca-key was given",
            bundle.path.display()
        )
    })
}
