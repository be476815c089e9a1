//! Splitting a file into its certificates, keys and revocation lists, however it was saved.

use std::fmt;

use crate::kind::label_of_der;
use crate::{Bytes, FileKind, FormatError, TrustSettings, pem, text, trust_settings};

/// Everything in a file, in order. There is at least one item.
#[derive(Debug)]
pub struct Documents(Vec<Document>);

/// One item of a file, such as a certificate or a key. Its DER has not been parsed.
pub struct Document {
    label: String,
    kind: FileKind,
    der: Bytes,
    trust_settings: TrustSettings,
}

impl Documents {
    /// Reads any number of PEM blocks among other text, or one document in DER or in hex.
    ///
    /// # Errors
    ///
    /// - [`FormatError::Empty`] if the file is empty, or only white space.
    /// - [`FormatError::UnknownFormat`] if it is in none of these forms.
    /// - [`FormatError::Malformed`] if one of its PEM blocks is damaged.
    pub fn parse(file: &[u8]) -> Result<Self, FormatError> {
        if let Some(documents) = Self::from_der_or_pem(file)? {
            return Ok(documents);
        }
        if text::is_blank(file) {
            return Err(FormatError::Empty);
        }
        let bytes = text::decode_hex(&text::ascii(file)).ok().flatten();
        (bytes.and_then(|der| Self::from_der(&der))).ok_or(FormatError::UnknownFormat)
    }

    /// Every item.
    pub fn all(&self) -> &[Document] {
        &self.0
    }

    /// The items of one kind, of which there may be none.
    pub fn of_kind(&self, kind: FileKind) -> impl Iterator<Item = &Document> {
        self.0.iter().filter(move |document| document.kind == kind)
    }

    /// The items of one kind.
    ///
    /// # Errors
    ///
    /// [`FormatError::WrongKind`] if there is none. It says what the file holds instead.
    pub fn require(&self, kind: FileKind) -> Result<Vec<&Document>, FormatError> {
        let found = Vec::from_iter(self.of_kind(kind.clone()));
        if !found.is_empty() {
            return Ok(found);
        }
        // A key of the wrong kind explains more than the chain beside it.
        let mut others = self
            .0
            .iter()
            .filter(|other| other.kind != FileKind::Certificate);
        let other = (others.find(|other| !other.is_curve_name())).unwrap_or(&self.0[0]);
        Err(FormatError::WrongKind {
            expected: kind,
            found: other.kind.clone(),
        })
    }

    /// The one key of `kind`.
    ///
    /// # Errors
    ///
    /// - [`FormatError::SeveralKeys`] if there is more than one.
    /// - Those of [`require`](Self::require), if there is none.
    pub fn only_key(&self, kind: FileKind) -> Result<&Document, FormatError> {
        match self.require(kind)?[..] {
            [key] => Ok(key),
            _ => Err(FormatError::SeveralKeys),
        }
    }

    /// A warning for each kind of item that is not among `used`.
    pub fn unused(&self, used: &[FileKind]) -> Vec<String> {
        let is_unused = |item: &&Document| !used.contains(&item.kind) && !item.is_curve_name();
        let warning = |item: &Document| match item.kind.remedy() {
            Some(remedy) => format!("{} in it is not used; {remedy}", item.kind),
            None => format!("{} in it is not used", item.kind),
        };
        let mut warnings = Vec::from_iter(self.0.iter().filter(is_unused).map(warning));
        warnings.sort();
        warnings.dedup();
        warnings
    }

    /// `None` if it is neither.
    pub(crate) fn from_der_or_pem(file: &[u8]) -> Result<Option<Self>, FormatError> {
        if let Some(document) = Self::from_der(file) {
            return Ok(Some(document));
        }
        let blocks = pem::blocks(&text::ascii(file))?.into_iter();
        let documents = blocks.map(|(label, der)| Document::new(label, der));
        let documents = documents.collect::<Result<Vec<_>, _>>()?;
        Ok((!documents.is_empty()).then_some(Self(documents)))
    }

    pub(crate) fn from_der(der: &[u8]) -> Option<Self> {
        let document = Document::new(label_of_der(der)?.into(), der.to_vec().into());
        Some(Self(vec![document.ok()?]))
    }
}

impl Document {
    /// What it is.
    pub fn kind(&self) -> &FileKind {
        &self.kind
    }

    /// Its PEM label, or for DER the one that it would have. This tells the forms of a secret key apart.
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Its DER.
    pub fn der(&self) -> &[u8] {
        &self.der
    }

    /// Whom it may vouch for, if it is a certificate.
    pub fn trust_settings(&self) -> TrustSettings {
        self.trust_settings
    }

    fn new(label: String, mut der: Bytes) -> Result<Self, FormatError> {
        let trust_settings = match &*label {
            "TRUSTED CERTIFICATE" => trust_settings::split_off(&mut der)
                .map_err(|cause| FormatError::malformed("trust settings", cause))?,
            _ => TrustSettings::default(),
        };
        Ok(Self {
            kind: FileKind::of_label(&label),
            label,
            der,
            trust_settings,
        })
    }

    /// `openssl ecparam -genkey` writes this before a key, which names its curve too.
    fn is_curve_name(&self) -> bool {
        self.label == "EC PARAMETERS"
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Document({:?}, ..)", self.kind)
    }
}
