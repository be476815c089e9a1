//! The values of an exchange.

mod public;
mod secret;

pub use public::{PublicKey, ValidatedPublicKey};
pub use secret::{SecretKey, SharedSecret};
