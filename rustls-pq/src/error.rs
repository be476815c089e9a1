//! Errors, by cause.

use optls_files::x509::MAX_INTERMEDIATES;

/// Why a key, a certificate or a request was refused.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No algorithm of this build has that name.
    #[error("unknown {kind} `{name}`; the valid ones are {valid}")]
    #[non_exhaustive]
    UnknownName {
        /// What was looked for, such as "key exchange".
        kind: &'static str,
        /// The name as it was given.
        name: String,
        /// The valid names, separated by commas.
        valid: String,
    },
    /// The input is above the parser's size limit.
    #[error("the {what} has {len} bytes, and the limit is {limit}")]
    #[non_exhaustive]
    TooLarge {
        /// What was being parsed.
        what: &'static str,
        /// Its size in bytes.
        len: usize,
        /// The limit in bytes.
        limit: usize,
    },
    /// The input is not a well-formed encoding of what was expected.
    #[error("malformed {what}: {cause}")]
    #[non_exhaustive]
    Malformed {
        /// What was being parsed.
        what: &'static str,
        /// What is wrong with it.
        cause: String,
    },
    /// The key is of an algorithm that cannot do the job.
    #[error("expected {expected}, found a key of type {found}")]
    #[non_exhaustive]
    WrongKeyType {
        /// The kind of key that the job needs.
        expected: &'static str,
        /// The algorithm of the key that was given.
        found: String,
    },
    /// A leaf's name is no DNS name, IP address or URI.
    #[error("{0:?} {advice}", advice = host_name_advice(.0))]
    InvalidHostName(String),
    /// The name of an authority or a client cannot be a common name.
    #[error(
        "{0:?} cannot be a common name: it needs 1 to 64 characters, and no control character. Only a client's DNS name or URI may be longer"
    )]
    InvalidCommonName(String),
    /// An intermediate was to get its issuer's name, and would pass for a root.
    #[error("{0:?} is the name of the issuing CA; an intermediate needs its own")]
    NameOfIssuer(String),
    /// A server's certificate was requested without a name.
    #[error("a server certificate needs at least one name")]
    NoName,
    /// A period that X.509 cannot express.
    #[error("a validity period must end after it starts, and lie between the years 1970 and 9999")]
    InvalidValidity,
    /// The certificate, whose subject is given, is not allowed to sign certificates.
    #[error("the certificate of \"{0}\" is not a CA's: it may not sign certificates")]
    NotAnAuthority(String),
    /// The authority's key usage leaves out revocation lists.
    #[error("the key usage of this CA does not allow it to sign revocation lists")]
    RevocationNotAllowed,
    /// A path length constraint in the authority's chain rules out another intermediate.
    #[error("the path length constraint of \"{0}\" allows no further intermediate")]
    PathTooLong(String),
    /// The secret key belongs to none of the certificates.
    #[error("the secret key does not belong to the certificate")]
    KeyMismatch,
    /// A certificate to revoke, or a list to extend, comes from another authority.
    #[error("the {0} was not issued by this CA")]
    OtherIssuer(&'static str),
    /// The cryptographic library failed at the named operation.
    #[error("{0} failed")]
    Crypto(&'static str),
    /// The certificate of the authority, or of an intermediate above it, has expired or is not yet valid.
    #[error("the certificate of the CA \"{subject}\" is valid only from {validity}")]
    #[non_exhaustive]
    NotValidNow {
        /// Whose certificate it is.
        subject: String,
        /// When it holds, in RFC 3339 form.
        validity: String,
    },
    /// The certificate, whose subject is given, is too old in form to say that it is a CA's.
    #[error(
        "the certificate of \"{0}\" is of version 1, so it has no basic constraints that would let it sign"
    )]
    Version1(String),
    /// A revocation list is of version 1.
    #[error("the revocation list is of version 1, and only version 2 is supported")]
    Version1List,
    /// The certificate is for the secret key, but writes it in the named form, which verifiers refuse.
    #[error("the certificate is for this key, but {0} are not supported")]
    UnsupportedKeyForm(&'static str),
    /// A root was to revoke its own certificate.
    #[error(
        "this is the root's own certificate, which no verifier looks up; remove it from the peers' CA files instead"
    )]
    RevokingRoot,
    /// A list to extend is a delta list, or covers only some of the authority's certificates.
    #[error(
        "this is a delta list or a partial one, and its successor would claim to be complete; renew it with the software that made it"
    )]
    PartialList,
    /// A chain would have more intermediates than verifiers follow.
    #[error(
        "a chain may have at most {MAX_INTERMEDIATES} intermediates, since verifiers follow no more"
    )]
    ChainTooDeep,
}

fn host_name_advice(name: &str) -> &'static str {
    if name.contains('*') && !name.contains(':') {
        return "is no valid wildcard: the star must be the whole first label, with two labels after it, as in *.example.com";
    }
    if name.contains("://") && !name.to_ascii_lowercase().starts_with("http") {
        return "is no valid URI: it needs a scheme, and then ASCII without spaces, as in spiffe://example.com/web";
    }
    "is neither a DNS name nor an IP address (leave out any scheme or port, and write an international name in its xn-- form)"
}

impl Error {
    pub(crate) fn malformed(what: &'static str, cause: impl ToString) -> Self {
        Self::Malformed {
            what,
            cause: cause.to_string(),
        }
    }

    pub(crate) fn check_size(what: &'static str, len: usize, limit: usize) -> Result<(), Self> {
        if len > limit {
            return Err(Self::TooLarge { what, len, limit });
        }
        Ok(())
    }
}
