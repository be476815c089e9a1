//! `optls cert ca`.

use anyhow::Result;
use aws_lc_rs::digest::{SHA256, digest};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rustls_pq::{Authority, SignatureAlgorithm, SigningKey, Validity};

use super::days_parser;
use super::folder::{Folder, authority_files};
use super::signer::{Location, Signer};

pub const DEFAULT_DAYS: u32 = 3650;

/// Make a root CA, or with --ca an intermediate: ca.pem and ca-key.pem
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls cert ca --name 'Example root' --algorithm mldsa87 --out root
  optls cert ca --name 'Example issuing CA' --ca root --days 730 --out issuing")]
#[command(mut_arg("ca", |ca| ca.required(false)))]
pub struct Args {
    /// The CA's common name [default: one made from its key]
    #[arg(long)]
    name: Option<String>,
    /// The algorithm of the new CA's key
    #[arg(long, value_parser = algorithm_parser(), ignore_case = true, default_value_t)]
    algorithm: SignatureAlgorithm,
    /// How long the certificate holds
    #[arg(long, value_name = "N", value_parser = days_parser(), default_value_t = DEFAULT_DAYS)]
    days: u32,
    #[command(flatten)]
    parent: Option<Location>,
    #[command(flatten)]
    folder: Folder,
    /// Replace the CA that is in the folder. Its key is then lost for good
    #[arg(long)]
    replace_ca: bool,
}

pub fn run(args: Args) -> Result<()> {
    let parent = args.parent.map(Location::load).transpose()?;
    let authority = match &parent {
        None => root(args.algorithm, args.name, args.days)?,
        Some(parent) => {
            let key = SigningKey::generate(args.algorithm)?;
            let name = args.name.unwrap_or_else(|| name_from(&key));
            (parent.authority).intermediate(key, &name, parent.validity_for(args.days)?)?
        }
    };
    let outputs = authority_files("", &authority);
    let inputs = Vec::from_iter(parent.iter().flat_map(Signer::files));
    args.folder.check_inputs(&outputs, &inputs)?;
    let lock = args.folder.lock()?;
    if args.replace_ca {
        return args.folder.replace(lock, &outputs);
    }
    args.folder.write(lock, &outputs)
}

pub fn root(algorithm: SignatureAlgorithm, name: Option<String>, days: u32) -> Result<Authority> {
    let key = SigningKey::generate(algorithm)?;
    let name = name.unwrap_or_else(|| name_from(&key));
    Ok(Authority::root(key, &name, Validity::days(days)?)?)
}

pub fn algorithm_parser() -> impl TypedValueParser<Value = SignatureAlgorithm> {
    PossibleValuesParser::new(SignatureAlgorithm::ALL.iter().map(|each| each.name()))
        .try_map(|name| name.parse::<SignatureAlgorithm>())
}

/// Eight hex digits that tell keys apart.
pub fn fingerprint(key: &SigningKey) -> String {
    base16ct::lower::encode_string(&digest(&SHA256, &key.public_key()).as_ref()[..4])
}

/// Verifiers look an issuer up by its name, so no two authorities should share one.
fn name_from(key: &SigningKey) -> String {
    format!("optls CA {}", fingerprint(key))
}
