//! The back ends for x86-64, which share all but their multiplier.
//!
//! An element x is held as x·R, in N limbs of radix 2^w. Limb k of all four elements fills one 256-bit register.
//!
//! - A *term* is the result of a product. It lies in [0, 2p), and its limbs in [0, 2^w).
//! - Sums and differences work limb by limb, and may go below zero. They have at most 16 terms, and subtract at most 8.
//! - [`Vectors::carry`] adds 16p to such a sum, and brings its limbs back into [0, 2^w). The result is below 48p.
//! - A product takes terms or carried sums. R is a power of 2^w above 48²·p, so the result is a term again.

mod avx2;
mod ifma;
mod product;
mod word;

use std::array::from_fn;
use std::marker::PhantomData;

pub(crate) use avx2::Avx2;
pub(crate) use ifma::Ifma;
#[cfg(any(test, feature = "unstable-lab"))]
pub(crate) use ifma::IfmaModel;
use subtle::Choice;

use self::word::Word;
use super::{Lanes, accelerated};
use crate::field::{Fp, Multiply, Parameters, hadamard, split};

/// The second and fourth lane, for [`Word::blend`].
const ODD_LANES: i32 = 0b1100_1100;

/// [`Vectors::from_limbs`] with the closure inlined, so that it gets the instructions of its caller.
macro_rules! limbwise {
    (|$index:pat_param| $limb:expr) => {
        Self::from_limbs(
            #[inline(always)]
            |$index| $limb,
        )
    };
}
use limbwise;

/// The instructions that multiply limbs. No method but `is_available` may run unless that one has said yes.
pub(crate) trait Multiplier: Copy + Send + Sync + 'static {
    /// Whether operands have room above a limb: one bit for a sum of two limbs, and another to double that sum.
    const HAS_SPARE_BITS: bool;

    fn is_available() -> bool;

    /// Runs `work` in a function of its own, which is compiled for these instructions.
    fn accelerated<R>(work: impl FnOnce() -> R) -> R;

    /// Adds a product of two limbs to a column.
    fn multiply_add(column: Column, a: Word, b: Word) -> Column;
}

/// A sum of products of limbs: `low` + 2^w·`high`.
#[derive(Clone, Copy)]
pub(crate) struct Column {
    low: Word,
    high: Word,
}

/// Four elements of F_p, in `N` limbs of `W` bits.
#[derive(Clone, Copy)]
pub(crate) struct Vectors<P, M, const N: usize, const W: usize> {
    limbs: [Word; N],
    marker: PhantomData<(P, M)>,
}

impl<P: Parameters, M: Multiplier, const N: usize, const W: usize> Vectors<P, M, N, W> {
    /// R = 2^(w·ROWS).
    pub(crate) const ROWS: usize = {
        assert!(N * W >= P::BITS + 6 && W <= P::F);
        // A column has N products, one more from the reduction, and a carry.
        assert!(!M::HAS_SPARE_BITS || ((N + 2) as u128) << (2 * W) <= 1 << 64);
        if N * W >= P::BITS + 12 { N } else { N + 1 }
    };
    const MASK: i64 = (1 << W) - 1;

    /// The limbs of 16p, each of which but the last has borrowed 16·2^w from the next.
    const OFFSET: [i64; N] = {
        let mut limbs = [0; N];
        let mut index = 0;
        while index < N {
            let borrowed = if index + 1 < N { 16 << W } else { 0 };
            limbs[index] = Self::limb_of_c(P::F + 4, index) + borrowed - 16;
            index += 1;
        }
        limbs
    };

    /// A limb of c·2^shift.
    const fn limb_of_c(shift: usize, index: usize) -> i64 {
        let shifted = (P::C as i128) << (shift % W);
        match index.checked_sub(shift / W) {
            Some(place @ 0..2) => (shifted >> (place * W)) as i64 & Self::MASK,
            _ => 0,
        }
    }

    #[inline(always)]
    fn from_limbs(mut limb: impl FnMut(usize) -> Word) -> Self {
        let mut limbs = [Word::splat(0); N];
        for (index, slot) in limbs.iter_mut().enumerate() {
            *slot = limb(index);
        }
        Self {
            limbs,
            marker: PhantomData,
        }
    }

    /// The elements whose multiples by R have these limbs.
    pub(crate) fn raw(lanes: [[i64; N]; 4]) -> Self {
        Self::from_limbs(|k| Word::from([lanes[0][k], lanes[1][k], lanes[2][k], lanes[3][k]]))
    }

    /// The limbs of each lane.
    pub(crate) fn lanes(&self) -> [[i64; N]; 4] {
        from_fn(|lane| from_fn(|k| <[i64; 4]>::from(self.limbs[k])[lane]))
    }

    /// Makes a sum or difference fit for a product.
    #[inline(always)]
    fn carry(&self) -> Self {
        let mut carry = Word::splat(0);
        limbwise!(|index| {
            Self::carry_limb(
                self.limbs[index] + Word::splat(Self::OFFSET[index]),
                &mut carry,
            )
        })
    }

    #[inline(always)]
    fn carry_limb(limb: Word, carry: &mut Word) -> Word {
        let sum = limb + *carry;
        *carry = sum >> W;
        sum & Word::splat(Self::MASK)
    }
}

impl<P: Parameters, M: Multiplier, const N: usize, const W: usize> Multiply
    for Vectors<P, M, N, W>
{
    type Set = P;

    #[inline(always)]
    fn times(&self, other: &Self) -> Self {
        let mut product = *self;
        product.multiply(other);
        product
    }

    #[inline(always)]
    fn square(&self) -> Self {
        let mut square = *self;
        square.square_in_place();
        square
    }
}

impl<P: Parameters, M: Multiplier, const N: usize, const W: usize> Lanes for Vectors<P, M, N, W> {
    fn is_available() -> bool {
        M::is_available()
    }

    #[inline(always)]
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        M::accelerated(work)
    }

    #[inline(never)]
    fn load(elements: [Fp<P>; 4]) -> Self {
        let r = Fp::integer(1 << W).power(Self::ROWS as u64);
        let mut lanes = [[0; N]; 4];
        for (limbs, element) in lanes.iter_mut().zip(&elements) {
            split(&element.times(&r).encode(), W, limbs);
        }
        Self::raw(lanes)
    }

    #[inline(never)]
    fn store(&self) -> [Fp<P>; 4] {
        let plain = accelerated!(M, {
            let one = limbwise!(|index| Word::splat(i64::from(index == 0)));
            self.carry().times(&one)
        });
        plain.lanes().map(|limbs| Fp::from_digits(&limbs, W))
    }

    #[inline(always)]
    fn gather([a, b, c, d]: [(&Self, usize); 4]) -> Self {
        let lanes = [a.1, b.1, c.1, d.1];
        limbwise!(|k| {
            let low = a.0.limbs[k]
                .permute(lanes)
                .blend::<0b0000_1100>(b.0.limbs[k].permute(lanes));
            let high = c.0.limbs[k]
                .permute(lanes)
                .blend::<0b1100_0000>(d.0.limbs[k].permute(lanes));
            low.blend::<0b1111_0000>(high)
        })
    }

    #[inline(always)]
    fn swap_if(a: &mut Self, b: &mut Self, choice: Choice) {
        let mask = Word::splat(-i64::from(choice.unwrap_u8()));
        for (a, b) in a.limbs.iter_mut().zip(&mut b.limbs) {
            let difference = (*a - *b) & mask;
            *a = *a - difference;
            *b = *b + difference;
        }
    }

    #[inline(always)]
    fn butterfly(&self) -> Self {
        limbwise!(|k| self.limbs[k].butterfly_halves())
    }

    #[inline(always)]
    fn multiply(&mut self, other: &Self) {
        accelerated!(M, *self = self.product(other));
    }

    #[inline(always)]
    fn square_in_place(&mut self) {
        accelerated!(M, *self = self.product_with_itself());
    }

    #[inline(always)]
    fn hadamard(rows: &mut [Self; 4]) {
        accelerated!(M, {
            let mut carries = [Word::splat(0); 4];
            for k in 0..N {
                // What is added to the first entry is added to every entry of the transform.
                let first = rows[0].limbs[k] + Word::from([Self::OFFSET[k], 0, 0, 0]);
                let limbs = hadamard([first, rows[1].limbs[k], rows[2].limbs[k], rows[3].limbs[k]]);
                let limbs = hadamard(Word::transpose(limbs));
                for row in 0..4 {
                    rows[row].limbs[k] = Self::carry_limb(limbs[row], &mut carries[row]);
                }
            }
        });
    }

    #[inline(always)]
    fn complex_multiply(&mut self, other: &Self) {
        accelerated!(M, {
            let mut straight = other.carry();
            let mut crossed = straight.permute([1, 0, 3, 2]);
            *self = self.carry();
            straight.multiply(self);
            crossed.multiply(self);
            for k in 0..N {
                let [first, second] = straight.limbs[k].interleave(crossed.limbs[k]);
                self.limbs[k] = (first - second).blend::<ODD_LANES>(first + second);
            }
        });
    }

    #[inline(always)]
    fn complex_multiply_second(&mut self, other: &Self) {
        accelerated!(M, {
            *self = self.permute([2, 3, 2, 3]).carry();
            self.multiply(&other.permute([2, 3, 3, 2]));
            for limb in &mut self.limbs {
                let first = limb.permute([0, 2, 0, 2]);
                let second = limb.permute([1, 3, 1, 3]);
                *limb = (first - second).blend::<ODD_LANES>(first + second);
            }
        });
    }

    /// (a + b)(a − b) and 2b·a.
    #[inline(always)]
    fn complex_square(&mut self) {
        accelerated!(M, {
            let differences = limbwise!(|k| {
                let swapped = self.limbs[k].permute([1, 0, 3, 2]);
                (self.limbs[k] - swapped).blend::<ODD_LANES>(swapped)
            });
            let differences = differences.carry();
            let sums = limbwise!(|k| self.limbs[k] + self.limbs[k].permute([1, 1, 3, 3]));
            *self = sums.carry();
            self.multiply(&differences);
        });
    }
}
