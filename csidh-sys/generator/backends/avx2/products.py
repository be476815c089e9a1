"""Products of rows, as polynomials in lanes: the cheapest way to cut each one up, and its routine."""

from dataclasses import dataclass
from functools import cache

from ..mulx.assembly import Address, AssemblyFile, Code, ceiling, pieces

OUT, A, B, FREE = (Address(register, 32) for register in ("%rdi", "%rsi", "%rcx", "%rdx"))

STRIP_WIDTH = 10

# Costs in vector operations, with an allowance for loads, stores and loops.
ROW_COST = 1
STRIP_COST = 12
CALL_COST = 30
KARATSUBA_COST = 12  # for each limb of a half


@dataclass(frozen=True)
class Method:
    """A way to multiply two rows of `length` limbs, or to square one. Without `halves` it is the schoolbook's."""

    length: int
    cost: int
    squares: bool
    halves: tuple["Method", "Method"] | None = None

    @property
    def depth(self) -> int:
        return 1 + max(half.depth for half in self.halves) if self.halves else 0

    @property
    def temporaries(self) -> int:
        """Vectors that it uses from %rdx on."""
        return 4 * self.halves[0].length + max(half.temporaries for half in self.halves) if self.halves else 0


@cache
def best_product(length: int, levels: int, squares: bool = False) -> Method:
    """Each of Karatsuba's `levels` adds limbs in pairs, and so needs a spare bit in the multiplier's 32."""
    strips = ceiling(length, STRIP_WIDTH)
    work = 2 * length**2 + ROW_COST * strips * length
    schoolbook = Method(length, (work // 2 + 3 * length if squares else work) + STRIP_COST * strips + length, squares)
    if levels <= 0 or strips == 1:
        return schoolbook
    half = ceiling(length, 2)
    low, high = best_product(half, levels - 1, squares), best_product(length - half, levels - 1, squares)
    cost = 2 * low.cost + high.cost + (KARATSUBA_COST - 2 * squares) * half + CALL_COST
    return Method(length, cost, squares, (low, high)) if cost < schoolbook.cost else schoolbook


def routine(file: AssemblyFile, method: Method) -> str:
    """The routine that stores the product's columns."""
    name = f"{'square' if method.squares else 'product'}_{method.length}_depth{method.depth}"
    if name not in file:
        code = file.define("routine", name)
        if method.halves:
            _karatsuba(file, code, method, *method.halves)
        else:
            for start, width in pieces(method.length, STRIP_WIDTH):
                if method.squares:
                    code.emit("square_strip", width, method.length - start, OUT + 2 * start, A + start, int(start > 0))
                else:
                    code.emit("strip", width, method.length, OUT + start, A + start, B, int(start > 0), 0)
        code.emit("ret")
    return name


def add_schoolbook(code: Code, out: Address, a: Address, a_length: int, b: Address, b_length: int) -> None:
    """Emits out += a * b."""
    for start, width in pieces(a_length, STRIP_WIDTH):
        code.emit("strip", width, b_length, out + start, a + start, b, 1, 1)


def add_product(file: AssemblyFile, code: Code, method: Method) -> None:
    """Emits OUT += A * B. Karatsuba's product waits among the temporaries."""
    if not method.halves:
        add_schoolbook(code, OUT, A, method.length, B, method.length)
        return
    columns = 2 * method.length
    code.emit("add", f"${32 * columns}", "%rdx")
    code.emit("invoke", routine(file, method), FREE + -columns, A, B)
    code.emit("sum", columns - 1, OUT, OUT, FREE + -columns, columns - 1)
    code.emit("sub", f"${32 * columns}", "%rdx")


def _karatsuba(file: AssemblyFile, code: Code, method: Method, low: Method, high: Method) -> None:
    half = low.length
    a_sum, b_sum, middle = (FREE + -halves * half for halves in (4, 3, 2))
    code.emit("add", f"${32 * 4 * half}", "%rdx")
    code.emit("sum", half, a_sum, A, A + half, high.length)
    if not method.squares:
        code.emit("sum", half, b_sum, B, B + half, high.length)
    code.emit("invoke", routine(file, low), OUT, A, B)
    code.emit("invoke", routine(file, low), middle, a_sum, b_sum)
    code.emit("invoke", routine(file, high), OUT + 2 * half, A + half, B + half)
    top = 2 * high.length - half
    code.emit("interpolate", top, half, OUT, middle, 1)
    if top < half:
        code.emit("interpolate", half - top, half, OUT + top, middle + top, 0)
    code.emit("sub", f"${32 * 4 * half}", "%rdx")
