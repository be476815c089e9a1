//! The back ends: four elements of F_p side by side, which is all that the long loops compute with.

mod portable;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
pub(crate) mod x86;

pub(crate) use portable::Portable;
use subtle::Choice;

use crate::field::{Fp, Multiply};

/// Evaluates an expression in [`Lanes::accelerated`], and makes sure that it is inlined there.
macro_rules! accelerated {
    ($back_end:ty, $work:expr) => {
        <$back_end>::accelerated(
            #[inline(always)]
            move || $work,
        )
    };
}
pub(crate) use accelerated;

/// Four elements of F_p. Arithmetic works lane by lane, and takes constant time.
///
/// Sums are lazy, which sets three rules:
///
/// - [`hadamard`](Self::hadamard) takes results of [`load`](Self::load), products and squares.
/// - Products and squares take those, and results of `hadamard`.
/// - The `complex` methods take results of `load` and of each other, with at most one [`butterfly`](Self::butterfly)
///   in between.
///
/// [`store`](Self::store) takes any of these. The long loops work in place, since copies took a tenth of their time.
pub(crate) trait Lanes: Multiply + Send + Sync + 'static {
    /// Whether this CPU has the back end's instructions. Nothing else may be called unless it does.
    fn is_available() -> bool;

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

    /// [`Multiply::times`] without a copy.
    fn multiply(&mut self, other: &Self);

    /// [`Multiply::square`] without a copy.
    fn square_in_place(&mut self);

    /// Applies the Hadamard transform to a 4 × 4 matrix, and transposes it. Transposing back would cost shuffles.
    fn hadamard(rows: &mut [Self; 4]);

    /// Two products in F_p². Lanes 0 and 2 are the real parts, and lanes 1 and 3 the imaginary parts.
    fn complex_multiply(&mut self, other: &Self);

    /// One product in F_p², of lanes 2 and 3, in half the time. It fills both halves. `other` must come from `load`.
    fn complex_multiply_second(&mut self, other: &Self);

    /// Two squares in F_p².
    fn complex_square(&mut self);

    #[inline(always)]
    fn permute(&self, [a, b, c, d]: [usize; 4]) -> Self {
        Self::gather([(self, a), (self, b), (self, c), (self, d)])
    }
}
