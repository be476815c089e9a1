//! The three operations for one set on one back end, behind a type that names neither.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use crate::derivation::derive;
use crate::error::{Error, Result};
use crate::key_generation::Start;
use crate::lanes::Lanes;
use crate::taint::declassify;
use crate::validation::{Curve, validate_vartime};

/// What validation finds out about a key. Every back end of the key's set can use it.
pub(crate) type AnyCurve = dyn Any + Send + Sync;

/// Keys must have the lengths of the engine's set.
pub(crate) trait Engine: Sync {
    fn public_key(&self, secret: &[u8]) -> Vec<u8>;

    fn validate_vartime(&self, key: &[u8]) -> Result<Arc<AnyCurve>>;

    fn derive(&self, secret: &[u8], curve: &AnyCurve, output: &mut [u8; 32]) -> Result<()>;
}

pub(crate) struct EngineOn<V> {
    start: OnceLock<Start<V>>,
}

impl<V: Lanes> EngineOn<V> {
    pub(crate) const fn new() -> Self {
        Self {
            start: OnceLock::new(),
        }
    }
}

impl<V: Lanes> Engine for EngineOn<V> {
    fn public_key(&self, secret: &[u8]) -> Vec<u8> {
        let start = self.start.get_or_init(Start::new);
        wiping_stack(|| start.public_key(secret))
    }

    fn validate_vartime(&self, key: &[u8]) -> Result<Arc<AnyCurve>> {
        Ok(Arc::new(validate_vartime::<V>(key)?))
    }

    fn derive(&self, secret: &[u8], curve: &AnyCurve, output: &mut [u8; 32]) -> Result<()> {
        let curve: &Curve<V::Set> = curve
            .downcast_ref()
            .expect("the caller has compared the sets");
        let failed = wiping_stack(|| derive::<V>(secret, curve, output));
        if declassify(failed) {
            return Err(Error::ZeroDivisor);
        }
        Ok(())
    }
}

/// Runs `work`, and overwrites the stack that it used. No secret computation uses the heap.
fn wiping_stack<R>(work: impl FnOnce() -> R) -> R {
    #[inline(never)]
    fn below<R>(work: impl FnOnce() -> R) -> R {
        work()
    }
    let result = below(work);
    zeroize::zeroize_stack::<{ 256 << 10 }>();
    result
}
