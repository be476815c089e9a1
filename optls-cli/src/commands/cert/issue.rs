//! `optls cert issue`.

use std::path::Path;

use anyhow::Result;
use rustls_pq::Leaf;

use super::folder::{CERTIFICATE, Delivery, Folder};
use super::lifetime::{self, Lifetime};
use super::signer::{Location, Signer};
use super::subject::{KeyArgs, old_leaf};
use crate::exit::Usage;
use crate::output;

/// Issue a server's or a client's certificate from an existing CA: cert.pem and key.pem
///
/// cert.pem holds the leaf and then any intermediates. An OPTLS or KEM key cannot sign a
/// certificate request, so its owner sends the public key instead.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls cert issue --ca pki --name example.com --out site
  optls cert issue --ca pki --client --name alice --public-key alice.pub --out alice")]
#[command(mut_arg("days", |days| days.help("How long the certificate holds, at most until the CA's ends [default: 365]")))]
pub struct Args {
    #[command(flatten)]
    ca: Location,
    /// A DNS name, wildcard, IP address or URI of the server, which may be repeated; or the client's name
    #[arg(long = "name", value_name = "NAME", required = true)]
    names: Vec<String>,
    /// Make a client's certificate
    #[arg(long)]
    client: bool,
    #[command(flatten)]
    key: KeyArgs,
    #[command(flatten)]
    lifetime: Lifetime,
    #[command(flatten)]
    folder: Folder,
}

pub fn run(args: &Args) -> Result<()> {
    let leaf = match (args.client, &args.names[..]) {
        (false, names) => server_leaf(names)?,
        (true, [name]) => Leaf::client(name)?,
        (true, _) => return Err(Usage("a client has one --name".into()).into()),
    };
    let signer = args.ca.load()?;
    let leaf = leaf.with_validity(signer.validity_for(args.lifetime.or(lifetime::OF_LEAF))?);
    let subject = args.key.subject(&args.folder.out)?;
    let mut delivery = Delivery::default();
    record_replaced(&signer, &args.folder.out.join(CERTIFICATE), &mut delivery);
    subject.certify(&signer.authority, &signer.record, &leaf, "", &mut delivery)?;
    let inputs = Vec::from_iter(signer.files().into_iter().chain(args.key.file()));
    args.folder.check_inputs(&delivery, &inputs)?;
    args.folder.write(args.folder.lock()?, &delivery)
}

/// Records the leaf in `file`, if `signer` issued it.
pub fn record_replaced(signer: &Signer, file: &Path, delivery: &mut Delivery) {
    if let Some((der, info)) = old_leaf(file)
        && signer.authority.has_issued(&der)
    {
        delivery.add_replaced(&signer.record, &der, &info);
    }
}

/// Each of `names` may be a list with commas.
pub fn server_leaf(names: &[String]) -> Result<Leaf> {
    let names = names.iter().flat_map(|list| list.split(','));
    let leaf = Leaf::server(names.clone().map(str::trim))?;
    if names.clone().all(|name| name.contains("://")) {
        output::note(
            "warning: clients look for a DNS name or an IP address, and this server has only URIs",
        );
    }
    Ok(leaf)
}
