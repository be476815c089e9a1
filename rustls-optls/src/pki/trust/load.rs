//! Roots and revocation lists from files.

use std::path::Path;
use std::sync::Arc;

use optls_files::{Document, FileKind, Input, Reader};
use rustls::RootCertStore;

use super::list::List;
use super::{Roots, Trust};
use crate::ConfigError;
use crate::files::{self, Cause};
use crate::pki::x509::{Certificate, show_name};

impl Trust {
    /// Reads the [`roots`](Self::roots) from one file, as [`from_files`](Self::from_files) does.
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`], for the causes that [`from_files`](Self::from_files) lists.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        Self::from_files([path.as_ref()], [])
    }

    /// Reads roots and [revocation lists](Self::with_revocation_lists) from PEM or DER files of at most 2 MiB.
    ///
    /// A list in a file of roots is applied too, but does not make every other issuer need one.
    ///
    /// ```no_run
    /// let trust = rustls_optls::Trust::from_files(["ca.pem"], ["crl.pem"])?.refuse_overdue_lists(true);
    /// # Ok::<(), rustls_optls::ConfigError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`], which names the file:
    ///
    /// - If it cannot be read, is too large, or is damaged.
    /// - If a file of roots holds no certificate, or only ones whose trust settings reject them for TLS.
    /// - If a file of lists holds no list, or a list is of a form that is not supported, such as a delta list.
    pub fn from_files<P: AsRef<Path>>(
        roots: impl IntoIterator<Item = P>,
        lists: impl IntoIterator<Item = P>,
    ) -> Result<Self, ConfigError> {
        let mut reader = Reader::default();
        let mut read = |path: P| files::read(&mut reader, path.as_ref());
        let roots: Vec<_> = roots.into_iter().map(&mut read).collect::<Result<_, _>>()?;
        let lists: Vec<_> = lists.into_iter().map(read).collect::<Result<_, _>>()?;
        Self::from_inputs(&roots, &lists)
    }

    /// Does what [`from_file`](Self::from_file) does, with contents that are in memory.
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`], with the path `<roots>`, for the causes that [`from_files`](Self::from_files) lists.
    pub fn from_pem(pem: impl AsRef<[u8]>) -> Result<Self, ConfigError> {
        Self::from_inputs(&[Input::new("<roots>", pem.as_ref())], &[])
    }

    /// [`from_files`](Self::from_files) for the `optls` command, which also reads standard input.
    ///
    /// # Errors
    ///
    /// Those of [`from_files`](Self::from_files).
    #[doc(hidden)]
    pub fn from_inputs(roots: &[Input], lists: &[Input]) -> Result<Self, ConfigError> {
        use FileKind::{Certificate, RevocationList};
        let mut trust = Self::roots(RootCertStore::empty());
        trust.is_from_files = true;
        for input in roots {
            files::load(input, &[Certificate, RevocationList], |documents| {
                trust.add_roots(input.path(), &documents.require(Certificate)?)?;
                documents
                    .of_kind(RevocationList)
                    .try_for_each(|list| trust.add_list(list))
            })?;
        }
        for input in lists {
            trust.revocation.every_issuer_needs_one = true;
            // One file may be named for both.
            let has_roots = roots.iter().any(|root| root.path() == input.path());
            let expected = if has_roots {
                &[Certificate, RevocationList][..]
            } else {
                &[RevocationList]
            };
            files::load(input, expected, |documents| {
                let lists = documents.require(RevocationList)?;
                lists.into_iter().try_for_each(|list| trust.add_list(list))
            })?;
        }
        Ok(trust)
    }

    fn add_roots(&mut self, path: &Path, certificates: &[&Document]) -> Result<(), Cause> {
        const MALFORMED: &str = "a certificate is malformed";
        let Roots {
            of_servers,
            of_clients,
        } = self
            .roots
            .get_or_insert_with(|| Arc::new(RootCertStore::empty()).into());
        let mut any_trusted = false;
        for document in certificates {
            let (der, settings) = (document.der()?, document.trust_settings());
            let certificate = Certificate::parse(der).ok();
            for (store, allowed, peers) in [
                (&mut *of_servers, settings.servers, "servers"),
                (&mut *of_clients, settings.clients, "clients"),
            ] {
                if allowed {
                    Arc::make_mut(&mut store.trusted)
                        .add(der.into())
                        .map_err(|_| MALFORMED)?;
                    any_trusted = true;
                } else {
                    let name = show_name(certificate.as_ref().ok_or(MALFORMED)?.subject);
                    store.rejections.push(format!(
                        "{}: the trust settings of {name} reject it for TLS {peers}",
                        path.display()
                    ));
                }
            }
            if certificate.is_some_and(|certificate| !certificate.is_self_issued()) {
                self.revocation.subordinate_roots.push(der.to_vec().into());
            }
        }
        if !any_trusted {
            return Err("the trust settings of every certificate reject it for TLS".into());
        }
        Ok(())
    }

    fn add_list(&mut self, list: &Document) -> Result<(), Cause> {
        self.revocation.lists.push(List::parse(list.der()?)?.into());
        Ok(())
    }
}
