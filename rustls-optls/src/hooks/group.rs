//! Key exchange groups.

use std::ptr;
use std::sync::LazyLock;

use rustls::NamedGroup;
use rustls::crypto::{
    ActiveKeyExchange, CompletedKeyExchange, CryptoProvider, SharedSecret, SupportedKxGroup,
    aws_lc_rs,
};

use super::script::Script;
use crate::error::{Error, misplaced_hook};
use crate::suite::Suite;

/// Each suite's own group, and the one over which its tickets are resumed.
///
/// A finished rustls connection tells its group object and has no room for anything else of ours, so the object's
/// address is how it tells its suite.
static GROUPS: LazyLock<Vec<ScriptedGroup>> = LazyLock::new(|| {
    let both = |suite: Suite| {
        [suite.group.name(), NamedGroup::X25519MLKEM768].map(|name| ScriptedGroup { name, suite })
    };
    Suite::all().flat_map(both).collect()
});

pub(crate) fn group(suite: Suite) -> &'static dyn SupportedKxGroup {
    find(suite.group.name(), suite)
}

/// X25519MLKEM768, for resuming a ticket of `suite`.
pub(crate) fn resumption_group(suite: Suite) -> &'static dyn SupportedKxGroup {
    find(NamedGroup::X25519MLKEM768, suite)
}

/// The X25519MLKEM768 that computes for a [`resumption_group`].
pub(crate) fn ordinary_group(provider: &CryptoProvider) -> &'static dyn SupportedKxGroup {
    let mut groups = provider.kx_groups.iter().copied();
    let own = groups.find(|group| group.name() == NamedGroup::X25519MLKEM768);
    own.unwrap_or(aws_lc_rs::kx_group::X25519MLKEM768)
}

/// The suite that `group` was handed out for.
pub(crate) fn suite_of(group: &dyn SupportedKxGroup) -> Option<Suite> {
    let ours = GROUPS.iter().find(|&ours| ptr::addr_eq(ours, group))?;
    Some(ours.suite)
}

fn find(name: NamedGroup, suite: Suite) -> &'static ScriptedGroup {
    let mut groups = GROUPS.iter();
    groups
        .find(|group| group.name == name && group.suite == suite)
        .expect("every suite has both groups")
}

#[derive(Debug)]
struct ScriptedGroup {
    name: NamedGroup,
    suite: Suite,
}

impl SupportedKxGroup for ScriptedGroup {
    /// A client's share.
    fn start(&self) -> Result<Box<dyn ActiveKeyExchange>, rustls::Error> {
        Script::answer(|script| {
            if self.name == NamedGroup::X25519MLKEM768 {
                return Ok(ordinary_group(&script.provider).start()?);
            }
            let name = self.name;
            let bytes = script.share_in(name)?;
            Ok(Box::new(OfferedShare { name, bytes }))
        })
    }

    /// A server's share.
    fn start_and_complete(&self, peer_share: &[u8]) -> Result<CompletedKeyExchange, rustls::Error> {
        Script::answer(|script| {
            Ok(CompletedKeyExchange {
                group: self.name,
                pub_key: script.share_in(self.name)?,
                secret: script.secret_for(peer_share)?,
            })
        })
    }

    fn name(&self) -> NamedGroup {
        self.name
    }
}

struct OfferedShare {
    name: NamedGroup,
    bytes: Vec<u8>,
}

impl ActiveKeyExchange for OfferedShare {
    fn complete(self: Box<Self>, peer_share: &[u8]) -> Result<SharedSecret, rustls::Error> {
        Script::answer(|script| script.secret_for(peer_share))
    }

    fn pub_key(&self) -> &[u8] {
        &self.bytes
    }

    fn group(&self) -> NamedGroup {
        self.name
    }
}

impl Script {
    fn share_in(&self, name: NamedGroup) -> Result<Vec<u8>, Error> {
        match &self.share {
            Some((group, share)) if *group == name => Ok(share.clone()),
            Some(_) => Err(misplaced_hook().into()),
            None => Ok(self.stand_in()?.to_vec()),
        }
    }

    fn secret_for(&mut self, peer_share: &[u8]) -> Result<SharedSecret, Error> {
        self.notes.peer_share = Some(peer_share.to_vec());
        match self.exchanged.take() {
            Some(exchanged) if exchanged.peer_share == peer_share => {
                let secret = exchanged.secret?;
                self.notes.has_real_secret = true;
                Ok(secret[..].into())
            }
            Some(_) => Err(misplaced_hook().into()),
            None => Ok(self.stand_in()?.into()),
        }
    }
}
