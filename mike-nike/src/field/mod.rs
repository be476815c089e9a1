//! The fields F_p and F_p², for a prime p = c·2^f − 1.

mod fp;
mod fp2;
mod jacobi;

pub(crate) use fp::Fp;
#[cfg(test)]
pub(crate) use fp::MAX_TERMS;
pub(crate) use fp2::Fp2;

/// The length of the longest encoding of an element of F_p.
pub(crate) const MAX_ELEMENT_LEN: usize = 96;

/// The numbers that define a parameter set.
pub(crate) trait Parameters: Copy + Send + Sync + 'static {
    /// The odd part of p + 1.
    const C: u64;
    /// The exponent of 2 in p + 1.
    const F: usize;
    /// The number of 2-isogenies in a secret walk.
    const E: usize;
    /// The length of p in bits.
    const BITS: usize = Self::F + Self::C.ilog2() as usize + 1;
    /// The length of the encoding of an element of F_p.
    const ELEMENT_LEN: usize = Self::BITS.div_ceil(8);
    /// The array that holds an [`Fp`].
    type Limbs: Copy + Default + AsRef<[i64]> + AsMut<[i64]> + Send + Sync;
}

/// One or several elements of F_p, as far as exponentiation needs to know them.
pub(crate) trait Multiply: Copy {
    type Set: Parameters;

    fn times(&self, other: &Self) -> Self;

    fn square(&self) -> Self;

    /// The power to a public, positive exponent.
    #[inline(never)]
    fn power(&self, exponent: u64) -> Self {
        (0..exponent.ilog2())
            .rev()
            .fold(*self, |power, bit| match exponent >> bit & 1 {
                0 => power.square(),
                _ => power.square().times(self),
            })
    }

    /// x^((p − 3)/4), which is 1/√x for a square and 1/√−x for a non-square, up to sign.
    fn inverse_root(&self) -> Self {
        // The exponent is (c − 1)·2^k + (2^k − 1), and `ones` grows to x^(2^k − 1).
        let k = Self::Set::F - 2;
        let mut ones = *self;
        for bit in (0..k.ilog2()).rev() {
            let mut shifted = ones;
            for _ in 0..k >> (bit + 1) {
                shifted = shifted.square();
            }
            ones = shifted.times(&ones);
            if k >> bit & 1 == 1 {
                ones = ones.square().times(self);
            }
        }
        ones.times(self).power(Self::Set::C - 1).times(&ones)
    }
}

/// Runs `$body` for each `$index` below `$end`, which is at most 56, with no loop left for the optimiser to keep.
macro_rules! unroll {
    ($index:ident < $end:expr => $body:block) => {
        const { assert!($end <= 56) };
        unroll!($index, $end, $body,
            0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27
            28 29 30 31 32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55)
    };
    ($index:ident, $end:expr, $body:block, $($value:literal)*) => {
        $(if const { $value < $end } {
            // The call keeps lints from judging the copies that never run.
            let $index: usize = std::convert::identity($value);
            $body
        })*
    };
}
pub(crate) use unroll;

/// Cuts a little-endian integer into limbs of up to 57 bits.
#[inline(never)]
pub(crate) fn split(bytes: &[u8], width: usize, limbs: &mut [i64]) {
    for (index, limb) in limbs.iter_mut().enumerate() {
        let start = index * width;
        let window = bytes.iter().skip(start / 8).take(8);
        let word = window.rfold(0, |word, &byte| word << 8 | u64::from(byte));
        *limb = (word >> (start % 8) & ((1 << width) - 1)) as i64;
    }
}

/// The Hadamard transform of 4 or 16 entries: entry k becomes the sum of all entries j, with the sign (−1)^(j·k).
#[inline(always)]
pub(crate) fn hadamard<T, const N: usize>(mut entries: [T; N]) -> [T; N]
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T>,
{
    for layer in 0..N.ilog2() {
        for pair in 0..N / 2 {
            let low = pair + (pair >> layer << layer);
            let high = low | 1 << layer;
            let sum = entries[low] + entries[high];
            entries[high] = entries[low] - entries[high];
            entries[low] = sum;
        }
    }
    entries
}
