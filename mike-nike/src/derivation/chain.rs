//! The e − 3 steps in dimension 4, where most of the time goes.
//!
//! A variety has a null point θ and a dual null point d, with θ = H(d). A point X doubles to H(HS(X)²/HS(θ))/θ, and
//! its image on the next variety is H(HS(X)/d), with that variety's d. Both begin with HS(X), and so does the search
//! for d. So the chain holds each point as HS(X), and computes that only once.

use std::array::from_fn;

use super::divisors::Divisors;
use super::gluing::Glued;
use crate::field::{Fp, Parameters};
use crate::lanes::Lanes;
use crate::strategy::Chain;

/// Sixteen entries. Entry k is lane k % 4 of value k / 4.
#[derive(Clone, Copy)]
struct Vector<V>([V; 4]);

/// A vector that is unchanged when the four bits of its index are reversed, as null points are. Ten values are left.
#[derive(Clone, Copy)]
struct Symmetric<V>([V; 3]);

/// The entry that each lane of a [`Symmetric`] holds. This order is the one in which [`inverse_dual`] finds them.
const ENTRIES: [[usize; 4]; 3] = [[0, 6, 15, 1], [4, 14, 11, 5], [6, 15, 9, 12]];

/// The variety that the chain has reached.
struct Variety<V> {
    /// 1/d, unless this is the first variety.
    inverse_dual: Symmetric<V>,
    /// 1/HS(θ) and 1/θ, once a point has been doubled here.
    doubling: [Vector<V>; 2],
    can_double: bool,
    /// Four partial products of the divisors.
    divisors: V,
}

/// Returns the last null point.
pub(super) fn walk<V: Lanes>(
    glued: &Glued<V::Set>,
    divisors: &mut Divisors<V::Set>,
) -> [Fp<V::Set>; 16] {
    let mut kernel = glued.kernel.each_ref().map(Vector::<V>::load);
    for point in &mut kernel {
        point.square();
        point.hadamard();
    }
    let ones = V::load([Fp::one(); 4]);
    let mut variety = Variety {
        inverse_dual: Symmetric([ones; 3]),
        doubling: [Vector([ones; 4]); 2],
        can_double: false,
        divisors: ones,
    };
    variety.prepare_doubling(Vector::load(&glued.dual));

    let last = variety.walk(&kernel, V::Set::E - 3);
    variety.step(&last, &mut []);
    divisors.record(&variety.divisors.store());
    let mut null_point = variety.dual();
    null_point.hadamard();
    let rows = null_point.0.map(|row| row.store());
    from_fn(|k| rows[k / 4][k % 4])
}

impl<V: Lanes> Chain for Variety<V> {
    type Point = [Vector<V>; 2];
    const SPLIT: usize = 38;

    fn descend(&mut self, points: &mut Self::Point, levels: usize) {
        if !self.can_double {
            self.prepare_doubling(self.dual());
        }
        let [inverse_squares, inverse_null_point] = &self.doubling;
        for point in points {
            for _ in 0..levels {
                point.square();
                point.multiply(inverse_squares);
                point.hadamard();
                point.multiply(inverse_null_point);
                point.square();
                point.hadamard();
            }
        }
    }

    fn step(&mut self, [a, b]: &Self::Point, others: &mut [Self::Point]) {
        self.inverse_dual = inverse_dual(a, b, &mut self.divisors);
        self.can_double = false;
        let inverse_dual = self.inverse_dual.expand();
        for point in others.as_flattened_mut() {
            point.multiply(&inverse_dual);
            point.hadamard();
            point.square();
            point.hadamard();
        }
    }
}

impl<V: Lanes> Variety<V> {
    fn dual(&self) -> Vector<V> {
        // `inverse_dual` has already recorded these divisors.
        self.inverse_dual.invert().0.expand()
    }

    fn prepare_doubling(&mut self, dual: Vector<V>) {
        let mut null_point = dual;
        null_point.hadamard();
        let mut squares = null_point;
        squares.square();
        squares.hadamard();
        for (inverse, vector) in self.doubling.iter_mut().zip([&squares, &null_point]) {
            let (inverted, divisors) = Symmetric::compress(vector).invert();
            *inverse = inverted.expand();
            self.divisors = self.divisors.times(&divisors);
        }
        self.can_double = true;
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
    V::accelerated(
        #[inline(always)]
        || {
            let first_tails = V::gather([a.at(0), b.at(6), a.at(15), a.at(1)]);
            let first_heads = V::gather([a.at(4), b.at(14), a.at(11), a.at(5)]);
            let second_heads = V::gather([a.at(6), b.at(15), a.at(9), a.at(12)]);
            let second_tails = V::gather([a.at(2), b.at(7), a.at(13), a.at(8)]);
            // What a lane's edges give to the entry before them, after the first, and after the second.
            let before = first_heads.times(&second_heads);
            let between = first_tails.times(&second_heads);
            let after = V::gather([a.at(0), b.at(6), a.at(15), a.at(5)]).times(&second_tails);

            // What all other edges give to a lane's entries.
            let near = V::gather([(&before, 1), (&after, 0), (&after, 0), (&after, 0)]).times(
                &V::gather([(&before, 2), (&before, 2), (&after, 1), (&after, 1)]),
            );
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
            *divisors = divisors.times(&ends);
            Symmetric(inverse)
        },
    )
}

impl<V: Lanes> Vector<V> {
    fn load(entries: &[Fp<V::Set>; 16]) -> Self {
        Self(from_fn(|row| {
            V::load(from_fn(|lane| entries[4 * row + lane]))
        }))
    }

    #[inline(always)]
    fn at(&self, entry: usize) -> (&V, usize) {
        (&self.0[entry / 4], entry % 4)
    }

    fn hadamard(&mut self) {
        V::hadamard(&mut self.0);
    }

    fn square(&mut self) {
        V::accelerated(
            #[inline(always)]
            || {
                for row in &mut self.0 {
                    *row = row.square();
                }
            },
        );
    }

    fn multiply(&mut self, other: &Self) {
        V::accelerated(
            #[inline(always)]
            || {
                for (row, factor) in self.0.iter_mut().zip(&other.0) {
                    *row = row.times(factor);
                }
            },
        );
    }
}

impl<V: Lanes> Symmetric<V> {
    fn compress(vector: &Vector<V>) -> Self {
        V::accelerated(
            #[inline(always)]
            || {
                let [x, y, z] = ENTRIES;
                Self([
                    V::gather(x.map(|entry| vector.at(entry))),
                    V::gather(y.map(|entry| vector.at(entry))),
                    V::gather(z.map(|entry| vector.at(entry))),
                ])
            },
        )
    }

    fn expand(&self) -> Vector<V> {
        V::accelerated(
            #[inline(always)]
            || {
                let [x, y, z] = &self.0;
                Vector([
                    V::gather([(x, 0), (x, 3), (y, 0), (z, 3)]),
                    V::gather([(y, 0), (y, 3), (x, 1), (y, 1)]),
                    V::gather([(x, 3), (z, 2), (y, 3), (y, 2)]),
                    V::gather([(z, 3), (y, 2), (y, 1), (x, 2)]),
                ])
            },
        )
    }

    /// The inverse up to a factor, and four values whose product is that of the entries.
    fn invert(&self) -> (Self, V) {
        V::accelerated(
            #[inline(always)]
            || {
                let [x, y, z] = &self.0;
                let xy = x.times(y);
                let lane = xy.times(z);
                let neighbour = lane.permute([1, 0, 3, 2]);
                let other_lanes = neighbour.times(&lane.times(&neighbour).permute([2, 3, 0, 1]));
                let all_but_xy = other_lanes.times(z);
                (
                    Self([
                        all_but_xy.times(y),
                        all_but_xy.times(x),
                        other_lanes.times(&xy),
                    ]),
                    lane,
                )
            },
        )
    }
}
