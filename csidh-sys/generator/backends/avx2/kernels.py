"""The functions that c/field/avx2/operations.h calls, for one prime."""

from ..mulx.assembly import Address, AssemblyFile, Code, digits
from .evaluation import column_evaluation, constant_rows, interpolation, operand_evaluation, spills
from .plan import Fold, Plan
from .products import OUT, A, B, Method, add_product, add_schoolbook, routine


class Kernels:
    """Each function takes the scratch in %rdi, where the rows of the sum stay from one call to the next."""

    def __init__(self, file: AssemblyFile, plan: Plan) -> None:
        self._file = file
        self._plan = plan
        # The interpolation needs a 0 after each row.
        self._stride = plan.column_blocks + 1
        self.scratch_vectors = 0
        self._sum = self._allocate(plan.points * self._stride)
        self._spills = self._allocate(spills(plan.levels))
        # The reduction reuses the operands' places.
        operand = plan.points * plan.blocks
        self._a = self._q = self._allocate(max(operand, *(3**fold.levels * fold.blocks for fold in plan.folds)))
        self._b = self._columns = self._allocate(max(operand, plan.column_blocks * plan.block + 1))
        self._free = self._allocate(max(2 * plan.blocks + plan.product.temporaries, plan.square.temporaries))

    def _allocate(self, vectors: int) -> Address:
        start = OUT + self.scratch_vectors
        self.scratch_vectors += vectors
        return start

    def emit(self, name: str) -> None:
        functions = {
            "product": self._product,
            "square": self._square,
            "add_product": self._add_product,
            "carry": self._carry,
            "reduce": self._reduce,
        }
        for suffix, body in functions.items():
            code = self._file.define("exported", f"{name}_{suffix}")
            code.emit("mov", "%rdx", "%rcx")
            code.emit("lea", self._free, "%rdx")
            body(code)
            code.emit("vzeroupper")
            code.emit("ret")

    def _product(self, code: Code) -> None:
        self._evaluate(code, self._b, B)
        self._store_product(code, self._plan.product)

    def _square(self, code: Code) -> None:
        self._store_product(code, self._plan.square)

    def _store_product(self, code: Code, method: Method) -> None:
        plan = self._plan
        self._evaluate(code, self._a, A)
        code.emit("for_each_point", plan.points, self._sum, self._a, self._b)
        code.emit("call", routine(self._file, method))
        code.emit("clear", self._stride - 2 * plan.blocks, OUT + 2 * plan.blocks)
        code.emit("next_point", self._stride, plan.blocks, plan.blocks)

    def _add_product(self, code: Code) -> None:
        plan = self._plan
        self._evaluate(code, self._a, A)
        self._evaluate(code, self._b, B)
        code.emit("for_each_point", plan.points, self._sum, self._a, self._b)
        add_product(self._file, code, plan.product)
        code.emit("next_point", self._stride, plan.blocks, plan.blocks)

    def _evaluate(self, code: Code, rows: Address, pointers: Address) -> None:
        plan = self._plan
        name = f"unpack_{plan.prime.name}"
        if name not in self._file:
            unpack = self._file.define("routine", name)
            unpack.emit("unpack", plan.prime.words, plan.bits, plan.shift, plan.levels, plan.blocks, OUT, A)
            unpack.emit("mov", f"${plan.blocks}", "%eax")
            unpack.emit("jmp", operand_evaluation(self._file, plan.levels, plan.blocks))
        code.emit("invoke", name, rows, pointers)

    def _carry(self, code: Code) -> None:
        """Makes room for more terms."""
        plan = self._plan
        self._interpolate(code, 0, plan.column_blocks)
        evaluation = column_evaluation(self._file, plan.bits, plan.levels, self._stride, times_one=True)
        code.emit("invoke_on", plan.column_blocks, evaluation, self._sum, self._columns)

    def _reduce(self, code: Code) -> None:
        """Each block of columns is interpolated once, when no fold in the rows adds to it any more."""
        plan = self._plan
        interpolated = 0
        for fold in (fold for fold in plan.folds if fold.levels):
            needed = (fold.start + fold.count) // plan.block + 1
            self._interpolate(code, interpolated, needed)
            interpolated = needed
            self._fold_in_rows(code, fold)
        self._interpolate(code, interpolated, plan.column_blocks)
        for fold in (fold for fold in plan.folds if not fold.levels):
            code.emit("carry", plan.bits, fold.count, self._q, self._columns + fold.start)
            constant = self._constant(f"fold{fold.distance}", fold.constant)
            add_schoolbook(code, self._columns + fold.target_block, self._q, fold.count, constant, len(fold.constant))
        if plan.zero_limbs == 0:
            self._montgomery_step(code, self._columns + (plan.reduced - 1))
        code.emit("pack", plan.prime.words, plan.bits, A, self._columns + plan.reduced)

    def _interpolate(self, code: Code, first: int, end: int) -> None:
        plan = self._plan
        if first == 0:
            code.emit("clear", spills(plan.levels), self._spills)
        name = interpolation(self._file, plan.levels, self._stride)
        code.emit("invoke_on", end - first, name, self._columns + first * plan.block, self._sum + first, self._spills)

    def _fold_in_rows(self, code: Code, fold: Fold) -> None:
        plan = self._plan
        evaluation = column_evaluation(self._file, plan.bits, plan.levels, fold.blocks)
        code.emit("invoke_on", fold.blocks, evaluation, self._q, self._columns + fold.start)
        name = f"fold_{fold.blocks}x{fold.constant_blocks}_{plan.prime.name}"
        if name not in self._file:
            rows = self._file.define("routine", name)
            rows.emit("for_each_point", plan.points, OUT, A, B)
            add_schoolbook(rows, OUT, A, fold.blocks, B, fold.constant_blocks)
            rows.emit("next_point", self._stride, fold.blocks, fold.constant_blocks)
            rows.emit("ret")
        constant = self._constant(f"rows{fold.distance}", constant_rows(fold.constant, plan.levels))
        code.emit("invoke", name, self._sum + fold.target_block, self._q, constant)

    def _montgomery_step(self, code: Code, column: Address) -> None:
        p = self._plan.prime.p
        bits = self._plan.bits
        minus_inverse = self._constant("minus_inverse", [-pow(p, -1, 2**bits) % 2**bits])
        code.emit("quotient_digit", bits, self._q, column, minus_inverse)
        add_schoolbook(code, column, self._q, 1, self._constant("modulus", digits(p, bits)), len(digits(p, bits)))
        code.emit("carry", bits, 1, self._q, column)

    def _constant(self, name: str, limbs: list[int]) -> Address:
        name = f"{name}_{self._plan.prime.name}"
        if name not in self._file:
            self._file.define("constant", name).data("broadcast", limbs)
        return Address(name, 32)
