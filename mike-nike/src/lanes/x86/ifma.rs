//! The multiplier of AVX-512 IFMA, for limbs of 52 bits, on 256-bit registers.

use std::arch::x86_64::{_mm256_madd52hi_epu64, _mm256_madd52lo_epu64};

use super::{Avx2, Column, Multiplier, Word};

#[derive(Clone, Copy)]
pub(crate) struct Ifma;

impl Multiplier for Ifma {
    const HAS_SPARE_BITS: bool = false;

    fn is_available() -> bool {
        Avx2::is_available()
            && is_x86_feature_detected!("avx512ifma")
            && is_x86_feature_detected!("avx512vl")
    }

    #[inline(always)]
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx512ifma,avx512vl")]
        fn with_ifma<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `is_available` has found the instructions.
        unsafe { with_ifma(work) }
    }

    #[inline(always)]
    fn multiply_add(column: Column, a: Word, b: Word) -> Column {
        // SAFETY: `is_available` has found the instructions.
        unsafe {
            Column {
                low: Word(_mm256_madd52lo_epu64(column.low.0, a.0, b.0)),
                high: Word(_mm256_madd52hi_epu64(column.high.0, a.0, b.0)),
            }
        }
    }
}

/// [`Ifma`] with its two instructions in scalar code, for tests under valgrind and on CPUs that have only AVX2.
#[cfg(any(test, feature = "unstable-lab"))]
#[derive(Clone, Copy)]
pub(crate) struct IfmaModel;

#[cfg(any(test, feature = "unstable-lab"))]
impl Multiplier for IfmaModel {
    const HAS_SPARE_BITS: bool = Ifma::HAS_SPARE_BITS;

    fn is_available() -> bool {
        Avx2::is_available()
    }

    #[inline(always)]
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        Avx2::accelerated(work)
    }

    #[inline(never)]
    fn multiply_add(column: Column, a: Word, b: Word) -> Column {
        const MASK: i64 = (1 << 52) - 1;
        let [mut low, mut high, a, b] = [column.low, column.high, a, b].map(<[i64; 4]>::from);
        for lane in 0..4 {
            let product = i128::from(a[lane] & MASK) * i128::from(b[lane] & MASK);
            low[lane] = low[lane].wrapping_add(product as i64 & MASK);
            high[lane] = high[lane].wrapping_add((product >> 52) as i64);
        }
        Column {
            low: low.into(),
            high: high.into(),
        }
    }
}
