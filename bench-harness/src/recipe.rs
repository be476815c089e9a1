//! Finds the algorithms that a case names.

use bench_results::input::choose;
use bench_results::{Case, CaseOption, Mistake, Mode, Protocol as Named, TlsMode};
use itertools::Itertools;
use rustls_optls::nike::{Backend, Set};
use rustls_optls::{Exchange, KeyKind, Suite};
use rustls_pq::{Kem, KeyExchange, SignatureAlgorithm};

use crate::PlanError;

/// All that our client and server need to know of a case. Nothing is left to a library's default.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Recipe {
    pub protocol: Protocol,
    pub chain_len: u8,
    pub authority: SignatureAlgorithm,
    pub reply_len: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Protocol {
    Optls(Optls),
    Tls(KeyExchange, SignatureAlgorithm, TlsMode),
    /// With the ephemeral exchange, and the KEM of the certified key.
    Kemtls(KeyExchange, Kem),
    KemtlsPdk(KeyExchange, Kem),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Optls {
    pub set: Set,
    pub mode: Mode,
    pub exchange: Exchange,
    pub key_kind: KeyKind,
    pub backend: Option<Backend>,
}

impl Recipe {
    /// `None` for an outside case.
    pub fn of(case: &Case) -> Result<Option<Self>, PlanError> {
        let key_exchange = |name| choose("key exchange", name, KeyExchange::ALL).copied();
        let signer = |name| choose("signature algorithm", name, SignatureAlgorithm::ALL).copied();
        let protocol = match &case.protocol {
            Named::Outside(_) => return Ok(None),
            Named::Optls { set, mode } => Protocol::Optls(Optls::of(case, set, *mode)?),
            Named::Tls {
                exchange,
                signature,
                mode,
            } => Protocol::Tls(key_exchange(exchange)?, signer(signature)?, *mode),
            Named::Kemtls {
                exchange,
                kem,
                is_predistributed,
            } => {
                let kem = *choose("KEM", kem, Kem::ALL)?;
                match is_predistributed {
                    true => Protocol::KemtlsPdk(key_exchange(exchange)?, kem),
                    false => Protocol::Kemtls(key_exchange(exchange)?, kem),
                }
            }
        };
        Ok(Some(Self {
            protocol,
            chain_len: choose("length of a chain", value(case, CaseOption::Chain), 1..=6)?,
            authority: signer(value(case, CaseOption::Ca))?,
            reply_len: case.reply_len().unwrap_or_default(),
        }))
    }

    /// The name of the case's parameter set, and of the fastest arithmetic for it on this machine.
    pub fn fastest_backend(&self) -> Option<(String, String)> {
        let Protocol::Optls(Optls { set, .. }) = self.protocol else {
            return None;
        };
        let fastest = set.backends().into_iter().find(|_| set != Set::X25519)?;
        Some((set.to_string(), fastest.to_string()))
    }
}

impl Protocol {
    /// Whether the client has a certificate too.
    pub fn is_mutual(self) -> bool {
        match self {
            Self::Optls(optls) => optls.mode == Mode::Mutual,
            _ => matches!(self, Self::Tls(.., TlsMode::Mutual)),
        }
    }

    /// Whether the client has a ticket, from its second handshake on.
    pub fn resumes(self) -> bool {
        match self {
            Self::Optls(optls) => optls.mode == Mode::Resumed,
            _ => matches!(self, Self::Tls(.., TlsMode::Resumed)),
        }
    }
}

impl Optls {
    fn of(case: &Case, set: &str, mode: Mode) -> Result<Self, PlanError> {
        let mut sets = Set::all().chain([Set::X25519]);
        // A set has one spelling, so that its rows meet in a report.
        let found = sets.clone().find(|known| known.name() == set);
        let set = found.ok_or_else(|| Mistake::Unknown {
            kind: "set",
            name: set.into(),
            valid: sets.join(", "),
        })?;
        let backend = case.get(CaseOption::Backend);
        let optls = Self {
            set,
            mode,
            exchange: *choose("exchange", value(case, CaseOption::Exchange), Exchange::ALL)?,
            key_kind: *choose("kind of key", value(case, CaseOption::Key), KeyKind::ALL)?,
            backend: (backend.map(|name| choose("back end", name, Backend::all()))).transpose()?,
        };
        let exists = Suite::new(set, optls.exchange, optls.key_kind).is_some();
        match (exists, set == Set::X25519) {
            (true, false) => Ok(optls),
            (true, true) if backend.is_none() => Ok(optls),
            (_, true) => Err(PlanError::ClassicalWithOptions),
            _ if set.needs_x25519() => Err(PlanError::NeedsX25519(set.name())),
            _ => Err(PlanError::HybridKeyWithoutX25519),
        }
    }
}

fn value(case: &Case, option: CaseOption) -> &str {
    case.get(option).unwrap_or_default()
}
