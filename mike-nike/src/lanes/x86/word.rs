//! The AVX2 instructions that both back ends use, as safe operations.
//!
//! Only [`Vectors`](super::Vectors) computes with a [`Word`], and no engine hands out such lanes before their
//! multiplier has found AVX2. That is what makes each `unsafe` block here sound.

use std::arch::asm;
use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{Add, BitAnd, Shr, Sub};

/// Four lanes of 64 bits. Arithmetic wraps around.
#[derive(Clone, Copy)]
pub(crate) struct Word(pub(super) __m256i);

macro_rules! avx2 {
    ($instruction:expr) => {
        // SAFETY: the CPU has AVX2, as the module's documentation explains.
        Word(unsafe { $instruction })
    };
}

impl Word {
    #[inline(always)]
    pub(super) fn splat(value: i64) -> Self {
        Self::from([value; 4])
    }

    /// Reads a word from memory just where it is needed, so that it takes no register before or after.
    #[inline(always)]
    pub(super) fn fetch(&self) -> Self {
        // SAFETY: the pointer comes from a reference.
        Self(unsafe { std::ptr::read_volatile(&self.0) })
    }

    /// Has the word computed before any later one is fetched or settled. It costs no instruction.
    ///
    /// Otherwise the optimiser starts all columns of a product at once, runs out of registers, and leaves the carries
    /// for the end, where each waits for the last.
    #[inline(always)]
    pub(super) fn settle(self) -> Self {
        #[inline]
        #[target_feature(enable = "avx2")]
        fn barrier(mut word: __m256i) -> __m256i {
            // SAFETY: the assembly is empty.
            unsafe {
                asm!("/* {} */", inout(ymm_reg) word, options(nomem, nostack, preserves_flags))
            };
            word
        }
        avx2!(barrier(self.0))
    }

    /// Takes from `other` the 32-bit halves of lanes whose bits are set in `MASK`.
    #[inline(always)]
    pub(super) fn blend<const MASK: i32>(self, other: Self) -> Self {
        avx2!(_mm256_blend_epi32::<MASK>(self.0, other.0))
    }

    /// The optimiser finds the cheapest instruction for constant `lanes`.
    #[inline(always)]
    pub(super) fn permute(self, [a, b, c, d]: [usize; 4]) -> Self {
        let halves = |lane: usize| ((2 * lane) | ((2 * lane + 1) << 32)) as i64;
        let indices = Self::from([halves(a), halves(b), halves(c), halves(d)]);
        avx2!(_mm256_permutevar8x32_epi32(self.0, indices.0))
    }

    /// The even lanes of both words in turn, and the odd lanes.
    #[inline(always)]
    pub(super) fn interleave(self, other: Self) -> [Self; 2] {
        [
            avx2!(_mm256_unpacklo_epi64(self.0, other.0)),
            avx2!(_mm256_unpackhi_epi64(self.0, other.0)),
        ]
    }

    /// (a + c, b + d, a − c, b − d), from (a, b, c, d).
    #[inline(always)]
    pub(super) fn butterfly_halves(self) -> Self {
        let swapped = self.permute([2, 3, 0, 1]);
        (swapped + self).blend::<0b1111_0000>(swapped - self)
    }

    #[inline(always)]
    pub(super) fn transpose([a, b, c, d]: [Self; 4]) -> [Self; 4] {
        let [ab_even, ab_odd] = a.interleave(b);
        let [cd_even, cd_odd] = c.interleave(d);
        [
            avx2!(_mm256_permute2x128_si256::<0x20>(ab_even.0, cd_even.0)),
            avx2!(_mm256_permute2x128_si256::<0x20>(ab_odd.0, cd_odd.0)),
            avx2!(_mm256_permute2x128_si256::<0x31>(ab_even.0, cd_even.0)),
            avx2!(_mm256_permute2x128_si256::<0x31>(ab_odd.0, cd_odd.0)),
        ]
    }

    /// The products of the low 32 bits.
    #[inline(always)]
    pub(super) fn multiply_low(self, other: Self) -> Self {
        avx2!(_mm256_mul_epu32(self.0, other.0))
    }
}

impl Add for Word {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        avx2!(_mm256_add_epi64(self.0, other.0))
    }
}

impl Sub for Word {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        avx2!(_mm256_sub_epi64(self.0, other.0))
    }
}

impl BitAnd for Word {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        avx2!(_mm256_and_si256(self.0, other.0))
    }
}

/// Shifts in zeros.
impl Shr<usize> for Word {
    type Output = Self;

    #[inline(always)]
    fn shr(self, count: usize) -> Self {
        avx2!(_mm256_srl_epi64(self.0, _mm_cvtsi64_si128(count as i64)))
    }
}

impl From<[i64; 4]> for Word {
    #[inline(always)]
    fn from(lanes: [i64; 4]) -> Self {
        // SAFETY: both types are 32 bytes, with no invalid values.
        Self(unsafe { transmute::<[i64; 4], __m256i>(lanes) })
    }
}

impl From<Word> for [i64; 4] {
    #[inline(always)]
    fn from(word: Word) -> Self {
        // SAFETY: both types are 32 bytes, with no invalid values.
        unsafe { transmute::<__m256i, Self>(word.0) }
    }
}
