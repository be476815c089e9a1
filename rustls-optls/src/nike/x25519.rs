//! X25519 (RFC 7748) as a NIKE.

use std::time::Duration;

use aws_lc_rs::agreement::{self, PrivateKey, UnparsedPublicKey};
use nike_runtime::Options;
use optls_files::key::X25519_LEN;

use super::algorithm::{Nike, Result, Secret, ValidKey};
use super::error::KeyError;

pub(super) struct X25519;

/// A point that is not of small order.
struct Point(UnparsedPublicKey<Vec<u8>>);

#[derive(Debug, thiserror::Error)]
#[error("its X25519 point has small order")]
struct SmallOrder;

impl Nike for X25519 {
    fn name(&self) -> &'static str {
        "x25519"
    }

    fn secret_key_len(&self) -> usize {
        X25519_LEN
    }

    fn public_key_len(&self) -> usize {
        X25519_LEN
    }

    fn cost(&self) -> Duration {
        Duration::from_micros(50)
    }

    fn generate(&self) -> Result<Secret> {
        let mut key = Secret::new(vec![0; X25519_LEN]);
        aws_lc_rs::rand::fill(&mut key).map_err(failure)?;
        Ok(key)
    }

    fn check_secret_key(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn public_key(&self, secret_key: &[u8], _: &Options) -> Result<Vec<u8>> {
        let public = private_key(secret_key)?.compute_public_key();
        Ok(public.map_err(failure)?.as_ref().to_vec())
    }

    /// Every secret key is a multiple of the cofactor, so any of them shows a point of small order.
    fn validate(&self, public_key: &[u8], options: &Options) -> Result<Box<dyn ValidKey>> {
        let (point, _) = self.validate_and_derive(&[0; X25519_LEN], public_key, options)?;
        Ok(point)
    }

    fn validate_and_derive(
        &self,
        secret_key: &[u8],
        public_key: &[u8],
        options: &Options,
    ) -> Result<(Box<dyn ValidKey>, Secret)> {
        let point = Point(UnparsedPublicKey::new(
            &agreement::X25519,
            public_key.to_vec(),
        ));
        let secret = point.derive(secret_key, options)?;
        Ok((Box::new(point), secret))
    }
}

impl ValidKey for Point {
    fn derive(&self, secret_key: &[u8], _: &Options) -> Result<Secret> {
        // The only keys that aws-lc refuses are those that give all zeros.
        let refusal = KeyError::InvalidPublicKey(SmallOrder.into());
        let keep = |secret: &[u8]| Ok(secret.to_vec().into());
        agreement::agree(&private_key(secret_key)?, &self.0, refusal, keep)
    }
}

fn private_key(bytes: &[u8]) -> Result<PrivateKey> {
    PrivateKey::from_private_key(&agreement::X25519, bytes).map_err(failure)
}

fn failure(cause: impl std::error::Error + Send + Sync + 'static) -> KeyError {
    KeyError::Computation(cause.into())
}
