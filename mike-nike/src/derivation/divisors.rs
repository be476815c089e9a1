//! Division that cannot hide a zero.

use subtle::Choice;

use crate::field::{Fp, Parameters};

/// The product of everything that a derivation has divided by.
///
/// Projective formulas go on past a zero divisor, and could end in a wrong or constant secret.
pub(super) struct Divisors<P: Parameters>(Fp<P>);

impl<P: Parameters> Divisors<P> {
    pub(super) fn new() -> Self {
        Self(Fp::one())
    }

    #[inline(never)]
    pub(super) fn record(&mut self, divisors: &[Fp<P>]) {
        self.0 = divisors
            .iter()
            .fold(self.0, |product, &divisor| product * divisor);
    }

    /// The quotients, up to a common factor.
    pub(super) fn divide<const N: usize>(
        &mut self,
        mut numerators: [Fp<P>; N],
        divisors: [Fp<P>; N],
    ) -> [Fp<P>; N] {
        let mut before = divisors[0];
        let mut after = divisors[N - 1];
        for k in 1..N {
            numerators[k] = numerators[k] * before;
            numerators[N - 1 - k] = numerators[N - 1 - k] * after;
            before = before * divisors[k];
            after = after * divisors[N - 1 - k];
        }
        self.record(&[before]);
        numerators
    }

    pub(super) fn any_is_zero(&self) -> Choice {
        self.0.is_zero()
    }
}

/// The product of two vectors.
#[inline(never)]
pub(super) fn product<P: Parameters, const N: usize>(a: [Fp<P>; N], b: [Fp<P>; N]) -> [Fp<P>; N] {
    std::array::from_fn(|k| a[k] * b[k])
}
