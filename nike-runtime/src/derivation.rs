//! From a shared secret to a key.

use shake::Shake256;
use shake::digest::{ExtendableOutput, Update};

const DOMAIN: &[u8] = b"csidh-nike key derivation v1";

/// Fills `output` with a key that depends on the name of the set, both public keys in either order, `label` and
/// `secret`.
pub fn derive_key(
    set: &str,
    mut public_keys: [&[u8]; 2],
    label: &[u8],
    secret: &[u8],
    output: &mut [u8],
) {
    public_keys.sort_unstable();
    let [smaller, larger] = public_keys;
    let length = |bytes: &[u8]| (bytes.len() as u64).to_be_bytes();
    let mut hash = Shake256::default();
    for field in [DOMAIN, set.as_bytes(), smaller, larger, label, secret] {
        hash.update(&length(field));
        hash.update(field);
    }
    hash.update(&length(output));
    hash.finalize_xof_into(output);
}
