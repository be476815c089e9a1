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

#[cfg(test)]
pub(super) mod tests {
    use super::*;
    use crate::set::Toy;

    /// Asserts that `work` raises the flag if the entry of a vector of ones at one of `places` is zero, and not if none is.
    pub fn flags_each<const N: usize>(
        places: &[usize],
        work: impl Fn([Fp<Toy>; N], &mut Divisors<Toy>),
    ) {
        for place in places.iter().map(Some).chain([None]) {
            let vector = std::array::from_fn(|k| Fp::integer((Some(&k) != place).into()));
            let mut divisors = Divisors::new();
            work(vector, &mut divisors);
            assert_eq!(
                bool::from(divisors.any_is_zero()),
                place.is_some(),
                "{place:?}"
            );
        }
    }

    #[test]
    fn a_division_flags_each_zero_divisor() {
        flags_each(&[0, 1, 2, 3], |vector, divisors| {
            divisors.divide([Fp::one(); 4], vector);
        });
    }
}
