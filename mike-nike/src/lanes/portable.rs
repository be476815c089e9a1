//! The back end for any CPU: one lane after the other.

use std::array::from_fn;

use subtle::{Choice, ConditionallySelectable};

use super::Lanes;
use crate::field::{Fp, Fp2, Multiply, Parameters};

#[derive(Clone, Copy)]
pub(crate) struct Portable<P: Parameters>([Fp<P>; 4]);

impl<P: Parameters> Portable<P> {
    fn complex(&self, lane: usize) -> Fp2<P> {
        Fp2::new(self.0[lane], self.0[lane + 1])
    }

    fn from_complex(first: Fp2<P>, second: Fp2<P>) -> Self {
        Self([first.re, first.im, second.re, second.im])
    }
}

impl<P: Parameters> Multiply for Portable<P> {
    type Set = P;

    #[inline(never)]
    fn times(&self, other: &Self) -> Self {
        Self(from_fn(|lane| self.0[lane].times(&other.0[lane])))
    }

    #[inline(never)]
    fn square(&self) -> Self {
        Self(from_fn(|lane| self.0[lane].square()))
    }
}

impl<P: Parameters> Lanes for Portable<P> {
    fn is_available() -> bool {
        true
    }

    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(never)]
    fn load(elements: [Fp<P>; 4]) -> Self {
        let one = Fp::one();
        Self(elements.map(|element| element * one))
    }

    #[inline(never)]
    fn store(&self) -> [Fp<P>; 4] {
        Self::load(self.0).0
    }

    #[inline(never)]
    fn gather(sources: [(&Self, usize); 4]) -> Self {
        Self(sources.map(|(source, lane)| source.0[lane]))
    }

    #[inline(never)]
    fn swap_if(a: &mut Self, b: &mut Self, choice: Choice) {
        for (a, b) in a.0.iter_mut().zip(&mut b.0) {
            Fp::conditional_swap(a, b, choice);
        }
    }

    #[inline(never)]
    fn butterfly(&self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a + c, b + d, a - c, b - d])
    }

    fn multiply(&mut self, other: &Self) {
        for (lane, factor) in self.0.iter_mut().zip(&other.0) {
            *lane = lane.times(factor);
        }
    }

    fn square_in_place(&mut self) {
        for lane in &mut self.0 {
            *lane = lane.square();
        }
    }

    #[inline(never)]
    fn hadamard(rows: &mut [Self; 4]) {
        let entries: [_; 16] = Fp::hadamard(from_fn(|k| rows[k % 4].0[k / 4]));
        for (row, lanes) in rows.iter_mut().zip(entries.as_chunks().0) {
            row.0 = *lanes;
        }
    }

    #[inline(never)]
    fn complex_multiply(&mut self, other: &Self) {
        *self = Self::from_complex(
            self.complex(0) * other.complex(0),
            self.complex(2) * other.complex(2),
        );
    }

    #[inline(never)]
    fn complex_multiply_second(&mut self, other: &Self) {
        let product = self.complex(2) * other.complex(2);
        *self = Self::from_complex(product, product);
    }

    #[inline(never)]
    fn complex_square(&mut self) {
        *self = Self::from_complex(self.complex(0).square(), self.complex(2).square());
    }
}
