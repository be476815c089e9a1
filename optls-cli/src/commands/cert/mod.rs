//! `optls cert`.

mod algorithm;
mod authority;
mod folder;
mod issue;
mod lifetime;
mod list;
mod new;
mod record;
mod renew;
mod revoke;
mod selection;
mod show;
mod signer;
mod subject;

/// Make certificates, authorities and revocation lists, and show what a file holds
///
/// Files are read as PEM, DER or hex, and written as PEM. New secret keys get mode 0600, and a file that is replaced
/// keeps its owner, group and mode.
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  optls cert new --name localhost --out pki
  optls cert issue --ca pki --client --name alice --out alice
  optls cert show alice/cert.pem")]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    New(new::Args),
    Issue(issue::Args),
    Renew(renew::Args),
    Ca(authority::Args),
    Revoke(revoke::Args),
    List(list::Args),
    Show(show::Args),
}

pub fn run(args: Args) -> anyhow::Result<()> {
    match args.action {
        Action::New(args) => new::run(args),
        Action::Issue(args) => issue::run(&args),
        Action::Renew(args) => renew::run(&args),
        Action::Ca(args) => authority::run(args),
        Action::Revoke(args) => revoke::run(&args),
        Action::List(args) => list::run(&args),
        Action::Show(args) => show::run(args),
    }
}
