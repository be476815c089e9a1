//! The public key: the end of the walk whose kernel is P₀ + \[sk\]Q₀, on a fixed curve.

use crate::curve::{Coefficients, Line, Pair, bit};
use crate::field::{Fp, Fp2, Parameters};
use crate::lanes::Lanes;
use crate::strategy::Chain;

/// The starting curve, and a basis P₀, Q₀ of its 2^(e + 2)-torsion.
pub(crate) struct Start<V> {
    line: Line<V>,
    p: Pair<V>,
    p_minus_q: Pair<V>,
    /// Q₀, \[2\]Q₀, \[4\]Q₀ and so on, one for each bit of a secret key.
    doubles_of_q: Vec<Pair<V>>,
}

impl<V: Lanes> Start<V> {
    pub(crate) fn new() -> Self {
        let (a, xs) = starting_curve_vartime();
        let line = Line::new(a);
        let [p, q, p_minus_q] = xs.map(|x| line.clear_cofactor([x, Fp2::integer(1)]));
        let doubles = std::iter::successors(Some(q), |point| Some(line.doubled(point, 1)));
        let doubles_of_q = doubles.take(V::Set::E).collect();
        Self {
            line,
            p,
            p_minus_q,
            doubles_of_q,
        }
    }

    pub(crate) fn public_key(&self, secret: &[u8]) -> Vec<u8> {
        // The kernel's order is 2^(e + 2), so a point of order 4 is left after e/2 steps.
        let mut line = self.line;
        let left = line.walk(&self.kernel(secret), V::Set::E / 2 + 1);
        Coefficients::new(left.store()).normal_form()
    }

    /// P₀ + \[sk\]Q₀, by a three-point ladder from the lowest bit up.
    fn kernel(&self, secret: &[u8]) -> Pair<V> {
        // These two always differ by the next double of Q₀.
        let mut sum = self.p;
        let mut difference = self.p_minus_q;
        let mut swapped = 0;
        for (index, double) in self.doubles_of_q.iter().enumerate() {
            let bit = bit(secret, index);
            Pair::swap_if(&mut sum, &mut difference, (swapped ^ bit).into());
            swapped = bit;
            // A set bit adds the double to the sum, and a clear one takes it from the difference.
            difference.add(double, &sum);
        }
        Pair::swap_if(&mut sum, &mut difference, swapped.into());
        sum
    }
}

/// A chain of 4-isogenies.
impl<V: Lanes> Chain for Line<V> {
    type Point = Pair<V>;
    const SPLIT: usize = 47;

    fn descend(&mut self, point: &mut Pair<V>, levels: usize) {
        self.double(point, 2 * levels);
    }

    fn step(&mut self, kernel: &Pair<V>, others: &mut [Pair<V>]) {
        *self = kernel.four_isogeny(others);
    }
}

/// A₀ = −3/√2, and the x-coordinates that the cofactor takes to P₀, Q₀ and P₀ − Q₀.
///
/// No public key depends on the choice of the square roots.
#[inline(never)]
fn starting_curve_vartime<P: Parameters>() -> (Fp2<P>, [Fp2<P>; 3]) {
    let is_square = |n| Fp::<P>::integer(n).is_square_vartime();
    let mut n = 2;
    while is_square(n + 1) || !is_square(n * n * n - n) {
        n += 1;
    }
    let [r0, r1, r2] = [n - 1, n, n + 1].map(|n| Fp2::integer(n).sqrt_vartime());
    let w = Fp2::integer(n) + r0 * r1 + (r0 + r1) * r2;
    let h = Fp2::real(Fp::half()).sqrt_vartime();
    let one = Fp2::integer(1);
    let third = ((w.square() - one) * w.double().invert()).times_i();
    (
        h * Fp2::integer(-3),
        [one + w, one - w, one + third].map(|x| h * x),
    )
}
