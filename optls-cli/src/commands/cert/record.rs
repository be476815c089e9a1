//! What a CA remembers: a file for each certificate that it has issued, and a copy of its last list.
//!
//! Each file appears whole and never changes, so commands add to a record at once without a lock.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail, ensure};
use aws_lc_rs::digest::{SHA256, digest};
use base16ct::lower::encode_string as hex;
use optls_files::x509::{Certificate, HolderName};
use optls_files::{FileKind, folder_of, sync_folder, to_pem};
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer};
use rustls_pq::{CertificateInfo, RevocationListInfo, SigningKey};
use serde::{Deserialize, Serialize};

use crate::documents::{self, File};
use crate::files::{Access, Lock};

const FORMAT: u32 = 1;
const HEADER: &str = "record.json";

pub const INCOMPLETE: &str =
    "this CA is older than its record, so its earlier certificates are not on record";

pub type List = CertificateRevocationListDer<'static>;

/// Its files are named after the CA's key, since several CAs may share a folder.
#[derive(Clone)]
pub struct Record {
    folder: PathBuf,
    pub last_list: PathBuf,
    is_of_new_ca: bool,
}

#[derive(Serialize, Deserialize)]
struct Header {
    format: u32,
    /// Whether the record was begun together with the CA.
    #[serde(default)]
    complete: bool,
}

/// A certificate on record.
pub struct Entry {
    pub info: CertificateInfo,
    pub names: Vec<HolderName>,
    pub is_revoked: bool,
}

impl Record {
    pub fn of(home: &Path, key: &SigningKey) -> Self {
        let id = fingerprint(key);
        Self {
            folder: home.join(format!("issued-{id}")),
            last_list: home.join(format!("last-list-{id}.pem")),
            is_of_new_ca: false,
        }
    }

    pub fn of_new(home: &Path, key: &SigningKey) -> Self {
        Self {
            is_of_new_ca: true,
            ..Self::of(home, key)
        }
    }

    /// Begins the record if need be. Once this returns, `certificate` survives a power cut.
    pub fn add(&self, certificate: Option<&CertificateDer<'_>>) -> Result<()> {
        let header = self.header()?;
        let write = || -> Result<()> {
            if header.is_none() {
                self.begin()?;
            }
            if let Some(der) = certificate {
                let path = self.path_of(&CertificateInfo::from_der(der)?.serial_number);
                optls_files::write(&path, to_pem("CERTIFICATE", der), Access::Public)?;
            }
            Ok(())
        };
        write().with_context(|| {
            format!(
                "cannot write the CA's record {} (--ca-record names another place)",
                self.folder.display()
            )
        })
    }

    /// Keeps renewals and revocations by name apart. Take it after any other lock.
    pub fn lock(&self) -> Result<Lock> {
        self.add(None)?;
        Lock::for_folder(&self.folder)
    }

    /// Whether it holds all that the CA has issued.
    pub fn is_complete(&self) -> Result<bool> {
        Ok(self.header()?.is_some_and(|header| header.complete))
    }

    pub fn holds(&self, serial_number: &[u8]) -> bool {
        self.path_of(serial_number).exists()
    }

    /// The oldest comes first.
    pub fn entries(&self) -> Result<Vec<Entry>> {
        if self.header()?.is_none() && !self.folder.exists() {
            return Ok(Vec::new());
        }
        let revoked = self.revoked()?.unwrap_or_default();
        let unreadable = || format!("cannot read {}", self.folder.display());
        let mut entries = Vec::new();
        for file in fs::read_dir(&self.folder).with_context(unreadable)? {
            let path = file.with_context(unreadable)?.path();
            if path.extension().is_some_and(|ending| ending == "pem") {
                let file = File::read(&path)?;
                entries.push(file.blame(Entry::new(&file.certificates()?[0], &revoked))?);
            }
        }
        entries.sort_by_key(|it| (it.info.validity.not_before(), it.serial()));
        Ok(entries)
    }

    /// The serial numbers on the CA's last list, if it has kept one.
    pub fn revoked(&self) -> Result<Option<HashSet<Vec<u8>>>> {
        let Some(list) = read_list(&self.last_list)? else {
            return Ok(None);
        };
        let list = RevocationListInfo::from_der(&list);
        let list = list.with_context(|| self.last_list.display().to_string())?;
        Ok(Some(list.serial_numbers.into_iter().collect()))
    }

    fn begin(&self) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        sync_folder(folder_of(&self.folder))?;
        let header = serde_json::to_string(&Header {
            format: FORMAT,
            complete: self.is_of_new_ca,
        })?;
        optls_files::write(&self.folder.join(HEADER), header + "\n", Access::Public)?;
        Ok(())
    }

    fn header(&self) -> Result<Option<Header>> {
        let path = self.folder.join(HEADER);
        if !path.exists() {
            return Ok(None);
        }
        let shown = path.display();
        let header: Header = serde_json::from_slice(documents::input(&path)?.bytes())
            .with_context(|| format!("{shown} is damaged"))?;
        ensure!(
            header.format == FORMAT,
            "{shown}: the record is of format {}, and this version of optls knows only format {FORMAT}",
            header.format
        );
        Ok(Some(header))
    }

    fn path_of(&self, serial_number: &[u8]) -> PathBuf {
        self.folder.join(hex(serial_number) + ".pem")
    }
}

impl Entry {
    pub fn new(der: &CertificateDer<'_>, revoked: &HashSet<Vec<u8>>) -> Result<Self> {
        let info = CertificateInfo::from_der(der)?;
        Ok(Self {
            names: Certificate::parse(der)?.names(),
            is_revoked: revoked.contains(&info.serial_number),
            info,
        })
    }

    pub fn has_expired(&self) -> bool {
        self.info.validity.not_after() < SystemTime::now()
    }

    pub fn serial(&self) -> String {
        hex(&self.info.serial_number)
    }
}

/// Eight hex digits that tell keys apart.
pub fn fingerprint(key: &SigningKey) -> String {
    hex(&digest(&SHA256, &key.public_key()).as_ref()[..4])
}

/// `None` if there is no such file. A list gets replaced, so its file may hold nothing else.
pub fn read_list(path: &Path) -> Result<Option<List>> {
    if !path.exists() {
        return Ok(None);
    }
    let file = File::read_large(path)?;
    file.blame(file.documents.require(FileKind::RevocationList))?;
    match file.documents.all() {
        [list] => Ok(Some(list.der().to_vec().into())),
        _ => bail!(
            "{}: the file holds more than a revocation list",
            path.display()
        ),
    }
}
