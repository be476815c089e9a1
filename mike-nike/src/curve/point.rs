//! Points with both coordinates, which only the gluing needs.

use std::ops::Neg;

use crate::field::{Fp2, Parameters};

/// The point (x/z, y/z).
#[derive(Clone, Copy)]
pub(crate) struct Point<P: Parameters> {
    pub(crate) x: Fp2<P>,
    pub(crate) y: Fp2<P>,
    pub(crate) z: Fp2<P>,
}

impl<P: Parameters> Point<P> {
    /// The sum of two finite points that are neither equal nor opposite, on the curve with coefficient `a`.
    pub(crate) fn add_distinct(&self, other: &Self, a: Fp2<P>) -> Self {
        let [first, second] = self.with_common_z(other);
        let rise = second.y - first.y;
        let run = second.x - first.x;
        let run_squared = run.square();
        let run_cubed = run_squared * run;
        let x = rise.square() * first.z - (a * first.z + first.x + second.x) * run_squared;
        Self {
            x: x * run,
            y: rise * (first.x * run_squared - x) - first.y * run_cubed,
            z: first.z * run_cubed,
        }
    }

    /// The double of a point whose order exceeds 2.
    pub(crate) fn double(&self, a: Fp2<P>) -> Self {
        let Self { x, y, z } = *self;
        let a_z = a * z;
        let rise = x * (x + (x + a_z).double()) + z.square();
        let run = (y * z).double();
        let run_squared = run.square();
        let run_cubed = run_squared * run;
        let doubled = rise.square() * z - (a_z + x.double()) * run_squared;
        Self {
            x: doubled * run,
            y: rise * (x * run_squared - doubled) - y * run_cubed,
            z: z * run_cubed,
        }
    }

    /// Okeya and Sakurai's recovery: the point R, from x(R) and x(R + self). All three points must be finite.
    pub(crate) fn recover(
        &self,
        [x, z]: [Fp2<P>; 2],
        [sum_x, sum_z]: [Fp2<P>; 2],
        a: Fp2<P>,
    ) -> Self {
        // 2·y·y′ = (x·x′ + 1)(x + x′) + 2A·x·x′ − (x − x′)²·x(R + self)
        let own = self.x * z;
        let other = x * self.z;
        let xs = self.x * x;
        let zs = self.z * z;
        let symmetric = (xs + zs) * (own + other) + (a * xs * zs).double();
        let denominator = (self.y * zs * sum_z).double();
        Self {
            x: x * denominator,
            y: symmetric * sum_z - (own - other).square() * sum_x,
            z: z * denominator,
        }
    }

    /// Both points, over one denominator.
    #[inline(never)]
    pub(crate) fn with_common_z(&self, other: &Self) -> [Self; 2] {
        let z = self.z * other.z;
        [(self, other.z), (other, self.z)].map(|(point, factor)| Self {
            x: point.x * factor,
            y: point.y * factor,
            z,
        })
    }
}

impl<P: Parameters> Neg for Point<P> {
    type Output = Self;

    fn neg(self) -> Self {
        Self { y: -self.y, ..self }
    }
}
