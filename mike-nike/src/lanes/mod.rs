//! The back ends: four elements of F_p side by side, which is all that the long loops compute with.

mod portable;

pub(crate) use portable::Portable;
use subtle::Choice;

use crate::field::{Fp, Multiply};

/// Four elements of F_p. Arithmetic works lane by lane, and takes constant time.
///
/// An operand may be a sum or difference of up to 16 results of products.
pub(crate) trait Lanes: Multiply + Send + Sync + 'static {
    /// Runs `work` with the back end's instructions enabled. The other methods are quick only when inlined there.
    fn accelerated<R>(work: impl FnOnce() -> R) -> R;

    fn load(elements: [Fp<Self::Set>; 4]) -> Self;

    fn store(&self) -> [Fp<Self::Set>; 4];

    /// Takes each lane from the given lane of the given value. The lanes' numbers are public.
    fn gather(sources: [(&Self, usize); 4]) -> Self;

    /// Exchanges the two values if `choice` is set.
    fn swap_if(a: &mut Self, b: &mut Self, choice: Choice);

    /// (a + c, b + d, a − c, b − d), from (a, b, c, d).
    fn butterfly(&self) -> Self;

    /// The Hadamard transform of 16 entries, in place. Entry k is lane k % 4 of value k / 4.
    fn hadamard(entries: &mut [Self; 4]);

    /// Two products in F_p². Lanes 0 and 2 are the real parts, and lanes 1 and 3 the imaginary parts.
    fn complex_times(&self, other: &Self) -> Self;

    /// Two squares in F_p².
    fn complex_square(&self) -> Self;

    #[inline(always)]
    fn permute(&self, [a, b, c, d]: [usize; 4]) -> Self {
        Self::gather([(self, a), (self, b), (self, c), (self, d)])
    }
}

/// The Hadamard transform of 4 or 16 entries: entry k becomes the sum of all entries j, with the sign (−1)^(j·k).
#[inline(always)]
pub(crate) fn hadamard<T, const N: usize>(mut entries: [T; N]) -> [T; N]
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Sub<Output = T>,
{
    for layer in 0..N.ilog2() {
        for low in (0..N).filter(|low| low >> layer & 1 == 0) {
            let high = low | 1 << layer;
            let sum = entries[low] + entries[high];
            entries[high] = entries[low] - entries[high];
            entries[low] = sum;
        }
    }
    entries
}
