//! `optls cert new`.

use anyhow::{Context, Result, ensure};
use rustls_pq::{Leaf, SignatureAlgorithm, Validity};

use super::algorithm::Algorithm;
use super::authority::{self, algorithm_parser};
use super::folder::{CA, Folder, authority_files};
use super::signer::Signer;
use super::subject::{KeyArgs, Subject};
use super::{days_parser, issue};
use crate::files::{CA_KEY, Output};
use crate::output;

/// Make a CA and a server certificate: ca.pem, ca-key.pem, cert.pem and key.pem
///
/// If the folder already holds a CA, that one stays and issues the certificate.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls cert new --name localhost --out pki
  optls cert new --set ctidh-2048 --name localhost --out pki
  optls cert new --name example.com --name 192.0.2.1 --fallback --out site")]
pub struct Args {
    /// A DNS name, wildcard or IP address of the server; may be repeated
    #[arg(long = "name", value_name = "NAME", default_value = "localhost")]
    names: Vec<String>,
    #[command(flatten)]
    key: KeyArgs,
    /// How long the server's certificate holds
    #[arg(long, value_name = "N", value_parser = days_parser(), default_value_t = issue::DEFAULT_DAYS)]
    days: u32,
    /// The algorithm that a new CA signs with [default: mldsa44]
    #[arg(long, value_name = "ALGORITHM", value_parser = algorithm_parser(), ignore_case = true)]
    ca_algorithm: Option<SignatureAlgorithm>,
    /// Also write the four files with P-256 keys, as fallback-*.pem, for ordinary TLS clients
    #[arg(long)]
    fallback: bool,
    #[command(flatten)]
    folder: Folder,
}

pub fn run(args: Args) -> Result<()> {
    let leaf = issue::server_leaf(&args.names)?;
    let subject = args.key.subject(&args.folder.out)?;
    // Of two commands at once, the second must find the CA of the first.
    let lock = args.folder.lock()?;
    let mut outputs = args.certify("", args.ca_algorithm, &subject, leaf.clone())?;
    if args.fallback {
        // It needs a CA of its own, because few clients verify ML-DSA.
        let p256 = SignatureAlgorithm::EcdsaP256;
        let subject = Subject::generate(Algorithm::Signature(p256))?;
        outputs.extend(args.certify("fallback-", Some(p256), &subject, leaf)?);
    }
    args.folder
        .check_inputs(&outputs, args.key.file().as_slice())?;
    args.folder.write(lock, &outputs)
}

impl Args {
    /// The leaf's files whose names start with `prefix`, after those of its CA if that is new.
    fn certify(
        &self,
        prefix: &str,
        ca_algorithm: Option<SignatureAlgorithm>,
        subject: &Subject,
        leaf: Leaf,
    ) -> Result<Vec<Output>> {
        let [ca, ca_key] = [CA, CA_KEY].map(|name| self.folder.out.join(format!("{prefix}{name}")));
        if !ca.exists() && !ca_key.exists() {
            let days = self.days.max(authority::DEFAULT_DAYS);
            // The leaf's time is taken first, so that it cannot outlast the CA.
            let leaf = leaf.with_validity(Validity::days(self.days)?);
            let ca = authority::root(ca_algorithm.unwrap_or_default(), None, days)?;
            let mut outputs = authority_files(prefix, &ca);
            outputs.extend(subject.certify(prefix, &ca, &leaf)?);
            return Ok(outputs);
        }
        let stays = format!(
            "the CA of {} stays unless `optls cert ca --replace-ca` replaces it",
            ca.display()
        );
        let signer = Signer::read(&ca, Some(&ca_key)).context(stays.clone())?;
        let found = Algorithm::of(&signer.certificate.public_key);
        ensure!(
            ca_algorithm.is_none_or(|asked| found == Some(Algorithm::Signature(asked))),
            "{stays}, and it has another algorithm"
        );
        output::note(format_args!(
            "note: issuing from the existing {}",
            ca.display()
        ));
        let leaf = leaf.with_validity(signer.validity_for(self.days)?);
        subject.certify(prefix, &signer.authority, &leaf)
    }
}
