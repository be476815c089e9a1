//! Certificates: our own, and whose we trust.

pub(crate) mod identity;
pub(crate) mod names;
pub(crate) mod trust;
