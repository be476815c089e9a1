//! The settings that OpenSSL appends to a certificate in a `TRUSTED CERTIFICATE` block.

use der::asn1::{Any, ObjectIdentifier};
use der::{Decode, Reader, Sequence, SliceReader};

const SERVER_AUTH: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.1");
const CLIENT_AUTH: ObjectIdentifier = ObjectIdentifier::new_unwrap("1.3.6.1.5.5.7.3.2");
const ANY_PURPOSE: ObjectIdentifier = ObjectIdentifier::new_unwrap("2.5.29.37.0");

/// Whom a certificate may vouch for as a root. One without settings may vouch for both.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TrustSettings {
    /// TLS servers.
    pub servers: bool,
    /// TLS clients.
    pub clients: bool,
}

impl Default for TrustSettings {
    fn default() -> Self {
        Self {
            servers: true,
            clients: true,
        }
    }
}

/// The purposes are followed by an alias and more, which say nothing of trust.
#[derive(Sequence)]
struct Appendix {
    trusted: Option<Vec<ObjectIdentifier>>,
    #[asn1(context_specific = "0", tag_mode = "IMPLICIT", optional = "true")]
    rejected: Option<Vec<ObjectIdentifier>>,
    alias: Option<Any>,
    key_id: Option<Any>,
    other: Option<Any>,
}

/// Takes the settings from behind the certificate in `der`.
pub(crate) fn split_off(der: &mut Vec<u8>) -> der::Result<TrustSettings> {
    let len = SliceReader::new(der)?.tlv_bytes()?.len();
    let appendix = match &*der.split_off(len) {
        [] => return Ok(TrustSettings::default()),
        appendix => Appendix::from_der(appendix)?,
    };
    // As in OpenSSL, a list of trusted purposes rejects all that it leaves out.
    let allows = |purpose| {
        let names = |list: &Vec<_>| list.contains(&purpose) || list.contains(&ANY_PURPOSE);
        !appendix.rejected.as_ref().is_some_and(names)
            && appendix.trusted.as_ref().is_none_or(names)
    };
    Ok(TrustSettings {
        servers: allows(SERVER_AUTH),
        clients: allows(CLIENT_AUTH),
    })
}
