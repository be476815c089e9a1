//! Roots and revocation lists from files.

use std::path::Path;

use optls_files::x509::{Certificate, show_name};
use optls_files::{Document, FileKind, Input, MAX_LISTS_LEN, Reader};
use webpki::anchor_from_trusted_cert;

use super::Trust;
use crate::ConfigError;
use crate::files::{self, Cause};

impl Trust {
    /// Reads the [`roots`](Self::roots) from one file, as [`from_files`](Self::from_files) does.
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`], for the causes that [`from_files`](Self::from_files) lists.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, ConfigError> {
        Self::from_files([path.as_ref()], [])
    }

    /// Reads roots and [revocation lists](Self::with_revocation_lists) from PEM or DER files. A file of roots may have
    /// 2 MiB, and one of lists 64 MiB.
    ///
    /// A list in a file of roots is applied too, but does not make every other issuer need one.
    ///
    /// ```no_run
    /// let trust = rustls_optls::Trust::from_files(["ca.pem"], ["crl.pem"])?;
    /// # Ok::<(), rustls_optls::ConfigError>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ConfigError::File`], which names the file:
    ///
    /// - If it cannot be read, is too large, or is damaged.
    /// - If a file of roots holds no certificate.
    /// - If a file of lists holds no list, or a list is of a form that is not supported, such as a delta list.
    pub fn from_files<P: AsRef<Path>>(
        roots: impl IntoIterator<Item = P>,
        lists: impl IntoIterator<Item = P>,
    ) -> Result<Self, ConfigError> {
        let mut reader = Reader::default();
        let roots = roots
            .into_iter()
            .map(|path| files::read(&mut reader, path.as_ref()));
        let roots: Vec<_> = roots.collect::<Result<_, _>>()?;
        let lists = lists
            .into_iter()
            .map(|path| reader.read(path.as_ref(), MAX_LISTS_LEN));
        let lists: Vec<_> = lists.collect::<Result<_, _>>()?;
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
        let mut trust = Self::new(Some(Vec::new()));
        trust.is_from_files = true;
        for input in roots {
            files::load(input, &[Certificate, RevocationList], |documents| {
                trust.add_roots(input.path(), &documents.require(Certificate)?)?;
                trust.add_lists(documents.of_kind(RevocationList))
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
                trust.add_lists(documents.require(RevocationList)?)
            })?;
        }
        Ok(trust)
    }

    fn add_roots(&mut self, path: &Path, documents: &[&Document]) -> Result<(), Cause> {
        for document in documents {
            let der = document.der().into();
            let anchor =
                anchor_from_trusted_cert(&der).map_err(|_| "a certificate is malformed")?;
            let roots = self.roots.get_or_insert_default();
            roots.push((anchor.to_owned(), document.trust_settings()));
            self.revocation.note_root(&der);
        }
        warn_of_wider_trust(path, documents);
        Ok(())
    }

    fn add_lists<'a>(
        &mut self,
        lists: impl IntoIterator<Item = &'a Document>,
    ) -> Result<(), Cause> {
        Ok((lists.into_iter()).try_for_each(|list| self.revocation.add(list.der()))?)
    }
}

/// A file that goes from an intermediate up to its issuer looks like that intermediate's, but trusts much more.
fn warn_of_wider_trust(path: &Path, documents: &[&Document]) {
    let mut certificates = documents
        .iter()
        .flat_map(|each| Certificate::parse(each.der()));
    if let Some(first) = certificates.next().filter(|first| !first.is_self_issued())
        && certificates.any(|other| other.subject == first.issuer)
    {
        tracing::warn!(
            "{}: this trusts all that \"{}\" has issued, and not only \"{}\"",
            path.display(),
            show_name(&first.issuer),
            show_name(&first.subject)
        );
    }
}
