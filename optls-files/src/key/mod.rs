//! The files of a NIKE's plain and hybrid keys. Checking the keys in them is the caller's job.

mod algorithm;
mod container;
mod role;

pub use algorithm::Algorithm;
pub use container::StoredKey;
use container::check_size;
pub use role::Role;

pub use crate::limits::MAX_KEY_FILE_LEN;
use crate::{Documents, FormatError, text};

/// The length of the X25519 key at the start of a hybrid key, secret or public.
pub const X25519_LEN: usize = 32;

/// The parameter set that a bare key, which does not name one, is taken to be of.
#[derive(Clone, Copy, Debug)]
pub struct BareSet {
    /// The set's id.
    pub id: u16,
    /// The length of its secret keys.
    pub secret_len: usize,
    /// The length of its public keys.
    pub public_len: usize,
}

impl StoredKey {
    /// Finds the one key in a file.
    ///
    /// The file may be PEM, DER, or DER in hex. If `set` is given, it may also be the bare bytes of the key, raw or in
    /// hex.
    ///
    /// # Errors
    ///
    /// - [`FormatError::TooLarge`] above [`MAX_KEY_FILE_LEN`].
    /// - [`FormatError::Empty`] or [`FormatError::UnknownText`] if the file is blank, or is text in none of these
    ///   forms.
    /// - [`FormatError::SetNeeded`] if it could only be a bare key, and `set` is `None`.
    /// - [`FormatError::WrongKind`] if it holds no key for `role`, and [`FormatError::SeveralKeys`] if it holds
    ///   several.
    /// - [`FormatError::Malformed`] if its PEM, hex or DER is damaged.
    /// - [`FormatError::OtherAlgorithm`] if the key's OID is not below this project's arc.
    pub fn find(role: Role, file: &[u8], set: Option<BareSet>) -> Result<Self, FormatError> {
        check_size(file)?;
        let has_key_len = |bytes: &[u8]| set.is_some_and(|set| set.is_key_len(role, bytes.len()));
        // Any bytes of the right length are a dCSIDH secret key, so another algorithm's key must not pass for one.
        let is_bare =
            |bytes: &[u8]| has_key_len(bytes) && !container::starts_like_short_pkcs8(bytes);
        // A raw key is recognised before any parser branches on its bytes.
        if is_bare(file) && !text::is_ascii_text(file) {
            return Self::from_bare(role, file, set);
        }
        if let Some(documents) = Documents::from_der_or_pem(file)? {
            return Self::from_documents(role, &documents);
        }
        if let Some(bytes) = text::decode_hex(&text::ascii(file))? {
            if !is_bare(&bytes)
                && let Some(documents) = Documents::from_der(&bytes)
            {
                return Self::from_documents(role, &documents);
            }
            return Self::from_bare(role, &bytes, set);
        }
        // Any 32 bytes make an X25519 key, so only the length of a plain key lets text pass for a raw one.
        if set.is_none_or(|set| file.len() != set.key_len(role)) {
            if text::is_blank(file) {
                return Err(FormatError::Empty);
            }
            if text::is_prose(file) {
                return Err(FormatError::UnknownText);
            }
            if container::starts_like_a_key(file) {
                return Self::from_der(role, file);
            }
        }
        Self::from_bare(role, file, set)
    }

    fn from_documents(role: Role, documents: &Documents) -> Result<Self, FormatError> {
        let keys = documents.require(role.kind())?;
        let mut ours = keys
            .iter()
            .filter(|key| role.check_label(key.label()).is_ok());
        let key = ours.next().unwrap_or(&keys[0]);
        if ours.next().is_some() {
            return Err(FormatError::SeveralKeys);
        }
        role.check_label(key.label())?;
        Self::from_der(role, key.der())
    }

    fn from_bare(role: Role, key: &[u8], set: Option<BareSet>) -> Result<Self, FormatError> {
        let set = set.ok_or(FormatError::SetNeeded)?;
        if !set.is_key_len(role, key.len()) && set.is_key_len(role.other(), key.len()) {
            return Err(role.refuse(role.other().kind()));
        }
        let algorithm = Algorithm {
            hybrid: key.len() == X25519_LEN + set.key_len(role),
            set_id: set.id,
        };
        let bytes = key.to_vec().into();
        Ok(Self { algorithm, bytes })
    }
}

impl BareSet {
    fn key_len(self, role: Role) -> usize {
        match role {
            Role::Secret => self.secret_len,
            Role::Public => self.public_len,
        }
    }

    fn is_key_len(self, role: Role, len: usize) -> bool {
        len == self.key_len(role) || len == X25519_LEN + self.key_len(role)
    }
}
