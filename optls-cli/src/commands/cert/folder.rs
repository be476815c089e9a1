//! The folder that a command writes its files to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use optls_files::to_pem;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls_pq::{Authority, CertificateInfo};
use zeroize::Zeroizing;

use super::record::Record;
use crate::exit::Usage;
use crate::files::{self, Access, CA_KEY, Lock, Output};
use crate::output;

pub const CA: &str = "ca.pem";
pub const CERTIFICATE: &str = "cert.pem";
pub const KEY: &str = "key.pem";
/// What the names of the files for ordinary TLS start with.
pub const FALLBACK: &str = "fallback-";

#[derive(clap::Args)]
pub struct Folder {
    /// The folder to write to; it is made if need be
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Replace files that exist, but never a CA's
    #[arg(long)]
    force: bool,
}

/// The files of one command, and what their CAs must record before anybody gets them.
#[derive(Default)]
pub struct Delivery {
    outputs: Vec<Output>,
    entries: Vec<(Record, Option<CertificateDer<'static>>)>,
}

impl Folder {
    /// A folder whose files are to be replaced.
    pub fn existing(out: PathBuf) -> Self {
        Self { out, force: true }
    }

    pub fn lock(&self) -> Result<Lock> {
        fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make the folder {}", self.out.display()))?;
        Lock::for_folder(&self.out)
    }

    /// Not even `--force` replaces one of `inputs`.
    pub fn check_inputs(&self, delivery: &Delivery, inputs: &[&Path]) -> Result<()> {
        let inputs = Vec::from_iter(inputs.iter().flat_map(|input| input.canonicalize()));
        for path in self.paths(delivery) {
            if path.canonicalize().is_ok_and(|path| inputs.contains(&path)) {
                let problem = "is an input of this command; choose another folder for --out";
                return Err(Usage(format!("{} {problem}", path.display())).into());
            }
        }
        Ok(())
    }

    /// Writes the files and prints their paths. They change together or not at all.
    pub fn write(&self, lock: Lock, delivery: &Delivery) -> Result<()> {
        (self.paths(delivery)).try_for_each(|path| files::refuse_existing(&path, self.force))?;
        self.replace(lock, delivery)
    }

    /// Does what [`write`](Self::write) does, whatever the files hold now.
    pub fn replace(&self, mut lock: Lock, delivery: &Delivery) -> Result<()> {
        for (record, certificate) in &delivery.entries {
            record.add(certificate.as_ref())?;
        }
        lock.write_all(&delivery.outputs)?;
        (self.paths(delivery)).try_for_each(|path| output::print_line(path.display()))
    }

    fn paths(&self, delivery: &Delivery) -> impl Iterator<Item = PathBuf> {
        (delivery.outputs.iter()).map(|output| self.out.join(&output.name))
    }
}

impl Delivery {
    /// Adds a new CA, which is to live in `home`, and returns its record.
    ///
    /// Whoever trusts `ca.pem` trusts every certificate in it. So those above the CA, which it needs to issue whole
    /// chains, go with its key.
    pub fn add_authority(&mut self, home: &Path, prefix: &str, authority: &Authority) -> Record {
        let chain = authority.chain();
        let key = Zeroizing::new(authority.key().to_der());
        self.outputs.extend([
            secret_key(format!("{prefix}{CA_KEY}"), &key, &chain[1..]),
            certificates(format!("{prefix}{CA}"), &chain[..1]),
        ]);
        let record = Record::of_new(home, authority.key());
        self.entries.push((record.clone(), None));
        record
    }

    /// Adds a leaf's chain, and its key if that is a new one.
    pub fn add_leaf(
        &mut self,
        record: &Record,
        prefix: &str,
        key: Option<&PrivateKeyDer<'_>>,
        chain: &[CertificateDer<'static>],
    ) {
        (self.outputs).extend(key.map(|key| secret_key(format!("{prefix}{KEY}"), key, &[])));
        (self.outputs).push(certificates(format!("{prefix}{CERTIFICATE}"), chain));
        self.add_entry(record, &chain[0]);
    }

    /// Records a leaf that is being replaced, if it is older than the record, so that a revocation by name finds it.
    pub fn add_replaced(
        &mut self,
        record: &Record,
        certificate: &CertificateDer<'static>,
        info: &CertificateInfo,
    ) {
        if !record.holds(&info.serial_number) {
            self.add_entry(record, certificate);
        }
    }

    pub fn add_entry(&mut self, record: &Record, certificate: &CertificateDer<'static>) {
        (self.entries).push((record.clone(), Some(certificate.clone())));
    }

    pub fn is_empty(&self) -> bool {
        self.outputs.is_empty()
    }
}

fn secret_key(name: String, key: &PrivateKeyDer<'_>, issuers: &[CertificateDer<'_>]) -> Output {
    let key = Zeroizing::new(to_pem("PRIVATE KEY", key.secret_der()));
    let contents = Zeroizing::new([key.as_str(), &blocks(issuers)].concat());
    Output::new(name, contents, Access::Secret)
}

fn certificates(name: String, chain: &[CertificateDer<'_>]) -> Output {
    Output::new(name, blocks(chain), Access::Public)
}

fn blocks(chain: &[CertificateDer<'_>]) -> String {
    chain.iter().map(|der| to_pem("CERTIFICATE", der)).collect()
}
