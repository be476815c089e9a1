//! Noticing that a chain has lost its end, by what the chains before it held.

use super::Credential;
use crate::ConfigError;
use crate::pki::x509::{Certificate, show_name};

impl Credential {
    /// Refuses a chain that lacks an issuer which the chains of `old` show to be an intermediate.
    pub(crate) fn check_succeeds(&self, old: &[Self]) -> Result<(), ConfigError> {
        let own = Vec::from_iter(self.certificates());
        let is_missing = |intermediate: &Certificate<'_>| {
            own.iter().any(|each| each.issuer == intermediate.subject)
                && own.iter().all(|each| each.subject != intermediate.subject)
        };
        let mut intermediates = (old.iter().flat_map(|old| old.certificates().skip(1)))
            .filter(|certificate| !certificate.is_self_issued());
        match intermediates.find(is_missing) {
            Some(lost) if old.iter().all(|old| old.chain() != self.chain()) => {
                Err(ConfigError::LostIntermediate(show_name(lost.subject)))
            }
            _ => Ok(()),
        }
    }

    fn certificates(&self) -> impl Iterator<Item = Certificate<'_>> {
        (self.chain().iter()).filter_map(|der| Certificate::parse(der).ok())
    }
}
