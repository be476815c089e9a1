//! A plan's `[signatures.NAME]`, `[kems.NAME]` and `[nikes.NAME]`.

use std::collections::BTreeMap;
use std::fmt::Display;

use bench_results::input::choose;
use bench_results::{KemModel, Mistake, Models, NikeModel, SignatureModel};
use netsetup::units;
use rustls_optls::nike::Set;
use rustls_pq::{KeyExchange, SignatureAlgorithm};
use serde::Deserialize;

use crate::PlanError;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Signature {
    public_key: usize,
    signature: usize,
    sign: Time,
    verify: Time,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Kem {
    public_key: usize,
    ciphertext: usize,
    keygen: Time,
    encapsulate: Time,
    decapsulate: Time,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Nike {
    public_key: usize,
    keygen: Time,
    derive: Time,
}

/// In seconds.
#[derive(Deserialize)]
#[serde(try_from = "String")]
struct Time(f64);

/// A table of a plan.
pub(super) trait Table {
    /// Adds its model under `name`, as a case spells that.
    fn add_to(&self, models: &mut Models, name: &str) -> Result<(), PlanError>;
}

impl Table for Signature {
    fn add_to(&self, models: &mut Models, name: &str) -> Result<(), PlanError> {
        let model = SignatureModel {
            public_key: self.public_key,
            signature: self.signature,
            sign_s: self.sign.0,
            verify_s: self.verify.0,
        };
        insert(&mut models.signatures, Models::algorithm_name(name)?, model)
    }
}

impl Table for Kem {
    fn add_to(&self, models: &mut Models, name: &str) -> Result<(), PlanError> {
        let model = KemModel {
            public_key: self.public_key,
            ciphertext: self.ciphertext,
            keygen_s: self.keygen.0,
            encapsulate_s: self.encapsulate.0,
            decapsulate_s: self.decapsulate.0,
        };
        insert(&mut models.kems, Models::algorithm_name(name)?, model)
    }
}

impl Table for Nike {
    fn add_to(&self, models: &mut Models, name: &str) -> Result<(), PlanError> {
        let model = NikeModel {
            public_key: self.public_key,
            keygen_s: self.keygen.0,
            derive_s: self.derive.0,
        };
        insert(&mut models.nikes, Models::set_name(name)?, model)
    }
}

impl TryFrom<String> for Time {
    type Error = netsetup::ParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Ok(Self(units::duration(&text)?.as_secs_f64()))
    }
}

/// Refuses the names of real algorithms, and figures out of range.
pub(super) fn check(models: &Models) -> Result<(), PlanError> {
    /// Shorter keys would repeat, and a server takes that for a replay.
    const SHORTEST_NIKE_KEY: usize = 16;
    for (name, model) in &models.signatures {
        check_name(name, SignatureAlgorithm::ALL)?;
        check_sizes(name, 1, &[model.public_key, model.signature])?;
        check_times(name, &[model.sign_s, model.verify_s])?;
    }
    for (name, model) in &models.kems {
        check_name(name, KeyExchange::ALL)?;
        check_sizes(name, 1, &[model.public_key, model.ciphertext])?;
        check_times(
            name,
            &[model.keygen_s, model.encapsulate_s, model.decapsulate_s],
        )?;
    }
    for (name, model) in &models.nikes {
        check_name(name, Set::all().chain([Set::X25519]))?;
        check_sizes(name, SHORTEST_NIKE_KEY, &[model.public_key])?;
        check_times(name, &[model.keygen_s, model.derive_s])?;
    }
    Ok(())
}

fn insert<M>(models: &mut BTreeMap<String, M>, name: String, model: M) -> Result<(), PlanError> {
    const MOST: u64 = 100;
    if models.len() as u64 == MOST {
        return Err(Mistake::TooMany(MOST, "models of one kind").into());
    }
    match models.insert(name.clone(), model) {
        Some(_) => Err(PlanError::ModelTwice(name)),
        None => Ok(()),
    }
}

fn check_name(name: &str, real: impl IntoIterator<Item: Display>) -> Result<(), PlanError> {
    match choose("algorithm", name, real) {
        Ok(_) => Err(PlanError::ModelOfRealName(name.into())),
        Err(_) => Ok(()),
    }
}

fn check_sizes(name: &str, least: usize, sizes: &[usize]) -> Result<(), PlanError> {
    match sizes
        .iter()
        .all(|size| (least..=100_000_000).contains(size))
    {
        true => Ok(()),
        false => Err(PlanError::ModelSize(name.into(), least)),
    }
}

fn check_times(name: &str, times_s: &[f64]) -> Result<(), PlanError> {
    match times_s.iter().all(|time_s| (0.0..=60.0).contains(time_s)) {
        true => Ok(()),
        false => Err(PlanError::ModelTime(name.into())),
    }
}
