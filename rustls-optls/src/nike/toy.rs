//! Diffie-Hellman modulo a small prime. It shows that a NIKE is one adapter and one row.

use std::time::Duration;

use nike_runtime::Options;

use super::algorithm::{Nike, Result, Secret, ValidKey};
use super::error::KeyError;

const PRIME: u64 = 4_294_967_291;
const GENERATOR: u64 = 2;

pub(super) struct Toy;

struct Element(u64);

impl Nike for Toy {
    fn name(&self) -> &'static str {
        "toy"
    }

    fn secret_key_len(&self) -> usize {
        3
    }

    fn public_key_len(&self) -> usize {
        4
    }

    /// As if it were slow enough to pool.
    fn cost(&self) -> Duration {
        Duration::from_millis(1)
    }

    fn generate(&self) -> Result<Secret> {
        let mut key = Secret::new(vec![0; 3]);
        aws_lc_rs::rand::fill(&mut key).unwrap();
        key[0] |= 1;
        Ok(key)
    }

    fn check_secret_key(&self, _: &[u8]) -> Result<()> {
        Ok(())
    }

    fn public_key(&self, secret_key: &[u8], options: &Options) -> Result<Vec<u8>> {
        Ok(Element(GENERATOR).derive(secret_key, options)?.to_vec())
    }

    fn validate(&self, public_key: &[u8], _: &Options) -> Result<Box<dyn ValidKey>> {
        match u32::from_be_bytes(public_key.try_into().unwrap()).into() {
            element @ 2..PRIME => Ok(Box::new(Element(element))),
            _ => Err(KeyError::InvalidPublicKey("it is out of range".into())),
        }
    }
}

impl ValidKey for Element {
    fn derive(&self, secret_key: &[u8], _: &Options) -> Result<Secret> {
        let mut power = 1;
        for byte in secret_key {
            for bit in (0..8).rev() {
                power = power * power % PRIME;
                power = power * self.0.pow((byte >> bit & 1).into()) % PRIME;
            }
        }
        Ok((power as u32).to_be_bytes().to_vec().into())
    }
}
