//! What rustls calls during a handshake. No hook computes: each answers from the run's [`Script`].

mod authentication;
mod group;
mod mac;
mod peer;
mod protection;
mod script;
mod session;

use rustls::crypto::{CryptoProvider, GetRandomFailed, SecureRandom, SupportedKxGroup};

pub(crate) use authentication::{check_chain, check_mac, credentials};
pub(crate) use group::{group, ordinary_group, resumption_group, suite_of};
pub(crate) use peer::{Claimant, Peer};
pub(crate) use protection::cipher_suites;
pub(crate) use script::{Exchanged, Role, Script};
pub(crate) use session::{Progress, Session, feed};

/// The user's provider with these groups, and with the other hooks in place.
pub(crate) fn provider(
    provider: &CryptoProvider,
    kx_groups: Vec<&'static dyn SupportedKxGroup>,
) -> CryptoProvider {
    CryptoProvider {
        kx_groups,
        secure_random: &ScriptedRandom,
        ..provider.clone()
    }
}

/// Gives every run of a server the same random. It is all that rustls draws before the key exchange.
#[derive(Debug)]
struct ScriptedRandom;

impl SecureRandom for ScriptedRandom {
    fn fill(&self, buffer: &mut [u8]) -> Result<(), GetRandomFailed> {
        let filled = Script::current(|script| match script.role {
            Role::Server { random } | Role::Rehearsal { random }
                if script.notes.peer_share.is_none() && buffer.len() == random.len() =>
            {
                buffer.copy_from_slice(&random);
                Ok(())
            }
            _ => script.provider.secure_random.fill(buffer),
        });
        filled.unwrap_or(Err(GetRandomFailed))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Suite;
    use crate::error::misplaced_hook;

    #[test]
    fn hooks_fail_outside_a_handshake() {
        let group = group(Suite::all().next().unwrap());
        assert_eq!(group.start().err(), Some(misplaced_hook()));
        assert_eq!(group.start_and_complete(&[1]).err(), Some(misplaced_hook()));
        assert!(ScriptedRandom.fill(&mut [0; 32]).is_err());
    }

    #[test]
    fn only_a_rehearsal_goes_on_without_a_secret() {
        let (group, random) = (group(Suite::all().next().unwrap()), [0; 32]);
        for (role, goes_on) in [
            (Role::Rehearsal { random }, true),
            (Role::Server { random }, false),
            (Role::Client, false),
        ] {
            let mut script =
                Script::new(rustls::crypto::aws_lc_rs::default_provider().into(), role);
            script.share = Some((group.name(), vec![1]));
            let exchange = || Ok(group.start_and_complete(&[1])?);
            assert_eq!(
                Script::direct(&mut script.into(), exchange).is_ok(),
                goes_on
            );
        }
    }
}
