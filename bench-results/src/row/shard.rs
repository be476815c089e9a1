//! One of the parts into which a run is cut.

use std::fmt;
use std::str::FromStr;

use crate::Mistake;

/// The `I`th of `N` parts of a run, written `I/N` and counted from 1.
///
/// Each row's samples are dealt out to the parts in turn, so that a slow machine affects all rows alike.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shard {
    pub number: u64,
    pub count: u64,
}

const MAX_SHARDS: u64 = 10_000;

impl Shard {
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    /// This part's share of the `samples` of the row with this index. The pairs of a pass stay together.
    pub fn share(self, samples: u64, pairs: u64, row: usize) -> u64 {
        // Each row begins with another part, so that the remainders do not all go to the first.
        let first_pass = (self.number - 1 + self.count - row as u64 % self.count) % self.count;
        let cycle = self.count * pairs;
        let remainder = (samples % cycle).saturating_sub(first_pass * pairs);
        samples / cycle * pairs + remainder.min(pairs)
    }
}

impl FromStr for Shard {
    type Err = Mistake;

    fn from_str(text: &str) -> Result<Self, Mistake> {
        const EXPECTED: &str = "a part such as 2/8: I/N, with I from 1 to N, and N at most 10000";
        let numbers = text.split_once('/').and_then(|(number, count)| {
            Some((number.trim().parse().ok()?, count.trim().parse().ok()?))
        });
        match numbers {
            Some((number @ 1.., count @ ..=MAX_SHARDS)) if number <= count => {
                Ok(Self { number, count })
            }
            _ => Err(Mistake::value("the shard", text, EXPECTED)),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

serde_as_text!(Shard);

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shares_are_those_of_dealing_out_the_passes() {
        for (samples, pairs, count, row) in
            (0..3000).map(|n| (n % 25, n / 25 % 4 + 1, n / 100 % 6 + 1, n / 600))
        {
            let mut dealt = vec![0; count as usize];
            (0..samples).for_each(|sample| dealt[((sample / pairs + row) % count) as usize] += 1);
            let shares = (1..=count)
                .map(|number| Shard { number, count }.share(samples, pairs, row as usize));
            assert_eq!(Vec::from_iter(shares), dealt);
        }
    }

    #[test]
    fn parts_count_from_one() {
        assert_eq!("8/8".parse::<Shard>().unwrap().to_string(), "8/8");
        for text in ["0/8", "9/8", "1/0", "1", "-1/2", "1/10001", "/"] {
            assert!(text.parse::<Shard>().is_err(), "{text}");
        }
    }
}
