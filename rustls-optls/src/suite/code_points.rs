//! The private-use TLS code points of groups and suites.

use rustls::{NamedGroup, SignatureScheme};

use super::definition::{Exchange, Group, Suite};
use crate::nike::{KeyKind, Set};

/// Each range of code points has room for this many sets, the classical baseline's 0 included.
const RANGE_LEN: u16 = 0x20;

/// The signature scheme that stands for a MAC under such a certified key.
pub(crate) fn scheme(set: Set, kind: KeyKind) -> SignatureScheme {
    SignatureScheme::from(first_scheme(kind) + set.id())
}

/// Whether `scheme` stands for a MAC, even in a set that is newer than this library.
pub(crate) fn is_mac(scheme: SignatureScheme) -> bool {
    let first = u16::from(scheme) / RANGE_LEN * RANGE_LEN;
    KeyKind::ALL.iter().any(|&kind| first_scheme(kind) == first)
}

impl Group {
    pub fn name(self) -> NamedGroup {
        let first = match self.exchange {
            Exchange::Csidh => 0xfe80,
            Exchange::X25519Csidh => 0xfea0,
            Exchange::MlKem => 0xfec0,
        };
        NamedGroup::from(first + self.set.id())
    }

    pub fn named(name: NamedGroup) -> Option<Self> {
        let set = Set::from_id(u16::from(name) % RANGE_LEN)?;
        let mut groups = Exchange::ALL.iter().map(|&exchange| Self { exchange, set });
        groups.find(|group| group.name() == name && group.suites().next().is_some())
    }
}

impl Suite {
    pub(crate) fn scheme(self) -> SignatureScheme {
        scheme(self.set(), self.key_kind())
    }
}

fn first_scheme(kind: KeyKind) -> u16 {
    match kind {
        KeyKind::Hybrid => 0xffa0,
        KeyKind::Plain => 0xffc0,
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn each_group_has_a_name_of_its_own_and_no_other_name_is_a_group() {
        let named = Vec::from_iter((0..=u16::MAX).filter_map(|name| Group::named(name.into())));
        let groups: HashSet<_> = Suite::all().map(|suite| suite.group).collect();
        assert_eq!(named.len(), groups.len());
        assert!(named.iter().all(|group| groups.contains(group)));
        assert!(Suite::all().all(|suite| is_mac(suite.scheme())));
        assert!(!is_mac(SignatureScheme::ED25519) && !is_mac(0xffe0.into()));
    }
}
