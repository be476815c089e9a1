//! `optls cert revoke`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use optls_files::{folder_of, to_pem};
use rustls_pq::{RevocationListInfo, Validity};

use super::lifetime::{self, Lifetime};
use super::record::{List, read_list};
use super::selection::{self, Selection};
use super::signer::Location;
use crate::exit::Usage;
use crate::files::{Access, Lock, Output};
use crate::output;

/// Add certificates to a CA's revocation list, or renew the list
///
/// A copy of the CA's last list is kept beside its key, so that no mistyped or outdated --list lifts a revocation.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls cert revoke --ca pki --list pki/crl.pem --name alice
  optls cert revoke --ca pki --list pki/crl.pem bob/cert.pem")]
#[command(mut_arg("days", |days| days.help("When the next list is due [default: 30]")))]
pub struct Args {
    #[command(flatten)]
    ca: Location,
    /// The list. If it exists, it is replaced by one that keeps all of its entries
    #[arg(long, value_name = "FILE")]
    list: PathBuf,
    #[command(flatten)]
    selection: Selection,
    #[command(flatten)]
    lifetime: Lifetime,
    /// If --list does not exist, start an empty one even if the CA may have issued a list before
    #[arg(long)]
    new_list: bool,
}

pub fn run(args: &Args) -> Result<()> {
    if args.list == *"-" {
        return Err(Usage(
            "--list names a file that is read and then replaced, so it cannot be `-`".into(),
        )
        .into());
    }
    let signer = args.ca.load()?;
    let mut revoked = args.selection.in_files(&signer.authority)?;

    // Two runs at once would each drop what the other has added.
    let mut lock = Lock::for_file(&args.list)?;
    let shown = args.list.display();
    ensure!(
        !args.list.exists() || args.list.is_file(),
        "{shown} exists, and is not a regular file"
    );
    let earlier = read_list(&args.list)?;
    // A renewal must not slip in between looking up a name and revoking it.
    let by_name = args.selection.has_names();
    let _renewals = by_name.then(|| signer.record.lock()).transpose()?;
    revoked.extend(args.selection.on_record(&signer)?);
    // Dated under the lock, so that a higher number never has an earlier date.
    let validity = Validity::lasting(args.lifetime.or(lifetime::OF_LIST))?;
    let list = (signer.authority).revoke_serial_numbers(&revoked, earlier.as_ref(), validity);
    let list = to_pem("X509 CRL", &list.context(shown.to_string())?);
    let copy = &signer.record.last_list;
    if earlier.is_some() || !args.new_list {
        check_is_last(&args.list, earlier.as_ref(), copy)?;
    }

    save(&mut lock, &args.list, copy, &list)?;
    if let Err(error) = selection::warn_of_shared_keys(&signer.record, &revoked) {
        output::note(format_args!("warning: {error:#}"));
    }
    output::print_line(shown)
}

/// `lock` is that of `path`. A copy in the same folder changes together with the list.
fn save(lock: &mut Lock, path: &Path, copy: &Path, list: &str) -> Result<()> {
    let output = |path| Output::new(path, list, Access::Public);
    if folder_of(path).canonicalize()? == folder_of(copy).canonicalize()? {
        return lock.write_all(&[output(path), output(copy)]);
    }
    lock.write_all(&[output(path)])?;
    optls_files::write(copy, list, Access::Public).with_context(|| {
        format!(
            "{} is written, but the CA cannot keep its copy in {}; repeat the command, with --ca-record if need be",
            path.display(),
            copy.display()
        )
    })
}

/// Refuses to go on from anything older than the CA's last list. `earlier` is what `path` holds.
fn check_is_last(path: &Path, earlier: Option<&List>, copy: &Path) -> Result<()> {
    let path = path.display();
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
