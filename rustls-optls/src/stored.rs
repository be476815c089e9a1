//! The frame of the files that only this crate writes.
//!
//! Each is one PEM block, so a file that is cut short has no END line. The block holds a version byte,
//! the content, and the SHA-256 of both.

use aws_lc_rs::digest::{SHA256, SHA256_OUTPUT_LEN, digest};
use optls_files::{Documents, FileKind, Input};
use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use crate::{ConfigError, files};

pub(crate) struct Format {
    pub(crate) label: &'static str,
    pub(crate) version: u8,
}

impl Format {
    /// A file whose content is `parts`, one after another.
    pub(crate) fn encode(&self, parts: &[&[u8]]) -> String {
        let len: usize = parts.iter().map(|part| part.len()).sum();
        // Never outgrown, so no reallocation leaves a copy behind.
        let mut block = Zeroizing::new(Vec::with_capacity(1 + len + SHA256_OUTPUT_LEN));
        block.push(self.version);
        block.extend(parts.iter().copied().flatten());
        let checksum = digest(&SHA256, &block);
        block.extend(checksum.as_ref());
        optls_files::to_pem(self.label, &block)
    }

    /// Runs `interpret` on the content of `input`.
    pub(crate) fn decode<T>(
        &self,
        input: &Input,
        interpret: impl FnOnce(&[u8]) -> Result<T, ConfigError>,
    ) -> Result<T, ConfigError> {
        let kind = FileKind::OtherPem(self.label.into());
        files::load(input, std::slice::from_ref(&kind), |documents| {
            let block = documents.only_key(kind.clone())?.der();
            Ok(interpret(self.content(block)?)?)
        })
    }

    /// Whether `file` is empty, or has this format's label.
    pub(crate) fn may_be_in(&self, file: &[u8]) -> bool {
        let is_ours = |documents: Documents| {
            documents
                .all()
                .iter()
                .all(|each| each.label() == self.label)
        };
        let first_line = format!("-----BEGIN {}-----", self.label);
        Documents::parse(file).map_or(
            file.is_empty() || file.starts_with(first_line.as_bytes()),
            is_ours,
        )
    }

    fn content<'a>(&self, block: &'a [u8]) -> Result<&'a [u8], ConfigError> {
        let (&version, rest) = block.split_first().ok_or(ConfigError::Damaged)?;
        if version != self.version {
            return Err(ConfigError::FormatVersion(version));
        }
        let (content, checksum) =
            (rest.split_last_chunk::<SHA256_OUTPUT_LEN>()).ok_or(ConfigError::Damaged)?;
        let expected = digest(&SHA256, &block[..=content.len()]);
        if expected.as_ref().ct_ne(checksum).into() {
            return Err(ConfigError::Damaged);
        }
        Ok(content)
    }
}
