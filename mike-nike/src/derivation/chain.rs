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

/// Sixteen entries. Entry k is lane k % 4 of value k / 4, or the reverse if `T` is set.
///
/// H transposes, since undoing that would take as many shuffles again. Coordinates such as θ are held transposed, and
/// dual coordinates such as d and HS(X) are not.
#[derive(Clone, Copy)]
struct Vector<V, const T: bool = false>([V; 4]);

/// A vector that is unchanged when the four bits of its index are reversed, as null points are. Ten values are left.
#[derive(Clone, Copy)]
struct Symmetric<V>([V; 3]);

/// The entry that each lane of a [`Symmetric`] holds. This order is the one in which [`inverse_dual`] finds them.
const ENTRIES: [[usize; 4]; 3] = [[0, 6, 15, 1], [4, 14, 11, 5], [6, 15, 9, 12]];

/// The variety that the chain has reached.
struct Variety<V> {
    /// 1/d, unless this is the first variety.
    inverse_dual: Symmetric<V>,
    /// 1/HS(θ) and 1/θ, once `can_double` is set.
    inverse_squares: Vector<V>,
    inverse_null_point: Vector<V, true>,
    can_double: bool,
    /// Four partial products of the divisors.
    divisors: V,
}

/// Returns the last null point.
pub(super) fn walk<V: Lanes>(
    glued: &Glued<V::Set>,
    divisors: &mut Divisors<V::Set>,
) -> [Fp<V::Set>; 16] {
    let kernel = glued
        .kernel
        .each_ref()
        .map(|point| Vector::<V, true>::load(point).square().hadamard());
    let ones = V::load([Fp::one(); 4]);
    let mut variety = Variety {
        inverse_dual: Symmetric([ones; 3]),
        inverse_squares: Vector([ones; 4]),
        inverse_null_point: Vector([ones; 4]),
        can_double: false,
        divisors: ones,
    };
    variety.prepare_doubling(Vector::load(&glued.dual));

    let last = variety.walk(&kernel, V::Set::E - 3);
    variety.step(&last, &mut []);
    divisors.record(&variety.divisors.store());
    let rows = variety.dual().hadamard().0.map(|row| row.store());
    from_fn(|k| rows[k % 4][k / 4])
}

impl<V: Lanes> Chain for Variety<V> {
    type Point = [Vector<V>; 2];
    const SPLIT: usize = 39;

    fn descend(&mut self, points: &mut Self::Point, levels: usize) {
        if !self.can_double {
            self.prepare_doubling(self.dual());
        }

        for point in points {
            for _ in 0..levels {
                let double = point
                    .square()
                    .times(&self.inverse_squares)
                    .hadamard()
                    .times(&self.inverse_null_point);
                *point = double.square().hadamard();
            }
        }
    }

    fn step(&mut self, [a, b]: &Self::Point, others: &mut [Self::Point]) {
        self.inverse_dual = inverse_dual(a, b, &mut self.divisors);
        self.can_double = false;
        let inverse_dual = self.inverse_dual.expand();
        for point in others.as_flattened_mut() {
            *point = point.times(&inverse_dual).hadamard().square().hadamard();
        }
    }
}

impl<V: Lanes> Variety<V> {
    #[inline(never)]
    fn dual(&self) -> Vector<V> {
        // `inverse_dual` has already recorded these divisors.
        self.inverse_dual.invert().0.expand()
    }

    #[inline(never)]
    fn prepare_doubling(&mut self, dual: Vector<V>) {
        let null_point = dual.hadamard();
        let squares = null_point.square().hadamard();
        self.inverse_squares = self.invert(&squares);
        self.inverse_null_point = self.invert(&null_point);
        self.can_double = true;
    }

    #[inline(never)]
    fn invert<const T: bool>(&mut self, symmetric: &Vector<V, T>) -> Vector<V, T> {
        let (inverse, divisors) = Symmetric::compress(symmetric).invert();
        self.divisors = self.divisors.times(&divisors);
        inverse.expand()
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
    #[inline(always)]
    fn hadamard(&self) -> Vector<V, true> {
        Vector(V::hadamard(&self.0))
    }
}

impl<V: Lanes> Vector<V, true> {
    #[inline(always)]
    fn hadamard(&self) -> Vector<V> {
        Vector(V::hadamard(&self.0))
    }
}

impl<V: Lanes, const T: bool> Vector<V, T> {
    #[inline(never)]
    fn load(entries: &[Fp<V::Set>; 16]) -> Self {
        Self(from_fn(|row| {
            V::load(from_fn(|lane| entries[Self::position(4 * row + lane)]))
        }))
    }

    /// Where an entry is held, and also which entry a position holds.
    #[inline(always)]
    const fn position(entry: usize) -> usize {
        if T { entry % 4 * 4 + entry / 4 } else { entry }
    }

    #[inline(always)]
    fn at(&self, entry: usize) -> (&V, usize) {
        let position = Self::position(entry);
        (&self.0[position / 4], position % 4)
    }

    #[inline(always)]
    fn square(&self) -> Self {
        let [a, b, c, d] = &self.0;
        Self([a.square(), b.square(), c.square(), d.square()])
    }

    #[inline(always)]
    fn times(&self, Self([e, f, g, h]): &Self) -> Self {
        let [a, b, c, d] = &self.0;
        Self([a.times(e), b.times(f), c.times(g), d.times(h)])
    }
}

impl<V: Lanes> Symmetric<V> {
    fn compress<const T: bool>(vector: &Vector<V, T>) -> Self {
        V::accelerated(
            #[inline(always)]
            || {
                let [[a, b, c, d], [e, f, g, h], [i, j, k, l]] = ENTRIES;
                let at = |entry| vector.at(entry);
                Self([
                    V::gather([at(a), at(b), at(c), at(d)]),
                    V::gather([at(e), at(f), at(g), at(h)]),
                    V::gather([at(i), at(j), at(k), at(l)]),
                ])
            },
        )
    }

    fn expand<const T: bool>(&self) -> Vector<V, T> {
        V::accelerated(
            #[inline(always)]
            || {
                Vector([
                    self.row::<T>(0),
                    self.row::<T>(4),
                    self.row::<T>(8),
                    self.row::<T>(12),
                ])
            },
        )
    }

    /// Four positions of the whole vector.
    #[inline(always)]
    fn row<const T: bool>(&self, start: usize) -> V {
        /// Where in [`ENTRIES`] each entry or its twin stands.
        const PLACES: [usize; 16] = [0, 3, 4, 11, 4, 7, 1, 5, 3, 10, 7, 6, 11, 6, 5, 2];
        let at = |lane| {
            let place = PLACES[Vector::<V, T>::position(start + lane)];
            (&self.0[place / 4], place % 4)
        };
        V::gather([at(0), at(1), at(2), at(3)])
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
