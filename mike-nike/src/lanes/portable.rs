//! The back end for any CPU: one lane after the other.

use std::array::from_fn;

use subtle::{Choice, ConditionallySelectable};

use super::{Lanes, hadamard};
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

    fn times(&self, other: &Self) -> Self {
        Self(from_fn(|lane| self.0[lane].times(&other.0[lane])))
    }

    fn square(&self) -> Self {
        Self(from_fn(|lane| self.0[lane].square()))
    }
}

impl<P: Parameters> Lanes for Portable<P> {
    fn accelerated<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    fn load(elements: [Fp<P>; 4]) -> Self {
        let one = Fp::one();
        Self(elements.map(|element| element * one))
    }

    fn store(&self) -> [Fp<P>; 4] {
        Self::load(self.0).0
    }

    #[inline(always)]
    fn gather(sources: [(&Self, usize); 4]) -> Self {
        Self(sources.map(|(source, lane)| source.0[lane]))
    }

    fn swap_if(a: &mut Self, b: &mut Self, choice: Choice) {
        for (a, b) in a.0.iter_mut().zip(&mut b.0) {
            Fp::conditional_swap(a, b, choice);
        }
    }

    fn butterfly(&self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a + c, b + d, a - c, b - d])
    }

    #[inline(never)]
    fn hadamard(entries: &mut [Self; 4]) {
        let rows = entries.map(|row| hadamard(row.0));
        for lane in 0..4 {
            let column = hadamard(rows.map(|row| row[lane]));
            for (row, entry) in entries.iter_mut().zip(column) {
                row.0[lane] = entry;
            }
        }
    }

    fn complex_times(&self, other: &Self) -> Self {
        Self::from_complex(
            self.complex(0) * other.complex(0),
            self.complex(2) * other.complex(2),
        )
    }

    fn complex_square(&self) -> Self {
        Self::from_complex(self.complex(0).square(), self.complex(2).square())
    }
}
