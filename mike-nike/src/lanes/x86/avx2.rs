//! The multiplier of AVX2, for limbs of up to 30 bits. A whole column fits 64 bits.

use super::{Column, Multiplier, Word};

#[derive(Clone, Copy)]
pub(crate) struct Avx2;

impl Multiplier for Avx2 {
    const HAS_SPARE_BITS: bool = true;

    fn is_available() -> bool {
        // Unoptimised, this code is slower than the portable code, and outgrows the part of the stack that is wiped.
        cfg!(optimised) && is_x86_feature_detected!("avx2")
    }

    #[inline(always)]
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        #[inline(never)]
        #[target_feature(enable = "avx2")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `is_available` has found the instructions.
        unsafe { with_avx2(work) }
    }

    #[inline(always)]
    fn multiply_add(column: Column, a: Word, b: Word) -> Column {
        let low = column.low + a.multiply_low(b);
        Column { low, ..column }
    }
}
