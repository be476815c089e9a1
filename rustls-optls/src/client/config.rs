//! The rustls config of one connection.

use std::sync::Arc;

use rustls::client::{KeyShareSelection, KeyShareSelector, Resumption};
use rustls::crypto::SupportedKxGroup;
use rustls::{ClientConfig, NamedGroup};

use super::policy::Policy;
use super::shared::Client;
use super::tickets::Tickets;
use crate::hooks;
use crate::suite::Group;
use crate::{Error, Suite};

/// A config that sends a share for `guess`, or only for X25519MLKEM768 if it offers a ticket of the suite `resuming`.
pub(super) fn config(
    client: &Client,
    policy: &Policy,
    guess: Group,
    resuming: Option<Suite>,
    tickets: Arc<Tickets>,
) -> Result<ClientConfig, Error> {
    let settings = &client.settings;
    let suites = client.offer.suites.iter().copied();
    let guessed = suites.clone().filter(|suite| suite.group == guess);
    let ordinary = settings.provider.kx_groups.iter().copied();
    let candidates = (resuming.map(hooks::resumption_group).into_iter())
        .chain(guessed.chain(suites).map(hooks::group))
        .chain(ordinary.filter(|_| client.offer.fallback.is_some()));
    let mut groups: Vec<&dyn SupportedKxGroup> = Vec::new();
    for candidate in candidates {
        if groups.iter().all(|group| group.name() != candidate.name()) {
            groups.push(candidate);
        }
    }

    let mut config =
        ClientConfig::builder_with_provider(hooks::provider(&settings.provider, groups).into())
            .with_protocol_versions(&[&rustls::version::TLS13])?
            .dangerous()
            .with_custom_certificate_verifier(policy.verifier.clone())
            .with_client_cert_resolver(policy.resolver.clone());
    config.alpn_protocols = settings.alpn_protocols.clone();
    config.key_log = settings.key_log.clone();
    config.resumption = Resumption::store(tickets);
    config.kx_selector = &KeyShares;
    // We read Certificate before rustls does, so it must not come compressed.
    config.cert_compressors.clear();
    config.cert_decompressors.clear();
    Ok(config)
}

/// A share for the first group. Beside one of OPTLS, also those that an ordinary server expects, if their groups
/// are offered.
#[derive(Debug)]
struct KeyShares;

impl KeyShareSelector for KeyShares {
    fn select_key_shares(
        &self,
        _: Option<usize>,
        groups: &[&'static dyn SupportedKxGroup],
    ) -> KeyShareSelection {
        let mut selection = KeyShareSelection::new().with(0);
        let names = || groups.iter().map(|group| group.name());
        if names().next().and_then(Group::named).is_some() {
            for (index, name) in names().enumerate() {
                if matches!(name, NamedGroup::X25519MLKEM768 | NamedGroup::X25519) {
                    selection.insert(index);
                }
            }
        }
        selection
    }
}
