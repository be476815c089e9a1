//! Which of the names in a certificate count.

use der::Tag;
use der::asn1::AnyRef;
use optls_files::x509::{Certificate, HolderName};
use rustls::pki_types::{CertificateDer, DnsName, TrustAnchor};
use x509_cert::ext::pkix::NameConstraints;
use x509_cert::ext::pkix::name::GeneralName;

/// What the CAs of a verified chain vouch for. Without name constraints, that is all that its leaf says.
#[derive(Clone, Debug, Default)]
pub(crate) struct Vouched {
    pub(crate) names: Vec<HolderName>,
    /// No constraint applies to a common name, so below one it counts only if it repeats one of `names`.
    pub(crate) common_name: Option<String>,
}

/// It heeds every CA that could be on the chain's path to one of `roots`, whichever path was verified.
pub(crate) fn vouched<'a>(
    chain: &[CertificateDer<'_>],
    roots: impl Iterator<Item = &'a TrustAnchor<'static>>,
) -> Vouched {
    let chain: der::Result<Vec<_>> = chain.iter().map(|der| Certificate::parse(der)).collect();
    let Ok(chain @ [leaf, intermediates @ ..]) = chain.as_deref() else {
        return Vouched::default();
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
    let mut common_name = HolderName::common(&leaf.subject).map(|name| name.to_string());
    for constraints in of_roots.chain(of_intermediates) {
        names.retain(|name| {
            (constraints.as_ref()).is_ok_and(|constraints| govern(constraints, name))
        });
        common_name = common_name.filter(|text| names.iter().any(|name| name.is_spelt(text)));
    }
    Vouched { names, common_name }
}

impl Vouched {
    pub(crate) fn shown(&self) -> Vec<String> {
        self.names.iter().map(ToString::to_string).collect()
    }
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
