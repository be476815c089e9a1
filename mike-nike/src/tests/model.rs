//! MIKE on small primes, as plainly as it can be written: affine points, real divisions, and no stack of multiples.
//! It shares no code with the crate.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Neg, Sub};

use sha3::{Digest, Sha3_256};

use crate::error::KeyDefect;

/// Im and Re of an element of F_p², in the order in which the normal form compares them. Division by zero gives zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct F<const P: i64>(pub i64, pub i64);

macro_rules! operator {
    ($trait:ident, $method:ident, |$a:ident, $b:ident| $result:expr) => {
        impl<const P: i64> $trait for F<P> {
            type Output = Self;

            fn $method(self, $b: Self) -> Self {
                let $a = self;
                let F::<P>(im, re) = $result;
                F(im.rem_euclid(P), re.rem_euclid(P))
            }
        }
    };
}
operator!(Add, add, |a, b| F(a.0 + b.0, a.1 + b.1));
operator!(Sub, sub, |a, b| F(a.0 - b.0, a.1 - b.1));
operator!(Mul, mul, |a, b| F(
    a.0 * b.1 + a.1 * b.0,
    a.1 * b.1 - a.0 * b.0
));
operator!(Div, div, |a, b| a * b.conj() * b.norm().pow(P - 2));

impl<const P: i64> Neg for F<P> {
    type Output = Self;

    fn neg(self) -> Self {
        n(0) - self
    }
}

fn n<const P: i64>(value: i64) -> F<P> {
    F(0, value.rem_euclid(P))
}

impl<const P: i64> F<P> {
    const I: Self = F(1, 0);
    const LEN: usize = P.ilog2() as usize / 8 + 1;

    pub fn encode(self) -> Vec<u8> {
        [self.1, self.0]
            .iter()
            .flat_map(|part| part.to_le_bytes().into_iter().take(Self::LEN))
            .collect()
    }

    pub fn conj(self) -> Self {
        F((P - self.0) % P, self.1)
    }

    fn norm(self) -> Self {
        self * self.conj()
    }

    fn pow(self, exponent: i64) -> Self {
        match exponent {
            0 => n(1),
            _ if exponent % 2 == 0 => (self * self).pow(exponent / 2),
            _ => self * self.pow(exponent - 1),
        }
    }

    /// Adj and Rodríguez-Henríquez's method.
    fn sqrt(self) -> Option<Self> {
        let alpha = self.pow((P - 1) / 2);
        let factor = if alpha == n(-1) {
            Self::I
        } else {
            (alpha + n(1)).pow((P - 1) / 2)
        };
        Some(factor * self.pow((P + 1) / 4)).filter(|&root| root * root == self)
    }
}

/// `None` is the neutral element.
type Point<const P: i64> = Option<[F<P>; 2]>;

/// The curve with this coefficient, in a set whose walk has e = f − 2 steps.
#[derive(Clone, Copy)]
pub struct Curve<const P: i64>(pub F<P>);

impl<const P: i64> Curve<P> {
    const E: u32 = (P + 1).trailing_zeros() - 2;
    const COFACTOR: i64 = (P + 1) >> (Self::E + 2);

    fn lift(self, x: F<P>) -> Point<P> {
        Some([x, (x * (x * (x + self.0) + n(1))).sqrt()?])
    }

    fn add(self, first: Point<P>, second: Point<P>) -> Point<P> {
        let (Some([x1, y1]), Some([x2, y2])) = (first, second) else {
            return first.or(second);
        };
        let slope = match x1 == x2 {
            true if y1 == -y2 => return None,
            true => (x1 * (n(3) * x1 + n(2) * self.0) + n(1)) / (n(2) * y1),
            false => (y2 - y1) / (x2 - x1),
        };
        let x = slope * slope - self.0 - x1 - x2;
        Some([x, slope * (x1 - x) - y1])
    }

    fn times(self, scalar: i64, point: Point<P>) -> Point<P> {
        match scalar {
            0 => None,
            ..0 => self.times(-scalar, point.map(|[x, y]| [x, -y])),
            _ if scalar % 2 == 0 => self.times(scalar / 2, self.add(point, point)),
            _ => self.add(point, self.times(scalar - 1, point)),
        }
    }

    /// The end of the walk whose kernel is P₀ + \[secret\]Q₀, as its six coefficients.
    pub fn walk(secret: i64) -> [F<P>; 6] {
        let is_square = |value| n::<P>(value).sqrt().unwrap().0 == 0;
        let m = (2..)
            .find(|m| is_square(m * m * m - m) && !is_square(m + 1))
            .unwrap();
        let [r0, r1, r2] = [m - 1, m, m + 1].map(|value| n(value).sqrt().unwrap());
        let w = n(m) + r0 * r1 + r0 * r2 + r1 * r2;
        let h = n(1) / n(2).sqrt().unwrap();
        let mut curve = Self(n(-3) * h);
        let xs = [w, -w, F::I * (w * w - n(1)) / (n(2) * w)];
        let [p, q, difference] =
            xs.map(|x| curve.times(Self::COFACTOR, curve.lift(h * (n(1) + x))));
        let sign = if curve.add(p, q).unwrap()[0] == difference.unwrap()[0] {
            -1
        } else {
            1
        };
        let [mut z, _] = curve.add(p, curve.times(sign * secret, q)).unwrap();
        for j in 0..Self::E / 2 {
            let [k, _] = curve.times(1 << (Self::E - 2 * j), curve.lift(z)).unwrap();
            let u = z * z - n(1);
            let v = (k * z - n(1)).pow(2);
            let w = (z - k).pow(2);
            z = v * (v + u) / (w * (w - u));
            curve = Self(n(4) * k.pow(4) - n(2));
        }
        coefficients(z)
    }

    /// The basis P, Q of a valid key.
    pub fn validate(self) -> Result<[Point<P>; 2], KeyDefect> {
        let a = self.0;
        if a.0 == 0 {
            return Err(KeyDefect::CoefficientInPrimeField);
        }
        let candidates = (1..).filter_map(|k| match a.sqrt() {
            None => Some(n(k) * a),
            Some(_) => {
                (n::<P>(1 + k * k).sqrt().unwrap().0 != 0).then(|| -a / (n(1) + n(k) * F::I))
            }
        });
        let z = candidates
            .take(128)
            .find(|&z| self.lift(z).is_some())
            .ok_or(KeyDefect::NoBasis)?;
        let p = self.times(Self::COFACTOR, self.lift(z));
        let q = self.add(p, self.times(-Self::COFACTOR, self.lift(-z - a)));
        let p_is_good = self
            .times(2 << Self::E, p)
            .is_some_and(|[x, y]| y == n(0) && x != n(0));
        if !p_is_good || self.times(2 << Self::E, q) != Some([n(0); 2]) {
            return Err(KeyDefect::NotSupersingular);
        }
        let six = coefficients(self.times(1 << Self::E, p).unwrap()[0]);
        if normal_form(six) != a {
            return Err(KeyDefect::NotNormal);
        }
        if six.contains(&a.conj()) {
            return Err(KeyDefect::InvariantInPrimeField);
        }
        Ok([p, q])
    }

    /// The shared secret with a valid key, or `None` after a zero divisor.
    pub fn derive(self, secret: i64) -> Option<[u8; 32]> {
        let (mut theta, mut kernel) = self.glue((secret - 1) / 2)?;
        for left in (1..=Self::E - 3).rev() {
            let double = |x| divide(h(divide(square(hs(x)), hs(theta))?), theta);
            let [a, b] = kernel.map(|x| (1..left).try_fold(x, |x, _| double(x)).map(hs));
            let [a, b] = [a?, b?];
            let d = follow(&[
                (a, 0, 4),
                (a, 2, 6),
                (b, 6, 14),
                (b, 7, 15),
                (a, 15, 11),
                (a, 13, 9),
                (b, 9, 1),
                (a, 1, 5),
                (a, 8, 12),
            ])?;
            theta = h(d);
            kernel = [h(divide(hs(kernel[0]), d)?), h(divide(hs(kernel[1]), d)?)];
        }
        let r = square(h([theta[0], theta[6], theta[9], theta[15]]));
        let t = n(16) * theta[3] * theta[5];
        let values = [1, 2, 3].map(|k| [n(2) * r[k], h(r)[k] + t, h(r)[k] - t]);
        let values: [_; 9] = divide(values.as_flattened().try_into().unwrap(), [r[0]; 9])?;
        let sums = (2..=5).map(|k| values.iter().fold(n(0), |sum, value| sum + value.pow(k)));
        let encoded: Vec<_> = sums
            .flat_map(|sum| sum.encode().into_iter().take(F::<P>::LEN))
            .collect();
        Some(Sha3_256::digest(encoded).into())
    }

    /// The first null point in dimension 4, and the two points that determine the chain.
    fn glue(self, s: i64) -> Option<([F<P>; 16], [[F<P>; 16]; 2])> {
        let [p, q] = self.validate().unwrap();
        let [[p32, p16, p8, p4], [q32, q16, q8, _]] =
            [p, q].map(|r| from_fn(|k| self.times(1 << (Self::E - 3) << k, r)));
        let f = self.first_step(p4, p8, q8)?;
        let dual = |x, y| {
            let [a, b]: [[_; 4]; 2] = [x, y].map(hs);
            divide(
                [n(1), a[1], b[2], a[1] * b[3]],
                [n(1), a[0], b[0], a[0] * b[1]],
            )
        };
        let exchanged = |[a, b, c, d]: [_; 4]| [a, c, b, d];
        let du = dual(exchanged(f(p16)), exchanged(f(q16)))?;
        let dv = dual(f(q16), f(p16))?;
        let w = |r| {
            let u = divide(hs(h(f(self.times(s + 1, r)))), du)?;
            let v = h(divide(hs(f(self.times(s, r))), dv)?);
            Some(from_fn::<_, 16, _>(|k| {
                h::<P, 4>(from_fn(|j| u[j ^ (k >> 2 & 2)] * v[j ^ (k >> 2 & 1)]))[k % 4]
            }))
        };

        let [k1, k2, k3, k4] =
            [q32, p32, self.add(q32, p32), self.add(q32, p16)].map(|r| w(r).map(hs));
        let [k1, k2, k3, k4] = [k1?, k2?, k3?, k4?];
        let d = follow(&[
            (k1, 0, 4),
            (k1, 2, 6),
            (k2, 0, 8),
            (k2, 1, 9),
            (k3, 0, 12),
            (k3, 3, 15),
        ])?;
        let mut tau = [n(0); 16];
        for k in [0, 1, 2, 3, 8, 9, 15, 10] {
            tau[k] = if k == 10 {
                tau[0] * k4[2] * d[8] / (k4[8] * d[2])
            } else {
                k1[k] / d[k]
            };
            tau[k ^ 4] = tau[k];
        }
        let t = |r| {
            let plus = w(self.add(r, q32))?;
            let minus = w(self.add(r, self.times(-1, q32)))?;
            Some(h(divide(h(from_fn(|k| plus[k] * minus[k])), tau)?))
        };
        Some((h(d), [t(q)?, t(p)?]))
    }

    /// The map F.
    fn first_step(
        self,
        p4: Point<P>,
        p8: Point<P>,
        q8: Point<P>,
    ) -> Option<impl Fn(Point<P>) -> [F<P>; 4]> {
        let [z, _] = p4?;
        let [m0, m1, m2, m3] = [n(1) + z.norm(), n(2 * z.1), n(1) - z.norm(), n(2 * z.0)];
        let [gp, gq] = [p8?, q8?].map(|[z, _]| {
            let [t0, t1, t2, t3] = [z.norm() + n(1), n(2 * z.1), z.norm() - n(1), n(2 * z.0)];
            let [a, b, c, d] = square([
                m0 * t0 - m1 * t1,
                m0 * t1 - m1 * t0,
                m2 * t2 - m3 * t3,
                m2 * t3 + m3 * t2,
            ]);
            h([a, b, c, -d])
        });
        assert_eq!([gp[3], gq[3]], [n(0); 2]);
        let [lambda] = divide([gp[0] * gq[2]], [gp[2] * gq[0]])?;
        let [c0, c1, c2] = [m1 * m1 + m2 * m2, m0 * m0 - m1 * m1, m0 * m0 - m2 * m2];
        let [x8, y8] = p8?;
        Some(move |point: Point<P>| {
            let [x, y] = point.unwrap();
            let w = (x - x8).pow(2);
            let v = n(2) * y * y8;
            let u = y * y + y8 * y8 - (self.0 + x + x8) * w;
            let q1 = u * u - v * v + w * w;
            let q2 = u * u - v * v - w * w;
            let z = q1 * (u * w).conj();
            let norm = n(4) * (u * w).norm();
            let g = [
                c0 * q1.norm() + c2 * norm - m0 * m1 * n(4 * z.1) - m2 * m3 * n(4 * z.0),
                c1 * q2.norm(),
                lambda * (c2 * q1.norm() + c0 * norm - m0 * m1 * n(4 * z.1) + m2 * m3 * n(4 * z.0)),
                n(-4) * lambda * c1 * (v * w).norm(),
            ];
            from_fn(|k| g[0] + g[1] + g[2] + g[3] - n(2) * g[3 - k])
        })
    }
}

fn coefficients<const P: i64>(z: F<P>) -> [F<P>; 6] {
    let ts = [z, (z + n(1)) / (z - n(1)), (z + F::I) / (z - F::I)];
    from_fn(|k| n([2, -2][k % 2]) * (ts[k / 2].pow(4) + n(1)) / (ts[k / 2].pow(4) - n(1)))
}

pub fn normal_form<const P: i64>(six: [F<P>; 6]) -> F<P> {
    six.into_iter().chain(six.map(F::conj)).max().unwrap()
}

/// The dual null point that these edges lead to.
fn follow<const P: i64>(edges: &[([F<P>; 16], usize, usize)]) -> Option<[F<P>; 16]> {
    let mut d = [n(0); 16];
    d[0] = n(1);
    for &(v, j, k) in edges {
        [d[k]] = divide([d[j] * v[k]], [v[j]])?;
        d[k.reverse_bits() >> (usize::BITS - 4)] = d[k];
    }
    Some(d)
}

fn h<const P: i64, const N: usize>(v: [F<P>; N]) -> [F<P>; N] {
    from_fn(|k| {
        (0..N).fold(n(0), |sum, j| {
            sum + n((-1_i64).pow((j & k).count_ones())) * v[j]
        })
    })
}

fn square<const P: i64, const N: usize>(v: [F<P>; N]) -> [F<P>; N] {
    v.map(|entry| entry * entry)
}

fn hs<const P: i64, const N: usize>(v: [F<P>; N]) -> [F<P>; N] {
    h(square(v))
}

fn divide<const P: i64, const N: usize>(a: [F<P>; N], b: [F<P>; N]) -> Option<[F<P>; N]> {
    (!b.contains(&n(0))).then(|| from_fn(|k| a[k] / b[k]))
}
