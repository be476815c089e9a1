//! Why settings or their files were refused.

use std::path::PathBuf;
use std::time::SystemTime;

use optls_files::x509::{MAX_CHAIN_LEN, MAX_INTERMEDIATES};

use crate::nike::{KeyError, Set};

/// Why an identity, a trust store, an acceptor or a connector could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// A file could not be read, or holds something else than was asked for.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// A chain is empty, or a server was given no identity.
    #[error("there is no certificate")]
    NoCertificate,
    /// No certificate of a chain holds a key for OPTLS. The cause is the first one's.
    #[error("the first certificate is not one for OPTLS: {0}")]
    Leaf(Box<dyn std::error::Error + Send + Sync>),
    /// The secret key is not the one that the certificate names.
    #[error("the secret key does not belong to the certificate")]
    KeyMismatch,
    /// Computing or validating a public key failed.
    #[error(transparent)]
    Computation(KeyError),
    /// A [`Trust`](crate::Trust) has no root.
    #[error(transparent)]
    Trust(#[from] rustls::client::VerifierBuilderError),
    /// rustls or its crypto provider failed, as when the system gives no randomness.
    #[error(transparent)]
    Tls(#[from] rustls::Error),
    /// A file of ticket keys or of known servers has been changed since it was written.
    #[error("the contents are damaged")]
    Damaged,
    /// A file of ticket keys or of known servers has this format version, which is unknown here.
    #[error("its format has version {0}, which this release cannot read")]
    FormatVersion(u8),
    /// A chain has this many intermediates, which is more than verifiers follow.
    #[error("the chain has {0} intermediates, and peers follow at most {MAX_INTERMEDIATES}")]
    ChainTooDeep(usize),
    /// A chain has this many bytes of DER, which is more than rustls takes of a peer.
    #[error("the chain has {0} bytes, and peers take at most {MAX_CHAIN_LEN}")]
    ChainTooLarge(usize),
    /// The reloaded chain of this subject ended at this time.
    #[error("the certificate chain of \"{0}\" expired at {time}", time = show_time(.1))]
    Expired(String, SystemTime),
    /// The reloaded chain of this subject starts only at this time.
    #[error("the certificate chain of \"{0}\" is not valid before {time}", time = show_time(.1))]
    NotYetValid(String, SystemTime),
    /// The reloaded certificate of this subject does not let its key be used for OPTLS.
    #[error(
        "the key usage in the certificate of \"{0}\" lacks keyAgreement, so peers will refuse it"
    )]
    NoKeyAgreement(String),
    /// A server was reloaded with this subject's certificate, which is not for servers.
    #[error(
        "the certificate of \"{0}\" is not a server's, so clients that verify it will refuse it"
    )]
    NotForServers(String),
    /// A client was reloaded with this subject's certificate, which is not for clients.
    #[error(
        "the certificate of \"{0}\" is not a client's, so servers that verify it will refuse it"
    )]
    NotForClients(String),
    /// A reloaded chain lacks this intermediate, which the chains before it show that it needs.
    #[error(
        "the new chain lacks the certificate of \"{0}\", which the old one had; is its file cut short?"
    )]
    LostIntermediate(String),
    /// A trust that was reloaded from files no longer has a list that this CA signed.
    #[error("the revocation list of \"{0}\" is gone; is its file cut short or damaged?")]
    LostRevocationList(String),
    /// A reloaded trust's list of this CA has a lower number than before, or the same and less on it.
    #[error("the revocation list of \"{0}\" is older than the one in force")]
    OlderRevocationList(String),
    /// A revocation list is of version 1.
    #[error(
        "the revocation list is of version 1, and only version 2 is supported (OpenSSL writes that if its configuration names a crlnumber file)"
    )]
    Version1List,
    /// A revocation list holds only the changes since another one.
    #[error("the revocation list is a delta list, and only complete ones are supported")]
    DeltaList,
    /// A revocation list is malformed, or of another form that cannot be applied.
    #[error("the revocation list is malformed, or of a form that is not supported: {0}")]
    UnusableList(Box<dyn std::error::Error + Send + Sync>),
    /// A trust has revocation lists, but only pinned keys.
    #[error("revocation lists need roots to be checked against")]
    ListsWithoutRoots,
    /// The trust settings in a trust's files leave it no root for this side of TLS.
    #[error("the trust settings of every root reject it for TLS on this side")]
    RootsRejected,
    /// A trust's list of pinned keys is empty.
    #[error("the list of pinned keys is empty")]
    NoPinnedKeys,
    /// A fallback is allowed although keys are pinned, which no ordinary certificate could match.
    #[error("a fallback would get round the pinned keys")]
    FallbackWithPins,
    /// A server that asks for no client certificates was given a rule or a trust for them.
    #[error("a rule for clients' certificates needs the server to ask for them")]
    NoClientCertificates,
    /// A client's sets, exchanges and kinds of key leave it nothing to offer.
    #[error("the sets, exchanges and kinds of key that are allowed make no suite")]
    NoSuite,
    /// None of a server's certificates can be used in the suites that it allows.
    #[error("no certificate's key goes with the exchanges and kinds of key that are allowed")]
    NoUsableIdentity,
    /// This set [needs X25519](Set::needs_x25519), and the exchanges or kinds of key that are allowed have none.
    #[error(
        "{0} is used only beside X25519, so it needs a hybrid key and the exchange mlkem or x25519-csidh"
    )]
    NeedsX25519(Set),
    /// The crypto provider has no TLS 1.3 cipher suite with SHA-256 or SHA-384.
    #[error("the crypto provider has no TLS 1.3 cipher suite")]
    NoCipherSuite,
    /// The name of an application protocol is empty, or too long.
    #[error("an ALPN protocol name must have 1 to 255 bytes")]
    AlpnName,
}

impl ConfigError {
    /// The more exact cause of `sets` making no suite, if they have one.
    pub(crate) fn or_cause_in(self, sets: impl IntoIterator<Item = Set>) -> Self {
        let young = sets.into_iter().find(|set| set.is_young());
        young.map_or(self, Self::NeedsX25519)
    }
}

/// A time of a certificate or a list, in RFC 3339 form.
pub(crate) fn show_time(time: &SystemTime) -> String {
    der::DateTime::from_system_time(*time)
        .map_or_else(|_| "an unreadable time".into(), |time| time.to_string())
}
