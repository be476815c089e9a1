//! `optls cert new`.

use anyhow::{Context, Result, ensure};
use rustls_pq::{Leaf, SignatureAlgorithm, Validity};

use super::algorithm::Algorithm;
use super::authority::{self, algorithm_parser};
use super::folder::{CA, CERTIFICATE, Delivery, FALLBACK, Folder};
use super::issue;
use super::lifetime::{self, Lifetime};
use super::signer::Signer;
use super::subject::{KeyArgs, Subject};
use crate::files::CA_KEY;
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
#[command(mut_arg("days", |days| days.help("How long the server's certificate holds [default: 365]")))]
pub struct Args {
    /// A DNS name, wildcard, IP address or URI of the server; may be repeated
    #[arg(long = "name", value_name = "NAME", default_value = "localhost")]
    names: Vec<String>,
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    lifetime: Lifetime,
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
    let mut delivery = Delivery::default();
    args.certify("", args.ca_algorithm, &subject, leaf.clone(), &mut delivery)?;
    if args.fallback {
        // It needs a CA of its own, because few clients verify ML-DSA.
        let p256 = SignatureAlgorithm::EcdsaP256;
        let subject = Subject::generate(Algorithm::Signature(p256))?;
        args.certify(FALLBACK, Some(p256), &subject, leaf, &mut delivery)?;
    }
    args.folder
        .check_inputs(&delivery, args.key.file().as_slice())?;
    args.folder.write(lock, &delivery)
}

impl Args {
    /// Adds the leaf's files whose names start with `prefix`, after those of its CA if that is new.
    fn certify(
        &self,
        prefix: &str,
        ca_algorithm: Option<SignatureAlgorithm>,
        subject: &Subject,
        leaf: Leaf,
        delivery: &mut Delivery,
    ) -> Result<()> {
        let lifetime = self.lifetime.or(lifetime::OF_LEAF);
        let [ca, ca_key] = [CA, CA_KEY].map(|name| self.folder.out.join(format!("{prefix}{name}")));
        if !ca.exists() && !ca_key.exists() {
            let of_ca = lifetime.max(lifetime::OF_AUTHORITY);
            // The leaf's time is taken first, so that it cannot outlast the CA.
            let leaf = leaf.with_validity(Validity::lasting(lifetime)?);
            let ca = authority::root(ca_algorithm.unwrap_or_default(), None, of_ca)?;
            let record = delivery.add_authority(&self.folder.out, prefix, &ca);
            return subject.certify(&ca, &record, &leaf, prefix, delivery);
        }
        let stays = format!(
            "the CA of {} stays unless `optls cert ca --replace-ca` replaces it",
            ca.display()
        );
        let signer = Signer::read(&ca, Some(&ca_key), None).context(stays.clone())?;
        let found = Algorithm::of(&signer.certificate.public_key);
        ensure!(
            ca_algorithm.is_none_or(|asked| found == Some(Algorithm::Signature(asked))),
            "{stays}, and it has another algorithm"
        );
        output::note(format_args!(
            "note: issuing from the existing {}",
            ca.display()
        ));
        let leaf = leaf.with_validity(signer.validity_for(lifetime)?);
        let replaced = self.folder.out.join(format!("{prefix}{CERTIFICATE}"));
        issue::record_replaced(&signer, &replaced, delivery);
        subject.certify(&signer.authority, &signer.record, &leaf, prefix, delivery)
    }
}
