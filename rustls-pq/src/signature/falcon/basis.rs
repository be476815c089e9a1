//! Checking a secret key before PQClean signs with it.
//!
//! The signer draws until a signature is short enough. With a key that is no basis of the lattice,
//! such as one with a blanked part, it never returns.

use zeroize::Zeroizing;

const Q: i64 = 12289;

/// Coefficients modulo x^n + 1.
type Polynomial = Zeroizing<Vec<i64>>;

/// Whether f, g and F of `secret_key` solve f G - g F = q, with G = h F mod q for the public h.
///
/// The keys must have the lengths of one size of Falcon. Only the result depends on the secret.
pub(super) fn solves_ntru_equation(secret_key: &[u8], public_key: &[u8]) -> bool {
    // After a header byte: h in 14 bits a coefficient; or f and g in 5 or 6 bits, and F in 8.
    let secret = &secret_key[1..];
    let public = &public_key[1..];
    let n = public.len() * 8 / 14;
    let (small, big_f) = secret.split_at(secret.len() - n);
    let (f, g) = small.split_at(small.len() / 2);
    let [f, g, big_f] = [f, g, big_f].map(|packed| unpack(packed, n, true));

    let mut big_g = multiply(&unpack(public, n, false), &big_f);
    for coefficient in big_g.iter_mut() {
        // Far above any product's size, so that the remainder needs no correction of its sign.
        const OFFSET: i64 = Q << 32;
        *coefficient = (*coefficient + OFFSET + Q / 2) % Q - Q / 2;
    }
    let left = multiply(&f, &big_g);
    let mut right = multiply(&g, &big_f);
    right[0] += Q;
    (left.iter().zip(right.iter())).fold(0, |differences, (l, r)| differences | (l ^ r)) == 0
}

/// `n` integers of equal width, most significant bit first.
fn unpack(bytes: &[u8], n: usize, signed: bool) -> Polynomial {
    let width = bytes.len() * 8 / n;
    let bit = |at: usize| i64::from(bytes[at / 8] >> (7 - at % 8) & 1);
    let coefficient = |start: usize| {
        let top = if signed { -bit(start) } else { bit(start) };
        (start + 1..start + width).fold(top, |value, at| 2 * value + bit(at))
    };
    Zeroizing::new((0..n).map(|index| coefficient(index * width)).collect())
}

fn multiply(a: &[i64], b: &[i64]) -> Polynomial {
    let n = a.len();
    let mut product = Zeroizing::new(vec![0; 2 * n]);
    for (shift, a) in a.iter().enumerate() {
        for (sum, b) in product[shift..].iter_mut().zip(b) {
            *sum += a * b;
        }
    }
    Zeroizing::new((0..n).map(|i| product[i] - product[n + i]).collect())
}
