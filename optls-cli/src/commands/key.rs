//! `optls key`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rustls_optls::nike::{Backend, KeyError, KeyKind, Options, PublicKey, SecretKey, Set};
use zeroize::Zeroizing;

use crate::arguments::{backend_parser, set_parser};
use crate::exit::Usage;
use crate::files::{self, Access};
use crate::{keys, output};

/// Make keys, validate them, and compute shared secrets
///
/// A key file is PEM, DER, or (with --set) the bare bytes, raw or in hex. `-` reads standard input.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  optls key new --out alice.pem
  optls key public alice.pem --out alice.pub
  optls key shared alice.pem bob.pub")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    New(New),
    Public(Public),
    Shared(Shared),
    Check(Check),
}

/// Make a secret key, as PEM that only its owner can read
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optls key new --set ctidh-2048 --out alice.pem")]
struct New {
    /// The parameter set
    #[arg(long, value_parser = set_parser(), ignore_case = true, default_value_t)]
    set: Set,
    /// Make a hybrid key, with X25519 beside the set
    #[arg(long)]
    hybrid: bool,
    /// The file to write, or `-` for standard output
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
}

/// Print the public key of a secret key, as PEM
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optls key public alice.pem --hex")]
struct Public {
    /// The secret key
    secret_file: PathBuf,
    /// Print the bare bytes in hex instead
    #[arg(long)]
    hex: bool,
    /// The file to write, or `-` for standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Check the computation against injected faults: slower, with the same result
    #[arg(long)]
    fault_checks: bool,
    #[command(flatten)]
    common: Common,
}

/// Validate a peer's public key, and print the shared secret in hex
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  optls key shared alice.pem bob.pub
  optls key shared alice.pem bob.pub --label 'backup key' --length 32")]
struct Shared {
    /// Your secret key
    secret_file: PathBuf,
    /// The peer's public key, of the same set and kind
    peer_file: PathBuf,
    /// Print a key derived from the secret, both public keys and this label
    #[arg(long)]
    label: Option<String>,
    /// The length of the derived key
    #[arg(long, value_name = "BYTES", requires = "label", default_value_t = 32)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..))]
    length: u16,
    /// Check the computation against injected faults: slower, with the same result
    #[arg(long)]
    fault_checks: bool,
    /// Use at most this many threads [default: the idle cores]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    #[command(flatten)]
    common: Common,
}

/// Validate a public key
#[derive(clap::Args)]
#[command(after_help = "Example:\n  optls key check bob.pub")]
struct Check {
    /// The public key
    public_file: PathBuf,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// The parameter set: needed for a bare key, and checked against PEM or DER
    #[arg(long, value_parser = set_parser(), ignore_case = true)]
    set: Option<Set>,
    /// Force a back end [default: the fastest]
    #[arg(long, value_parser = backend_parser(), ignore_case = true)]
    backend: Option<Backend>,
}

pub fn run(args: Args) -> Result<()> {
    match args.action {
        Action::New(new) => new.run(),
        Action::Public(public) => public.run(),
        Action::Shared(shared) => shared.run(),
        Action::Check(check) => check.run(),
    }
}

impl New {
    fn run(self) -> Result<()> {
        let kind = if self.hybrid {
            KeyKind::Hybrid
        } else {
            KeyKind::Plain
        };
        let pem = SecretKey::generate(self.set, kind)?.to_pkcs8_pem();
        emit(&self.out, &pem, Access::Secret, self.force)
    }
}

impl Public {
    fn run(self) -> Result<()> {
        if let (Ok(secret), Ok(out)) = (self.secret_file.canonicalize(), self.out.canonicalize())
            && secret == out
        {
            return Err(Usage("--out names the secret key itself".into()).into());
        }
        let secret = self.common.secret_key(&self.secret_file)?;
        let secret = secret.with_fault_checks(self.fault_checks);
        let public = secret.public_key_on(&self.common.options())?;
        let text = if self.hex {
            base16ct::lower::encode_string(&public.to_bytes()) + "\n"
        } else {
            public.to_spki_pem()
        };
        emit(&self.out, &text, Access::Public, self.force)
    }
}

impl Shared {
    fn run(self) -> Result<()> {
        let own = self.common.secret_key(&self.secret_file)?;
        let own = own.with_fault_checks(self.fault_checks);
        let peer = keys::input(&self.peer_file)?;
        print_secret(&keys::decode(&peer, |peer| self.compute(&own, peer))?)
    }

    /// The shared secret, or with a label the derived key.
    fn compute(&self, own: &SecretKey, peer_file: &[u8]) -> Result<Zeroizing<Vec<u8>>, KeyError> {
        let options = Options {
            max_threads: self.threads.unwrap_or(NonZeroUsize::MAX),
            ..self.common.options()
        };
        let peer = PublicKey::decode(peer_file, Some(own.set()))?;
        let Some(label) = &self.label else {
            return own.shared_secret(&options, &peer);
        };
        let mut key = Zeroizing::new(vec![0; self.length.into()]);
        own.derive_key(&options, &peer, label.as_bytes(), &mut key)?;
        Ok(key)
    }
}

impl Check {
    fn run(self) -> Result<()> {
        let key = keys::decode(&keys::input(&self.public_file)?, |file| {
            let key = PublicKey::decode(file, self.common.set)?;
            key.validate(&self.common.options()).map(|()| key)
        })?;
        let name = keys::name(key.set(), key.key_kind());
        output::print_line(format_args!("valid {name} public key"))
    }
}

impl Common {
    fn options(&self) -> Options {
        Options {
            backend: self.backend,
            ..Options::default()
        }
    }

    fn secret_key(&self, path: &Path) -> Result<SecretKey> {
        let input = keys::input(path)?;
        let key = keys::decode(&input, |file| SecretKey::decode(file, self.set))?;
        keys::warn_if_exposed(&input);
        Ok(key)
    }
}

fn emit(out: &Path, text: &str, access: Access, force: bool) -> Result<()> {
    if out == "-" {
        return output::print(text);
    }
    files::write(out, text, access, force)
}

fn print_secret(secret: &[u8]) -> Result<()> {
    output::print_line(&*Zeroizing::new(base16ct::lower::encode_string(secret)))
}
