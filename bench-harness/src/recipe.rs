//! Finds the algorithms that a case names.

use std::collections::BTreeMap;
use std::fmt::Display;

use bench_results::input::choose;
use bench_results::{Case, CaseOption, Mistake, Mode, Protocol as Named, TlsMode};
use bench_results::{KemModel, Models, NikeModel, SignatureModel};
use itertools::Itertools;
use optls_files::x509::MAX_CHAIN_LEN;
use rustls_optls::nike::{Backend, Set};
use rustls_optls::{Exchange, KeyKind, Suite};
use rustls_pq::{Kem, KeyExchange, SignatureAlgorithm};

use crate::PlanError;

/// All that our client and server need to know of a case. Nothing is left to a library's default.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub protocol: Protocol,
    /// What each level signs with, from the root down.
    pub authorities: Vec<Signature>,
    pub padding_len: usize,
    pub caches_intermediates: bool,
    pub compresses: bool,
    pub reply_len: usize,
    pub slowdown: f64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Protocol {
    Optls(Optls),
    Tls(Kex, Signature, TlsMode),
    /// With the ephemeral exchange, and the KEM of the certified key.
    Kemtls(Kex, CertifiedKem),
    KemtlsPdk(Kex, CertifiedKem),
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Optls {
    pub nike: Nike,
    pub mode: Mode,
    pub exchange: Exchange,
    pub key_kind: KeyKind,
    pub backend: Option<Backend>,
}

/// An algorithm that we have, or the figures of one that we do not.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Algorithm<R, M> {
    Real(R),
    Modelled(M),
}

pub(crate) type Signature = Algorithm<SignatureAlgorithm, NumberedModel>;
pub(crate) type Kex = Algorithm<KeyExchange, KemModel>;
pub(crate) type CertifiedKem = Algorithm<Kem, KemModel>;
pub(crate) type Nike = Algorithm<Set, NikeModel>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct NumberedModel {
    /// Tells it from the case's other modelled signatures.
    pub number: u8,
    pub model: SignatureModel,
}

use Algorithm::{Modelled, Real};

impl Recipe {
    /// `None` for an outside case.
    ///
    /// A sweep may still change the case, so it is [`check`](Self::check) that tells whether the parts fit together.
    pub fn of(case: &Case, models: &Models) -> Result<Option<Self>, PlanError> {
        let key_exchange = |name| find("key exchange", name, KeyExchange::ALL, &models.kems);
        let mut numbered: Vec<String> = Vec::new();
        let mut signer = |name: &str| -> Result<Signature, Mistake> {
            let kind = "signature algorithm";
            let model = match find(kind, name, SignatureAlgorithm::ALL, &models.signatures)? {
                Real(algorithm) => return Ok(Real(algorithm)),
                Modelled(model) => model,
            };
            numbered.push(name.into());
            let number = numbered.iter().take_while(|other| *other != name).count() as u8;
            Ok(Modelled(NumberedModel { number, model }))
        };
        let protocol = match &case.protocol {
            Named::Outside(_) => return Ok(None),
            Named::Optls { set, mode } => Protocol::Optls(Optls::of(case, set, *mode, models)?),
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
                let kem = find("KEM", kem, Kem::ALL, &models.kems)?;
                match is_predistributed {
                    true => Protocol::KemtlsPdk(key_exchange(exchange)?, kem),
                    false => Protocol::Kemtls(key_exchange(exchange)?, kem),
                }
            }
        };
        let mut authorities: Vec<_> = case.authorities().map(signer).try_collect()?;
        while authorities.len() < chain_len(case)? {
            authorities.extend(authorities.last().copied());
        }
        Ok(Some(Self {
            protocol,
            authorities,
            padding_len: case.padding_len(),
            caches_intermediates: value(case, CaseOption::Intermediates) == "cached",
            compresses: value(case, CaseOption::Compression) == "zlib",
            reply_len: case.reply_len().unwrap_or_default(),
            slowdown: case.slowdown(),
        }))
    }

    /// Refuses more algorithms than the chain has levels, and messages that TLS cannot carry.
    pub fn check(&self, case: &Case) -> Result<(), PlanError> {
        /// A handshake message has at most 64 KiB, and this leaves room for its other fields.
        const MOST_IN_A_MESSAGE: usize = 60_000;
        /// An OPTLS server takes a ClientHello of 32 KiB.
        const MOST_IN_AN_OPTLS_HELLO: usize = 30_000;
        /// Names, dates and extensions take less.
        const REST_OF_A_CERTIFICATE: usize = 400;
        if self.authorities.len() > chain_len(case)? {
            return Err(PlanError::MoreAuthoritiesThanLevels(case.clone().into()));
        }
        let fits = |what, bytes, most| match bytes <= most {
            true => Ok(()),
            false => Err(PlanError::TooLargeForTls {
                case: case.clone().into(),
                what,
                bytes,
                most,
            }),
        };
        let fits_message = |what, bytes| fits(what, bytes, MOST_IN_A_MESSAGE);
        let fits_hellos = |exchange: Kex, beside: usize| {
            let [public_key, ciphertext] = exchange.lens();
            fits_message("ClientHello", public_key + beside)?;
            fits_message("ServerHello", ciphertext)
        };
        let certificates = self.certificates().into_iter();
        let lens = certificates.map(|[key, signature]| key + signature + REST_OF_A_CERTIFICATE);
        let chain = lens.sum::<usize>() + self.padding_len;
        fits("chain", chain, MAX_CHAIN_LEN)?;
        match self.protocol {
            Protocol::Optls(optls) => fits("key share", optls.share_len(), MOST_IN_AN_OPTLS_HELLO)?,
            Protocol::Tls(exchange, signature, _) => {
                fits_hellos(exchange, 0)?;
                // rustls holds both messages in one buffer.
                fits(
                    "chain and signature",
                    chain + signature.lens()[1],
                    MAX_CHAIN_LEN,
                )?;
            }
            Protocol::Kemtls(exchange, kem) => {
                fits_hellos(exchange, 0)?;
                fits_message("ciphertext", kem.lens()[1])?;
            }
            Protocol::KemtlsPdk(exchange, kem) => fits_hellos(exchange, kem.lens()[1])?,
        }
        Ok(())
    }

    /// Which of the authorities a peer has beforehand.
    pub fn trusted_depth(&self) -> usize {
        match self.caches_intermediates {
            true => self.authorities.len() - 1,
            false => 0,
        }
    }

    /// The bytes of the key and of the signature in each certificate of a side's chain, the leaf first.
    pub fn certificates(&self) -> Vec<[usize; 2]> {
        let leaf_key = match self.protocol {
            Protocol::Optls(optls) if optls.key_kind == KeyKind::Plain => optls.share_len(),
            Protocol::Optls(optls) => 32 + optls.share_len(),
            Protocol::Tls(_, signature, _) => signature.lens()[0],
            Protocol::Kemtls(_, kem) | Protocol::KemtlsPdk(_, kem) => kem.lens()[0],
        };
        let issuers = self.authorities[self.trusted_depth()..].iter().rev();
        let keys = [leaf_key]
            .into_iter()
            .chain(issuers.clone().map(|issuer| issuer.lens()[0]));
        (keys
            .zip(issuers)
            .map(|(key, issuer)| [key, issuer.lens()[1]]))
        .collect()
    }

    /// The modelled algorithms among those that sign, some perhaps more than once.
    pub fn modelled_signatures(&self) -> impl Iterator<Item = NumberedModel> {
        let of_leaf = match self.protocol {
            Protocol::Tls(_, signature, _) => Some(signature),
            _ => None,
        };
        let all = of_leaf.into_iter().chain(self.authorities.iter().copied());
        all.filter_map(|signature| match signature {
            Real(_) => None,
            Modelled(model) => Some(model),
        })
    }
}

/// The name of the case's parameter set, and of the fastest arithmetic for it on this machine.
pub(crate) fn fastest_backend(case: &Case) -> Option<(String, String)> {
    let Named::Optls { set, .. } = &case.protocol else {
        return None;
    };
    let fastest = set.parse::<Set>().ok()?.backends().into_iter().next()?;
    Some((set.clone(), fastest.to_string()))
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
    fn of(case: &Case, name: &str, mode: Mode, models: &Models) -> Result<Self, PlanError> {
        let sets = Set::all().chain([Set::X25519]);
        // A set has one spelling, so that its rows meet in a report.
        let real = sets.clone().find(|known| known.name() == name).map(Real);
        let nike = real.or(models.nikes.get(name).copied().map(Modelled));
        let nike = nike.ok_or_else(|| Mistake::Unknown {
            kind: "set",
            name: name.into(),
            valid: with_models(sets, &models.nikes).join(", "),
        })?;
        let backend = case.get(CaseOption::Backend);
        let optls = Self {
            nike,
            mode,
            exchange: *choose("exchange", value(case, CaseOption::Exchange), Exchange::ALL)?,
            key_kind: *choose("kind of key", value(case, CaseOption::Key), KeyKind::ALL)?,
            backend: (backend.map(|name| choose("back end", name, Backend::all()))).transpose()?,
        };
        // A model has the suites of a set of CSIDH.
        let set = nike.real().unwrap_or_default();
        let exists = Suite::new(set, optls.exchange, optls.key_kind).is_some();
        match (exists, optls.is_classical()) {
            _ if backend.is_some() && nike.real().is_none() => Err(PlanError::ModelWithBackend),
            (true, false) => Ok(optls),
            (true, true) if backend.is_none() => Ok(optls),
            (_, true) => Err(PlanError::ClassicalWithOptions),
            _ if set.needs_x25519() => Err(PlanError::NeedsX25519(set.name())),
            _ => Err(PlanError::HybridKeyWithoutX25519),
        }
    }

    pub fn is_classical(self) -> bool {
        self.nike.real() == Some(Set::X25519)
    }

    /// The bytes of the set's key. The classical baseline has none beside that of X25519.
    pub fn share_len(self) -> usize {
        match self.nike {
            _ if self.is_classical() => 0,
            Real(set) => set.public_key_len(),
            Modelled(model) => model.public_key,
        }
    }
}

impl<R, M> Algorithm<R, M> {
    pub fn real(self) -> Option<R> {
        match self {
            Real(algorithm) => Some(algorithm),
            Modelled(_) => None,
        }
    }
}

impl Signature {
    /// The bytes of a public key and of a signature.
    pub fn lens(self) -> [usize; 2] {
        match self {
            Real(algorithm) => [algorithm.public_key_len(), algorithm.signature_len()],
            Modelled(NumberedModel { model, .. }) => [model.public_key, model.signature],
        }
    }
}

impl<R: Into<KeyExchange> + Copy> Algorithm<R, KemModel> {
    /// The bytes of a public key and of a ciphertext.
    pub fn lens(self) -> [usize; 2] {
        match self {
            Real(kem) => [kem.into().public_key_len(), kem.into().ciphertext_len()],
            Modelled(model) => [model.public_key, model.ciphertext],
        }
    }
}

fn find<R: Copy + Display, M: Copy>(
    kind: &'static str,
    name: &str,
    real: &[R],
    models: &BTreeMap<String, M>,
) -> Result<Algorithm<R, M>, Mistake> {
    let name = choose(kind, name, with_models(real, models))?;
    match models.get(&name) {
        Some(&model) => Ok(Modelled(model)),
        None => choose(kind, &name, real).copied().map(Real),
    }
}

/// The names of both.
fn with_models<M>(
    real: impl IntoIterator<Item: Display>,
    models: &BTreeMap<String, M>,
) -> impl Iterator<Item = String> {
    let real = real.into_iter().map(|algorithm| algorithm.to_string());
    real.chain(models.keys().cloned())
}

fn chain_len(case: &Case) -> Result<usize, Mistake> {
    choose("length of a chain", value(case, CaseOption::Chain), 1..=6)
}

fn value(case: &Case, option: CaseOption) -> &str {
    case.get(option).unwrap_or_default()
}
