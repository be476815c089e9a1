//! The object identifiers of plain and hybrid keys.

use der::asn1::ObjectIdentifier;

/// Every identifier is this one and one more number.
pub(super) const ARC: ObjectIdentifier = ObjectIdentifier::new_unwrap(
    "1.2.840.113556.1.8000.2554.19454.17405.20869.16437.48496.9929696.3054319",
);

/// A hybrid key's number is this much above its parameter set's id.
const HYBRID_OFFSET: u32 = 100;

/// The algorithm of a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Algorithm {
    /// Whether an X25519 key stands before the set's key.
    pub hybrid: bool,
    /// The id of the parameter set. A hybrid key with the id 0 is X25519 alone.
    pub set_id: u16,
}

impl Algorithm {
    /// The algorithm that `oid` names, if it is below this project's arc.
    pub fn from_oid(oid: ObjectIdentifier) -> Option<Self> {
        let number = oid.arcs().last().filter(|_| oid.parent() == Some(ARC))?;
        let hybrid = number >= HYBRID_OFFSET;
        let set_id = if hybrid {
            number - HYBRID_OFFSET
        } else {
            number
        };
        let set_id = set_id.try_into().ok()?;
        Some(Self { hybrid, set_id })
    }

    /// Its object identifier.
    #[expect(
        clippy::missing_panics_doc,
        reason = "no set id makes the identifier too long"
    )]
    pub fn oid(self) -> ObjectIdentifier {
        let offset = if self.hybrid { HYBRID_OFFSET } else { 0 };
        let oid = ARC.push_arc(offset + u32::from(self.set_id));
        oid.expect("the arc leaves room for a number")
    }
}
