//! F_p² = F_p(i), with i² = −1.

use std::ops::{Add, Mul, Neg, Sub};

use super::{Fp, Multiply, Parameters};

/// An element of F_p².
#[derive(Clone, Copy)]
pub(crate) struct Fp2<P: Parameters> {
    pub(crate) re: Fp<P>,
    pub(crate) im: Fp<P>,
}

impl<P: Parameters> Fp2<P> {
    pub(crate) fn new(re: Fp<P>, im: Fp<P>) -> Self {
        Self { re, im }
    }

    pub(crate) fn real(re: Fp<P>) -> Self {
        Self::new(re, Fp::zero())
    }

    #[inline(never)]
    pub(crate) fn integer(value: i64) -> Self {
        Self::real(Fp::integer(value))
    }

    #[inline(never)]
    pub(crate) fn conjugate(self) -> Self {
        Self::new(self.re, -self.im)
    }

    #[inline(never)]
    pub(crate) fn times_i(self) -> Self {
        Self::new(-self.im, self.re)
    }

    #[inline(never)]
    pub(crate) fn double(self) -> Self {
        self + self
    }

    #[inline(never)]
    pub(crate) fn scale(self, factor: Fp<P>) -> Self {
        Self::new(self.re * factor, self.im * factor)
    }

    #[inline(never)]
    pub(crate) fn square(&self) -> Self {
        let Self { re, im } = *self;
        Self::new((re + im) * (re - im), re.double() * im)
    }

    /// Karatsuba's product.
    #[inline(never)]
    pub(crate) fn times(&self, other: &Self) -> Self {
        let reals = self.re.times(&other.re);
        let imaginaries = self.im.times(&other.im);
        let sums = (self.re + self.im) * (other.re + other.im);
        Self::new(reals - imaginaries, sums - reals - imaginaries)
    }

    #[inline(never)]
    pub(crate) fn norm(self) -> Fp<P> {
        self.re.square() + self.im.square()
    }

    /// The inverse, or zero for zero.
    #[inline(never)]
    pub(crate) fn invert(self) -> Self {
        self.conjugate().scale(self.norm().invert())
    }

    pub(crate) fn is_zero_vartime(self) -> bool {
        self.re.is_zero().into() && self.im.is_zero().into()
    }

    /// Zero counts as a square.
    pub(crate) fn is_square_vartime(self) -> bool {
        self.norm().is_square_vartime()
    }

    /// Either square root of a square.
    #[inline(never)]
    pub(crate) fn sqrt_vartime(self) -> Self {
        let [root] = Self::roots_vartime([self], |[x]| [x.inverse_root()]);
        root
    }

    /// A square root of each of several squares, given a way to take several [`Multiply::inverse_root`]s at once.
    ///
    /// With δ = (Re z + √N(z))/2, one part of √z is r = √±δ, and the other is Im z/(2r).
    pub(crate) fn roots_vartime<const K: usize>(
        squares: [Self; K],
        inverse_roots: impl Fn([Fp<P>; K]) -> [Fp<P>; K],
    ) -> [Self; K] {
        let half = Fp::half();
        let norms = squares.map(Self::norm);
        let inverses = inverse_roots(norms);
        let deltas = std::array::from_fn(|k| match bool::from(squares[k].im.is_zero()) {
            true => squares[k].re,
            false => (squares[k].re + norms[k] * inverses[k]) * half,
        });
        let inverses = inverse_roots(deltas);
        std::array::from_fn(|k| {
            let r = deltas[k] * inverses[k];
            let root = Self::new(r, squares[k].im * inverses[k] * half);
            match bool::from((r.square() - deltas[k]).is_zero()) {
                true => root,
                false => root.times_i(),
            }
        })
    }
}

impl<P: Parameters> Add for Fp2<P> {
    type Output = Self;

    #[inline(never)]
    fn add(self, other: Self) -> Self {
        Self::new(self.re + other.re, self.im + other.im)
    }
}

impl<P: Parameters> Sub for Fp2<P> {
    type Output = Self;

    #[inline(never)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.re - other.re, self.im - other.im)
    }
}

impl<P: Parameters> Neg for Fp2<P> {
    type Output = Self;

    #[inline(never)]
    fn neg(self) -> Self {
        Self::new(-self.re, -self.im)
    }
}

impl<P: Parameters> Mul for Fp2<P> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        self.times(&other)
    }
}
