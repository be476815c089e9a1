//! `optls cert renew`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail, ensure};
use humantime::format_rfc3339_seconds;
use optls_files::{FileKind, folder_of};
use rustls::pki_types::CertificateDer;
use rustls_optls::nike::KeyKind;
use rustls_pq::{CertificateInfo, Leaf, Role};

use super::algorithm::Algorithm;
use super::folder::{CA, CERTIFICATE, Delivery, FALLBACK, Folder, KEY};
use super::lifetime::{self, Lifetime};
use super::record::Entry;
use super::signer::{Location, Signer};
use super::subject::{Subject, public_half};
use crate::documents::{self, File};
use crate::files::{CA_KEY, Lock};
use crate::output;

/// Replace a folder's cert.pem and key.pem by new ones with the same names, role and kind of key
///
/// A fallback certificate in the folder is renewed too, by its own CA. A revoked certificate is never renewed.
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls cert renew site --ca pki --within 30d
  optls cert renew site --ca new-root --previous-ca pki")]
#[command(mut_arg("days", |days| days.help("How long the certificate holds [default: as long as the old one did]")))]
pub struct Args {
    /// The folder with cert.pem
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    ca: Location,
    /// Do nothing unless the certificate ends within this time, such as 30d
    #[arg(long, value_name = "TIME", value_parser = lifetime::parse)]
    within: Option<Duration>,
    #[command(flatten)]
    lifetime: Lifetime,
    /// Keep the key, as peers that pin it need [default if the folder has no key.pem]
    #[arg(long)]
    reuse_key: bool,
    /// Replace a plain key by a hybrid one, with X25519 beside the same set
    #[arg(long, conflicts_with_all = ["reuse_key", "within"])]
    hybrid: bool,
    /// The folder of a CA that --ca succeeds. What that one has issued and not revoked is due at once
    #[arg(long, value_name = "PATH")]
    previous_ca: Option<PathBuf>,
}

/// One run of the command.
struct Renewal<'a> {
    args: &'a Args,
    delivery: Delivery,
    /// Held until the new certificates are on record, so that no revocation by name misses one.
    record_locks: Vec<Lock>,
}

pub fn run(args: &Args) -> Result<()> {
    let signer = args.ca.load()?;
    let previous = args.previous_ca.clone().map(|ca| Location::at(ca).load());
    let previous = previous.transpose().context("--previous-ca")?;
    ensure!(
        args.folder.is_dir(),
        "{} is not a folder; name the one that holds {CERTIFICATE}",
        args.folder.display()
    );
    let lock = Lock::for_folder(&args.folder)?;
    let mut renewal = Renewal {
        args,
        delivery: Delivery::default(),
        record_locks: Vec::new(),
    };
    renewal.add("", &signer, previous.as_ref())?;
    if let Some(fallback) = fallback_signer(&args.folder, &signer)? {
        renewal.add(FALLBACK, &fallback, None)?;
    }
    if renewal.delivery.is_empty() {
        return Ok(());
    }
    Folder::existing(args.folder.clone()).write(lock, &renewal.delivery)
}

impl Renewal<'_> {
    /// Renews the certificate whose name starts with `prefix`, if it is due.
    fn add(&mut self, prefix: &str, signer: &Signer, previous: Option<&Signer>) -> Result<()> {
        let path = self.args.folder.join(format!("{prefix}{CERTIFICATE}"));
        let shown = path.display();
        let (der, old) = read_leaf(&path)?;
        let has_issued = |ca: &&Signer| ca.authority.has_issued(&der);
        let Some(issuer) = [signer].into_iter().chain(previous).find(has_issued) else {
            bail!(
                "{shown} was not issued by this CA, but names \"{}\"; to change the CA, pass that one as --previous-ca",
                old.issuer
            );
        };
        if let Some(within) = self.args.within.filter(|_| has_issued(&signer)) {
            let end = old.validity.not_after();
            let date = format_rfc3339_seconds(end);
            if end > SystemTime::now() + within {
                output::note(format_args!("note: {shown} is not due; it ends at {date}"));
                return Ok(());
            }
            ensure!(
                end < signer.certificate.validity.not_after(),
                "{shown} ends at {date}, and the CA's own certificate no later; it takes a new CA to renew it"
            );
        }

        let key_file = self.args.folder.join(format!("{prefix}{KEY}"));
        let subject = self.subject(&key_file, &old)?;
        self.record_locks.push(issuer.record.lock()?);
        check_not_revoked(issuer, &der).with_context(|| format!("cannot renew {shown}"))?;
        let lifetime = self.args.lifetime.or(old.validity.lifetime());
        let leaf = Leaf::like(&der)?.with_validity(signer.validity_for(lifetime)?);
        self.delivery.add_replaced(&issuer.record, &der, &old);
        subject.certify(
            &signer.authority,
            &signer.record,
            &leaf,
            prefix,
            &mut self.delivery,
        )
    }

    fn subject(&self, key_file: &Path, old: &CertificateInfo) -> Result<Subject> {
        let mut algorithm = Algorithm::of(&old.public_key);
        if self.args.hybrid
            && let Some(Algorithm::Optls(_, kind @ KeyKind::Plain)) = &mut algorithm
        {
            ensure!(
                key_file.try_exists()?,
                "--hybrid replaces {}, which does not exist",
                key_file.display()
            );
            *kind = KeyKind::Hybrid;
        }
        if self.args.reuse_key || !key_file.try_exists()? {
            return Ok(Subject::existing(old.public_key.der.clone()));
        }
        let shown = key_file.display();
        // The key in use is then elsewhere, and this one may have another use.
        ensure!(
            public_half(&documents::input(key_file)?, None)? == old.public_key.der,
            "{shown} is not the certificate's key; --reuse-key renews the certificate alone"
        );
        Subject::generate(algorithm.with_context(|| {
            format!("cannot make a key like {shown}; --reuse-key renews the certificate alone")
        })?)
    }
}

fn read_leaf(path: &Path) -> Result<(CertificateDer<'static>, CertificateInfo)> {
    let file = File::read(path)?;
    let shown = path.display();
    let mut leaves = Vec::new();
    for der in file.certificates()? {
        let info = file.blame(CertificateInfo::from_der(&der))?;
        if info.roles != [Role::Authority] {
            leaves.push((der, info));
        }
    }
    ensure!(
        (file.documents.all().iter()).all(|each| *each.kind() == FileKind::Certificate),
        "{shown} holds more than certificates, and renewing it would lose the rest"
    );
    leaves.dedup();
    let count = leaves.len();
    (leaves.pop().filter(|_| count == 1)).with_context(|| {
        format!("{shown} must hold one certificate of a server or a client, and holds {count}")
    })
}

fn check_not_revoked(issuer: &Signer, der: &CertificateDer<'_>) -> Result<()> {
    let revoked = issuer.record.revoked()?;
    let old = Entry::new(der, revoked.as_ref().unwrap_or(&HashSet::new()))?;
    ensure!(!old.is_revoked, "its CA has revoked it");
    let is_on_record = issuer.record.holds(&old.info.serial_number);
    if is_on_record && !old.has_expired() {
        return Ok(());
    }
    let [key, ca] = issuer.files().map(Path::display);
    ensure!(
        is_on_record || revoked.is_some(),
        "it is not on record, so the CA cannot tell whether it has revoked it. Run `optls cert revoke --ca {ca} \
         --ca-key {key} --list FILE` once, where FILE is that CA's revocation list, or a new file if it has none"
    );
    // A revocation by name has passed over this one.
    let is_successor = |other: &Entry| {
        other.names == old.names && other.info.validity.not_after() > old.info.validity.not_after()
    };
    let last = issuer.record.entries()?.into_iter().rfind(is_successor);
    ensure!(
        !last.is_some_and(|last| last.is_revoked),
        "its CA has revoked a later certificate with the same names"
    );
    Ok(())
}

/// The CA of the fallback certificate in `folder`, if that has one. It is in the same folder, or beside `signer`.
fn fallback_signer(folder: &Path, signer: &Signer) -> Result<Option<Signer>> {
    let file = |folder: &Path, name| folder.join(format!("{FALLBACK}{name}"));
    if !file(folder, CERTIFICATE).exists() {
        return Ok(None);
    }
    let mut homes = [folder, folder_of(&signer.certificate_file)].into_iter();
    let Some(home) = homes.find(|home| file(home, CA_KEY).exists()) else {
        output::note(format_args!(
            "warning: {} is not renewed, since no {FALLBACK}{CA_KEY} is beside it or beside the CA",
            file(folder, CERTIFICATE).display()
        ));
        return Ok(None);
    };
    let fallback = Signer::read(&file(home, CA), Some(&file(home, CA_KEY)), None)?;
    // The one record cannot be locked twice.
    ensure!(
        fallback.certificate.public_key != signer.certificate.public_key,
        "--ca names the fallback's CA; name that of {CERTIFICATE}, which renews both"
    );
    Ok(Some(fallback))
}
