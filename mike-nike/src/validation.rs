//! The checks of a public key, which also find the basis that a derivation needs. All of this is public.

use crate::curve::{Coefficients, Line, Pair, Point};
use crate::error::KeyDefect;
use crate::field::{Fp, Fp2, Parameters};
use crate::lanes::Lanes;

/// Some hostile keys have no good candidate at all. An honest key meets this limit with probability 2⁻¹²⁸.
const MAX_CANDIDATES: usize = 128;

/// A supersingular curve, with a basis P, Q of its 2^(e + 2)-torsion in which a multiple of Q is (0, 0).
///
/// Every such basis gives the same shared secret. Nor does the sign of any of the four points matter.
pub(crate) struct Curve<P: Parameters> {
    pub(crate) a: Fp2<P>,
    pub(crate) p: Point<P>,
    pub(crate) q: Point<P>,
    /// ±\[2^(e − 3)\]P, of order 32.
    pub(crate) p32: Point<P>,
    /// ±\[2^(e − 3)\]Q, of order 32.
    pub(crate) q32: Point<P>,
}

/// Checks a key of the right length.
pub(crate) fn validate_vartime<V: Lanes>(key: &[u8]) -> Result<Curve<V::Set>, KeyDefect> {
    let (re, im) = key.split_at(V::Set::ELEMENT_LEN);
    let decode = |half| Fp::decode_vartime(half).ok_or(KeyDefect::NotReduced);
    let a = Fp2::new(decode(re)?, decode(im)?);
    if a.im.is_zero().into() {
        return Err(KeyDefect::CoefficientInPrimeField);
    }

    let line = Line::<V>::new(a);
    let generators = generators_vartime(a).ok_or(KeyDefect::NoBasis)?;
    let [p, q] = generators.map(|x| line.clear_cofactor(x));
    let [p32, q32] = [p, q].map(|point| line.doubled(&point, V::Set::E - 3));
    let p4 = line.doubled(&p32, 3);
    let p2 = line.doubled(&p4, 1).store();
    let q2 = line.doubled(&q32, 4).store();
    if !are_basis_of_two_torsion_vartime(a, p2, q2) {
        return Err(KeyDefect::NotSupersingular);
    }

    let coefficients = Coefficients::new(p4.store());
    if coefficients.normal_form() != key {
        return Err(KeyDefect::NotNormal);
    }
    if coefficients.contains_vartime(a.conjugate()) {
        return Err(KeyDefect::InvariantInPrimeField);
    }

    let [p, q, p32, q32] = lift_vartime(a, [p, q, p32, q32]);
    Ok(Curve { a, p, q, p32, q32 })
}

/// The x-coordinates of two points of the curve, which the cofactor takes to P and Q if the key is valid.
///
/// The first is a point R whose x is no square. There is then a point R′ with x′ = −x − A, and the second is R ± R′.
#[inline(never)]
fn generators_vartime<P: Parameters>(a: Fp2<P>) -> Option<[[Fp2<P>; 2]; 2]> {
    let one = Fp2::integer(1);
    let a_is_square = a.is_square_vartime();
    // The candidates are nA, or else −A/(1 + ni) wherever 1 + ni is no square.
    let candidates = (1..).filter_map(|n| {
        if !a_is_square {
            return Some([a.scale(Fp::integer(n)), one]);
        }
        let z = Fp2::new(one.re, Fp::integer(n));
        (!z.is_square_vartime()).then_some([-a, z])
    });
    let [x, z] = candidates
        .take(MAX_CANDIDATES)
        .find(|&x| y_squared(a, x).is_square_vartime())?;

    // y′²/y² = x′/x, and x(R ± R′) is the square of the slope (y ∓ y′)/(x − x′).
    let other_x = -(x + a * z);
    let rise = x + (x * other_x).sqrt_vartime();
    let run = (x - other_x) * x * z;
    Some([[x, z], [y_squared(a, [x, z]) * rise.square(), run.square()]])
}

/// Whether the first point has order 2 and is not (0, 0), and the second is (0, 0).
///
/// If so, 2^(2e + 4) divides the number of points, which by Hasse's bound must be (p + 1)². Where a hostile key has
/// led the formulas to an exception, Z is zero.
#[inline(never)]
fn are_basis_of_two_torsion_vartime<P: Parameters>(
    a: Fp2<P>,
    p2: [Fp2<P>; 2],
    q2: [Fp2<P>; 2],
) -> bool {
    let [p_x, p_z] = p2;
    let [q_x, q_z] = q2;
    !(p_x * p_z * q_z).is_zero_vartime()
        && y_squared(a, p2).is_zero_vartime()
        && q_x.is_zero_vartime()
}

/// Gives each point either of its y-coordinates.
fn lift_vartime<V: Lanes>(a: Fp2<V::Set>, points: [Pair<V>; 4]) -> [Point<V::Set>; 4] {
    let points = points.map(|point| point.store());
    let squares = points.map(|point| y_squared(a, point));
    let ys = Fp2::roots_vartime(squares, |values| V::load(values).inverse_root().store());
    std::array::from_fn(|k| {
        let [x, z] = points[k];
        Point {
            x: x * z,
            y: ys[k],
            z: z.square(),
        }
    })
}

/// Z⁴y², for the x-coordinate X/Z.
#[inline(never)]
fn y_squared<P: Parameters>(a: Fp2<P>, [x, z]: [Fp2<P>; 2]) -> Fp2<P> {
    let product = x * z;
    product * (x.square() + a * product + z.square())
}
