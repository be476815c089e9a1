//! Issuing and reading X.509 certificates and revocation lists.

mod ancestor;
mod authority;
mod info;
mod leaf;
mod lineage;
mod revocation;
mod template;
mod validity;

pub use authority::Authority;
pub use info::{CertificateInfo, PublicKeyInfo, Role};
pub use leaf::Leaf;
pub use revocation::RevocationListInfo;
pub use validity::Validity;
