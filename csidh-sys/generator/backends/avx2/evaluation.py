"""The outer levels of Karatsuba, which a whole sum of products shares with its reduction.

A number is cut into *blocks* of 2^levels limbs. Karatsuba multiplies two blocks by evaluating both at 3^levels *points*.
So a number becomes a *row* for each point, with a value for each block, and numbers are multiplied row by row. That works
for operands of any two lengths. It is also linear, so products are added up as rows, and interpolated only once.

Each level splits the limbs into the even and the odd ones. Its three points are even, both (their sum) and odd, in that
order, and they are the digits of a row's number in base 3.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ..mulx.assembly import Address, AssemblyFile, Code
from .products import OUT, A, B

# %ymm14 is left to `carry_limb`.
REGISTERS = [f"%ymm{number}" for number in range(16) if number != 14]

# A block and the sums of its limbs fill the registers.
MAX_LEVELS = 3


@dataclass(frozen=True)
class Rows:
    """Rows in memory, `stride` vectors apart."""

    first: Address
    stride: int

    def __getitem__(self, point: int) -> Address:
        return self.first + point * self.stride


def constant_rows(limbs: list[int], levels: int) -> list[int]:
    """The rows of a number of whole blocks, one after another."""
    if levels == 0:
        return limbs
    even, odd = limbs[0::2], limbs[1::2]
    both = [x + y for x, y in zip(even, odd, strict=True)]
    return [value for part in (even, both, odd) for value in constant_rows(part, levels - 1)]


def operand_evaluation(file: AssemblyFile, levels: int, stride: int) -> str:
    """The routine that completes %eax blocks of rows, of which `unpack` has filled those that are a single limb."""
    name = f"evaluate_{levels}_stride{stride}"
    if name not in file:
        code = file.define("routine", name)
        rows = Rows(OUT, stride)
        limbs = REGISTERS[: 1 << levels]
        code.label("1")
        for index, limb in enumerate(limbs):
            point = sum(2 * (index >> level & 1) * 3 ** (levels - 1 - level) for level in range(levels))
            code.emit("vmovdqa", rows[point], limb)
        for point, value in enumerate(_values(code, limbs, REGISTERS[len(limbs) :], times_one=False)):
            if value not in limbs:
                code.emit("vmovdqa", value, rows[point])
        code.emit("next_block", 1, 0)
        code.emit("ret")
    return name


def column_evaluation(file: AssemblyFile, bits: int, levels: int, stride: int, times_one: bool = False) -> str:
    """The routine that carries %eax blocks of columns into rows. The next column takes what is left.

    With `times_one` they are the rows of the number's product with 1, to which other products can be added.
    """
    name = f"carry_{bits}_evaluate_{levels}_stride{stride}{'_times_one' * times_one}"
    if name not in file:
        code = file.define("routine", name)
        rows = Rows(OUT, stride)
        limbs = REGISTERS[: 1 << levels]
        code.emit("begin_carry")
        code.label("1")
        code.emit("limb_mask", bits)  # The sums of the last block took its register.
        for index, limb in enumerate(limbs):
            code.emit("carry_limb", bits, limb, A + index)
        for point, value in enumerate(_values(code, limbs, REGISTERS[len(limbs) :], times_one)):
            code.emit("vmovdqa", value, rows[point])
        code.emit("next_block", 1, len(limbs))
        code.emit("end_carry", A)
        code.emit("ret")
    return name


def _values(code: Code, limbs: list[str], free: list[str], times_one: bool) -> Iterator[str]:
    """Evaluates a block point by point. Each register that it yields holds its value until the next is asked for."""
    if len(limbs) == 1:
        yield limbs[0]
        return
    even, odd = limbs[0::2], limbs[1::2]
    both = free[: len(even)]
    for x, y, total in zip(even, odd, both, strict=True):
        code.emit("vpaddq", x, y, total)
        if times_one:  # 1 has no odd limb.
            code.emit("vpxor", y, y, y)
    for part in even, both, odd:
        yield from _values(code, part, free[len(both) :], times_one)


def spills(levels: int) -> int:
    """The vectors that an interpolation keeps from one block to the next. They start as 0."""
    return int(3 ** (levels - 1) // 2)


def interpolation(file: AssemblyFile, levels: int, stride: int) -> str:
    """The routine that turns the next %eax values of a product's rows into blocks of columns. Its spills are at %rcx.

    At each level, column 2i is even[i] + odd[i - 1], and column 2i + 1 is both[i] - even[i] - odd[i]. The innermost
    level finds odd[i - 1] in the row, so every row must end in a 0 for the next one to start from.
    """
    name = f"interpolate_{levels}_stride{stride}"
    if name not in file:
        code = file.define("routine", name)
        block = 1 << levels
        code.label("1")
        for half in range(2):
            columns = _columns(code, Rows(A, stride), 0, B, levels, half, REGISTERS)
            for i, register in enumerate(columns, half * block // 2):
                code.emit("vmovdqa", register, OUT + i)
        code.emit("next_block", block, 1)
        code.emit("ret")
    return name


def _columns(code: Code, rows: Rows, point: int, spill: Address, levels: int, half: int, free: list[str]) -> list[str]:
    """Computes one half of a block into the first registers of `free`, and returns those in order."""
    if levels == 1:
        column = free[0]
        code.emit("vmovdqa", rows[3 * point + half], column)
        if half:
            code.emit("vpsubq", rows[3 * point], column, column)
            code.emit("vpsubq", rows[3 * point + 2], column, column)
        else:
            code.emit("vpaddq", rows[3 * point + 2] + -1, column, column)
        return [column]

    count = 2 ** (levels - 2)
    inner = spills(levels - 1)
    parts = [
        _columns(code, rows, 3 * point + digit, spill + (1 + digit * inner), levels - 1, half, free[digit * count :])
        for digit in range(3)
    ]
    columns = []
    previous: Address | str = spill
    for even, both, odd in zip(*parts, strict=True):
        code.emit("vpsubq", even, both, both)
        code.emit("vpsubq", odd, both, both)
        code.emit("vpaddq", previous, even, even)
        columns += [even, both]
        previous = odd
    code.emit("vmovdqa", previous, spill)
    return columns
