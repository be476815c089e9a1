//! The one encoding that a curve shares with its conjugate and with all curves isomorphic to either.

use subtle::{Choice, ConditionallySelectable};

use crate::field::{Fp2, MAX_ELEMENT_LEN, Parameters};

/// The six values of A that describe one curve.
pub(crate) struct Coefficients<P: Parameters>([Fp2<P>; 6]);

impl<P: Parameters> Coefficients<P> {
    /// From the x-coordinate of a point of order 4 whose double is not (0, 0).
    ///
    /// They are ±2(t⁴ + 1)/(t⁴ − 1), for t = x, (x + 1)/(x − 1) and (x + i)/(x − i).
    #[inline(never)]
    pub(crate) fn new([x, z]: [Fp2<P>; 2]) -> Self {
        let ts = [[x, z], [x + z, x - z], [x + z.times_i(), x - z.times_i()]];
        let powers = ts.map(|t| t.map(|part| part.square().square()));
        let denominators = powers.map(|[x, z]| x - z);
        let inverse = (denominators[0] * denominators[1] * denominators[2]).invert();
        let [a, b, c] = std::array::from_fn(|k| {
            let [x, z] = powers[k];
            (x + z).double() * denominators[(k + 1) % 3] * denominators[(k + 2) % 3] * inverse
        });
        Self([a, -a, b, -b, c, -c])
    }

    /// The encoding of the largest of the six and their conjugates, comparing imaginary parts first.
    #[inline(never)]
    pub(crate) fn normal_form(&self) -> Vec<u8> {
        let mut largest = [[0; MAX_ELEMENT_LEN]; 2];
        for coefficient in self.0 {
            let re = coefficient.re.encode();
            for im in [coefficient.im, -coefficient.im] {
                let candidate = [re, im.encode()];
                let larger = is_less(largest.as_flattened(), candidate.as_flattened());
                for (byte, new) in largest
                    .as_flattened_mut()
                    .iter_mut()
                    .zip(candidate.as_flattened())
                {
                    byte.conditional_assign(new, larger);
                }
            }
        }
        largest
            .each_ref()
            .map(|part| &part[..P::ELEMENT_LEN])
            .concat()
    }

    #[inline(never)]
    pub(crate) fn contains_vartime(&self, value: Fp2<P>) -> bool {
        self.0
            .iter()
            .any(|&coefficient| (coefficient - value).is_zero_vartime())
    }
}

/// Compares little-endian integers of the same whole number of 32-bit words.
fn is_less(a: &[u8], b: &[u8]) -> Choice {
    let word = |bytes: &[u8; 4]| i64::from(u32::from_le_bytes(*bytes));
    let words = a.as_chunks().0.iter().zip(b.as_chunks().0);
    let borrow = words.fold(0, |borrow, (a, b)| (word(a) - word(b) + borrow) >> 32);
    Choice::from(borrow as u8 & 1)
}
