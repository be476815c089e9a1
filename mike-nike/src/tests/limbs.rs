//! Lazy sums at their bounds, on the largest and the least limbs, against plain integers.

use num_bigint::BigInt;

use crate::field::{Fp, MAX_TERMS, Multiply, Parameters};
use crate::set::{Fast1, Fast3, Fast5, Rigorous1, Rigorous3, Rigorous5};

fn prime<P: Parameters>() -> BigInt {
    (BigInt::from(P::C) << P::F) - 1
}

fn value(limbs: &[i64], width: usize) -> BigInt {
    limbs
        .iter()
        .rfold(BigInt::ZERO, |sum, &limb| (sum << width) + limb)
}

fn limbs(value: &BigInt, width: usize) -> impl Iterator<Item = i64> {
    (0..).map(move |index| {
        i64::try_from(value >> (index * width) & ((BigInt::from(1) << width) - 1)).unwrap()
    })
}

/// Values around 0 and p, one with every limb at its largest, and one with no pattern. All are below `bound`.
fn extremes<P: Parameters>(bound: &BigInt) -> [BigInt; 6] {
    let p = prime::<P>();
    let full = (bound >> (P::F - 1) << (P::F - 1)) - 1;
    let plain = BigInt::from(3).pow(1000) % bound;
    [BigInt::ZERO, BigInt::from(1), &p - 1, p, full, plain]
}

fn check_scalar<P: Parameters>() {
    let p = prime::<P>();
    let width = Fp::<P>::RADIX;
    let r = BigInt::from(1) << (width * Fp::<P>::N);
    let sums = extremes::<P>(&(&p * 3 / 2)).into_iter().flat_map(|term| {
        let limbs: Vec<_> = limbs(&term, width).take(Fp::<P>::N).collect();
        [1, MAX_TERMS as i64, -(MAX_TERMS as i64)]
            .map(|count| (Fp::<P>::raw(|index| count * limbs[index]), &term * count))
    });
    let sums: Vec<_> = sums.collect();
    let check = |product: Fp<P>, expected: BigInt| {
        let (top, rest) = product.limbs().split_last().unwrap();
        let found = value(product.limbs(), width);
        assert!(rest.iter().all(|limb| limb >> width == 0) && top.abs() >> width == 0);
        assert!(-&p < &found * 2 && &found * 2 < &p * 3);
        assert_eq!((found * &r - expected) % &p, BigInt::ZERO);
    };
    for (a, a_value) in &sums {
        check(a.square(), a_value * a_value);
        for (b, b_value) in &sums {
            check(a.times(b), a_value * b_value);
        }
        let is_square = (a_value * &r).modpow(&(&p / 2), &p) != &p - 1;
        assert_eq!(a.is_square_vartime(), is_square);
        let residue = BigInt::from_signed_bytes_le(&a.encode());
        assert!(residue < p && residue >= BigInt::ZERO);
        assert_eq!((residue * &r - a_value) % &p, BigInt::ZERO);
        assert_eq!(bool::from(a.is_zero()), a_value % &p == BigInt::ZERO);
    }
}

#[test]
fn scalar_products_of_the_longest_sums() {
    check_scalar::<Fast1>();
    check_scalar::<Fast3>();
    check_scalar::<Fast5>();
    check_scalar::<Rigorous1>();
    check_scalar::<Rigorous3>();
    check_scalar::<Rigorous5>();
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::array::from_fn;

    use super::*;
    use crate::engine::{Engine, EngineOn};
    use crate::lanes::Lanes;
    use crate::lanes::x86::{Avx2, IfmaModel, Multiplier, Vectors};
    use crate::tests::vectors::{bytes, vectors};

    fn check_vectors<P: Parameters, M: Multiplier, const N: usize, const W: usize>() {
        let p = prime::<P>();
        let r = BigInt::from(1) << (W * Vectors::<P, M, N, W>::ROWS);
        let load = |values: [&BigInt; 4]| {
            Vectors::<P, M, N, W>::raw(
                values.map(|value| from_fn(|index| limbs(value, W).nth(index).unwrap())),
            )
        };
        // Checks that each lane is below `bound`·p, in limbs of W bits, and congruent to `expected`/`factor`.
        let check = |found: Vectors<P, M, N, W>,
                     bound: u32,
                     factor: &BigInt,
                     expected: [BigInt; 4]| {
            for (limbs, expected) in found.lanes().iter().zip(expected) {
                assert!(limbs.iter().all(|limb| limb >> W == 0) && value(limbs, W) < &p * bound);
                assert_eq!((value(limbs, W) * factor - expected) % &p, BigInt::ZERO);
            }
        };

        let carried = extremes::<P>(&(&p * 48));
        for a in carried.array_windows::<4>().map(<[_; 4]>::each_ref) {
            check(load(a).square(), 2, &r, a.map(|a| a * a));
            for b in &carried {
                check(load(a).times(&load([b; 4])), 2, &r, a.map(|a| a * b));
            }
        }

        // Each pattern of signs, and its opposite, drives one entry of the transform to its largest or its least.
        let [zero, .., largest, _] = extremes::<P>(&(&p * 2));
        let sign = |j: usize, k: usize| (-1_i32).pow((j & k).count_ones());
        for (pattern, wanted) in (0..16).flat_map(|pattern| [(pattern, 1), (pattern, -1)]) {
            let entry = |j| {
                if sign(j, pattern) == wanted {
                    &largest
                } else {
                    &zero
                }
            };
            let mut rows = from_fn(|row| load(from_fn(|lane| entry(4 * row + lane))));
            Lanes::hadamard(&mut rows);
            for (row, found) in rows.into_iter().enumerate() {
                let expected =
                    from_fn(|lane| (0..16).map(|j| entry(j) * sign(j, 4 * lane + row)).sum());
                check(found, 48, &BigInt::from(1), expected);
            }
        }

        // After a butterfly, the parts of a complex operand are sums of up to four terms.
        let largest_limbs: Vec<_> = limbs(&largest, W).take(N).collect();
        for [re, im] in [[4, 4], [4, -4], [-4, 4], [-4, -4]] {
            let operand = Vectors::<P, M, N, W>::raw(
                [re, im, re, im].map(|count| from_fn(|k| count * largest_limbs[k])),
            );
            let expected =
                [re * re - im * im, 2 * re * im].map(|count| count * &largest * &largest);
            let [mut product, mut square] = [operand; 2];
            product.complex_multiply(&operand);
            square.complex_square();
            for (lane, limbs) in [product.lanes(), square.lanes()]
                .as_flattened()
                .iter()
                .enumerate()
            {
                assert_eq!(
                    (value(limbs, W) * &r - &expected[lane % 2]) % &p,
                    BigInt::ZERO
                );
            }
        }
    }

    #[test]
    fn vector_products_and_transforms_of_the_largest_operands() {
        assert!(Avx2::is_available(), "this test needs AVX2");
        macro_rules! check {
            ($($set:ty),*) => {$(
                check_vectors::<$set, Avx2, { <$set>::AVX2_LIMBS }, { <$set>::AVX2_BITS }>();
                check_vectors::<$set, IfmaModel, { <$set>::IFMA_LIMBS }, 52>();
            )*};
        }
        check!(Fast1, Fast3, Fast5, Rigorous1, Rigorous3, Rigorous5);
    }

    /// The release checks try the other sets.
    #[test]
    fn the_model_of_ifma_gives_the_known_answers() {
        assert!(Avx2::is_available(), "this test needs AVX2");
        let engines: [(_, &dyn Engine); 2] = [
            (
                "mike-fast-1",
                &EngineOn::<Vectors<Fast1, IfmaModel, { Fast1::IFMA_LIMBS }, 52>>::new(),
            ),
            (
                "mike-rigorous-1",
                &EngineOn::<Vectors<Rigorous1, IfmaModel, { Rigorous1::IFMA_LIMBS }, 52>>::new(),
            ),
        ];
        for (name, engine) in engines {
            let vector = vectors(name);
            let secret = bytes(&vector["alice"]["secret"]);
            assert_eq!(
                engine.public_key(&secret),
                bytes(&vector["alice"]["public"])
            );
            let curve = engine
                .validate_vartime(&bytes(&vector["bob"]["public"]))
                .unwrap();
            let mut shared = [0; 32];
            engine.derive(&secret, &*curve, &mut shared).unwrap();
            assert_eq!(shared[..], bytes(&vector["shared"]));
        }
    }
}
