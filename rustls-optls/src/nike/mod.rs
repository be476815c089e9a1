//! Keys of every non-interactive key exchange (NIKE) that a handshake can use.
//!
//! In a NIKE, one side's secret key and the other's public key give a shared secret, and any two keys fit together.
//! OPTLS needs no more than that. A [`Set`] is a NIKE with its parameters. A key is a list of parts, each of one set.
//!
//! ```
//! use rustls_optls::KeyKind;
//! use rustls_optls::nike::{Options, SecretKey};
//!
//! let set = "ctidh-512".parse()?;
//! let alice = SecretKey::generate(set, KeyKind::Hybrid)?;
//! let bob = SecretKey::generate(set, KeyKind::Hybrid)?;
//! let options = Options::default();
//! assert_eq!(
//!     alice.shared_secret(&options, &bob.public_key()?)?,
//!     bob.shared_secret(&options, &alice.public_key()?)?,
//! );
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod algorithm;
mod csidh;
mod csidh_keys;
mod ephemeral;
mod error;
mod kind;
mod mike;
#[cfg(feature = "unstable-lab")]
pub(crate) mod modelled;
mod part;
mod public;
mod secret;
mod set;
mod table;
#[cfg(test)]
mod toy;
mod x25519;

pub(crate) use algorithm::Secret;
pub use csidh_keys::{HybridPublicKey, HybridSecretKey, PinnedKey};
pub(crate) use ephemeral::{EphemeralKey, Pool, Recipe};
pub use error::{Cause, KeyError, WrongLength};
pub use kind::KeyKind;
pub use nike_runtime::{Backend, CancelToken, KeyPolicy, Options};
pub(crate) use part::PublicPart;
pub use public::PublicKey;
pub use secret::SecretKey;
pub(crate) use secret::join;
pub use set::{Set, UnknownSet};
