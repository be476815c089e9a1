//! The first two steps: from the curve to a surface, and on by two isogenies of surfaces.

use std::array::from_fn;

use super::divisors::{Divisors, product};
use crate::curve::Point;
use crate::field::{Fp, Fp2, Multiply, Parameters};
use crate::validation::Curve;

type Vector<P> = [Fp<P>; 4];

/// The map W, from the curve to a product of two surfaces. It is public.
pub(super) struct Surfaces<P: Parameters> {
    first: FirstStep<P>,
    /// The inverses of the dual null points of the two surfaces.
    inverse_du: Vector<P>,
    inverse_dv: Vector<P>,
}

/// The map F, from the curve to a surface.
struct FirstStep<P: Parameters> {
    a: Fp2<P>,
    p8: Point<P>,
    /// m₁² + m₂², m₀² − m₁² and m₀² − m₂², for the vector m of [`FirstStep::new`].
    c: [Fp<P>; 3],
    m0_m1: Fp<P>,
    m2_m3: Fp<P>,
    lambda_numerator: Fp<P>,
    lambda_denominator: Fp<P>,
}

impl<P: Parameters> Surfaces<P> {
    pub(super) fn new(curve: &Curve<P>, divisors: &mut Divisors<P>) -> Self {
        let p16 = curve.p32.double(curve.a);
        let q16 = curve.q32.double(curve.a);
        let first = FirstStep::new(curve.a, p16.double(curve.a), q16.double(curve.a));
        divisors.record(&[first.lambda_denominator]);

        let [p, q] = [p16, q16].map(|point| first.map(&point));
        let exchanged = |[x0, x1, x2, x3]: Vector<P>| [x0, x2, x1, x3];
        Self {
            first,
            inverse_du: inverse_dual(
                hadamard_of_squares(exchanged(p)),
                hadamard_of_squares(exchanged(q)),
                divisors,
            ),
            inverse_dv: inverse_dual(hadamard_of_squares(q), hadamard_of_squares(p), divisors),
        }
    }

    /// W(R), from \[s\]R and \[s + 1\]R.
    pub(super) fn map(&self, s: &Point<P>, s_plus_1: &Point<P>) -> [Fp<P>; 16] {
        let u = product(
            hadamard_of_squares(Fp::hadamard(self.first.map(s_plus_1))),
            self.inverse_du,
        );
        let v = Fp::hadamard(product(
            hadamard_of_squares(self.first.map(s)),
            self.inverse_dv,
        ));
        let rows: [_; 4] =
            from_fn(|k| Fp::hadamard::<4>(from_fn(|j| u[j ^ (k & 2)] * v[j ^ (k & 1)])));
        from_fn(|k| rows[k / 4][k % 4])
    }
}

impl<P: Parameters> FirstStep<P> {
    fn new(a: Fp2<P>, p8: Point<P>, q8: Point<P>) -> Self {
        // (N(x) + 1, 2 Re x, N(x) − 1, 2 Im x), times N(Z)
        let coordinates = |point: &Point<P>| {
            let [x_norm, z_norm] = [point.x, point.z].map(Fp2::norm);
            let x = (point.x * point.z.conjugate()).double();
            [x_norm + z_norm, x.re, x_norm - z_norm, x.im]
        };
        let [m0, m1, minus_m2, m3] = coordinates(&p8.double(a));
        let m2 = -minus_m2;
        let g = |point| {
            let [t0, t1, t2, t3] = coordinates(point);
            Fp::hadamard([
                (m0 * t0 - m1 * t1).square(),
                (m0 * t1 - m1 * t0).square(),
                (m2 * t2 - m3 * t3).square(),
                -(m2 * t3 + m3 * t2).square(),
            ])
        };
        let [g_p, g_q] = [&p8, &q8].map(g);
        let [s0, s1, s2] = [m0, m1, m2].map(|m| m.square());
        Self {
            a,
            p8,
            c: [s1 + s2, s0 - s1, s0 - s2],
            m0_m1: m0 * m1,
            m2_m3: m2 * m3,
            lambda_numerator: g_p[0] * g_q[2],
            lambda_denominator: g_p[2] * g_q[0],
        }
    }

    fn map(&self, point: &Point<P>) -> Vector<P> {
        // x(R ± P8) = (u ∓ v)/w
        let [r, p8] = point.with_common_z(&self.p8);
        let run_squared = (r.x - p8.x).square();
        let w = run_squared * r.z;
        let v = r.y.double() * p8.y * r.z;
        let u = (r.y.square() + p8.y.square()) * r.z - (self.a * r.z + r.x + p8.x) * run_squared;

        let product = u.square() - v.square();
        let w_squared = w.square();
        let q1 = product + w_squared;
        let q2 = product - w_squared;
        let twice_uw = u * w.double();
        let z = q1.double() * twice_uw.conjugate();
        let n = twice_uw.norm();
        let q1_norm = q1.norm();
        let real = self.m0_m1 * z.re;
        let imaginary = self.m2_m3 * z.im;

        let [c0, c1, c2] = self.c;
        let g0 = self.lambda_denominator * (c0 * q1_norm + c2 * n - real - imaginary);
        let g1 = self.lambda_denominator * c1 * q2.norm();
        let g2 = self.lambda_numerator * (c2 * q1_norm + c0 * n - real + imaginary);
        let g3 = -self.lambda_numerator * c1 * (v * w.double()).norm();
        [
            g0 + g1 + g2 - g3,
            g0 + g1 - g2 + g3,
            g0 - g1 + g2 + g3,
            g1 + g2 + g3 - g0,
        ]
    }
}

/// The inverse of the dual null point of the surface to which two points of order 8 lead, from HS of each.
fn inverse_dual<P: Parameters>(
    a: Vector<P>,
    b: Vector<P>,
    divisors: &mut Divisors<P>,
) -> Vector<P> {
    let one = Fp::one();
    let inverse = divisors.divide(
        [one, a[0], b[0], a[0] * b[1]],
        [one, a[1], b[2], a[1] * b[3]],
    );
    divisors.record(&inverse);
    inverse
}

/// HS.
#[inline(never)]
pub(super) fn hadamard_of_squares<P: Parameters, const N: usize>(vector: [Fp<P>; N]) -> [Fp<P>; N] {
    Fp::hadamard(vector.map(|entry| entry.square()))
}

#[cfg(test)]
mod tests {
    use super::super::divisors::tests::flags_each;
    use super::*;

    #[test]
    fn each_zero_divisor_is_flagged() {
        let ones = [Fp::one(); 4];
        flags_each(&[0, 1], |a, divisors| {
            inverse_dual(a, ones, divisors);
        });
        flags_each(&[0, 1, 2, 3], |b, divisors| {
            inverse_dual(ones, b, divisors);
        });
    }
}
