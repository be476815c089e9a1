//! The 16 coordinates of a point in dimension 4, on the lanes.
//!
//! Reversing the four bits of each index is a symmetry of every variety in the chain, and leaves null points as they
//! are. The layout makes this the transposition that [`Lanes::hadamard`] adds to H. So H is exact for a null point,
//! and for a point it is exact every second time.

use std::array::from_fn;

use crate::field::Fp;
use crate::lanes::{Lanes, accelerated};

/// The entry that each lane of a [`Vector`] holds.
const LAYOUT: [[usize; 4]; 4] = [[0, 2, 1, 3], [4, 6, 5, 7], [8, 10, 9, 11], [12, 14, 13, 15]];
/// The same for a [`Symmetric`], in the order in which the chain finds 1/d.
const SYMMETRIC_LAYOUT: [[usize; 4]; 3] = [[0, 6, 15, 1], [4, 14, 11, 5], [6, 15, 9, 12]];
/// The lane of a [`Symmetric`], counted through its three values, that holds each entry or its twin.
const PLACES: [usize; 16] = [0, 3, 4, 11, 4, 7, 1, 5, 3, 10, 7, 6, 11, 6, 5, 2];

/// Sixteen entries.
#[derive(Clone, Copy)]
pub(super) struct Vector<V>([V; 4]);

/// The ten values of a vector that the symmetry leaves unchanged.
#[derive(Clone, Copy)]
pub(super) struct Symmetric<V>(pub(super) [V; 3]);

impl<V: Lanes> Vector<V> {
    #[inline(never)]
    pub(super) fn load(entries: &[Fp<V::Set>; 16]) -> Self {
        Self(LAYOUT.map(|row| V::load(row.map(|entry| entries[entry]))))
    }

    pub(super) fn store(&self) -> [Fp<V::Set>; 16] {
        let rows = self.0.each_ref().map(V::store);
        from_fn(|entry| rows[entry / 4][lane(entry)])
    }

    /// Where an entry is, for [`Lanes::gather`].
    #[inline(always)]
    pub(super) fn at(&self, entry: usize) -> (&V, usize) {
        (&self.0[entry / 4], lane(entry))
    }

    pub(super) fn hadamard(&mut self) -> &mut Self {
        V::hadamard(&mut self.0);
        self
    }

    pub(super) fn square(&mut self) -> &mut Self {
        self.0.iter_mut().for_each(V::square_in_place);
        self
    }

    pub(super) fn multiply(&mut self, other: &Self) -> &mut Self {
        for (row, factor) in self.0.iter_mut().zip(&other.0) {
            row.multiply(factor);
        }
        self
    }
}

impl<V: Lanes> Symmetric<V> {
    pub(super) fn compress(vector: &Vector<V>) -> Self {
        accelerated!(V, {
            let [x, y, z] = SYMMETRIC_LAYOUT;
            let at = |entry| vector.at(entry);
            Self([gather(x, at), gather(y, at), gather(z, at)])
        })
    }

    pub(super) fn expand(&self) -> Vector<V> {
        accelerated!(V, {
            let [a, b, c, d] = LAYOUT;
            let at = |entry: usize| (&self.0[PLACES[entry] / 4], PLACES[entry] % 4);
            Vector([gather(a, at), gather(b, at), gather(c, at), gather(d, at)])
        })
    }

    /// Replaces each entry by the product of the others. Returns four values whose product is that of all entries.
    pub(super) fn invert(&mut self) -> V {
        accelerated!(V, {
            let [x, y, z] = &mut self.0;
            let xy = x.times(y);
            let lane = xy.times(z);
            let neighbour = lane.permute([1, 0, 3, 2]);
            let other_lanes = neighbour.times(&lane.times(&neighbour).permute([2, 3, 0, 1]));
            let all_but_xy = other_lanes.times(z);
            std::mem::swap(x, y);
            x.multiply(&all_but_xy);
            y.multiply(&all_but_xy);
            *z = other_lanes.times(&xy);
            lane
        })
    }
}

#[inline(always)]
const fn lane(entry: usize) -> usize {
    LAYOUT[0][entry % 4]
}

#[inline(always)]
fn gather<'a, V: Lanes>([a, b, c, d]: [usize; 4], at: impl Fn(usize) -> (&'a V, usize)) -> V {
    V::gather([at(a), at(b), at(c), at(d)])
}
