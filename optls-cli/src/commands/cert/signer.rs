//! The existing authority that a command signs with.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use optls_files::{FileKind, folder_of};
use rustls::pki_types::CertificateDer;
use rustls_pq::{Authority, CertificateInfo, Validity};

use super::folder::CA;
use super::record::Record;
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
    /// The folder in which it records what it issues and revokes [default: that of its key]
    #[arg(long, value_name = "DIR", requires = "ca")]
    ca_record: Option<PathBuf>,
}

/// An existing authority whose certificate holds now.
pub struct Signer {
    pub authority: Authority,
    pub certificate: CertificateInfo,
    pub record: Record,
    pub certificate_file: PathBuf,
    key_file: PathBuf,
}

impl Location {
    pub fn at(ca: PathBuf) -> Self {
        Self {
            ca,
            ca_key: None,
            ca_record: None,
        }
    }

    pub fn load(&self) -> Result<Signer> {
        let path = if self.ca.is_dir() {
            self.ca.join(CA)
        } else {
            self.ca.clone()
        };
        let is_pipe = path == *"-" || path.metadata().is_ok_and(|file| !file.is_file());
        // A command that is replacing the CA must finish first. A folder that cannot be locked can still be read.
        let _lock = (self.ca_key.is_none() && !is_pipe).then(|| Lock::for_file(&path));
        Signer::read(&path, self.ca_key.as_deref(), self.ca_record.as_deref())
    }
}

impl Signer {
    pub fn read(
        certificate_file: &Path,
        key_file: Option<&Path>,
        home: Option<&Path>,
    ) -> Result<Self> {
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
        let home = match home {
            Some(home) if home.is_dir() => home.to_owned(),
            Some(home) => bail!("--ca-record: {} is not a folder", home.display()),
            None => home_of([&key_file.path, certificate_file])?,
        };
        Ok(Self {
            record: Record::of(&home, authority.key()),
            certificate: CertificateInfo::from_der(authority.certificate())?,
            authority,
            certificate_file: certificate_file.to_owned(),
            key_file: key_file.path,
        })
    }

    /// `lifetime` from now, or less if the authority ends sooner.
    pub fn validity_for(&self, lifetime: Duration) -> Result<Validity> {
        let wanted = Validity::lasting(lifetime)?;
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

/// The folder of the first of a CA's files that is no pipe.
fn home_of(files: [&Path; 2]) -> Result<PathBuf> {
    let files = files.into_iter().filter(|path| *path != "-");
    let file = files.flat_map(Path::canonicalize).find(|it| it.is_file());
    let file = file.context(
        "a CA from a pipe has no folder to record what it issues and revokes; name one with --ca-record",
    )?;
    Ok(folder_of(&file).to_owned())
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
