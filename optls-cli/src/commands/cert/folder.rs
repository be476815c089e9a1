//! The folder that a command writes its files to.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use optls_files::to_pem;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls_pq::Authority;
use zeroize::Zeroizing;

use crate::exit::Usage;
use crate::files::{self, Access, CA_KEY, Lock, Output};
use crate::output;

pub const CA: &str = "ca.pem";
pub const CERTIFICATE: &str = "cert.pem";
pub const KEY: &str = "key.pem";

#[derive(clap::Args)]
pub struct Folder {
    /// The folder to write to; it is made if need be
    #[arg(long, value_name = "DIR")]
    pub out: PathBuf,
    /// Replace files that exist, but never a CA's
    #[arg(long)]
    force: bool,
}

impl Folder {
    pub fn lock(&self) -> Result<Lock> {
        fs::create_dir_all(&self.out)
            .with_context(|| format!("cannot make the folder {}", self.out.display()))?;
        Lock::for_folder(&self.out)
    }

    /// Not even `--force` replaces one of `inputs`.
    pub fn check_inputs(&self, outputs: &[Output], inputs: &[&Path]) -> Result<()> {
        let inputs = Vec::from_iter(inputs.iter().flat_map(|input| input.canonicalize()));
        for path in self.paths(outputs) {
            if path.canonicalize().is_ok_and(|path| inputs.contains(&path)) {
                let problem = "is an input of this command; choose another folder for --out";
                return Err(Usage(format!("{} {problem}", path.display())).into());
            }
        }
        Ok(())
    }

    /// Writes the files and prints their paths. They change together or not at all.
    pub fn write(&self, lock: Lock, outputs: &[Output]) -> Result<()> {
        (self.paths(outputs)).try_for_each(|path| files::refuse_existing(&path, self.force))?;
        self.replace(lock, outputs)
    }

    /// Does what [`write`](Self::write) does, whatever the files hold now.
    pub fn replace(&self, mut lock: Lock, outputs: &[Output]) -> Result<()> {
        lock.write_all(outputs)?;
        (self.paths(outputs)).try_for_each(|path| output::print_line(path.display()))
    }

    fn paths(&self, outputs: &[Output]) -> impl Iterator<Item = PathBuf> {
        outputs.iter().map(|output| self.out.join(&output.name))
    }
}

/// Whoever trusts `ca.pem` trusts every certificate in it. So those above the CA, which it needs to issue whole chains,
/// go with its key.
pub fn authority_files(prefix: &str, authority: &Authority) -> Vec<Output> {
    let chain = authority.chain();
    let key = Zeroizing::new(authority.key().to_der());
    vec![
        secret_key(format!("{prefix}{CA_KEY}"), &key, &chain[1..]),
        certificates(format!("{prefix}{CA}"), &chain[..1]),
    ]
}

/// The key, if it is a new one, and the chain.
pub fn leaf_files(
    prefix: &str,
    key: Option<&PrivateKeyDer<'_>>,
    chain: &[CertificateDer<'_>],
) -> Vec<Output> {
    let key = key.map(|key| secret_key(format!("{prefix}{KEY}"), key, &[]));
    let chain = certificates(format!("{prefix}{CERTIFICATE}"), chain);
    key.into_iter().chain([chain]).collect()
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
