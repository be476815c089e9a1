"""The proof that a plan never overflows, which no random test would show.

It follows the kernels step by step on upper bounds in place of values. Every step is monotonic in numbers that are
never negative, so the bounds hold for all operands below 2p. Rows may wrap modulo 2^64: only sums and differences lead
from them to the columns, so it is enough that the columns fit.
"""

from .. import MAX_TERMS
from ..mulx.assembly import digits
from .plan import Plan


class BoundError(ValueError):
    """A column, a multiplier's input or the result could be too large."""


def prove(plan: Plan, terms: int) -> None:
    """Raises BoundError unless squares are safe, and sums of up to MAX_TERMS products with a carry after every `terms`."""
    p, bits = plan.prime.p, plan.bits
    full_limb = 2**bits - 1
    largest = (2 * p - 1) << plan.shift
    limbs = [min(largest >> (bits * i), full_limb) if i >= plan.shift // bits else 0 for i in range(plan.limbs)]
    if full_limb << (plan.levels + max(plan.product.depth, plan.square.depth + 1)) >= 2**32:
        raise BoundError("a sum of limbs could exceed the multiplier's 32 bits")

    product = [0] * (plan.column_blocks * plan.block)
    _add_product(product, 0, limbs, limbs)
    if any(product[: plan.skipped]):
        raise BoundError("a column that is skipped may not be 0")
    columns = [full_limb + terms * column for column in product]
    _carry_out(columns, bits)

    # The number that the columns stand for. A step replaces q by a congruent number, which is what it can gain.
    value = MAX_TERMS * largest**2
    for fold in plan.folds:
        end = fold.start + fold.count
        columns[end] += _carry_out(columns[fold.start : end], bits)
        _add_product(columns, fold.start + fold.distance, [full_limb] * fold.count, fold.constant)
        constant = sum(limb << (bits * i) for i, limb in enumerate(fold.constant))
        value += constant << (bits * (end + fold.distance))
    if plan.zero_limbs == 0:
        _add_product(columns, plan.reduced - 1, [full_limb], digits(p, bits))
        columns[plan.reduced] += _carry_out([columns[plan.reduced - 1]], bits)
        value += p << (bits * plan.reduced)

    _carry_out(columns[plan.reduced :], bits)
    if value >> (bits * plan.reduced) >= 2 * p:
        raise BoundError("the result could reach 2p")


def _add_product(columns: list[int], start: int, a: list[int], b: list[int]) -> None:
    for i, x in enumerate(a):
        for j, y in enumerate(b):
            columns[start + i + j] += x * y


def _carry_out(columns: list[int], bits: int) -> int:
    """What is left of carrying these columns. Every column ends in such a chain, so this is where they are checked."""
    carry = 0
    for column in columns:
        if column + carry >= 2**64:
            raise BoundError("a column could exceed 64 bits")
        carry = (column + carry) >> bits
    return carry
