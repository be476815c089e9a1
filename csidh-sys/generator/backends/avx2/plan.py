"""How one prime is computed with in lanes: its limbs, and the steps of its reduction.

The reduction divides by 2^(bits * reduced) in folds. A fold carries the lowest k columns into limbs q, drops them,
and adds q times the constant 2^(-bits * d) mod p, d >= k columns up.

- If 2^(bits * d) divides p + 1, the constant is (p + 1) / 2^(bits * d). It is short, and adds no more than about p.
- Otherwise it is as long as p, and adds up to 2^(bits * k) * p. So more than k + d columns must remain to be folded.

Folds are made in the rows of evaluation.py as long as they take whole blocks, and the last few in plain columns.
A prime with no zero limb in p + 1 ends with one classical Montgomery step.
"""

from dataclasses import dataclass
from functools import cache, cached_property

from ...primes import Prime
from ..mulx.assembly import ceiling, digits
from ..mulx.reduction import radix_bits
from .evaluation import MAX_LEVELS
from .products import CALL_COST, STRIP_WIDTH, Method, best_product

# A shorter fold does not pay for its evaluation.
SHORTEST_IN_ROWS = 8


@dataclass(frozen=True)
class Fold:
    """Drops `count` columns from `start` on, and adds their limbs times `constant` from `start + distance` on.

    It is made in rows of so many `levels`, or with none in the columns.
    """

    start: int
    count: int
    distance: int
    constant: list[int]
    levels: int

    @property
    def blocks(self) -> int:
        return self.count >> self.levels

    @property
    def constant_blocks(self) -> int:
        return len(self.constant) >> self.levels

    @property
    def target_block(self) -> int:
        return (self.start + self.distance) >> self.levels

    @property
    def cost(self) -> int:
        return int(3**self.levels) * 2 * self.blocks * self.constant_blocks + CALL_COST


@dataclass(frozen=True)
class Plan:
    prime: Prime
    bits: int
    # The columns that the reduction drops: R's bits, and an even number more.
    reduced: int
    # Where it starts, since the columns below are 0. A good choice lets short constants begin with a block.
    skipped: int

    @property
    def shift(self) -> int:
        """Each operand is shifted up by half of the bits that the reduction drops beyond R's."""
        return (self.reduced * self.bits - radix_bits(self.prime)) // 2

    @property
    def limbs(self) -> int:
        return ceiling(self.prime.bits + 1 + self.shift, self.bits)

    @property
    def zero_limbs(self) -> int:
        return self.prime.two_power // self.bits

    @cached_property
    def levels(self) -> int:
        """The fewest with which a row fits in one strip, or else the most."""
        return next((n for n in range(1, MAX_LEVELS) if self.limbs <= STRIP_WIDTH << n), MAX_LEVELS)

    @property
    def block(self) -> int:
        return 1 << self.levels

    @property
    def points(self) -> int:
        return int(3**self.levels)

    @property
    def blocks(self) -> int:
        return ceiling(self.limbs, self.block)

    @property
    def column_blocks(self) -> int:
        """The length of a product's rows, with room for what the reduction adds and reads."""
        result_end = ceiling(self.reduced + ceiling(64 * self.prime.words, self.bits), self.block)
        fold_ends = (fold.target_block + fold.blocks + fold.constant_blocks for fold in self.folds if fold.levels)
        return max(2 * self.blocks, result_end, *fold_ends)

    @property
    def product(self) -> Method:
        return best_product(self.blocks, 32 - self.bits - self.levels)

    @property
    def square(self) -> Method:
        """The schoolbook square doubles its limbs, which takes one level's bit."""
        return best_product(self.blocks, 31 - self.bits - self.levels, True)

    @property
    def cost(self) -> int:
        return self.points * self.product.cost + sum(fold.cost for fold in self.folds)

    @cached_property
    def folds(self) -> list[Fold]:
        """Each is the longest that is possible."""
        folds = []
        start = self.skipped
        while fold := self._fold_in_rows(start):
            folds.append(fold)
            start += fold.count
        while start < self.reduced - (self.zero_limbs == 0):
            folds.append(self._fold_in_columns(start))
            start += folds[-1].count
        return folds

    def _fold_in_rows(self, start: int) -> Fold | None:
        """Its target begins a block, and lies above the column that takes its carry: that must be interpolated first."""
        remaining = self.reduced - start
        gap = self.block - start % self.block
        short = (self.zero_limbs - gap) // self.block * self.block
        if short >= SHORTEST_IN_ROWS:
            count = min(short, remaining // self.block * self.block)
            distance = short + gap
        else:
            count = (remaining - gap - 1) // (2 * self.block) * self.block
            distance = count + gap
        return self._fold(start, count, distance, self.levels) if count >= SHORTEST_IN_ROWS else None

    def _fold_in_columns(self, start: int) -> Fold:
        # The very last long fold may add almost p: the classical step after it adds less than p.
        remaining = self.reduced - start
        count = max(min(self.zero_limbs, remaining), (remaining - 1) // 2, 1)
        return self._fold(start, count, max(count, self.zero_limbs), 0)

    def _fold(self, start: int, count: int, distance: int, levels: int) -> Fold:
        constant = _fold_constant(self.prime.p, self.bits, distance)
        return Fold(start, count, distance, constant + [0] * (-len(constant) % (1 << levels)), levels)


@cache
def _fold_constant(p: int, bits: int, distance: int) -> list[int]:
    return digits(pow(2, -bits * distance, p), bits)
