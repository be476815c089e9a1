//! `optls cert show`.

use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::{Result, bail};
use aws_lc_rs::digest::{SHA256, digest};
use base16ct::lower::encode_string as hex;
use optls_files::{Document, FileKind, TrustSettings};
use rustls::pki_types::CertificateDer;
use rustls_optls::nike::PublicKey;
use rustls_pq::{CertificateInfo, PublicKeyInfo, RevocationListInfo, Validity};

use super::subject::AnySecretKey;
use crate::documents::File;
use crate::{keys, output};

/// Show the certificates, keys and revocation lists in files
///
/// It verifies nothing, and never prints a secret.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optls cert show pki/cert.pem pki/key.pem")]
pub struct Args {
    /// The files; `-` is standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
}

type Fields = Vec<(&'static str, String)>;

pub fn run(args: Args) -> Result<()> {
    for path in &args.files {
        let file = File::read_large(path)?;
        for document in file.documents.all() {
            let fields = file.blame(describe(document, file.documents.all().len() == 1))?;
            output::print_line(format_args!("{}: {}", path.display(), document.kind()))?;
            for (label, value) in fields.iter().filter(|(_, value)| !value.is_empty()) {
                output::print_line(format_args!("  {label:<10} {value}"))?;
            }
        }
    }
    Ok(())
}

fn describe(document: &Document, is_alone: bool) -> Result<Fields> {
    let kind = document.kind();
    let remedy = kind.remedy().unwrap_or_default();
    Ok(match kind {
        FileKind::Certificate => {
            let mut fields = certificate(&document.der().into())?;
            fields.push(("rejected", rejected(document.trust_settings()).into()));
            fields
        }
        FileKind::PublicKey => vec![(
            "key",
            key(&PublicKeyInfo::from_der(&document.der().into())?),
        )],
        FileKind::SecretKey => vec![match AnySecretKey::from_document(document)? {
            AnySecretKey::Optls(key) => ("key", keys::name(key.set(), key.key_kind())),
            AnySecretKey::Other(public) => ("key", PublicKeyInfo::from_der(&public)?.algorithm),
        }],
        FileKind::RevocationList => {
            let info = RevocationListInfo::from_der(&document.der().into())?;
            let mut fields = vec![("issuer", info.issuer), ("valid", period(info.validity))];
            fields.extend(info.number.map(|number| ("number", number.to_string())));
            fields.extend(
                info.serial_numbers
                    .iter()
                    .map(|serial| ("revoked", hex(serial))),
            );
            fields
        }
        // Nothing of the file could be shown.
        FileKind::Pkcs7 | FileKind::Pkcs12 if is_alone => bail!("this is {kind}; {remedy}"),
        _ => vec![("to use it", remedy.into())],
    })
}

fn rejected(settings: TrustSettings) -> &'static str {
    match (settings.servers, settings.clients) {
        (true, true) => "",
        (true, false) => "as a root for TLS clients",
        (false, true) => "as a root for TLS servers",
        (false, false) => "as a root for TLS",
    }
}

fn certificate(der: &CertificateDer<'_>) -> Result<Fields> {
    let info = CertificateInfo::from_der(der)?;
    let roles = Vec::from_iter(info.roles.iter().map(ToString::to_string));
    Ok(vec![
        ("subject", info.subject),
        ("names", info.names.join(", ")),
        ("role", roles.join(", ")),
        ("key", key(&info.public_key)),
        ("valid", period(info.validity)),
        ("issuer", info.issuer),
        (
            "signature",
            format!("{}, {} bytes", info.signature_algorithm, info.signature_len),
        ),
        ("serial", hex(&info.serial_number)),
        ("sha-256", hex(digest(&SHA256, der).as_ref())),
    ])
}

fn key(info: &PublicKeyInfo) -> String {
    let ours = PublicKey::from_spki_der(&info.der).ok();
    let name = ours.map(|key| keys::name(key.set(), key.key_kind()));
    format!(
        "{}, {} bytes",
        name.as_ref().unwrap_or(&info.algorithm),
        info.len
    )
}

fn period(validity: Validity) -> String {
    match SystemTime::now() {
        now if now < validity.not_before() => format!("{validity} (not yet valid)"),
        now if now > validity.not_after() => format!("{validity} (expired)"),
        _ => validity.to_string(),
    }
}
