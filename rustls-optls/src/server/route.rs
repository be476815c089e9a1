//! Choosing a suite and a certificate for a hello, or else the fallback.

use std::cmp::Reverse;
use std::net::IpAddr;
use std::sync::Arc;

use rustls::ServerConfig;
use rustls::pki_types::{ServerName, UnixTime};

use super::hello::Hello;
use super::policy::Policy;
use crate::Identity;
use crate::settings::Settings;
use crate::suite::Group;
use crate::suite::code_points::is_mac;
use crate::{Error, KeyKind, Suite};

pub(super) enum Route {
    Optls(Choice),
    Fallback(Arc<ServerConfig>),
}

pub(super) struct Choice {
    pub suite: Suite,
    pub credential: Identity,
    /// The name that the client asked for.
    pub name: Option<ServerName<'static>>,
}

pub(super) fn route(
    hello: &Hello,
    reached: Option<IpAddr>,
    policy: &Policy,
    settings: &Settings,
) -> Result<Route, Error> {
    let optls = hello
        .extras
        .offers_tls13
        .then(|| choose(hello, reached, policy, settings));
    let optls = optls.flatten().map(Route::Optls);
    optls
        .or_else(|| policy.fallback_config().map(Route::Fallback))
        .ok_or(Error::NoCommonSet)
}

fn choose(
    hello: &Hello,
    reached: Option<IpAddr>,
    policy: &Policy,
    settings: &Settings,
) -> Option<Choice> {
    let (offer, now) = (hello.parsed.client_hello(), UnixTime::now());
    let name = offer.server_name().map(|name| name.to_owned().try_into());
    let name: Option<ServerName<'static>> = name.and_then(Result::ok);
    let schemes = offer.signature_schemes();

    let credentials = policy.credentials.iter();
    let mut candidates: Vec<_> = credentials
        .map(|credential| (credential, credential.claims().fit(name.as_ref(), now)))
        .collect();
    // A name without an OPTLS certificate may have an ordinary one, if the client would take that.
    let may_fall_back = policy.fallback.is_some() && !schemes.iter().copied().all(is_mac);
    if may_fall_back || candidates.iter().any(|(_, fit)| fit.covers_name()) {
        candidates.retain(|(_, fit)| fit.covers_name());
    }

    let mut groups = Vec::new();
    for group in offer
        .named_groups()?
        .iter()
        .copied()
        .filter_map(Group::named)
    {
        if !groups.contains(&group) {
            groups.push(group);
        }
    }
    let options = candidates.iter().flat_map(|&(credential, fit)| {
        let suites = groups.iter().enumerate().filter_map(move |(place, group)| {
            let suite = group.with(credential.key_kind())?;
            let agreed = settings.allows(suite) && schemes.contains(&suite.scheme());
            (agreed && suite.set() == credential.set()).then_some((place, suite))
        });
        let address_fit = name
            .is_none()
            .then(|| credential.claims().address_fit(reached));
        suites.map(move |(place, suite)| {
            let has_share = hello.extras.share_groups.contains(&suite.group.name());
            let hybrid = suite.key_kind() == KeyKind::Hybrid;
            (
                (fit, address_fit, has_share, Reverse(place), hybrid),
                suite,
                credential,
            )
        })
    });
    // Of equals, this takes the certificate that was added first.
    let (_, suite, credential) = options.min_by_key(|&(rank, ..)| Reverse(rank))?;
    Some(Choice {
        suite,
        credential: credential.clone(),
        name,
    })
}
