//! Products and squares, column by column.

use super::{Column, Multiplier, Vectors, Word, limbwise};
use crate::field::{Parameters, unroll};

/// The most columns of any set.
const MAX_COLUMNS: usize = 56;
/// With fewer limbs, the sums of Karatsuba's method cost more than the products that it saves.
const KARATSUBA_LIMBS: usize = 20;

impl<P: Parameters, M: Multiplier, const N: usize, const W: usize> Vectors<P, M, N, W> {
    #[inline(always)]
    pub(super) fn product(&self, other: &Self) -> Self {
        if const { M::HAS_SPARE_BITS && N >= KARATSUBA_LIMBS } {
            self.karatsuba(
                other,
                #[inline(always)]
                |a, b, k| product_column::<M>(a, b, k),
            )
        } else {
            Self::reduce(
                #[inline(always)]
                |k| product_column::<M>(&self.limbs, &other.limbs, k),
            )
        }
    }

    #[inline(always)]
    pub(super) fn product_with_itself(&self) -> Self {
        if const { M::HAS_SPARE_BITS && N >= KARATSUBA_LIMBS } {
            self.karatsuba(
                self,
                #[inline(always)]
                |a, _, k| square_column::<M>(a, k),
            )
        } else {
            Self::reduce(
                #[inline(always)]
                |k| square_column::<M>(&self.limbs, k),
            )
        }
    }

    /// With halves of h limbs, and x = 2^(wh): ab = (a₀b₀ − x·a₁b₁)(1 − x) + x·(a₀ + a₁)(b₀ + b₁).
    ///
    /// The parts may wrap around, since each whole column fits.
    #[inline(always)]
    fn karatsuba(&self, other: &Self, column: impl Fn(&[Word], &[Word], usize) -> Column) -> Self {
        let h = N.div_ceil(2);
        let zero = Word::splat(0);
        let (a0, a1) = self.limbs.split_at(h);
        let (b0, b1) = other.limbs.split_at(h);
        let a_sum = limbwise!(|i| self.limbs[i] + *a1.get(i).unwrap_or(&zero));
        let b_sum = limbwise!(|i| other.limbs[i] + *b1.get(i).unwrap_or(&zero));
        let mut middle = [zero; MAX_COLUMNS];
        unroll!(k < 2 * N.div_ceil(2) - 1 => {
            middle[k] = column(&a_sum.limbs[..h], &b_sum.limbs[..h], k).low.settle();
        });
        let mut outer = [zero; MAX_COLUMNS];
        Self::reduce(
            #[inline(always)]
            |k| {
                outer[k] = column(a0, b0, k).low;
                let mut low = outer[k];
                if let Some(j) = k.checked_sub(h) {
                    outer[k] = outer[k] - column(a1, b1, j).low;
                    low = outer[k] - outer[j] + middle[j];
                }
                Column { low, high: zero }
            },
        )
    }

    /// Montgomery's reduction of the columns, which are asked for in order.
    ///
    /// Since p ≡ −1 (mod 2^w), the multiple of p that clears a column is that column's own low part. And p + 1 has
    /// at most two limbs that are not zero.
    #[inline(always)]
    fn reduce(mut column: impl FnMut(usize) -> Column) -> Self {
        // The first ROWS are the multiple of p, and the rest is the result.
        let mut digits = [Word::splat(0); MAX_COLUMNS];
        let mut carry = Word::splat(0);
        unroll!(k < Self::ROWS + N => {
            let sum = Self::add_multiple::<0>(column(k), &digits, k);
            let sum = Self::add_multiple::<1>(sum, &digits, k);
            let low = (sum.low + carry).settle();
            digits[k] = low & Word::splat(Self::MASK);
            carry = (low >> W) + sum.high;
        });
        // The result is below 2p, so the last carry is zero.
        _ = carry;
        limbwise!(|index| digits[Self::ROWS + index])
    }

    /// Adds to column `k` what the lower or the upper limb of p + 1 gives to it.
    #[inline(always)]
    fn add_multiple<const UPPER: usize>(
        sum: Column,
        digits: &[Word; MAX_COLUMNS],
        k: usize,
    ) -> Column {
        if const { Self::limb_of_c(P::F, P::F / W + UPPER) == 0 } {
            return sum;
        }
        let limb = Word::splat(const { Self::limb_of_c(P::F, P::F / W + UPPER) });
        match k.checked_sub(P::F / W + UPPER) {
            Some(row) if row < Self::ROWS => M::multiply_add(sum, digits[row], limb),
            _ => sum,
        }
    }
}

/// Column `k` of a·b.
#[inline(always)]
fn product_column<M: Multiplier>(a: &[Word], b: &[Word], k: usize) -> Column {
    let mut sum = Column {
        low: Word::splat(0),
        high: Word::splat(0),
    };
    let mut i = (k + 1).saturating_sub(b.len());
    while i <= k && i < a.len() {
        sum = M::multiply_add(sum, a[i], b[k - i].fetch());
        i += 1;
    }
    sum
}

/// Column `k` of a². It doubles one operand of each mixed product if there is room, and otherwise their sum.
#[inline(always)]
fn square_column<M: Multiplier>(a: &[Word], k: usize) -> Column {
    let mut sum = Column {
        low: Word::splat(0),
        high: Word::splat(0),
    };
    let mut i = (k + 1).saturating_sub(a.len());
    while 2 * i < k {
        let limb = if M::HAS_SPARE_BITS { a[i] + a[i] } else { a[i] };
        sum = M::multiply_add(sum, limb, a[k - i].fetch());
        i += 1;
    }
    if !M::HAS_SPARE_BITS {
        sum.low = sum.low + sum.low;
        sum.high = sum.high + sum.high;
    }
    if 2 * i == k && i < a.len() {
        sum = M::multiply_add(sum, a[i], a[i]);
    }
    sum
}
