//! Finding an authority's chain in a bundle, where several certificates may share a name or a key.

use std::cmp::Reverse;

use x509_cert::spki::SubjectPublicKeyInfoOwned;

use super::ancestor::Ancestor;
use crate::Error;

/// Ends the search in a bundle whose certificates all certify each other.
const MAX_SIGNATURE_CHECKS: usize = 500;

/// A certificate for `key`, then those above it as far as `bundle` has them.
///
/// It prefers a chain that verifies now, then one that reaches a root, then one that lasts longer, then the first.
pub(super) fn find(
    bundle: &[Ancestor],
    key: &SubjectPublicKeyInfoOwned,
) -> Result<Vec<Ancestor>, Error> {
    let mut search = Search {
        bundle,
        checks_left: MAX_SIGNATURE_CHECKS,
        chains: Vec::new(),
    };
    for own in bundle.iter().filter(|own| own.content.public_key == *key) {
        search.extend(vec![own]);
    }
    let best = search.chains.into_iter().min_by_key(|chain| {
        let rooted = chain.last().is_some_and(|top| top.is_root());
        let end = chain.iter().map(|each| *each.content.period().end()).min();
        Reverse((check(chain.iter().copied()).is_ok(), rooted, end))
    });
    let Some(best) = best else {
        let other_form = bundle
            .iter()
            .find_map(|other| other.unsupported_form_of(key));
        return Err(other_form.map_or(Error::KeyMismatch, Error::UnsupportedKeyForm));
    };
    check(best.iter().copied())?;
    Ok(best.into_iter().cloned().collect())
}

/// Checks that the first of `chain` may sign now, and that a verifier would accept the intermediates above it.
pub(super) fn check<'a>(chain: impl IntoIterator<Item = &'a Ancestor>) -> Result<(), Error> {
    for (below, ancestor) in chain.into_iter().enumerate() {
        // Verifiers have their own copy of a root, which may be a renewed one.
        if below == 0 || !ancestor.is_root() {
            ancestor.check_is_authority()?;
            ancestor.check_is_valid_now()?;
            ancestor.check_room_for(below)?;
        }
    }
    Ok(())
}

struct Search<'a> {
    bundle: &'a [Ancestor],
    checks_left: usize,
    /// Those that cannot be made longer.
    chains: Vec<Vec<&'a Ancestor>>,
}

impl<'a> Search<'a> {
    fn extend(&mut self, chain: Vec<&'a Ancestor>) {
        let top = chain[chain.len() - 1];
        let found_before = self.chains.len();
        let is_new = |parent: &Ancestor| {
            let same = |link: &&Ancestor| {
                link.content.public_key == parent.content.public_key
                    && link.content.subject == parent.content.subject
            };
            !chain.iter().any(same)
        };
        for parent in self.bundle {
            if self.checks_left > 0
                && top.content.issuer == parent.content.subject
                && is_new(parent)
            {
                self.checks_left -= 1;
                if top.is_signed_by(parent) {
                    self.extend([&chain[..], &[parent]].concat());
                }
            }
        }
        if self.chains.len() == found_before {
            self.chains.push(chain);
        }
    }
}
