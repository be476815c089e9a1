//! `optls cert revoke`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use optls_files::{FileKind, to_pem};
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer};
use rustls_pq::{Authority, CertificateInfo, Validity};

use super::authority::Location;
use super::days_parser;
use crate::documents::File;
use crate::exit::Usage;
use crate::files::{self, Access, Lock};
use crate::output;

/// Add certificates to a CA's revocation list, or renew the list
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optls cert revoke --ca pki --list pki/crl.pem alice/cert.pem")]
pub struct Args {
    #[command(flatten)]
    ca: Location,
    /// The list. If it exists, it is replaced by one that keeps all of its entries
    #[arg(long, value_name = "FILE")]
    list: PathBuf,
    /// The certificates to revoke. Of a chain, that is the lowest
    #[arg(value_name = "CERTIFICATE")]
    certificates: Vec<PathBuf>,
    /// When the next list is due
    #[arg(long, value_name = "N", value_parser = days_parser(), default_value_t = 30)]
    days: u32,
}

pub fn run(args: Args) -> Result<()> {
    if args.list == *"-" {
        return Err(Usage(
            "--list names a file that is read and then replaced, so it cannot be `-`".into(),
        )
        .into());
    }
    let authority = args.ca.load()?.authority;
    let validity = Validity::days(args.days)?;
    let revoked = args
        .certificates
        .iter()
        .map(|path| read_revocable(path, &authority, validity));
    let revoked = revoked.collect::<Result<Vec<_>>>()?;

    // Two runs at once would each drop what the other has added.
    let lock = Lock::for_file(&args.list)?;
    files::refuse_existing(&args.list, true)?;
    let earlier = (args.list.exists().then(|| read_list(&args.list))).transpose()?;
    // Dated under the lock, so that a higher number never has an earlier date.
    let list = authority.revoke(&revoked, earlier.as_ref(), Validity::days(args.days)?);
    let list = list.with_context(|| args.list.display().to_string())?;
    let access = if earlier.is_some() {
        Access::AsBefore
    } else {
        Access::Public
    };
    lock.write(
        &args.list,
        to_pem("X509 CRL", &list),
        access,
        earlier.is_some(),
    )?;
    output::print_line(args.list.display())
}

/// The first certificate in a file that has issued none of the others.
fn read_revocable(
    path: &Path,
    authority: &Authority,
    validity: Validity,
) -> Result<CertificateDer<'static>> {
    let file = File::read(path)?;
    let mut chain = file.certificates()?;
    let infos = Vec::from_iter(chain.iter().map(|der| CertificateInfo::from_der(der).ok()));
    let has_issued = |ca: &CertificateInfo| {
        infos
            .iter()
            .flatten()
            .any(|other| other != ca && other.issuer == ca.subject)
    };
    let lowest = infos
        .iter()
        .position(|info| !info.as_ref().is_some_and(has_issued));
    let certificate = chain.swap_remove(lowest.unwrap_or(0));
    // A trial, so that a refusal names this file.
    file.blame(authority.revoke(std::slice::from_ref(&certificate), None, validity))?;
    Ok(certificate)
}

/// The file is about to be replaced, so it may hold nothing else.
fn read_list(path: &Path) -> Result<CertificateRevocationListDer<'static>> {
    let file = File::read(path)?;
    file.blame(file.documents.require(FileKind::RevocationList))?;
    match file.documents.all() {
        [list] => Ok(list.der().to_vec().into()),
        _ => bail!(
            "{}: the file holds more than a revocation list",
            path.display()
        ),
    }
}
