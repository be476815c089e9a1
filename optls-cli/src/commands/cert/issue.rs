//! `optls cert issue`.

use anyhow::Result;
use rustls_pq::Leaf;

use super::days_parser;
use super::folder::Folder;
use super::signer::Location;
use super::subject::KeyArgs;
use crate::exit::Usage;

pub const DEFAULT_DAYS: u32 = 365;

/// Issue a server's or a client's certificate from an existing CA: cert.pem and key.pem
///
/// cert.pem holds the leaf and then any intermediates. An OPTLS or KEM key cannot sign a
/// certificate request, so its owner sends the public key instead.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls cert issue --ca pki --name example.com --out site
  optls cert issue --ca pki --client --name alice --public-key alice.pub --out alice")]
pub struct Args {
    #[command(flatten)]
    ca: Location,
    /// A DNS name, wildcard or IP address of the server, which may be repeated; or the client's name
    #[arg(long = "name", value_name = "NAME", required = true)]
    names: Vec<String>,
    /// Make a client's certificate
    #[arg(long)]
    client: bool,
    #[command(flatten)]
    key: KeyArgs,
    /// How long the certificate holds, at most until the CA's ends
    #[arg(long, value_name = "N", value_parser = days_parser(), default_value_t = DEFAULT_DAYS)]
    days: u32,
    #[command(flatten)]
    folder: Folder,
}

pub fn run(args: Args) -> Result<()> {
    let leaf = match (args.client, &args.names[..]) {
        (false, names) => server_leaf(names)?,
        (true, [name]) => Leaf::client(name)?,
        (true, _) => return Err(Usage("a client has one --name".into()).into()),
    };
    let signer = args.ca.load()?;
    let leaf = leaf.with_validity(signer.validity_for(args.days)?);
    let outputs = args
        .key
        .subject(&args.folder.out)?
        .certify("", &signer.authority, &leaf)?;
    let inputs = Vec::from_iter(signer.files().into_iter().chain(args.key.file()));
    args.folder.check_inputs(&outputs, &inputs)?;
    args.folder.write(args.folder.lock()?, &outputs)
}

/// Each of `names` may be a list with commas.
pub fn server_leaf(names: &[String]) -> Result<Leaf> {
    let names = names.iter().flat_map(|list| list.split(','));
    Ok(Leaf::server(names.map(str::trim))?)
}
