//! The place of a NIKE that an experiment knows only by its figures. It is empty until the process itself fills it.

use std::sync::OnceLock;
use std::time::Duration;

use nike_runtime::Options;

use super::algorithm::{Nike, Result, Secret, ValidKey};
use super::table::{Row, Standing};
use super::x25519::X25519;

/// The table gives this id to no other set.
static ROW: Row = Row(30, Standing::Bits(0), &Modelled);
static MODEL: OnceLock<&'static dyn NikeModel> = OnceLock::new();

/// What stands in for a NIKE. Its secret keys are 32 random bytes, and every public key is valid.
pub trait NikeModel: Sync {
    /// The length of a public key, in bytes.
    fn public_key_len(&self) -> usize;

    /// About how long a derivation takes.
    fn cost(&self) -> Duration;

    /// The public half of a key.
    fn public_key(&self, secret_key: &[u8]) -> Vec<u8>;

    /// The secret that two keys share.
    fn derive(&self, secret_key: &[u8], public_key: &[u8]) -> Vec<u8>;
}

/// Returns the row's id. The first `model` stays.
pub(crate) fn fill(model: &'static dyn NikeModel) -> u16 {
    MODEL.get_or_init(|| model);
    ROW.0
}

pub(super) fn row() -> Option<&'static Row> {
    MODEL.get().map(|_| &ROW)
}

fn model() -> &'static dyn NikeModel {
    *MODEL
        .get()
        .expect("the set is handed out only with a model")
}

struct Modelled;

struct Peer(Vec<u8>);

impl Nike for Modelled {
    fn name(&self) -> &'static str {
        "modelled"
    }

    fn secret_key_len(&self) -> usize {
        X25519.secret_key_len()
    }

    fn public_key_len(&self) -> usize {
        model().public_key_len()
    }

    fn cost(&self) -> Duration {
        model().cost()
    }

    fn generate(&self) -> Result<Secret> {
        X25519.generate()
    }

    fn check_secret_key(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn public_key(&self, secret_key: &[u8], _: &Options) -> Result<Vec<u8>> {
        Ok(model().public_key(secret_key))
    }

    fn validate(&self, public_key: &[u8], _: &Options) -> Result<Box<dyn ValidKey>> {
        Ok(Box::new(Peer(public_key.to_vec())))
    }
}

impl ValidKey for Peer {
    fn derive(&self, secret_key: &[u8], _: &Options) -> Result<Secret> {
        Ok(model().derive(secret_key, &self.0).into())
    }
}

#[cfg(test)]
mod tests {
    use optls_files::key::{Algorithm, Role};

    use super::*;
    use crate::nike::{KeyError, PublicKey, SecretKey, Set};
    use crate::suite::{Group, Suite};

    /// No test of this crate fills the place, so this process is like any but an experiment's worker.
    #[test]
    fn nothing_from_outside_yields_the_modelled_set() {
        let set_id = ROW.0;
        assert!(Set::all().all(|set| set.id() != set_id));
        assert!(Suite::all().all(|suite| suite.set().id() != set_id));
        assert!("modelled".parse::<Set>().is_err());
        for first_group in [0xfe80, 0xfea0, 0xfec0] {
            assert_eq!(Group::named((first_group + set_id).into()), None);
        }
        for hybrid in [false, true] {
            let algorithm = Algorithm { hybrid, set_id };
            let secret = SecretKey::decode(&Role::Secret.to_der(algorithm, &[1; 32]), None);
            assert!(matches!(secret, Err(KeyError::Format(_))), "{secret:?}");
            // This is how a peer's certified key is read too.
            let public = PublicKey::from_spki_der(&Role::Public.to_der(algorithm, &[1; 64]));
            assert!(matches!(public, Err(KeyError::Format(_))), "{public:?}");
        }
    }
}
