//! The shared secret: one's own walk once more, in dimension 4, starting from the peer's curve.
//!
//! Points of surfaces and of varieties of dimension 4 are vectors of 4 and 16 theta coordinates in F_p. Products,
//! quotients and squares of vectors go entry by entry. H is the Hadamard transform, and HS(v) is H(v²). Vectors are
//! projective, so each division is a product with the other divisors.
//!
//! The first three of the e steps are the *gluing*: [`surface`] has two, and [`gluing`] the third. [`chain`] takes
//! the rest, and [`invariants`] hashes the variety that it reaches.

mod chain;
mod divisors;
mod gluing;
mod invariants;
mod surface;
mod vector;

use subtle::Choice;

use self::divisors::Divisors;
use self::gluing::Multiples;
use crate::curve::{Line, Pair, Point};
use crate::field::Parameters;
use crate::lanes::Lanes;
use crate::validation::Curve;

/// Writes the shared secret. Returns whether a divisor was zero, in which case the output is worthless.
pub(crate) fn derive<V: Lanes>(
    secret: &[u8],
    curve: &Curve<V::Set>,
    output: &mut [u8; 32],
) -> Choice {
    let line = Line::<V>::new(curve.a);
    // s = (sk − 1)/2. Its lowest five bits suffice for a point of order 32.
    let multiples = |point: &Point<V::Set>, bit_count: usize| {
        let xs = line.ladder(&Pair::load([point.x, point.z]), secret, 1..1 + bit_count);
        Multiples::recover(point, xs.map(|x| x.store()), curve.a)
    };
    let basis = [&curve.p, &curve.q].map(|point| multiples(point, V::Set::E - 1));
    let basis32 = [&curve.p32, &curve.q32].map(|point| multiples(point, 5));

    let mut divisors = Divisors::new();
    let glued = gluing::glue(curve, &basis, &basis32, &mut divisors);
    let null_point = chain::walk::<V>(&glued, &mut divisors);
    invariants::hash(&null_point, &mut divisors, output);
    divisors.any_is_zero()
}
