//! MIKE as a NIKE.

use std::hint::black_box;
use std::panic::AssertUnwindSafe;
use std::time::Duration;

use mike_nike::{Error, ParameterSet, PublicKey, SecretKey, ValidatedPublicKey};
use nike_runtime::{Backend, Options};
use subtle::ConstantTimeEq;

use super::algorithm::{Nike, Result, Secret, ValidKey};
use super::error::KeyError;

/// The name of a set, and the milliseconds of a derivation in it.
pub(super) struct Mike(pub &'static str, pub u64);

impl Mike {
    fn set(&self) -> ParameterSet {
        self.0.parse().expect("the table names the library's sets")
    }
}

impl Nike for Mike {
    fn name(&self) -> &'static str {
        self.0
    }

    fn secret_key_len(&self) -> usize {
        self.set().secret_key_len()
    }

    fn public_key_len(&self) -> usize {
        self.set().public_key_len()
    }

    fn cost(&self) -> Duration {
        Duration::from_millis(self.1)
    }

    fn backends(&self) -> Vec<Backend> {
        let names = mike_nike::Backend::available().map(mike_nike::Backend::name);
        let mut backends = Vec::from_iter(names.filter_map(|name| name.parse().ok()));
        backends.reverse();
        backends
    }

    fn generate(&self) -> Result<Secret> {
        Ok(SecretKey::generate(self.set())?.as_bytes().to_vec().into())
    }

    fn check_secret_key(&self, secret_key: &[u8]) -> Result<()> {
        SecretKey::from_bytes(self.set(), secret_key)?;
        Ok(())
    }

    fn public_key(&self, secret_key: &[u8], options: &Options) -> Result<Vec<u8>> {
        let backend = backend(options)?;
        let public_key = checked(options, || {
            let key = SecretKey::from_bytes(self.set(), secret_key)?;
            Ok(key.public_key_on(backend)?.as_bytes().to_vec().into())
        })?;
        Ok(public_key.to_vec())
    }

    fn validate(&self, public_key: &[u8], options: &Options) -> Result<Box<dyn ValidKey>> {
        let key = PublicKey::from_bytes(self.set(), public_key)?;
        let key = key.validate_on(backend(options)?)?;
        Ok(Box::new(AssertUnwindSafe(key)))
    }
}

/// A validated key never changes, so no panic can leave it half changed.
impl ValidKey for AssertUnwindSafe<ValidatedPublicKey> {
    fn derive(&self, secret_key: &[u8], options: &Options) -> Result<Secret> {
        let backend = backend(options)?;
        checked(options, || {
            let key = SecretKey::from_bytes(self.set(), secret_key)?;
            Ok(key.derive_on(self, backend)?.as_bytes().to_vec().into())
        })
    }
}

fn backend(options: &Options) -> Result<mike_nike::Backend> {
    let Some(forced) = options.backend else {
        return Ok(mike_nike::Backend::fastest());
    };
    let found = mike_nike::Backend::available().find(|backend| backend.name() == forced.name());
    found.ok_or(KeyError::BackendUnavailable(forced))
}

/// Runs `compute`. With fault checks it runs twice, and both results must agree.
fn checked(options: &Options, compute: impl Fn() -> Result<Secret>) -> Result<Secret> {
    let result = compute()?;
    if options.fault_checks {
        // The compiler cannot see what this calls, and so cannot reuse the first result.
        let again = black_box::<&dyn Fn() -> Result<Secret>>(&compute)()?;
        if !bool::from(result.ct_eq(&again)) {
            return Err(KeyError::FaultDetected);
        }
    }
    Ok(result)
}

impl From<Error> for KeyError {
    fn from(error: Error) -> Self {
        match error {
            Error::InvalidPublicKey(defect) => Self::InvalidPublicKey(defect.into()),
            Error::MalformedSecretKey => {
                Self::InvalidSecretKey("it is too large, or is not 3 modulo 8".into())
            }
            other => Self::Computation(other.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn fault_checks_withhold_a_result_that_does_not_repeat() {
        let runs = Cell::new(0);
        let faulty = || Ok(vec![runs.replace(runs.get() + 1)].into());
        let mut options = Options::default();
        assert_eq!(*checked(&options, faulty).unwrap(), [0]);
        assert_eq!(runs.get(), 1);
        options.fault_checks = true;
        let result = checked(&options, faulty);
        assert!(matches!(result, Err(KeyError::FaultDetected)));
    }

    #[test]
    fn a_zero_divisor_is_our_own_failure() {
        let error = Error::ZeroDivisor.into();
        assert!(matches!(error, KeyError::Computation(_)));
    }
}
