//! A NIKE whose secret is the hash of both public keys.

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bench_results::NikeModel;
use rustls_optls::lab;
use rustls_optls::nike::Set;

use super::{expand, hash, spend};
use crate::recipe::{Algorithm, Nike};

/// The library has room for one modelled set, and a worker runs one case at a time.
static CURRENT: Current = Current(Mutex::new(NikeModel {
    public_key: 0,
    keygen_s: 0.0,
    derive_s: 0.0,
}));

struct Current(Mutex<NikeModel>);

/// The set of `nike`. A modelled one has these figures until another is selected.
pub fn select(nike: Nike) -> Set {
    // The library lists its suites once, so it must know the set even if a real one comes first.
    let modelled = lab::modelled_set(&CURRENT);
    match nike {
        Algorithm::Real(set) => set,
        Algorithm::Modelled(model) => {
            *CURRENT.0.lock().unwrap_or_else(PoisonError::into_inner) = model;
            modelled
        }
    }
}

impl Current {
    fn get(&self) -> NikeModel {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl lab::NikeModel for Current {
    fn public_key_len(&self) -> usize {
        self.get().public_key
    }

    /// The library prepares no keys of a quick set, and a case's mode must keep its meaning.
    fn cost(&self) -> Duration {
        Duration::from_secs_f64(self.get().derive_s).max(Duration::from_millis(1))
    }

    fn public_key(&self, secret_key: &[u8]) -> Vec<u8> {
        let model = self.get();
        spend(model.keygen_s, || expand(&[secret_key], model.public_key))
    }

    fn derive(&self, secret_key: &[u8], peer: &[u8]) -> Vec<u8> {
        let model = self.get();
        spend(model.derive_s, || {
            let own = &expand(&[secret_key], model.public_key)[..];
            hash(&[own.min(peer), own.max(peer)]).as_ref().to_vec()
        })
    }
}
