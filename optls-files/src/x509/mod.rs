//! Certificates and revocation lists, for the crates that issue them and those that verify them.
//!
//! Names and serial numbers stay encoded and are compared as bytes, as webpki does, and an extension is parsed only when
//! it is asked for. So an oddity elsewhere refuses nothing that webpki accepts.

mod certificate;
mod list;
mod name;
mod signed;

pub use certificate::Certificate;
pub use list::{Entry, RevocationList};
pub use name::{HolderName, show_name};
pub use signed::{Algorithms, Signed};

/// The most intermediates that webpki follows from a leaf to a root.
pub const MAX_INTERMEDIATES: usize = 6;

/// The most bytes of DER in a chain. rustls holds 64 KiB of a peer's messages, and the chain is not all of them.
pub const MAX_CHAIN_LEN: usize = 60 << 10;
