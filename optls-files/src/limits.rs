//! How large a file may be.

/// The size in bytes above which a key file is refused unread. It leaves room for a certificate chain.
pub const MAX_KEY_FILE_LEN: usize = 1 << 20;

/// The limit for a file of certificates, in bytes. It has room for every root that a system trusts.
pub const MAX_DOCUMENTS_LEN: usize = 2 << 20;

/// The limit for a file of revocation lists, in bytes. It has room for over a million entries.
pub const MAX_LISTS_LEN: usize = 64 << 20;
