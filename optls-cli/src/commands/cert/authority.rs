//! `optls cert ca`.

use std::time::Duration;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use rustls_pq::{Authority, SignatureAlgorithm, SigningKey, Validity};

use super::folder::{Delivery, Folder};
use super::lifetime::{self, Lifetime};
use super::record::fingerprint;
use super::signer::{Location, Signer};

/// Make a root CA, or with --ca an intermediate: ca.pem and ca-key.pem
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls cert ca --name 'Example root' --algorithm mldsa87 --out root
  optls cert ca --name 'Example issuing CA' --ca root --days 730 --out issuing")]
#[command(mut_arg("ca", |ca| ca.required(false)))]
#[command(mut_arg("days", |days| days.help("How long the certificate holds [default: 3650]")))]
pub struct Args {
    /// The CA's common name [default: one made from its key]
    #[arg(long)]
    name: Option<String>,
    /// The algorithm of the new CA's key
    #[arg(long, value_parser = algorithm_parser(), ignore_case = true, default_value_t)]
    algorithm: SignatureAlgorithm,
    #[command(flatten)]
    lifetime: Lifetime,
    #[command(flatten)]
    parent: Option<Location>,
    #[command(flatten)]
    folder: Folder,
    /// Replace the CA that is in the folder. Its key is then lost for good
    #[arg(long)]
    replace_ca: bool,
}

pub fn run(args: Args) -> Result<()> {
    let parent = args.parent.as_ref().map(Location::load).transpose()?;
    let lifetime = args.lifetime.or(lifetime::OF_AUTHORITY);
    let mut delivery = Delivery::default();
    let authority = match &parent {
        None => root(args.algorithm, args.name, lifetime)?,
        Some(parent) => {
            let key = SigningKey::generate(args.algorithm)?;
            let name = args.name.unwrap_or_else(|| name_from(&key));
            let validity = parent.validity_for(lifetime)?;
            let authority = parent.authority.intermediate(key, &name, validity)?;
            delivery.add_entry(&parent.record, authority.certificate());
            authority
        }
    };
    delivery.add_authority(&args.folder.out, "", &authority);
    let inputs = Vec::from_iter(parent.iter().flat_map(Signer::files));
    args.folder.check_inputs(&delivery, &inputs)?;
    let lock = args.folder.lock()?;
    if args.replace_ca {
        return args.folder.replace(lock, &delivery);
    }
    args.folder.write(lock, &delivery)
}

pub fn root(
    algorithm: SignatureAlgorithm,
    name: Option<String>,
    lifetime: Duration,
) -> Result<Authority> {
    let key = SigningKey::generate(algorithm)?;
    let name = name.unwrap_or_else(|| name_from(&key));
    Ok(Authority::root(key, &name, Validity::lasting(lifetime)?)?)
}

pub fn algorithm_parser() -> impl TypedValueParser<Value = SignatureAlgorithm> {
    PossibleValuesParser::new(SignatureAlgorithm::ALL.iter().map(|each| each.name()))
        .try_map(|name| name.parse::<SignatureAlgorithm>())
}

/// Verifiers look an issuer up by its name, so no two authorities should share one.
fn name_from(key: &SigningKey) -> String {
    format!("optls CA {}", fingerprint(key))
}
