//! Which of the names in a certificate count.

use der::Tag;
use der::asn1::AnyRef;
use optls_files::x509::{Certificate, HolderName};
use rustls::pki_types::{CertificateDer, DnsName, TrustAnchor};
use x509_cert::ext::pkix::NameConstraints;
use x509_cert::ext::pkix::name::GeneralName;

/// The names of the leaf of a verified `chain`. Below a CA with name constraints, only those that it vouches for.
///
/// It heeds every CA that could be on the chain's path to one of `roots`, whichever path was verified.
pub(super) fn vouched<'a>(
    chain: &[CertificateDer<'_>],
    roots: impl Iterator<Item = &'a TrustAnchor<'static>>,
) -> Vec<HolderName> {
    let chain: der::Result<Vec<_>> = chain.iter().map(|der| Certificate::parse(der)).collect();
    let Ok(chain @ [leaf, intermediates @ ..]) = chain.as_deref() else {
        return Vec::new();
    };
    let of_roots = roots
        .filter(|root| {
            chain
                .iter()
                .any(|each| *each.issuer.value() == *root.subject)
        })
        .filter_map(|root| root.name_constraints.as_deref())
        .map(|constraints| AnyRef::new(Tag::Sequence, constraints)?.decode_as());
    let of_intermediates = (intermediates.iter()).filter_map(|ca| ca.extension().transpose());

    let mut names = leaf.names();
    for constraints in of_roots.chain(of_intermediates) {
        names.retain(|name| {
            (constraints.as_ref()).is_ok_and(|constraints| govern(constraints, name))
        });
    }
    names
}

/// The [`vouched`] names as text.
pub(crate) fn shown<'a>(
    chain: &[CertificateDer<'_>],
    roots: impl Iterator<Item = &'a TrustAnchor<'static>>,
) -> Vec<String> {
    vouched(chain, roots)
        .iter()
        .map(ToString::to_string)
        .collect()
}

/// Whether webpki has held `name` against `constraints`. It lets a name of a form that they do not mention pass.
fn govern(constraints: &NameConstraints, name: &HolderName) -> bool {
    let is_of_form: fn(&GeneralName) -> bool = match name {
        // An invalid one could spell an address or a URI.
        HolderName::Dns(name) if DnsName::try_from(name.trim_start_matches("*.")).is_ok() => {
            |base| matches!(base, GeneralName::DnsName(_))
        }
        HolderName::Address(_) => |base| matches!(base, GeneralName::IpAddress(_)),
        _ => return false,
    };
    let permitted = constraints.permitted_subtrees.as_ref();
    permitted.is_none_or(|subtrees| subtrees.iter().any(|subtree| is_of_form(&subtree.base)))
}
