//! From the last null point to 32 bytes that do not depend on the way there.

use sha3::{Digest, Sha3_256};

use super::divisors::Divisors;
use crate::field::{Fp, Multiply, Parameters};

/// Hashes the sums of the second to fifth powers of nine values, which a change of theta structure only permutes.
#[inline(never)]
pub(super) fn hash<P: Parameters>(
    theta: &[Fp<P>; 16],
    divisors: &mut Divisors<P>,
    output: &mut [u8; 32],
) {
    let r = Fp::hadamard([theta[0], theta[6], theta[9], theta[15]]).map(|entry| entry.square());
    let h = Fp::hadamard(r);
    let t = Fp::integer(16) * theta[3] * theta[5];
    divisors.record(&r[..1]);
    let inverse = r[0].invert();
    let values =
        [1, 2, 3].map(|k| [r[k].double(), h[k] + t, h[k] - t].map(|value| value * inverse));

    let mut powers = values;
    let mut hash = Sha3_256::new();
    for _ in 2..=5 {
        let mut sum = Fp::zero();
        for (power, &value) in powers
            .as_flattened_mut()
            .iter_mut()
            .zip(values.as_flattened())
        {
            *power = *power * value;
            sum = sum + *power;
        }
        hash.update(&sum.encode()[..P::ELEMENT_LEN]);
    }
    hash.finalize_into(output.into());
}

#[cfg(test)]
mod tests {
    use super::super::divisors::tests::flags_each;
    use super::*;

    #[test]
    fn each_zero_divisor_is_flagged() {
        flags_each(&[0], |[first], divisors| {
            let mut theta = [Fp::zero(); 16];
            theta[0] = first;
            hash(&theta, divisors, &mut [0; 32]);
        });
    }
}
