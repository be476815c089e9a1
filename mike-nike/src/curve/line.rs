//! Arithmetic on x-coordinates alone. Each formula does the same to X and Z, so a point fills the four lanes.

use std::ops::Range;

use subtle::Choice;

use super::bit;
use crate::field::{Fp, Fp2, Multiply, Parameters};
use crate::lanes::{Lanes, accelerated};

/// Two elements of F_p², most often the x-coordinate X/Z of a point.
#[derive(Clone, Copy)]
pub(crate) struct Pair<V>(V);

/// The x-line of a curve.
#[derive(Clone, Copy)]
pub(crate) struct Line<V> {
    /// (C, C·(A + 2)/4), for some C.
    constants: Pair<V>,
    /// Whether C is 1, which saves a product in each doubling.
    is_affine: bool,
}

impl<V: Lanes> Pair<V> {
    #[inline(never)]
    pub(crate) fn load([x, z]: [Fp2<V::Set>; 2]) -> Self {
        Self(V::load([x.re, x.im, z.re, z.im]))
    }

    #[inline(never)]
    pub(crate) fn store(&self) -> [Fp2<V::Set>; 2] {
        let [a, b, c, d] = self.0.store();
        [Fp2::new(a, b), Fp2::new(c, d)]
    }

    pub(crate) fn swap_if(a: &mut Self, b: &mut Self, choice: Choice) {
        accelerated!(V, V::swap_if(&mut a.0, &mut b.0, choice));
    }

    /// Turns x(P) into x(P + Q), given x(Q) and x(P − Q). The last must be finite, and not 0.
    pub(crate) fn add(&mut self, other: &Self, difference: &Self) {
        accelerated!(V, {
            self.cross(&other.factors())
                .square()
                .multiply(&difference.reverse());
        });
    }

    /// Pushes `points` through the 4-isogeny whose kernel this point generates, and returns the line of its codomain.
    ///
    /// With k the kernel's x-coordinate, v = (kx − 1)² and w = (x − k)², the image of x is v(k²v − w)/(w(k²w − v)).
    /// The codomain has A = 4k⁴ − 2.
    pub(crate) fn four_isogeny(&self, points: &mut [Self]) -> Line<V> {
        accelerated!(V, {
            let mut power = *self;
            let by_k = power.factors();
            let by_k_squared = power.square().factors();
            for point in points {
                let v_w = *point.cross(&by_k).square();
                point.cross(&by_k_squared).multiply(&v_w);
            }
            Line {
                constants: power.square().reverse(),
                is_affine: false,
            }
        })
    }

    /// Becomes 2(X·X′ − Z·Z′, Z·X′ − X·Z′), given the [`factors`](Self::factors) of (X′, Z′).
    #[inline(always)]
    fn cross(&mut self, factors: &Self) -> &mut Self {
        *self = self.butterfly();
        *self = self.multiply(factors).butterfly();
        self
    }

    /// (X − Z, X + Z).
    #[inline(always)]
    fn factors(&self) -> Self {
        self.butterfly().reverse()
    }

    /// (X + Z, X − Z).
    #[inline(always)]
    fn butterfly(&self) -> Self {
        Self(self.0.butterfly())
    }

    /// (Z, X).
    #[inline(always)]
    fn reverse(&self) -> Self {
        Self(self.0.permute([2, 3, 0, 1]))
    }

    /// The first element of this pair, and the second of the other.
    #[inline(always)]
    fn join(&self, other: &Self) -> Self {
        Self(V::gather([
            (&self.0, 0),
            (&self.0, 1),
            (&other.0, 2),
            (&other.0, 3),
        ]))
    }

    #[inline(always)]
    fn multiply(&mut self, other: &Self) -> &mut Self {
        self.0.complex_multiply(&other.0);
        self
    }

    #[inline(always)]
    fn square(&mut self) -> &mut Self {
        self.0.complex_square();
        self
    }
}

impl<V: Lanes> Line<V> {
    pub(crate) fn new(a: Fp2<V::Set>) -> Self {
        let quarter = (a + Fp2::integer(2)).scale(Fp::half().square());
        Self {
            constants: Pair::load([Fp2::integer(1), quarter]),
            is_affine: true,
        }
    }

    /// Doubles a point `count` times.
    pub(crate) fn double(&self, point: &mut Pair<V>, count: usize) {
        accelerated!(V, {
            for _ in 0..count {
                // With s = (X + Z)² and d = (X − Z)², the double is (s·d, (s − d)(d + (s − d)(A + 2)/4)).
                *point = point.butterfly();
                let difference = point.square().butterfly();
                let mut scaled = point.reverse().join(&difference);
                if self.is_affine {
                    scaled.0.complex_multiply_second(&self.constants.0);
                    scaled = point.reverse().join(&scaled);
                } else {
                    scaled.multiply(&self.constants);
                }
                *point = point.join(&difference);
                point.multiply(&scaled.join(&scaled.factors()));
            }
        });
    }

    /// \[2^count\]P.
    #[inline(never)]
    pub(crate) fn doubled(&self, point: &Pair<V>, count: usize) -> Pair<V> {
        let mut result = *point;
        self.double(&mut result, count);
        result
    }

    /// Montgomery's ladder: x(\[n\]P) and x(\[n + 1\]P). n is the given `bits` of a little-endian `scalar`.
    ///
    /// P must be neither the neutral element nor (0, 0). If it is, both results have Z = 0 or X = 0.
    #[inline(never)]
    pub(crate) fn ladder(
        &self,
        point: &Pair<V>,
        scalar: &[u8],
        bits: Range<usize>,
    ) -> [Pair<V>; 2] {
        let mut low = Pair::load([Fp2::integer(1), Fp2::integer(0)]);
        let mut high = *point;
        let mut swapped = 0;
        for index in bits.rev() {
            let bit = bit(scalar, index);
            Pair::swap_if(&mut low, &mut high, (swapped ^ bit).into());
            swapped = bit;
            high.add(&low, point);
            self.double(&mut low, 1);
        }
        Pair::swap_if(&mut low, &mut high, swapped.into());
        [low, high]
    }

    /// Multiplies by the *cofactor* c·2^(f − e − 2), which leaves an order that divides 2^(e + 2).
    #[inline(never)]
    pub(crate) fn clear_cofactor(&self, point: [Fp2<V::Set>; 2]) -> Pair<V> {
        let c = V::Set::C;
        let [multiple, _] = self.ladder(
            &Pair::load(point),
            &c.to_le_bytes(),
            0..c.ilog2() as usize + 1,
        );
        self.doubled(&multiple, V::Set::F - V::Set::E - 2)
    }
}
