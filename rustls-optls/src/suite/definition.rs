//! The parts of each exchange, and which kinds of key go with it.

use std::fmt;

use strum::{Display, EnumString, IntoStaticStr};

use crate::nike::{KeyKind, Set};

/// The key exchange that gives a connection its traffic keys, and so keeps it secret.
///
/// The peer's identity is proved apart from this, with the key in its certificate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Display, EnumString, IntoStaticStr)]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
#[non_exhaustive]
pub enum Exchange {
    /// X25519MLKEM768, as in today's TLS. The set only authenticates, and each side computes one derivation.
    #[strum(serialize = "mlkem")]
    MlKem,
    /// X25519 and the set together, for links where bytes cost more than time.
    #[strum(serialize = "x25519-csidh")]
    X25519Csidh,
    /// CSIDH alone. It cannot be used with a hybrid key, and no side allows it unless it is named.
    Csidh,
}

impl Exchange {
    /// Every exchange, the strongest first.
    pub const ALL: &[Self] = &[Self::MlKem, Self::X25519Csidh, Self::Csidh];

    /// Those that are allowed by default. Each has X25519, so it is no weaker than classical TLS.
    pub const DEFAULT: &[Self] = &[Self::MlKem, Self::X25519Csidh];

    /// `mlkem`, `x25519-csidh` or `csidh`.
    pub fn name(self) -> &'static str {
        self.into()
    }
}

/// What an OPTLS handshake negotiates: an [`Exchange`] and a [kind of certified key](KeyKind), in one parameter set.
///
/// The TLS cipher suite is negotiated apart from this, as in any TLS 1.3 handshake.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Suite {
    pub(crate) group: Group,
    key_kind: KeyKind,
}

impl Suite {
    /// The suite of these three, if they go together.
    pub fn new(set: Set, exchange: Exchange, key_kind: KeyKind) -> Option<Self> {
        Group { exchange, set }.with(key_kind)
    }

    /// Where the connection's secrecy comes from.
    pub fn exchange(self) -> Exchange {
        self.group.exchange
    }

    /// The kind of the server's certified key.
    pub fn key_kind(self) -> KeyKind {
        self.key_kind
    }

    /// The parameter set.
    pub fn set(self) -> Set {
        self.group.set
    }

    pub(crate) fn all() -> impl Iterator<Item = Self> {
        let in_sets = |&exchange| Set::with_classical().map(move |set| Group { exchange, set });
        Exchange::ALL
            .iter()
            .flat_map(in_sets)
            .flat_map(Group::suites)
    }
}

/// Such as `dctidh-2048, mlkem, hybrid key`.
impl fmt::Display for Suite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.set() == Set::X25519 {
            return self.set().fmt(f);
        }
        write!(
            f,
            "{}, {}, {} key",
            self.set(),
            self.exchange(),
            self.key_kind
        )
    }
}

/// An exchange in a set: the half of a suite that TLS negotiates as a named group.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Group {
    pub exchange: Exchange,
    pub set: Set,
}

impl Group {
    /// Whether a share starts with ML-KEM.
    pub fn has_kem(self) -> bool {
        self.exchange == Exchange::MlKem
    }

    /// The NIKEs of which a client's share then has a key. The last is the set.
    pub fn parts(self) -> Vec<Set> {
        match self.exchange {
            Exchange::MlKem | Exchange::X25519Csidh => self.set.beside_x25519(),
            Exchange::Csidh => vec![self.set],
        }
    }

    /// Those of the parts that make the traffic secret. Any other only authenticates.
    pub fn secrecy_parts(self) -> Vec<Set> {
        match self.exchange {
            Exchange::MlKem => vec![Set::X25519],
            Exchange::X25519Csidh | Exchange::Csidh => self.parts(),
        }
    }

    /// Whether the traffic secret takes a slow derivation.
    pub fn is_slow(self) -> bool {
        self.secrecy_parts().into_iter().any(Set::is_slow)
    }

    /// Whether a server's share has a key of the set. `requests_certificate` tells whether it asks for the client's.
    pub fn has_server_key(self, requests_certificate: bool) -> bool {
        requests_certificate || self.secrecy_parts().contains(&self.set)
    }

    /// The suite with a key of `key_kind`, if there is one.
    pub fn with(self, key_kind: KeyKind) -> Option<Suite> {
        let exists = match key_kind {
            KeyKind::Plain => !self.set.needs_x25519(),
            KeyKind::Hybrid if self.set == Set::X25519 => self.exchange == Exchange::X25519Csidh,
            KeyKind::Hybrid => self.parts().contains(&Set::X25519),
        };
        exists.then_some(Suite {
            group: self,
            key_kind,
        })
    }

    pub fn suites(self) -> impl Iterator<Item = Suite> {
        KeyKind::ALL.iter().filter_map(move |&kind| self.with(kind))
    }
}
