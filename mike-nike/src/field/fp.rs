//! F_p on 64-bit words.
//!
//! An element x is held as x·R, in N signed limbs of radix 2^w, where R = 2^(wN). Sums and differences neither carry
//! nor reduce. A *term* is the result of a product: its value lies in (−p/2, 3p/2), and all its limbs but the last
//! lie in [0, 2^w). An operand may be a sum of up to [`MAX_TERMS`] terms, which test builds count and check.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use subtle::{Choice, ConditionallySelectable, ConstantTimeEq};

use super::{MAX_ELEMENT_LEN, Multiply, Parameters, hadamard, jacobi, split, unroll};

/// Twice a limb of such a sum fits an `i64`, and a column of a product fits an `i128`.
pub(crate) const MAX_TERMS: usize = 31;
/// The most limbs of any set.
const MAX_LIMBS: usize = 14;

/// An element of F_p.
#[derive(Clone, Copy)]
pub(crate) struct Fp<P: Parameters> {
    limbs: P::Limbs,
    #[cfg(test)]
    terms: usize,
}

impl<P: Parameters> Fp<P> {
    pub(crate) const N: usize = size_of::<P::Limbs>() / 8;
    /// w. It leaves R at least 16 bits above p, and divides p + 1.
    pub(crate) const RADIX: usize = match (P::BITS + 16).div_ceil(Self::N) {
        radix if radix < P::F => radix,
        _ => P::F,
    };
    const MASK: i64 = (1 << Self::RADIX) - 1;
    /// The index and the value of the only limb of p + 1 that is not zero.
    const TOP_INDEX: usize = P::F / Self::RADIX;
    const TOP: i64 = (P::C as i64) << (P::F % Self::RADIX);
    const R_SQUARED: [i64; MAX_LIMBS] = Self::power_of_two(2 * Self::N * Self::RADIX);

    #[inline(never)]
    pub(crate) fn zero() -> Self {
        Self::term(P::Limbs::default())
    }

    pub(crate) fn one() -> Self {
        Self::integer(1)
    }

    /// One half, which is (p + 1)/2.
    #[inline(never)]
    pub(crate) fn half() -> Self {
        Self::from_limbs(|index| i64::from(index + 1 == Self::TOP_INDEX) << (Self::RADIX - 1))
            * Self::integer(Self::TOP)
    }

    /// An integer of at most 56 bits and a sign.
    #[inline(never)]
    pub(crate) fn integer(value: i64) -> Self {
        Self::from_limbs(|index| if index == 0 { value } else { 0 })
    }

    /// The integer with these little-endian digits of `width` bits, which must be below 2p.
    #[cfg(target_arch = "x86_64")]
    #[inline(never)]
    pub(crate) fn from_digits(digits: &[i64], width: usize) -> Self {
        Self::from_limbs(|index| {
            let start = index * Self::RADIX;
            let overlapping = digits
                .iter()
                .enumerate()
                .take((start + Self::RADIX).div_ceil(width))
                .skip(start / width);
            let parts = overlapping.map(|(k, &digit)| match (k * width).checked_sub(start) {
                Some(gap) => digit << gap,
                None => digit >> (start - k * width),
            });
            parts.fold(0, |limb, part| limb | part) & Self::MASK
        })
    }

    /// Reads a little-endian integer of [`Parameters::ELEMENT_LEN`] bytes. `None` if it is not below p.
    #[inline(never)]
    pub(crate) fn decode_vartime(bytes: &[u8]) -> Option<Self> {
        let mut limbs = P::Limbs::default();
        split(bytes, Self::RADIX, limbs.as_mut());
        let element = Self::from_limbs(|index| limbs.as_ref()[index]);
        (element.encode()[..P::ELEMENT_LEN] == *bytes).then_some(element)
    }

    /// The least non-negative residue, little-endian, padded with zeros.
    #[inline(never)]
    pub(crate) fn encode(self) -> [u8; MAX_ELEMENT_LEN] {
        let mut bytes = [0; MAX_ELEMENT_LEN + 8];

        for (index, &limb) in self.residue().as_ref().iter().enumerate() {
            let start = index * Self::RADIX;
            let word = ((limb as u64) << (start % 8) | u64::from(bytes[start / 8])).to_le_bytes();
            bytes[start / 8..][..8].copy_from_slice(&word);
        }
        std::array::from_fn(|index| bytes[index])
    }

    #[inline(never)]
    pub(crate) fn is_zero(self) -> Choice {
        let residue = self.residue();
        let limbs = residue.as_ref().iter();
        limbs.fold(0, |any, limb| any | limb).ct_eq(&0)
    }

    /// Zero counts as a square.
    #[inline(never)]
    pub(crate) fn is_square_vartime(self) -> bool {
        let words = |element: Self| -> [u64; MAX_ELEMENT_LEN / 8] {
            let bytes = element.encode();
            std::array::from_fn(|index| u64::from_le_bytes(bytes.as_chunks().0[index]))
        };
        let mut prime = words(-Self::one());
        prime[0] += 1;
        jacobi::is_square_vartime(&mut words(self), &mut prime)
    }

    /// The inverse, or zero for zero.
    #[inline(never)]
    pub(crate) fn invert(self) -> Self {
        self.inverse_root().square().square() * self
    }

    #[inline(never)]
    pub(crate) fn double(self) -> Self {
        self + self
    }

    /// H, of 4 or 16 entries.
    #[inline(never)]
    pub(crate) fn hadamard<const K: usize>(mut entries: [Self; K]) -> [Self; K] {
        for index in 0..Self::N {
            let limbs: [_; K] = hadamard(std::array::from_fn(|k| entries[k].limbs.as_ref()[index]));
            for (entry, limb) in entries.iter_mut().zip(limbs) {
                entry.limbs.as_mut()[index] = limb;
            }
        }
        #[cfg(test)]
        {
            let terms = entries.iter().map(|entry| entry.terms).sum();
            assert!(terms <= MAX_TERMS);
            entries.iter_mut().for_each(|entry| entry.terms = terms);
        }
        entries
    }

    #[cfg(test)]
    pub(crate) fn limbs(&self) -> &[i64] {
        self.limbs.as_ref()
    }

    /// The limbs of the least non-negative residue.
    #[inline(never)]
    fn residue(self) -> P::Limbs {
        // Dividing by R leaves a value in [0, p].
        let mut limbs = (self * Self::raw(|index| i64::from(index == 0))).limbs;
        let indexed = limbs.as_ref().iter().enumerate();
        let difference = indexed.fold(0, |any, (index, limb)| any | limb ^ Self::prime_limb(index));
        let is_prime = difference.ct_eq(&0);
        for limb in limbs.as_mut() {
            limb.conditional_assign(&0, is_prime);
        }
        limbs
    }

    const fn prime_limb(index: usize) -> i64 {
        if index < Self::TOP_INDEX {
            Self::MASK
        } else if index == Self::TOP_INDEX {
            Self::TOP - 1
        } else {
            0
        }
    }

    /// The limbs of a value in [0, p] that is congruent to 2^exponent.
    const fn power_of_two(mut exponent: usize) -> [i64; MAX_LIMBS] {
        assert!(Self::RADIX <= 57 && Self::N * Self::RADIX >= P::BITS + 16);
        assert!(Self::TOP <= Self::MASK);
        let mut limbs = [0; MAX_LIMBS];
        limbs[0] = 1;
        while exponent > 0 {
            let shift = if exponent < 5 { exponent } else { 5 };
            let mut carry = 0;
            let mut index = 0;
            while index < Self::TOP_INDEX {
                carry += limbs[index] << shift;
                limbs[index] = carry & Self::MASK;
                carry >>= Self::RADIX;
                index += 1;
            }
            // p + 1 is congruent to 1.
            carry += limbs[index] << shift;
            limbs[index] = carry % Self::TOP;
            limbs[0] += carry / Self::TOP;
            exponent -= shift;
        }
        limbs
    }

    /// The element whose value, rather than its multiple by R, has these limbs.
    fn from_limbs(limb: impl Fn(usize) -> i64) -> Self {
        Self::raw(limb) * Self::raw(|index| Self::R_SQUARED[index])
    }

    #[inline(always)]
    pub(crate) fn raw(limb: impl Fn(usize) -> i64) -> Self {
        let mut limbs = P::Limbs::default();
        for (index, slot) in limbs.as_mut().iter_mut().enumerate() {
            *slot = limb(index);
        }
        Self::term(limbs)
    }

    #[inline(always)]
    fn term(limbs: P::Limbs) -> Self {
        Self {
            limbs,
            #[cfg(test)]
            terms: 1,
        }
    }

    #[inline(always)]
    fn limb_by_limb(self, other: Self, operation: impl Fn(i64, i64) -> i64) -> Self {
        let limb = |index| operation(self.limbs.as_ref()[index], other.limbs.as_ref()[index]);
        #[cfg(test)]
        assert!(self.terms + other.terms <= MAX_TERMS);
        Self {
            limbs: Self::raw(limb).limbs,
            #[cfg(test)]
            terms: self.terms + other.terms,
        }
    }

    /// Montgomery's reduction, column by column. `add_product(sum, i, j)` adds what limbs i and j give to column i + j.
    ///
    /// Since p ≡ −1 (mod 2^w), the multiple of p that clears a column is that column's own low part.
    #[inline(always)]
    fn reduce(add_product: impl Fn(i128, usize, usize) -> i128) -> Self {
        const { assert!(((Self::N * MAX_TERMS * MAX_TERMS) as u128) < 1 << (127 - 2 * Self::RADIX)) };
        // The first N are the multiple of p, and the rest is the result.
        let mut digits = [0; 2 * MAX_LIMBS];
        let mut sum = 0;
        unroll!(column < 2 * Self::N - 1 => {
            for i in column.saturating_sub(Self::N - 1)..Self::N.min(column + 1) {
                sum = add_product(sum, i, column - i);
            }
            if let Some(row) = column.checked_sub(Self::TOP_INDEX).filter(|&row| row < Self::N) {
                sum = multiply_add(sum, digits[row], Self::TOP);
            }
            digits[column] = sum as i64 & Self::MASK;
            sum >>= Self::RADIX;
        });
        digits[2 * Self::N - 1] = sum as i64;
        Self::raw(|index| digits[Self::N + index])
    }
}

impl<P: Parameters> Multiply for Fp<P> {
    type Set = P;

    #[inline(never)]
    fn times(&self, other: &Self) -> Self {
        Self::reduce(|sum, i, j| multiply_add(sum, self.limbs.as_ref()[i], other.limbs.as_ref()[j]))
    }

    #[inline(never)]
    fn square(&self) -> Self {
        let limbs = self.limbs.as_ref();
        Self::reduce(|sum, i, j| match i.cmp(&j) {
            Ordering::Less => multiply_add(sum, 2 * limbs[i], limbs[j]),
            Ordering::Equal => multiply_add(sum, limbs[i], limbs[i]),
            Ordering::Greater => sum,
        })
    }
}

impl<P: Parameters> Add for Fp<P> {
    type Output = Self;

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        self.limb_by_limb(other, |a, b| a + b)
    }
}

impl<P: Parameters> Sub for Fp<P> {
    type Output = Self;

    #[inline(never)]
    fn sub(self, other: Self) -> Self {
        self.limb_by_limb(other, |a, b| a - b)
    }
}

impl<P: Parameters> Neg for Fp<P> {
    type Output = Self;

    #[inline(never)]
    fn neg(self) -> Self {
        Self::zero() - self
    }
}

impl<P: Parameters> Mul for Fp<P> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.times(&other)
    }
}

impl<P: Parameters> ConditionallySelectable for Fp<P> {
    #[inline(never)]
    fn conditional_select(a: &Self, b: &Self, choice: Choice) -> Self {
        let limb = |index| {
            i64::conditional_select(&a.limbs.as_ref()[index], &b.limbs.as_ref()[index], choice)
        };
        Self {
            limbs: Self::raw(limb).limbs,
            #[cfg(test)]
            terms: a.terms.max(b.terms),
        }
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn multiply_add(sum: i128, a: i64, b: i64) -> i128 {
    sum + i128::from(a) * i128::from(b)
}

/// The same in three instructions. The optimiser would take twice as many, since it multiplies first and adds later.
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
#[inline(always)]
fn multiply_add(sum: i128, a: i64, b: i64) -> i128 {
    let mut low = sum as u64;
    let mut high = (sum >> 64) as i64;
    // SAFETY: every x86-64 CPU has these instructions, and they touch only the named registers and the flags.
    unsafe {
        std::arch::asm!(
            "imul {b}", "add {low}, rax", "adc {high}, rdx",
            b = in(reg) b, low = inout(reg) low, high = inout(reg) high, inout("rax") a => _, out("rdx") _,
            options(pure, nomem, nostack),
        );
    }
    i128::from(high) << 64 | i128::from(low)
}
