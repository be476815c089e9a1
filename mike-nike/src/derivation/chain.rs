//! The e − 3 steps in dimension 4, where most of the time goes.
//!
//! A variety has a null point θ and a dual null point d, with θ = H(d). A point X doubles to H(HS(X)²/HS(θ))/θ.
//! Its image on the next variety is H(HS(X)/d), with that variety's d. Both begin with HS(X), and so does the search
//! for d. So the chain holds each point as HS(X), and computes that only once.

use super::divisors::Divisors;
use super::gluing::Glued;
use super::vector::{Symmetric, Vector};
use crate::field::{Fp, Parameters};
use crate::lanes::{Lanes, accelerated};
use crate::strategy::Chain;

/// The variety that the chain has reached.
struct Variety<V> {
    /// 1/d, unless this is the first variety.
    inverse_dual: Symmetric<V>,
    /// Whether the next two are up to date. On most varieties nothing is doubled.
    can_double: bool,
    /// 1/HS(θ).
    inverse_squares: Vector<V>,
    /// 1/θ.
    inverse_null_point: Vector<V>,
    /// Four partial products of the divisors.
    divisors: V,
}

/// Returns the last null point.
pub(super) fn walk<V: Lanes>(
    glued: &Glued<V::Set>,
    divisors: &mut Divisors<V::Set>,
) -> [Fp<V::Set>; 16] {
    let ones = V::load([Fp::one(); 4]);
    let mut dual = Vector::load(&glued.dual);
    let mut variety = Variety {
        inverse_dual: Symmetric([ones; 3]),
        can_double: false,
        inverse_squares: dual,
        inverse_null_point: dual,
        divisors: ones,
    };
    variety.prepare_doubling(&mut dual);

    let kernel = glued.kernel.each_ref().map(Vector::load);
    let last = variety.walk(&kernel, V::Set::E - 3);
    variety.step(&last, &mut []);
    divisors.record(&variety.divisors.store());
    variety.dual().hadamard().store()
}

impl<V: Lanes> Chain for Variety<V> {
    type Point = [Vector<V>; 2];
    const SPLIT: usize = 39;

    fn descend(&mut self, points: &mut Self::Point, levels: usize) {
        if !self.can_double {
            self.prepare_doubling(&mut self.dual());
        }
        for point in points {
            for _ in 0..levels {
                point
                    .square()
                    .multiply(&self.inverse_squares)
                    .hadamard()
                    .multiply(&self.inverse_null_point);
                point.square().hadamard();
            }
        }
    }

    #[inline(never)]
    fn step(&mut self, [a, b]: &Self::Point, others: &mut [Self::Point]) {
        self.inverse_dual = inverse_dual(a, b, &mut self.divisors);
        self.can_double = false;
        let inverse_dual = self.inverse_dual.expand();
        for point in others.as_flattened_mut() {
            point.multiply(&inverse_dual).hadamard();
            point.square().hadamard();
        }
    }
}

impl<V: Lanes> Variety<V> {
    fn dual(&self) -> Vector<V> {
        // `inverse_dual` has already recorded these divisors.
        let mut dual = self.inverse_dual;
        dual.invert();
        dual.expand()
    }

    /// Uses up the dual null point.
    #[inline(never)]
    fn prepare_doubling(&mut self, dual: &mut Vector<V>) {
        let null_point = dual.hadamard();
        self.inverse_null_point = self.invert(null_point);
        self.inverse_squares = self.invert(null_point.square().hadamard());
        self.can_double = true;
    }

    fn invert(&mut self, vector: &Vector<V>) -> Vector<V> {
        let mut symmetric = Symmetric::compress(vector);
        self.divisors.multiply(&symmetric.invert());
        symmetric.expand()
    }
}

/// 1/d for the next variety, from HS of two points of height 1.
///
/// An *edge* (v: j → k) says that d\[k\] = d\[j\]·v\[k\]/v\[j\]. Nine edges reach the ten values from d\[0\]:
///
/// ```text
///      a     a     b      b      a      a     b     a
///   0 ──▶ 4 ──▶ 6 ──▶ 14 ──▶ 15 ──▶ 11 ──▶ 9 ──▶ 1 ──▶ 5
///        (2)          (7)          (13)         (8) ──▶ 12
/// ```
///
/// The second, fourth, sixth and last edge leave from the twin in brackets. Up to a factor, an entry of 1/d is the
/// product of the *tails* v\[j\] of the edges that lead to it, and the *heads* v\[k\] of all others. Each lane takes
/// two edges: three lanes along the path, and one for the fork. The edge 9 → 1 is left over.
fn inverse_dual<V: Lanes>(a: &Vector<V>, b: &Vector<V>, divisors: &mut V) -> Symmetric<V> {
    accelerated!(V, {
        let first_tails = V::gather([a.at(0), b.at(6), a.at(15), a.at(1)]);
        let first_heads = V::gather([a.at(4), b.at(14), a.at(11), a.at(5)]);
        let second_heads = V::gather([a.at(6), b.at(15), a.at(9), a.at(12)]);
        let second_tails = V::gather([a.at(2), b.at(7), a.at(13), a.at(8)]);
        // What a lane's edges give to the entry before them, after the first, and after the second.
        let before = first_heads.times(&second_heads);
        let between = first_tails.times(&second_heads);
        let after = V::gather([a.at(0), b.at(6), a.at(15), a.at(5)]).times(&second_tails);

        // What all other edges give to a lane's entries.
        let near =
            V::gather([(&before, 1), (&after, 0), (&after, 0), (&after, 0)]).times(&V::gather([
                (&before, 2),
                (&before, 2),
                (&after, 1),
                (&after, 1),
            ]));
        let far = V::gather([b.at(1), b.at(1), b.at(1), b.at(9)]).times(&V::gather([
            (&before, 3),
            (&before, 3),
            (&before, 3),
            (&after, 2),
        ]));
        let others = near.times(&far);

        let inverse = [
            before.times(&others),
            between.times(&others),
            after.times(&others),
        ];
        // Entry 0 has every head, and entries 5 and 12 have every tail between them.
        let ends = V::gather([
            (&inverse[0], 0),
            (&inverse[0], 0),
            (&inverse[1], 3),
            (&inverse[2], 3),
        ]);
        divisors.multiply(&ends);
        Symmetric(inverse)
    })
}

#[cfg(test)]
mod tests {
    use super::super::divisors::tests::flags_each;
    use super::*;
    use crate::lanes::Portable;
    use crate::set::Toy;

    #[test]
    fn each_zero_divisor_is_flagged() {
        let ones = [Fp::one(); 16];
        let step = |a: [Fp<Toy>; 16], b: [Fp<Toy>; 16], divisors: &mut Divisors<Toy>| {
            let mut product = Portable::<Toy>::load([Fp::one(); 4]);
            inverse_dual(&Vector::load(&a), &Vector::load(&b), &mut product);
            divisors.record(&product.store());
        };
        flags_each(&[0, 4, 2, 6, 15, 11, 13, 9, 1, 5, 8, 12], |a, divisors| {
            step(a, ones, divisors)
        });
        flags_each(&[6, 14, 7, 15, 9, 1], |b, divisors| step(ones, b, divisors));
    }
}
