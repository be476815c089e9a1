"""The AVX2 back end: four products side by side, in limbs of 27 to 29 bits, on the MULX back end's elements."""

from collections.abc import Iterator
from contextlib import suppress
from textwrap import wrap

from ...primes import Prime
from .. import MAX_TERMS, mulx
from ..mulx.assembly import AssemblyFile, c_file, ceiling
from ..mulx.reduction import radix_bits
from .bounds import BoundError, prove
from .evaluation import MAX_LEVELS
from .kernels import Kernels
from .plan import Plan

LANES = 4
LIMB_BITS = (26, 27, 28, 29)

# Sums of two products are the most common, and must not need a carry.
FEWEST_TERMS = 2


def supports(prime: Prime) -> bool:
    """Words move into lanes two at a time."""
    return mulx.supports(prime) and prime.words % 2 == 0


def generate(primes: list[Prime]) -> dict[str, str]:
    file = AssemblyFile("field/avx2/products.inc", "field/avx2/limbs.inc")
    definitions = []
    for prime in primes:
        plan, terms = safe_plan(prime)
        name = f"csidh_avx2_{prime.name}"
        kernels = Kernels(file, plan)
        kernels.emit(name)
        # In the small fields, moving operands into lanes eats much of the gain.
        fewest_jobs = 3 if prime.words >= 24 else 4
        folds = ", ".join(str(fold.count) for fold in plan.folds)
        sizes = f"{prime.words}, {LANES * kernels.scratch_vectors}, {fewest_jobs}, {terms}"
        definitions.append(f"/* {plan.blocks} blocks of {plan.block} limbs of {plan.bits} bits; folds of {folds} limbs. */")
        definitions.append(f"AVX2_BACKEND({name}, {mulx.symbol(prime)}, {sizes});")
    return {
        "avx2_kernels.S": file.text(),
        "avx2.c": c_file("field/avx2/operations.h", definitions),
        "x86_primes.inc": "".join(map(_listing, primes)),
    }


def safe_plan(prime: Prime) -> tuple[Plan, int]:
    """The cheapest plan that is proved not to overflow, and the most terms that it can add up between two carries."""
    for plan in sorted(_plans(prime), key=lambda plan: plan.cost):
        room = min(2 ** (64 - 2 * plan.bits) // plan.limbs, MAX_TERMS)
        for terms in range(room, FEWEST_TERMS - 1, -1):
            with suppress(BoundError):
                prove(plan, terms)
                return plan, terms
    raise BoundError(f"no limb size is safe for {prime.name}")


def _plans(prime: Prime) -> Iterator[Plan]:
    """Narrow limbs come first, since at the same cost they need fewer carries."""
    for bits in LIMB_BITS:
        fewest = ceiling(radix_bits(prime), bits)
        for spare in range(2 << MAX_LEVELS):
            if (fewest + spare) * bits % 2 == 0:
                yield from (Plan(prime, bits, fewest + spare, skipped) for skipped in range(spare + 1))


def _listing(prime: Prime) -> str:
    """For the back ends' test and benchmark."""
    lines = "".join(f'\n    "{line}"' for line in wrap(f"{prime.p:x}", 104))
    return f"PRIME({prime.name},{lines})\n"
