//! The Jacobi symbol of public integers, by the binary algorithm. It is several times as fast as an exponentiation.

/// Whether (a/n) is 1 or 0, for an odd prime n. Both have the same number of little-endian words, and are used up.
pub(super) fn is_square_vartime<'a>(mut a: &'a mut [u64], mut n: &'a mut [u64]) -> bool {
    let mut negative = false;
    while a.iter().any(|&word| word != 0) {
        // (2/n) is −1 if n is 3 or 5 modulo 8.
        let zeros = a[0].trailing_zeros().min(62);
        shift_right(a, zeros);
        negative ^= zeros % 2 == 1 && matches!(n[0] % 8, 3 | 5);
        if a[0].is_multiple_of(2) {
            continue;
        }
        if a.iter().rev().lt(n.iter().rev()) {
            negative ^= a[0] % 4 == 3 && n[0] % 4 == 3;
            std::mem::swap(&mut a, &mut n);
        }
        subtract(a, n);
        if a.last() == Some(&0) && n.last() == Some(&0) {
            let length = a.len() - 1;
            a = &mut a[..length];
            n = &mut n[..length];
        }
    }
    !negative
}

fn shift_right(words: &mut [u64], count: u32) {
    let mut above = 0;
    for word in words.iter_mut().rev() {
        let both = u128::from(above) << 64 | u128::from(*word);
        above = std::mem::replace(word, (both >> (count % 64)) as u64);
    }
}

fn subtract(words: &mut [u64], other: &[u64]) {
    let mut borrow = false;
    for (word, &other) in words.iter_mut().zip(other) {
        (*word, borrow) = word.borrowing_sub(other, borrow);
    }
}
