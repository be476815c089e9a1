//! `optls cert revoke`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use optls_files::{FileKind, folder_of, to_pem};
use rustls::pki_types::{CertificateDer, CertificateRevocationListDer};
use rustls_pq::{Authority, CertificateInfo, RevocationListInfo, Validity};

use super::authority::fingerprint;
use super::days_parser;
use super::signer::{Location, Signer};
use crate::documents::File;
use crate::exit::Usage;
use crate::files::{Access, Lock, Output};
use crate::output;

type List = CertificateRevocationListDer<'static>;

/// Add certificates to a CA's revocation list, or renew the list
///
/// A copy of the CA's last list is kept beside its key, so that no mistyped or outdated --list lifts a revocation.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optls cert revoke --ca pki --list pki/crl.pem alice/cert.pem")]
pub struct Args {
    #[command(flatten)]
    ca: Location,
    /// The list. If it exists, it is replaced by one that keeps all of its entries
    #[arg(long, value_name = "FILE")]
    list: PathBuf,
    /// The certificates to revoke. Of a chain, that is the leaf
    #[arg(value_name = "CERTIFICATE")]
    certificates: Vec<PathBuf>,
    /// When the next list is due
    #[arg(long, value_name = "N", value_parser = days_parser(), default_value_t = 30)]
    days: u32,
    /// If --list does not exist, start an empty one even if the CA may have issued a list before
    #[arg(long)]
    new_list: bool,
}

pub fn run(args: Args) -> Result<()> {
    if args.list == *"-" {
        return Err(Usage(
            "--list names a file that is read and then replaced, so it cannot be `-`".into(),
        )
        .into());
    }
    let signer = args.ca.load()?;
    let mut revoked = Vec::new();
    for path in &args.certificates {
        revoked.extend(read_revocable(path, &signer.authority)?);
    }

    // Two runs at once would each drop what the other has added.
    let mut lock = Lock::for_file(&args.list)?;
    let shown = args.list.display();
    ensure!(
        !args.list.exists() || args.list.is_file(),
        "{shown} exists, and is not a regular file"
    );
    let earlier = read_list(&args.list)?;
    // Dated under the lock, so that a higher number never has an earlier date.
    let list = signer
        .authority
        .revoke(&revoked, earlier.as_ref(), Validity::days(args.days)?);
    let list = to_pem("X509 CRL", &list.context(shown.to_string())?);
    let copy = copy_path(&signer);
    if earlier.is_some() || !args.new_list {
        check_is_last(&args.list, earlier.as_ref(), copy.as_deref())?;
    }

    save(&mut lock, &args.list, copy.as_deref(), &list)?;
    output::print_line(shown)
}

/// `lock` is that of `path`. A copy in the same folder changes together with the list.
fn save(lock: &mut Lock, path: &Path, copy: Option<&Path>, list: &str) -> Result<()> {
    let folder = folder_of(path).canonicalize()?;
    let beside = copy.filter(|copy| folder_of(copy) == folder);
    let outputs = [path]
        .into_iter()
        .chain(beside)
        .map(|path| Output::new(path, list, Access::Public));
    lock.write_all(&Vec::from_iter(outputs))?;
    if let Some(copy) = copy.filter(|_| beside.is_none())
        && let Err(error) = optls_files::write(copy, list, Access::Public)
    {
        output::note(format_args!(
            "warning: cannot write {}: {error}. Without that copy, a mistyped --list goes unnoticed",
            copy.display()
        ));
    }
    Ok(())
}

/// Where the CA keeps a copy of its last list. One that came through a pipe has no such place.
fn copy_path(signer: &Signer) -> Option<PathBuf> {
    let mut files = signer.files().into_iter().flat_map(Path::canonicalize);
    let home = files.find(|file| file.is_file())?;
    let name = format!("last-list-{}.pem", fingerprint(signer.authority.key()));
    Some(home.with_file_name(name))
}

/// Refuses to go on from anything older than the CA's last list. `earlier` is what `path` holds.
fn check_is_last(path: &Path, earlier: Option<&List>, copy: Option<&Path>) -> Result<()> {
    let path = path.display();
    let Some(copy) = copy else {
        ensure!(
            earlier.is_some(),
            "{path} does not exist, and a CA from a pipe cannot tell whether it has issued a list; if it has not, pass --new-list"
        );
        return Ok(());
    };
    let Some(last) = read_list(copy)? else {
        return Ok(());
    };
    let advice = format!(
        "check --list, or put the CA's last list there with `cp {} {path}`",
        copy.display()
    );
    let Some(earlier) = earlier else {
        bail!("{path} does not exist, but this CA has issued a list; {advice}");
    };
    // Other software may have issued a later one.
    let number = |list| RevocationListInfo::from_der(list).map(|info| info.number);
    ensure!(
        *earlier == last || number(earlier)? > number(&last)?,
        "{path} is not the last list of this CA; {advice}"
    );
    Ok(())
}

/// The certificates in a file that have issued none of the others.
fn read_revocable(path: &Path, authority: &Authority) -> Result<Vec<CertificateDer<'static>>> {
    let file = File::read(path)?;
    let mut certificates = file.certificates()?;
    let infos = Vec::from_iter(certificates.iter().flat_map(CertificateInfo::from_der));
    let has_issued = |ca: CertificateInfo| {
        (infos.iter()).any(|other| *other != ca && other.issuer == ca.subject)
    };
    certificates.retain(|der| !CertificateInfo::from_der(der).is_ok_and(has_issued));
    ensure!(
        !certificates.is_empty(),
        "{}: each certificate in it has issued another",
        path.display()
    );
    // A trial, so that a refusal names this file.
    file.blame(authority.revoke(&certificates, None, Validity::days(1)?))?;
    Ok(certificates)
}

/// `None` if there is no such file. It is about to be replaced, so it may hold nothing else.
fn read_list(path: &Path) -> Result<Option<List>> {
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
