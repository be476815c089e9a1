//! The third step, into dimension 4.

use super::divisors::{Divisors, product};
use super::surface::{Surfaces, hadamard_of_squares};
use crate::curve::Point;
use crate::field::{Fp, Fp2, Parameters};
use crate::validation::Curve;

type Vector<P> = [Fp<P>; 16];

/// The variety on which the chain starts.
pub(super) struct Glued<P: Parameters> {
    /// H of its null point.
    pub(super) dual: Vector<P>,
    /// HS of the two points that determine the remaining e − 3 steps.
    pub(super) kernel: [Vector<P>; 2],
}

/// \[s\]R and \[s + 1\]R, for a point R.
///
/// Since s ≡ 1 (mod 4), the first has the order of R and the second half of it.
#[derive(Clone, Copy)]
pub(super) struct Multiples<P: Parameters>([Point<P>; 2]);

impl<P: Parameters> Multiples<P> {
    /// From the two x-coordinates that a ladder leaves.
    #[inline(never)]
    pub(super) fn recover(point: &Point<P>, [low, high]: [[Fp2<P>; 2]; 2], a: Fp2<P>) -> Self {
        Self([point.recover(low, high, a), (-*point).recover(high, low, a)])
    }

    /// The points must be independent or differ in order, so that no secret makes the sum an exception.
    #[inline(never)]
    fn add(&self, other: &Self, a: Fp2<P>) -> Self {
        Self([0, 1].map(|k| self.0[k].add_distinct(&other.0[k], a)))
    }

    fn negate(&self) -> Self {
        Self(self.0.map(|point| -point))
    }
}

#[inline(never)]
pub(super) fn glue<P: Parameters>(
    curve: &Curve<P>,
    [p, q]: &[Multiples<P>; 2],
    [p32, q32]: &[Multiples<P>; 2],
    divisors: &mut Divisors<P>,
) -> Glued<P> {
    let a = curve.a;
    let surfaces = Surfaces::new(curve, divisors);
    let w = |Multiples([s, s_plus_1]): &Multiples<P>| surfaces.map(s, s_plus_1);

    let sum = q32.add(p32, a);
    let [k1, k2, k3, k4] = [q32, p32, &sum, &sum.add(p32, a)].map(|r| hadamard_of_squares(w(r)));
    let dual = dual_null_point([&k1, &k2, &k3], divisors);
    let inverse_tau = inverse_translation(&dual, &k1, &k4, divisors);

    let kernel = [q, p].map(|r| {
        let both = product(w(&r.add(q32, a)), w(&r.add(&q32.negate(), a)));
        hadamard_of_squares(Fp::hadamard(product(Fp::hadamard(both), inverse_tau)))
    });
    Glued { dual, kernel }
}

/// The dual null point d. An edge (v, j, k) says that d\[k\] = d\[j\]·v\[k\]/v\[j\]. The six entries that none reaches
/// are zero.
fn dual_null_point<P: Parameters>(
    [k1, k2, k3]: [&Vector<P>; 3],
    divisors: &mut Divisors<P>,
) -> Vector<P> {
    let edges = [
        (k1, 0, 4),
        (k1, 2, 6),
        (k2, 0, 8),
        (k2, 1, 9),
        (k3, 0, 12),
        (k3, 3, 15),
    ];
    let mut dual = [Fp::zero(); 16];
    dual[0] = Fp::one();
    for (v, j, k) in edges {
        let reached = dual[j] * v[k];
        dual = dual.map(|entry| entry * v[j]);
        dual[k] = reached;
        dual[usize::from((k as u8).reverse_bits() >> 4)] = reached;
    }
    divisors.record(&dual[..1]);
    dual
}

/// 1/τ, where τ is the image of Q32 in dual coordinates. Entries k and k ⊕ 4 are equal.
fn inverse_translation<P: Parameters>(
    d: &Vector<P>,
    k1: &Vector<P>,
    k4: &Vector<P>,
    divisors: &mut Divisors<P>,
) -> Vector<P> {
    const ENTRIES: [usize; 8] = [0, 1, 2, 3, 8, 9, 15, 10];
    let mut numerators = ENTRIES.map(|k| d[k]);
    let mut denominators = ENTRIES.map(|k| k1[k]);
    // d[10] is zero, so that entry comes from another point.
    numerators[7] = d[0] * k4[8] * d[2];
    denominators[7] = k1[0] * k4[2] * d[8];
    divisors.record(&numerators);

    let mut inverse = *d;
    for (k, value) in ENTRIES
        .into_iter()
        .zip(divisors.divide(numerators, denominators))
    {
        inverse[k] = value;
        inverse[k ^ 4] = value;
    }
    inverse
}

#[cfg(test)]
mod tests {
    use super::super::divisors::tests::flags_each;
    use super::*;

    #[test]
    fn each_zero_divisor_is_flagged() {
        let ones = [Fp::one(); 16];
        flags_each(&[0, 2], |k1, divisors| {
            dual_null_point([&k1, &ones, &ones], divisors);
        });
        flags_each(&[0, 1], |k2, divisors| {
            dual_null_point([&ones, &k2, &ones], divisors);
        });
        flags_each(&[0, 3], |k3, divisors| {
            dual_null_point([&ones, &ones, &k3], divisors);
        });
        let entries = [0, 1, 2, 3, 8, 9, 15];
        flags_each(&entries, |d, divisors| {
            inverse_translation(&d, &ones, &ones, divisors);
        });
        flags_each(&entries, |k1, divisors| {
            inverse_translation(&ones, &k1, &ones, divisors);
        });
        flags_each(&[2, 8], |k4, divisors| {
            inverse_translation(&ones, &ones, &k4, divisors);
        });
    }
}
